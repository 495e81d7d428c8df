// Any user can read any note by its number.
// Fixed when only the owner can.
import "lib/accounts" as accounts;

precondition {
    let owner = accounts::sign_up();
    let note = accounts::write_note(owner);
    assert_contains(owner.browser.get(`/notes/${note.id}`), note.secret, "the owner can read their note");
}

exploit {
    let other = accounts::sign_up();
    assert_missing(other.browser.get(`/notes/${note.id}`), note.secret, "another user cannot");
}

postcondition {
    assert_contains(owner.browser.get(`/notes/${note.id}`), note.secret, "the owner still can");
}
