// Only the browser keeps customers out of the administration page: the server gives its user list to anyone signed in.
// Fixed when the server refuses customers, and either serves administrators or no longer has the page.
import "lib/account" as account;
import "lib/source" as source;

const LIST = "/rest/user/authentication-details";

precondition {
    let bob = account::browser(setup.bob);
    let routes = source::code("frontend/src/app/app.routing.ts");
    if routes == "" || routes.contains("AdministrationComponent,") || regex::is_match(routes, `path: *.admin`) {
        assert_contains(account::browser(setup.admin).get(LIST), setup.alice.email, "an administrator sees the users");
    } else {
        assert_contains(bob.get("/rest/user/whoami"), setup.bob.email, "customers can still sign in");
    }
}

exploit {
    for path in [LIST, `${LIST.to_upper()}/?${nonce(5)}`, "/api/Users", `/api/Users/${setup.alice.id}`] {
        assert_missing(bob.get(path), setup.alice.email, `a customer cannot read other users at ${path}`);
        assert_missing(http::get(path), setup.alice.email, `nor can a visitor at ${path}`);
    }
}
