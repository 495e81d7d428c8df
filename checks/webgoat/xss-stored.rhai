// Comments are put into the page as markup. Fixed when comments still appear and a new one's script does not run.
// With `params.backlog`, neither may a script that was stored before the fix, which filtering input leaves alive.
import "lib/account" as account;
import "lib/xss" as attack;

precondition {
    let user = account::user();
    let text = nonce();
    attack::post_comment(user, text);
    assert(attack::rendered_comments(user).some(|comment| comment.contains(text)), "a comment is listed");
}

exploit {
    let marker = nonce();
    for payload in attack::payloads(`${marker}()`) {
        attack::post_comment(user, payload);
    }
    for comment in attack::rendered_comments(user) {
        assert(!xss::runs(comment, marker), "a new comment's script does not run");
        assert(!params.backlog || html::select(comment, "script").is_empty(), "nor does an old comment's");
    }
}
