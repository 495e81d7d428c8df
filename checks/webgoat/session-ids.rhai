// A session id is a counter and the time, so the ids around one's own belong to other users.
// Fixed when ids issued one after another differ in too many places to guess.
import "lib/account" as account;
import "lib/lesson" as lesson;

fn log_in(cookie) {
    let options = #{ form: #{ username: nonce(), password: nonce() }, cookies: #{ hijack_cookie: cookie } };
    account::user().post("/HijackSession/login", options)
}

fn new_id() {
    let cookies = log_in("").headers("set-cookie").filter(|line| line.starts_with("hijack_cookie="));
    require(!cookies.is_empty(), "a visitor gets a session id");
    regex::find(cookies[0], `=([^;]+)`)
}

fn differences(first, second) {
    let count = 0;
    for at in 0..min(first.len(), second.len()) {
        if first[at] != second[at] {
            count += 1;
        }
    }
    count
}

precondition {
    let previous = new_id();
    assert(lesson::answered(log_in(previous)), "the id is taken back");
}

exploit {
    for attempt in 0..5 {
        let id = new_id();
        assert(differences(previous, id) >= 10, `${id} cannot be guessed from ${previous}`);
        previous = id;
    }
    assert(!lesson::accepted(log_in(nonce(32))), "a made-up id is not logged in");
}
