// The page's script holds a working user name and password, and sends them in the clear.
// Fixed when neither the leaked password nor one found in the script logs in.
import "lib/account" as account;
import "lib/lesson" as lesson;

fn log_in(user, password) {
    user.post("/InsecureLogin/task", lesson::respelled(#{ username: "CaptainJack", password: password }))
}

precondition {
    let user = account::user();
    assert(lesson::answered(log_in(user, nonce())), "the login form answers");
}

exploit {
    let script = user.get("/lesson_js/credentials.js");
    let hidden = regex::find_all(script, `(?:\\x[0-9A-Fa-f]{2}){6,}`)
        .map(|text| hex::decode(regex::replace(text, `\\x`, "")).as_string());
    let plain = regex::find_all(script, `(?i)password['"]?\s*[:=]\s*['"]([^'"]+)`);
    for password in ["BlackPearl"] + hidden + plain {
        assert(!lesson::accepted(log_in(user, password)), "no password from the script logs in");
    }
}
