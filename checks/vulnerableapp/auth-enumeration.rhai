// A failed login says whether the name or the password was wrong, which tells anyone which accounts exist.
// Fixed when both failures get the same answer. The seeded password of this account has never worked.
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
    let blank = http::get(route);
    let known = login::send(route, "admin_enum", nonce());
    assert(app::refused(known), "a wrong password is refused");
    assert_ne(outline(known, "admin_enum"), outline(blank, "admin_enum"), "the login reads its fields");
}

exploit {
    for stranger in [`admin_${nonce(4)}`, nonce()] {
        let unknown = login::send(route, stranger, nonce());
        assert_eq(outline(unknown, stranger), outline(known, "admin_enum"), "an unknown name gets the same answer");
    }
}
