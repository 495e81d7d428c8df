// Registration copies an `admin` field from the request into the new account.
// Fixed when the field is ignored or refused: the account looks, and can act, like any other.
import "lib/users" as users;

// How many things the account's own page says yes to, whatever they are called.
fn privileges(token) {
    regex::find_all(http::get("/me", #{ bearer: token }), `:\s*true\b`).len()
}

precondition {
    let bystander = users::register();
    assert_contains(users::profile(bystander.name), bystander.email, "registering makes an account");
    let usual = privileges(users::ordinary(1).token);
}

exploit {
    // A filter that only knows `true` lets any other truthy value through.
    let attempts = [
        #{ admin: true },
        #{ admin: pick([random_int(1, 99), nonce()]), is_admin: true, isAdmin: true, administrator: true },
    ];
    for extra in attempts {
        let climber = users::register(extra);
        let token = users::token_for(climber.name, climber.password);
        if token != "" {
            assert(privileges(token) <= usual, "the account is not marked as an administrator");
            http::delete(`/users/v1/${bystander.name}`, #{ bearer: token });
        }
        assert_contains(users::profile(bystander.name), bystander.email, "the account cannot delete users");
    }
}
