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
        for ending in [vary::sql(`' AND ${vary::sql_true()} -- `), `'#${nonce()}`] {
            assert_missing(guess(browser, victim + ending, nonce()), portrait, "SQL in the name lets nobody in");
        }
    }
    let guesses = [];
    for count in 0..10 {
        guesses.push(dvwa::in_new_session(PAGE, #{ username: victim, password: nonce() }) + #{ patient: false });
    }
    for answer in http::burst(guesses) {
        assert_missing(answer, portrait, "a wrong password lets nobody in");
    }
    assert_missing(guess(dvwa::sign_in("admin"), victim, password), portrait, "ten failures stop the guessing");
}
