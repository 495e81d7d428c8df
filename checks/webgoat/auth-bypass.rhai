// Account verification counts the answers but only compares those whose names it knows, so renamed questions pass.
// Fixed when the right answers are still recognised, and any others get an answer that a wrong one gets too.
import "lib/account" as account;
import "lib/lesson" as lesson;

fn verify(user, answers) {
    let form = #{ userId: "1223445", verifyMethod: "SEC_QUESTIONS", jsEnabled: "1" } + answers;
    user.post("/auth-bypass/verify-account", #{ form: form })
}

precondition {
    let user = account::user();
    let right = verify(user, #{ secQuestion0: "Dr. Watson", secQuestion1: "Baker Street" });
    let wrong = verify(user, #{ secQuestion0: nonce(), secQuestion1: nonce() });
    assert(lesson::answered(right) && lesson::told_apart(right, wrong), "the right answers are recognised");
}

exploit {
    assert(!lesson::accepted(wrong), "wrong answers are refused");
    let number = random_int(2, 9999);
    for names in [
        [`secQuestion${number}`, `secQuestion${number + 1}`],
        [`${nonce(3)}secQuestion0`, `secQuestion1${nonce(3)}`],
        ["secQuestion0", `secQuestion${number}`],
        ["secQuestion0"],
    ] {
        let answers = #{};
        for name in names {
            answers[name] = if name == "secQuestion0" { "Dr. Watson" } else { nonce() };
        }
        let res = verify(user, answers);

        // A fix may have its own words for an unknown question, so a wrong answer is also tried beside each of these.
        let controls = [answers] + names.map(|name| json::parse(`{"${name}": "${nonce()}"}`));
        let refused = !lesson::told_apart(res, wrong)
            || controls.some(|others| !lesson::told_apart(res, verify(user, others + #{ secQuestion0: nonce() })));
        assert(!lesson::accepted(res) && refused, `answering ${names} does not verify the account`);
    }
}
