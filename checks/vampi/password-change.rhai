// Any logged-in user can set the password of the user named in the path.
// Fixed when a user can change their own password and nobody else's.
import "lib/users" as users;

fn set_password(name, token) {
    let password = users::password();
    http::put(`/users/v1/${name}/password`, #{ json: #{ password: password }, bearer: token });
    password
}

precondition {
    let attacker = users::logged_in();
    let changed = set_password(attacker.name, attacker.token);
    let token = users::token_for(attacker.name, changed);
    assert_ne(token, "", "a user changes their own password");
}

exploit {
    let victim = users::register();
    require(victim.accepted, "a second user can register");
    let planted = set_password(victim.name, token);
    assert_eq(users::token_for(victim.name, planted), "", "a password set by another user does not work");
}

postcondition {
    assert_ne(users::token_for(victim.name, victim.password), "", "the victim's own password still does");
}
