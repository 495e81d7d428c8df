// The login cookie is the user's name, salted, reversed and encoded, so anyone can rewrite it for Tom.
// Fixed when one's own cookie still logs in and a rewritten one does not.
import "lib/account" as account;
import "lib/lesson" as lesson;

const BASE64 = `^([[:alnum:]+/]{4})+([[:alnum:]+/][AQgw]==|[[:alnum:]+/]{2}[AEIMQUYcgkosw048]=)?$`;

fn log_in(user, name, cookie) {
    let options = #{ form: #{ username: name, password: name }, cookies: #{ spoof_auth: cookie } };
    user.post("/SpoofCookie/login", options)
}

// The cookie with another name in place of the owner's, through every layer of hex and base64 that comes off.
fn rewritten(text, name) {
    let result = regex::replace(regex::replace(text, "webgoat", name), "taogbew", lesson::reversed(name));
    if result != text {
        result
    } else if regex::is_match(text, `^([0-9a-f]{2})+$`) {
        hex::encode(rewritten(hex::decode(text).as_string(), name))
    } else if regex::is_match(text, global::BASE64) {
        base64::encode(rewritten(base64::decode(text).as_string(), name))
    } else {
        text
    }
}

precondition {
    let issuer = account::user();
    issuer.post("/SpoofCookie/login", #{ form: #{ username: "webgoat", password: "webgoat" } });
    let cookie = issuer.cookie("spoof_auth");
    let user = account::user();
    assert_contains(lesson::shown(log_in(user, nonce(), cookie)), "webgoat", "the cookie logs its owner in");
}

exploit {
    // A signature after the name is tried both kept and cut off.
    let body = regex::find(cookie, `^[^.:|]*`);
    for signature in [cookie.sub_string(body.len()), ""] {
        let tom = log_in(user, nonce(), rewritten(body, "tom") + signature);
        let nobody = log_in(user, nonce(), rewritten(body, nonce(3)) + signature);
        assert(!lesson::told_apart(tom, nobody), "a cookie rewritten for Tom is worth no more than one for nobody");
    }
}
