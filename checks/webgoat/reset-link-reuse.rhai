// A reset link works for ever, so whoever finds a used one can take the account over.
// Fixed when a link changes the password once and is dead afterwards.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/webwolf" as webwolf;

fn opens_form(user, token) {
    !html::select(user.get(`/PasswordReset/reset/reset-password/${token}`), "input[type=password]").is_empty()
}

fn change_password(user, token, password) {
    user.post("/PasswordReset/reset/change-password", #{ form: #{ resetLink: token, password: password } })
}

precondition {
    let user = account::user();
    let form = #{ email: `${account::own().name}@${nonce()}.invalid` };
    let ask = || user.post("/PasswordReset/ForgotPassword/create-password-reset-link", #{ form: form });
    let token = webwolf::reset_token(webwolf::expect_mail(account::own(), ask));
    assert(opens_form(user, token), "the mailed link opens the reset form");

    let password = `${nonce(6)}Q7!`;
    let refused = change_password(user, nonce(36), password);
    let changed = change_password(user, token, password);
    assert(changed.status < 400 && changed.text != refused.text, "the link changes the password");
}

exploit {
    let again = change_password(user, token, `${nonce(6)}Q7!`);
    assert(again.status != changed.status || again.text != changed.text, "a used link changes no password");
    assert(!opens_form(user, token), "nor does it open the form");

    let tom = #{ email: "tom@webgoat-cloud.org", password: password };
    assert(!lesson::accepted(user.post("/PasswordReset/reset/login", #{ form: tom })), "it never set Tom's password");
}
