// The feedback API parses JSON that is sent as text/plain, which a form on any site can do.
// Fixed when a cross-site message is refused while the page's own JSON message is still processed.
import "lib/account" as account;
import "lib/csrf" as csrf;
import "lib/lesson" as lesson;

const SEND = "/csrf/feedback/message";

fn message() {
    #{ name: nonce(), email: `${nonce()}@example.invalid`, subject: "service", message: nonce() }
}

precondition {
    let user = account::user();
    let own = user.post(SEND, #{ json: message() });
    assert(own.ok && lesson::answered(own), "the page's own message is processed");
}

exploit {
    for headers in csrf::hostile_pages() {
        // A browser sends either type without asking the server first.
        for content_type in ["text/plain", "text/plain; x=application/json"] {
            let options = #{ body: json::encode(message()), headers: headers + #{ "Content-Type": content_type } };
            let res = csrf::victim(account::own()).post(SEND, options);
            assert(!lesson::accepted(res) && lesson::told_apart(res, own), "a cross-site message is refused");
            assert(!res.ok || !lesson::shows_flag(res), "and earns no flag");
        }
    }
}
