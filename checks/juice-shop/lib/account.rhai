// Accounts are plain maps of `email` and `password`, with `id`, `token` and `basket` once they are known.

fn invent() {
    #{ email: `${nonce()}@${nonce(6)}.example.com`, password: `${nonce(16)}Aa1!`, id: 0 }
}

fn registration(user) {
    #{ email: user.email, password: user.password, passwordRepeat: user.password }
}

// The account with its id, which stays 0 when the registration is refused.
fn register(user) {
    let res = http::post("/api/Users", #{ json: registration(user) });
    if res.has("/data/id") { user + #{ id: res.json("/data/id") } } else { user }
}

fn log_in(email, password) {
    http::session().post("/rest/user/login", #{ json: #{ email: email, password: password } })
}

// The account with its token, which is empty when the login is refused.
fn sign_in(user) {
    let res = log_in(user.email, user.password);
    let token = if res.has("/authentication/token") { res.json("/authentication/token") } else { "" };
    let basket = if res.has("/authentication/bid") { res.json("/authentication/bid") } else { 0 };
    user + #{ token: token, basket: basket }
}

// Whether an answer hands out a JWT, under any name.
fn grants_token(res) {
    let sent = res.headers("set-cookie").reduce(|all, cookie| all + cookie, res.text);
    regex::is_match(sent, `eyJ[\w-]+\.eyJ[\w-]+\.`)
}

// The shop reads the token from a header on some routes and from a cookie on others.
fn browser(user) {
    require(user.token != "", "the account can register and log in");
    let session = http::session(#{ token: user.token });
    session.set_header("Authorization", `Bearer ${user.token}`);
    session
}

fn fresh() {
    sign_in(register(invent()))
}
