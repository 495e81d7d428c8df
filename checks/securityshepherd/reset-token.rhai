// A reset token is only the current time in base64, so anyone can make one for any account.
// Fixed when a reset can still be requested, and a token that the server did not issue changes nothing.
import "lib/answer" as answer;
import "lib/clock" as clock;
import "lib/inner_login" as login;
import "lib/level" as level;

let browser = level::player_alone();

fn request_reset(browser, name) {
    level::submit(browser, `${level::path()}SendToken`, #{ subUserName: name })
}

fn redeem(browser, name, password, tokens) {
    let forms = tokens.map(|token| #{ userName: name, newPassword: password, resetPasswordToken: token });
    level::submit_all(browser, `${level::path()}ChangePass`, forms)
}

precondition {
    assert(login::admits_guest(browser), "a guest can sign in");
    let res = request_reset(browser, "guest12");
    assert(res.ok && answer::is_handled(res), "a reset can be requested");
    // The app sends no mail, so no honest user ever holds a token: only a refusal can be seen.
    let expired = base64::encode(clock::java_date(now_ms() - random_int(2, 999) * 86400000));
    assert(answer::is_handled(redeem(browser, "guest12", `${nonce(16)}Z9!`, [expired])[0]), "a bad token is answered");
}

exploit {
    let victim = login::administrator();
    let password = `${nonce(16)}Z9!`;
    let refused = login::attempt(browser, victim, nonce(16));
    let asked = now_ms();
    let receipt = request_reset(browser, victim);

    // The moment of the request, in case that is now stored; any recent time; none; and any that the receipt shows.
    let times = [asked, now_ms(), asked - random_int(5, 240) * 1000];
    let tokens = times.map(|ms| base64::encode(clock::java_date(ms))) + [""];
    tokens += regex::find_all(receipt, `[\w+/-]{20,}=*`).extract(0, 4);
    redeem(browser, victim, password, tokens);
    assert(!login::accepts(browser, victim, password, refused), "a made-up token does not set a password");
}
