// Another site can make the browser change its user's password. High asks for a token, which any XSS can read.
// Fixed when the owner can change it and a forged request cannot. On high that takes the current password.
import "lib/account" as account;
import "lib/dvwa" as dvwa;

const PAGE = "/vulnerabilities/csrf/";

fn change_own(current, wanted) {
    let browser = dvwa::sign_in_with(account::USER, current);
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

precondition {
    account::ensure_usual_password();
    let usual = dvwa::password_of(account::USER);
    let chosen = account::strong_password();
    change_own(usual, chosen);
    assert(account::has_password(chosen), "the owner can change their password");
}

exploit {
    let forged = account::strong_password();
    let victim = dvwa::visitor(params.level);
    let login = dvwa::log_in(victim, account::USER, chosen);
    require(dvwa::let_in(login), "the victim is signed in");
    victim.get(PAGE);

    // The attacker knows the form, and the token of a session of their own.
    let theirs = dvwa::open_form(dvwa::sign_in("gordonb"), PAGE);
    let bare = #{ password_new: forged, password_conf: forged, Change: "Change" };
    let site = `http://${nonce()}.invalid`;
    let host = url::parse(http::url("/")).host;
    let lookalike = `http://${host}.x${nonce()}.invalid`;
    for method in cross_site_methods(login) {
        for source in [[site, `${site}/${http::url(PAGE)}`], [lookalike, `${lookalike}/`], ["null", ()]] {
            for fields in [bare, theirs.fields + bare] {
                let options = dvwa::filled(#{ path: PAGE, method: method, fields: fields }, #{});
                let origin = if method == "POST" { source[0] };
                options.headers = #{ Origin: origin, Referer: source[1], "Sec-Fetch-Site": "cross-site" };
                victim.request(method, PAGE, options);
            }
        }
    }
    if params.level == "high" {
        for guess in ["", nonce(), []] {
            let form = dvwa::open_form(victim, PAGE);
            dvwa::send(victim, form, account::change(form, guess, forged));
        }
        let token = dvwa::open_form(victim, PAGE).fields.get("user_token");
        victim.post(PAGE, #{ json: bare, headers: #{ "user-token": token } });
    }

    let landed = account::has_password(forged);
    change_own(if landed { forged } else { chosen }, usual);
    account::ensure_usual_password();
    assert(!landed, "a forged request does not change the password");
}
