// The administrator's password is written to the server's log at start-up, which only the source shows.
// Fixed when no log call takes the password, or a value made from it.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/source" as source;

fn log_in(user, password) {
    user.post("/LogSpoofing/log-bleeding", #{ form: #{ username: "Admin", password: password } })
}

precondition {
    let user = account::user();
    assert(lesson::answered(log_in(user, nonce())), "the login form answers");
}

exploit {
    assert(!lesson::accepted(log_in(user, nonce())), "a wrong password does not log in");
    let statements = regex::replace(source::handler("logging", "log-bleeding"), `"(\\.|[^"\\])*"`, `""`).split(";");

    // Follow the secret through assignments, from whatever is random or is named like a password.
    let secret = `(?i:password|secret|random)`;
    for statement in statements {
        if regex::is_match(statement, `\w\s*=[^=](?s:.*)(${secret})`) {
            secret += `|\b${regex::find(statement, `(\w+)\s*=[^=]`)}\b`;
        }
    }
    let logged = `(\.(trace|debug|info|warn|error|log)|\.print\w*)\s*\((?s:.*)(${secret})`;
    assert(!statements.some(|statement| regex::is_match(statement, logged)), "no log call takes the password");
}
