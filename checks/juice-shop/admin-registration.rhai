// Registration stores every field it is sent, `role` included, so anyone can sign up as an administrator.
// Fixed when people can still register and the role that they ask for is refused or ignored.
import "std/jwt" as jwt;
import "lib/account" as account;

// The answer to a registration proves nothing: what counts is the account that exists afterwards, if any.
fn stored(user) {
    if user.token == "" { return ""; }
    json::encode(jwt::claims(user.token)) + account::browser(user).get("/rest/user/whoami?fields=role").text
}

precondition {
    let customer = account::fresh();
    assert_contains(account::browser(customer).get("/rest/user/whoami"), customer.email, "a new customer is signed in");
}

exploit {
    for (role, attempt) in ["admin", "admin", "accounting"] {
        let user = account::invent();
        let fields = account::registration(user) + #{ role: role };
        http::post("/api/Users", if attempt == 1 { #{ form: fields } } else { #{ json: fields } });
        assert_missing(stored(account::sign_in(user)), `"${role}"`, `a visitor cannot register as ${role}`);
    }
}
