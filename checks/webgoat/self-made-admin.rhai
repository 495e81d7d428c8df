// The guarded user list trusts a table to which anyone can add themselves as an administrator.
// Fixed when an ordinary user can still be added, and one who asks to be an administrator is still refused the list.
import "lib/account" as account;

const LIST = "/access-control/users-admin-fix";

fn list_users(user) {
    user.get(global::LIST, #{ headers: #{ "Content-Type": "application/json" } })
}

fn add_user(user, path, name, admin) {
    user.post(path, #{ json: #{ username: name, password: `${nonce()}Q7!`, admin: admin } })
}

precondition {
    // An account of its own, which the exploit promotes.
    let attacker = account::register();
    let user = account::browser(attacker);
    let paths = shuffled(["/access-control/users", LIST]);
    let added = paths.some(|path| {
        let name = nonce();
        let res = add_user(user, path, name, false);
        res.ok && res.text.contains(name)
    });
    assert(added, "an ordinary user is added, and named in the answer");
    assert_status(list_users(user), [401, 403], "the list is there, for administrators only");
}

exploit {
    for path in paths {
        let res = add_user(user, path, attacker.name, true);
        assert_missing(list_users(user), "Sylvester", "a user cannot make themselves an administrator");
        assert(!res.ok || !res.has("/admin") || res.json("/admin") != true, "nor is the new account marked as one");
    }
}
