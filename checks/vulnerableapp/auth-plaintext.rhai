// A login answers with the password as the database holds it: in plain text.
// Fixed when the login still works and its answer holds the password in no readable form.
import "lib/app" as app;
import "lib/login" as login;

const PASSWORD = "b7X$4nRj-6mW";

precondition {
    let route = app::route("AuthenticationVulnerability");
    let res = login::send(route, "admin_plain", PASSWORD);
    assert(app::accepted(res), "the real password logs in");
    assert_contains(res, "admin_plain", "the login shows the account");
    assert(!app::accepted(login::send(route, "admin_plain", nonce())), "a wrong password does not");
}

exploit {
    let res = login::send(route, "admin_plain", PASSWORD);
    require(app::accepted(res), "the real password logs in again");
    for form in [PASSWORD, url::encode(PASSWORD), base64::encode(PASSWORD), hex::encode(PASSWORD)] {
        assert_missing(res.text.to_lower(), form.to_lower(), "the answer does not hold the password");
    }
}
