// The account whose password the CSRF and CAPTCHA checks change. They run alone, and put it back.
import "lib/dvwa" as dvwa;

export const USER = "smithy";

// Long and mixed, in case a fix brings a password policy.
fn strong_password() {
    `${nonce(10)}-${nonce(4).to_upper()}${random_int(10, 99)}`
}

fn has_password(password) {
    dvwa::can_sign_in(global::USER, password)
}

// What the owner types into a password form. A fix may have added a field for the current password.
fn change(form, current, wanted) {
    let values = #{ password_new: wanted, password_conf: wanted };
    for name in form.fields.keys() {
        if regex::is_match(name, "(?i)curr|old|existing") {
            values[name] = current;
        }
    }
    values
}

// Reinstalls when the usual password is not back: a new policy may refuse it.
fn ensure_usual_password() {
    if !has_password(dvwa::password_of(global::USER)) {
        dvwa::install();
    }
}
