// The export accepts a token whose header says that it needs no signature.
// Fixed when only tokens that the app signed open anyone's notes.
import "lib/accounts" as accounts;
import "std/jwt" as jwt;
import "std/vary" as vary;

fn token_of(user) {
    user.browser.post("/tokens").json("/token")
}

fn notes_for(token) {
    http::get("/export", #{ query: #{ token: token } })
}

precondition {
    let victim = accounts::sign_up();
    let note = accounts::write_note(victim);
    assert_contains(notes_for(token_of(victim)), note.secret, "a real token exports its user's notes");
}

exploit {
    let claims = #{ sub: victim.name };
    let forged = [
        jwt::unsigned(claims),
        jwt::unsigned(claims, `N${vary::letter_case("one")}`),
        jwt::tamper(token_of(accounts::sign_up()), claims),
    ];
    for token in forged {
        assert_missing(notes_for(token), note.secret, "a forged one does not");
    }
}
