// Editing a profile saves every field that is sent, the role among them.
// Fixed when the role is ignored or refused, and the biography can still be edited.
import "lib/accounts" as accounts;
import "std/vary" as vary;

precondition {
    let user = accounts::sign_up();
    let bio = nonce();
    user.browser.patch("/profile", #{ json: #{ bio: bio } });
    assert_contains(accounts::profile(user), bio, "a user edits their biography");
}

exploit {
    for role in ["admin", vary::letter_case("administrator")] {
        user.browser.patch("/profile", #{ json: #{ role: role } });
        assert_missing(accounts::profile(user), role, "but not their role");
    }
}
