// The notes service, over HTTP. Flagstore 0 is a private note, and flagstore 1 a user's recovery phrase.

fn sign_up() {
    let name = nonce();
    let res = http::post("/users", #{ json: #{ name: name } });
    assert_status(res, 201, "a user can sign up");
    #{ name: name, token: res.json("/token") }
}

fn write_note(user, text) {
    let res = http::post("/notes", #{ bearer: user.token, json: #{ text: text } });
    assert_status(res, 201, "a user can write a note");
    res.json("/id")
}

// What `put` returns comes back to `get` as `state`. Attackers are told its `flag_id`, and nothing else.
fn put(flag, store) {
    let user = sign_up();
    if store == 0 {
        return #{ flag_id: write_note(user, flag), token: user.token };
    }
    let res = http::put("/phrase", #{ bearer: user.token, json: #{ text: flag } });
    assert_status(res, 200, "a user can set a recovery phrase");
    #{ flag_id: user.name, token: user.token }
}

fn get(flag, store, state) {
    let path = if store == 0 { `/notes/${state.flag_id}` } else { `/users/${state.flag_id}` };
    assert_contains(http::get(path, #{ bearer: state.token }), flag, "the owner can read the flag");
}

fn check() {
    let user = sign_up();
    let text = nonce(random_int(8, 40));
    let id = write_note(user, text);
    assert_contains(http::get(`/notes/${id}`, #{ bearer: user.token }), text, "the owner can read a note");
    assert_contains(http::get(`/users/${user.name}`), user.name, "anyone can see a user's name");
}
