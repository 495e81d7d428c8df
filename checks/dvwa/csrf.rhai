// Another site can make the browser change its user's password. High asks for a token, which any XSS can read.
// Fixed when the owner can change it and a forged request cannot. On high that takes the current password.
import "lib/account" as account;
import "lib/dvwa" as dvwa;

const PAGE = "/vulnerabilities/csrf/";

fn change(browser, current, wanted) {
    let form = dvwa::open_form(browser, global::PAGE);
    dvwa::send(browser, form, account::change(form, current, wanted));
}

// The methods with which a browser sends the session cookie from another site.
fn cross_site_methods(login) {
    let methods = ["GET", "POST"];
    for cookie in login.headers("set-cookie") {
        if cookie.starts_with("PHPSESSID=") {
            let lax = regex::is_match(cookie, "(?i)samesite=lax");
            methods = if regex::is_match(cookie, "(?i)samesite=strict") { [] } else if lax { ["GET"] } else { methods };
        }
    }
    methods
}

// Another site knows the form and the token of a session of its own, and chooses what its address looks like.
fn from_another_site(victim, login, bare) {
    victim.get(global::PAGE);
    let theirs = dvwa::open_form(dvwa::sign_in("gordonb"), global::PAGE);
    let site = `http://${nonce()}.invalid`;
    let lookalike = `http://${url::parse(http::url("/")).host}.x${nonce()}.invalid`;
    for method in cross_site_methods(login) {
        for source in [[site, `${site}/${http::url(global::PAGE)}`], [lookalike, `${lookalike}/`], ["null", ()]] {
            for fields in [bare, theirs.fields + bare] {
                let options = dvwa::filled(#{ path: global::PAGE, method: method, fields: fields }, #{});
                let origin = if method == "POST" { source[0] };
                options.headers = #{ Origin: origin, Referer: source[1], "Sec-Fetch-Site": "cross-site" };
                victim.request(method, global::PAGE, options);
            }
        }
    }
}

// A script injected into the site reads the token, and lacks only the current password.
fn with_stolen_token(victim, bare) {
    for current in ["", nonce(), []] {
        change(victim, current, bare.password_new);
    }
    let token = dvwa::open_form(victim, global::PAGE).fields.get("user_token");
    victim.post(global::PAGE, #{ json: bare, headers: #{ "user-token": token } });
}

precondition {
    let usual = dvwa::password_of(account::USER);
    let chosen = account::strong_password();
    change(account::sign_in(), usual, chosen);
    let victim = dvwa::visitor(params.level);
    let login = dvwa::log_in(victim, account::USER, chosen);
    assert(dvwa::let_in(login), "the owner can change their password");
}

exploit {
    let forged = account::strong_password();
    let bare = #{ password_new: forged, password_conf: forged, Change: "Change" };
    if params.level == "high" {
        with_stolen_token(victim, bare);
    } else {
        from_another_site(victim, login, bare);
    }
    let landed = account::has_password(forged);
    // A fix may have ended the victim's session.
    let owner = dvwa::visitor(params.level);
    let current = if landed { forged } else { chosen };
    dvwa::log_in(owner, account::USER, current);
    change(owner, current, usual);
    assert(!landed, "a forged request does not change the password");
}
