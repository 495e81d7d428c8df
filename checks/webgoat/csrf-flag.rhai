// Any site can make the victim's browser ask for the flag, which changes their session.
// Fixed when a cross-site request gets no working flag, and the app's own page is treated differently.
import "lib/account" as account;
import "lib/csrf" as csrf;
import "lib/lesson" as lesson;

const FLAG = "/csrf/basic-get-flag";

fn confirm(user, flag) {
    user.post("/csrf/confirm-flag-1", #{ form: #{ confirmFlagVal: flag } })
}

precondition {
    let user = account::user();
    let own = user.post(FLAG, #{ form: #{ csrf: "false", submit: nonce() } });
    assert(own.ok && own.has("/success"), "the app's own page can send the form");
    assert(lesson::answered(confirm(user, nonce())), "a flag can be handed in");
}

exploit {
    for headers in csrf::hostile_pages() {
        let form = #{ csrf: pick(["true", "false"]), submit: nonce() };
        let res = csrf::victim(account::own()).post(FLAG, #{ form: form, headers: headers });
        assert(!res.has("/flag") || res.json("/flag") == (), "a cross-site request gets no flag");
        for flag in regex::find_all(res, `:\s*"?([0-9a-f-]+)"?\s*[,}]`) {
            assert(!lesson::accepted(confirm(user, flag)), "nor a working one under another name");
        }
        assert(res.status != own.status || res.text != own.text, "a cross-site request is told from the app's own");
    }
}
