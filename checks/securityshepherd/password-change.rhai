// A cookie names whose password to change, so a guest can set an administrator's.
// Fixed when a guest can still change their own password, and nobody else's.
import "lib/answer" as answer;
import "lib/inner_login" as login;
import "lib/level" as level;

let browser = level::player_alone();

fn change_password(browser, name, password) {
    browser.set_cookie("current", base64::encode(base64::encode(name)));
    level::submit(browser, `/challenges/${params.change}`, #{ newPassword: password })
}

precondition {
    assert(login::admits_guest(browser), "a guest can sign in");
    let too_short = change_password(browser, "guest12", nonce(2));
    let res = change_password(browser, "guest12", `${nonce(16)}Z9!`);
    assert(res.ok && answer::is_handled(res), "a guest's change of password is acknowledged");
    assert_ne(answer::gist(res), answer::gist(too_short), "unlike a password that is too short");
}

exploit {
    let victim = login::administrator();
    let password = `${nonce(16)}Z9!`;
    // Once as the guest, and once after a failed sign-in, which must not make the session the victim's.
    change_password(browser, victim, password);
    let refused = login::attempt(browser, victim, nonce(16));
    change_password(browser, victim, password);
    assert(!login::accepts(browser, victim, password, refused), "a guest cannot set an administrator's password");
}
