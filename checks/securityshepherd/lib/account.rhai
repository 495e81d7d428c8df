// Accounts of Security Shepherd itself, as opposed to those of the small apps inside its levels.

// Hashing a password and compiling a page on its first visit are both slow on a busy machine.
export const PATIENCE_MS = 25000;

fn sign_in(name, password) {
    let browser = http::session();
    let res = browser.post("/login", #{ form: #{ login: name, pwd: password }, timeout_ms: global::PATIENCE_MS });
    require("token" in browser.cookies(), `${name} can sign in to Security Shepherd`);
    let cookies = res.headers("set-cookie");
    let same_site = cookies.some(|line| regex::is_match(line, "(?i)^JSESSIONID=.*SameSite=(Lax|Strict)"));
    #{ browser: browser, name: name, password: password, same_site: same_site }
}

fn sign_up() {
    let visitor = http::session();
    let name = nonce();
    let password = `${nonce(16)}Z9!`;
    let page = visitor.get("/register.jsp", #{ timeout_ms: global::PATIENCE_MS });
    let form = #{
        userName: name,
        passWord: password,
        passWordConfirm: password,
        userAddress: `${name}@player.invalid`,
        userAddressCnf: `${name}@player.invalid`,
        csrfToken: regex::find(page, `csrfToken: *"([^"]+)"`),
    };
    visitor.post("/register", #{ form: form, timeout_ms: global::PATIENCE_MS });
    sign_in(name, password)
}
