// A new user, with a browser of their own.
fn sign_up() {
    let user = #{ name: nonce(), browser: http::session() };
    require(user.browser.post("/signup", #{ json: #{ user: user.name } }).ok, "anyone can sign up");
    user
}

// Saves a fresh secret as the user's note.
fn write_note(user) {
    let secret = nonce();
    #{ secret: secret, id: user.browser.post("/notes", #{ json: #{ text: secret } }).json("/id") }
}

fn profile(user) {
    user.browser.get("/profile")
}
