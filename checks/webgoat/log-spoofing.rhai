// A user name goes into the displayed log as it is, so a line break in it forges a second entry.
// Fixed when a name is still logged, and no line break in it, as text or as markup, starts a new line.
import "std/vary" as vary;
import "lib/account" as account;
import "lib/lesson" as lesson;

fn logged(user, name) {
    lesson::shown(user.post("/LogSpoofing/log-spoofing", #{ form: #{ username: name, password: nonce() } }))
}

precondition {
    let user = account::user();
    let name = nonce();
    assert_contains(logged(user, name), name, "a login attempt is logged");
}

exploit {
    // The lesson takes another path for a line that names the administrator.
    let forged = nonce();
    let breaks = ["\n", "\r\n", "\r", vary::letter_case("<br/>"), vary::letter_case("<br >"), "<li>"];
    for line in breaks.map(|line_break| `${line_break}${forged} logged in as admin`) + ["\n" + forged] {
        let entry = logged(user, name + line);
        assert(!regex::is_match(entry, `(?is)${name}.*([\r\n]|<br|<li).*${forged}`), "a name stays on one line");
    }
}
