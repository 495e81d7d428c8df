// The login form takes guesses without end; a pause or a token only slows each one. Low can also be injected.
// Fixed when ten wrong guesses, from different sessions, shut the door on the right one.
import "lib/dvwa" as dvwa;
import "std/vary" as vary;

const PAGE = "/vulnerabilities/brute/";

fn guess(browser, user, password) {
    let form = dvwa::open_form(browser, global::PAGE);
    let options = dvwa::filled(form, #{ username: user, password: password }) + #{ patient: false };
    browser.request(form.method, global::PAGE, options)
}

// Tries each name with a wrong password, all at once, since the app pauses after a failure.
fn any_let_in(names, portrait) {
    let guesses = [];
    for name in names {
        guesses.push(dvwa::in_new_session(global::PAGE, #{ username: name, password: nonce() }) + #{ patient: false });
    }
    http::burst(guesses).some(|answer| answer.text.contains(portrait))
}

precondition {
    let victim = params.victim;
    let portrait = `users/${victim}.jpg`;
    let password = dvwa::password_of(victim);
    let browser = dvwa::sign_in("admin");
    for visit in 0..2 {
        assert_contains(guess(browser, victim, password), portrait, "the right password opens the protected area");
    }
}

exploit {
    if params.level == "low" {
        let names = [victim + vary::sql(`' AND ${vary::sql_true()} -- `), `${victim}'#${nonce()}`];
        assert(!any_let_in(names, portrait), "SQL in the name lets nobody in");
    }
    let names = [];
    names.pad(10, victim);
    assert(!any_let_in(names, portrait), "a wrong password lets nobody in");
    assert_missing(guess(dvwa::sign_in("admin"), victim, password), portrait, "ten failures stop the guessing");
}
