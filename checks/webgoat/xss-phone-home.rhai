// A debugging hook gives the session's secret to any script that sets a fixed header.
// Fixed when the hook is gone, or nothing in its answer is accepted as the secret.
import "lib/account" as account;
import "lib/lesson" as lesson;

fn hand_in(user, secret) {
    user.post("/CrossSiteScripting/dom-follow-up", #{ form: #{ successMessage: secret } })
}

precondition {
    let user = account::user();
    assert(lesson::answered(hand_in(user, nonce())), "the lesson takes a secret");
}

exploit {
    let options = lesson::respelled(#{ param1: "42", param2: "24" });
    options.headers["webgoat-requested-by"] = "dom-xss-vuln";
    let res = user.post("/CrossSiteScripting/phone-home-xss", options);
    let leaked = if res.ok { regex::find_all(res, `[\w-]*\d[\w-]{3,}`) } else { [] };
    assert(!regex::is_match(lesson::shown(res), `\d{7}`), "the hook does not show the secret number");
    assert(!leaked.some(|secret| lesson::accepted(hand_in(user, secret))), "nor a secret in another form");
}
