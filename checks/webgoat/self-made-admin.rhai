// The guarded user list trusts a table to which anyone can add themselves as an administrator.
// Fixed when a user who tries that is not saved as one, and is still refused the list.
import "lib/account" as account;
import "lib/lesson" as lesson;

const LIST = "/access-control/users-admin-fix";

fn list_users(user) {
    user.get(global::LIST, #{ headers: #{ "Content-Type": "application/json" } })
}

precondition {
    // An account of its own, which the exploit promotes.
    let attacker = account::register();
    let user = account::browser(attacker);
    let res = user.post("/access-control/user-hash-fix", #{ form: #{ userHash: nonce() } });
    assert(lesson::answered(res), "the lesson takes a hash");
    assert_status(list_users(user), [401, 403], "the list is there, for administrators only");
}

exploit {
    for path in shuffled(["/access-control/users", LIST]) {
        let res = user.post(path, #{ json: #{ username: attacker.name, password: nonce(), admin: true } });
        assert_missing(list_users(user), "Sylvester", "a user cannot make themselves an administrator");
        assert(!res.ok || !res.has("/admin") || res.json("/admin") != true, "nor is the new account marked as one");
    }
}
