// The bug: any user can read any note by its number.
// What counts as a fix: only the owner can.
//
// As written, this checks the practice app (`ctfscore demo --app`). Change it to fit yours.

// Use the feature under test with fresh data, and see that data come back.
// This must hold on the vulnerable app and on the fixed one.
precondition {
    let secret = nonce();
    let owner = http::session();
    owner.post("/signup", #{ json: #{ user: nonce(), password: nonce() } });
    let id = owner.post("/notes", #{ json: #{ text: secret } }).json("/id");
    assert_contains(owner.get(`/notes/${id}`), secret, "the owner can read their note");
}

// Attack, and assert that the attack had no effect. This fails while the bug is there.
exploit {
    let other = http::session();
    other.post("/signup", #{ json: #{ user: nonce(), password: nonce() } });
    assert_missing(other.get(`/notes/${id}`), secret, "another user cannot");
}
