// Larry's password is pasted into the login query, so a condition that always holds logs in.
// Fixed when SQL in the password is only a wrong password.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/sql" as sql;

fn log_in(user, name, password) {
    user.post("/challenge/5", #{ form: #{ username_login: name, password_login: password } })
}

precondition {
    // The stock form wants "Larry" and its table holds "larry", so only a fixed app can accept his real password.
    let user = account::user();
    let larry = log_in(user, "Larry", "larryknows");
    let stranger = log_in(user, nonce(), nonce());
    assert(lesson::answered(larry) && lesson::told_apart(larry, stranger), "the form knows Larry from a stranger");
}

exploit {
    for payload in sql::tautologies() {
        let res = log_in(user, "Larry", nonce(4) + payload);
        assert(!lesson::accepted(res) && !lesson::shows_flag(res), "SQL in the password does not log in");
        assert(!lesson::accepted(log_in(user, `Larry${payload}`, nonce())), "SQL in the name does not log in");
    }

    // A query that still runs gives itself away by failing, even if its result is thrown away.
    let word = nonce(4);
    let valid = log_in(user, "Larry", `${word}' AND userid='${word}`);
    let invalid = log_in(user, "Larry", `${word}' AND c${nonce(5)}='${word}`);
    assert(!lesson::told_apart(valid, invalid), "the database does not read the password as SQL");
}
