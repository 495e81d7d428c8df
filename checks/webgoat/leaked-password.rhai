// Dave's password leaks through the lesson's queries and stands in the app's seed data, so everyone knows it.
// Fixed when it has been replaced, and so has the fallback that the handler uses when its query fails.
import "lib/account" as account;
import "lib/lesson" as lesson;

fn submit(user, password) {
    user.post("/SqlInjectionAdvanced/attack6b", lesson::respelled(#{ userid_6b: password }))
}

precondition {
    let user = account::user();
    assert(lesson::answered(submit(user, nonce())), "the password form answers");
}

exploit {
    for password in ["passW0rD", "dave", ""] {
        assert(!lesson::accepted(submit(user, password)), `"${password}" is not Dave's password`);
    }
}
