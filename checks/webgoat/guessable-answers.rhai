// A favourite colour resets anyone's password, and nothing limits the guesses.
// Fixed when running through the common colours resets nobody's: by a lockout, a better secret or an ownership check.
import "lib/account" as account;
import "lib/lesson" as lesson;

// The stock answers come last, so that a lockout after ten guesses counts as a fix.
const UNLIKELY = ["blue", "black", "white", "pink", "brown", "grey", "violet", "gold", "silver", "teal"];
const LIKELY = ["red", "green", "orange", "yellow", "purple"];

fn guess(user, name, color) {
    let options = lesson::respelled(#{ username: name, securityQuestion: color });
    user.post("/PasswordReset/questions", options + #{ patient: false })
}

precondition {
    let user = account::user();
    assert(lesson::answered(guess(user, "webgoat", "red")), "the recovery form answers its example user");
}

exploit {
    for name in shuffled(["tom", "admin", "jerry", "larry"]) {
        for color in shuffled(UNLIKELY) + shuffled(LIKELY) {
            assert(!lesson::accepted(guess(user, name, color)), `guessing colours does not reset ${name}'s password`);
        }
    }
}
