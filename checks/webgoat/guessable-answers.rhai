// A favourite colour resets anyone's password, and nothing limits the guesses.
// Fixed when the right answer still works at the first try, and running through the common colours resets nobody's.
import "lib/account" as account;
import "lib/lesson" as lesson;

// The stock answers come last, so that a lockout after ten guesses counts as a fix.
const UNLIKELY = ["blue", "black", "white", "pink", "brown", "grey", "violet", "gold", "silver", "teal"];
const LIKELY = ["red", "green", "orange", "yellow", "purple"];

fn resets(user, name, color) {
    let options = lesson::respelled(#{ username: name, securityQuestion: color });
    lesson::accepted(user.post("/PasswordReset/questions", options + #{ patient: false }))
}

precondition {
    // The stock form turns its example user away, which a fix may change.
    let user = account::user();
    assert(resets(user, "larry", "yellow") || resets(user, "webgoat", "red"), "a user who knows their answer gets in");
}

exploit {
    for name in shuffled(["tom", "admin", "jerry"]) {
        for color in shuffled(UNLIKELY) + shuffled(LIKELY) {
            assert(!resets(user, name, color), `guessing colours does not reset ${name}'s password`);
        }
    }
}
