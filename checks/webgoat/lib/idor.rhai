// The IDOR lesson's own login. The lesson gives Tom's password to everyone; Bill is the other user.
import "lib/account" as account;

export const TOM = "2342384";
export const BILL = "2342388";

fn log_in(browser, password) {
    browser.post("/IDOR/login", #{ form: #{ username: "tom", password: password } })
}

// Set-up has logged each lane's own account in as Tom.
fn as_tom() {
    account::user()
}

// Whether a profile holds Tom's role number or internal id, under any name.
fn shows_internals(text) {
    regex::is_match(text, `[:=]\s*"?(3|${global::TOM})"?\s*[,}]`)
}
