// The login form takes guesses without end; a pause or a token only slows each one. Low can also be injected.
// Fixed when ten wrong guesses, from different sessions, shut the door on the right one.
import "lib/dvwa" as dvwa;
import "std/vary" as vary;

const PAGE = "/vulnerabilities/brute/";

precondition {
    let victim = params.victim;
    let portrait = `users/${victim}.jpg`;
    let correct = #{ username: victim, password: dvwa::password_of(victim) };
    let browser = dvwa::sign_in("admin");
    for visit in 0..2 {
        assert_contains(dvwa::submit(browser, PAGE, correct), portrait, "the right password opens the protected area");
    }
}

exploit {
    let names = [];
    names.pad(10, victim);
    if params.level == "low" {
        names += [victim + vary::sql(`' AND ${vary::sql_true()} -- `), `${victim}'#${nonce()}`];
    }
    let guesses = [];
    for name in names {
        guesses.push(dvwa::in_new_session(PAGE, #{ username: name, password: nonce() }) + #{ patient: false });
    }
    let lucky = dvwa::in_new_session(PAGE, correct) + #{ patient: false };
    for answer in http::burst(guesses) {
        assert_missing(answer, portrait, "nobody gets in without the password");
    }
    assert_missing(http::burst([lucky])[0], portrait, "guessing is stopped after ten failures");
}
