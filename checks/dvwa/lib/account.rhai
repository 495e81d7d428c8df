// The account whose password the CSRF and CAPTCHA checks change. They run alone, and put it back.
import "lib/dvwa" as dvwa;

export const USER = "smithy";

// Long and mixed, in case a fix brings a password policy.
fn strong_password() {
    `${nonce(10)}-${nonce(4).to_upper()}${random_int(10, 99)}`
}

fn has_password(password) {
    dvwa::let_in(dvwa::log_in(dvwa::visitor(params.level), global::USER, password))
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

// Reinstalls first if the usual password was not put back: a new password policy may have refused it.
fn sign_in() {
    let browser = dvwa::visitor(params.level);
    if dvwa::let_in(dvwa::log_in(browser, global::USER, dvwa::password_of(global::USER))) {
        return browser;
    }
    dvwa::install();
    dvwa::sign_in(global::USER)
}
