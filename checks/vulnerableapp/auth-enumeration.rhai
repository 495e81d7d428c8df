// A failed login says whether the name or the password was wrong, which tells anyone which accounts exist.
// Fixed when the right password still logs in, and both failures get the same answer.
import "lib/accounts" as accounts;
import "lib/app" as app;
import "lib/login" as login;

// An answer without what may differ for honest reasons: the name that was typed, times and request ids.
fn outline(res, username) {
    let text = res.text;
    text.replace(username, "");
    `${res.status} ${regex::replace(text, `[0-9a-f-]{16,}|\d{4}-\d\d-\d\dT[\d:.]+|\d{10,}`, "")}`
}

precondition {
    let route = app::route("AuthenticationVulnerability");
    let seeded = login::send(route, "admin_enum", nonce());
    assert(app::refused(seeded), "a wrong password is refused");
    // No known password matches the seeded hash, so the login is tried on a new account.
    let user = accounts::sign_up("admin_enum");
    let res = login::send(route, user.name, user.password);
    assert(app::accepted(res), "the right password logs in");
    assert_contains(res, user.name, "the login shows the account");
    let mistyped = login::send(route, user.name, nonce());
    assert(!app::accepted(mistyped), "a wrong one does not");
}

exploit {
    for stranger in [`admin_${nonce(4)}`, nonce()] {
        let unknown = outline(login::send(route, stranger, nonce()), stranger);
        for known in [outline(seeded, "admin_enum"), outline(mistyped, user.name)] {
            assert_eq(unknown, known, "an unknown name gets the same answer");
        }
    }
}
