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
    let known = choose(user, pick(WEAK));
    assert(lesson::answered(known) && lesson::told_apart(known, choose(user, nonce())), "a question gets its advice");
}

exploit {
    for question in shuffled(WEAK) {
        assert(!lesson::accepted(choose(user, question)), "a weak question with no answer passes nothing");
    }
}
