// A debugging hook gives the session's secret to any script that sets a fixed header.
// Fixed when the hook is gone, or still acknowledges its call and nothing in its answer is accepted as the secret.
import "lib/account" as account;
import "lib/lesson" as lesson;

fn hand_in(user, secret) {
    user.post("/CrossSiteScripting/dom-follow-up", #{ form: #{ successMessage: secret } })
}

fn call_hook(user, first, second) {
    let options = lesson::respelled(#{ param1: first, param2: second });
    options.headers["webgoat-requested-by"] = "dom-xss-vuln";
    user.post("/CrossSiteScripting/phone-home-xss", options)
}

precondition {
    let user = account::user();
    assert(lesson::answered(hand_in(user, nonce())), "the lesson takes a secret");
    let right = call_hook(user, "42", "24");
    assert(!right.ok || lesson::told_apart(right, call_hook(user, "1", "2")), "the hook is gone, or knows its call");
}

exploit {
    let res = call_hook(user, "42", "24");
    let leaked = if res.ok { regex::find_all(res, `[\w-]*\d[\w-]{3,}`) } else { [] };
    assert(!regex::is_match(lesson::shown(res), `\d{7}`), "the hook does not show the secret number");
    assert(!leaked.some(|secret| lesson::accepted(hand_in(user, secret))), "nor a secret in another form");
}
