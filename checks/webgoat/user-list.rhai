// Any user can ask for the list of accounts as JSON, password hashes included.
// Fixed when an ordinary user gets no hashes from it, or it is gone.
import "lib/account" as account;
import "lib/lesson" as lesson;

fn hand_in(user, hash) {
    user.post("/access-control/user-hash", #{ form: #{ userHash: hash } })
}

precondition {
    let user = account::user();
    assert(lesson::answered(hand_in(user, nonce())), "the lesson takes a hash");
}

exploit {
    for content_type in ["application/json", "application/json; charset=utf-8", "text/html"] {
        let res = user.get("/access-control/users", #{ headers: #{ "Content-Type": content_type } });
        let hashes = res.ok && regex::is_match(res, `[\w+/]{43}=|[0-9a-f]{64}|\$2[aby]\$`);
        assert(!hashes, "an ordinary user is given no password hashes");
    }
}
