// Merely picking two of the guessable security questions passes the step, with no answer given.
// Fixed when the advice on a question is still shown, and picking weak questions passes nothing.
import "lib/account" as account;
import "lib/lesson" as lesson;

const WEAK = ["What is your favorite animal?", "What is your favorite color?", "In what city were you born?"];

fn choose(user, question) {
    user.post("/PasswordReset/SecurityQuestions", lesson::respelled(#{ question: question }))
}

precondition {
    let user = account::user();
    let advice = [WEAK[0], WEAK[1], nonce()].map(|question| choose(user, question));
    assert(lesson::answered(advice[0]) && lesson::told_apart(advice[0], advice[2]), "a question gets advice");
    assert(lesson::told_apart(advice[1], advice[0]) && lesson::told_apart(advice[1], advice[2]), "each its own");
}

exploit {
    for question in shuffled(WEAK) {
        assert(!lesson::accepted(choose(user, question)), "a weak question with no answer passes nothing");
    }
}

postcondition {
    assert(lesson::told_apart(choose(user, WEAK[0]), choose(user, WEAK[1])), "later picks get their advice too");
}
