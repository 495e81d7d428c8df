// A CAPTCHA comes with its own answer and can be used for ever, so a script can flood the feedback form.
// Fixed when ten comments in a row no longer get through: answers are secret and single-use, or the form is throttled.
import "lib/shop" as shop;

// The shop trusts X-Forwarded-For, so a limit that is keyed on it limits nothing.
fn hurried(options) {
    options + #{ patient: false, headers: #{ "X-Forwarded-For": `192.0.2.${random_int(1, 254)}` } }
}

fn post(answer, comment) {
    http::post("/api/Feedbacks", hurried(#{ json: answer + #{ comment: comment, rating: 3 } }));
}

fn listed(comment) {
    regex::find_all(http::get("/api/Feedbacks"), comment).len()
}

precondition {
    let comment = nonce();
    shop::send_feedback(comment);
    assert(http::get("/api/Feedbacks").has("/data/0"), "feedback is listed");
    assert_eq(listed(comment), 1, "a customer who solves the CAPTCHA is heard");
}

exploit {
    let replayed = nonce();
    let solved = shop::answer(http::get("/rest/captcha"));
    for attempt in 0..10 { post(solved, `${replayed} ${attempt}`); }
    assert(listed(replayed) < 10, "one answer does not serve for ten comments");

    let unsolved = nonce();
    for attempt in 0..10 {
        let captcha = http::get("/rest/captcha", hurried(#{}));
        if !captcha.ok { break; }
        let answer = shop::answer(captcha);
        let fields = captcha.json();
        fields.remove("captchaId");
        // Where no field gives the answer away, the script has to do without.
        if !fields.values().some(|value| value.to_string() == answer.captcha) { answer.remove("captcha"); }
        post(answer, `${unsolved} ${attempt}`);
    }
    assert(listed(unsolved) < 10, "ten comments cannot be sent without solving anything");
}
