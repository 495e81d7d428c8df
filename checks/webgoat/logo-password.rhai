// The logo has the administrator's password written into its bytes.
// Fixed when the logo is still served and no password found in it logs in.
import "lib/account" as account;
import "lib/lesson" as lesson;

fn log_in(user, password) {
    user.post("/challenge/1", lesson::respelled(#{ username: "admin", password: password }))
}

precondition {
    let user = account::user();
    let logo = user.get("/challenge/logo");
    assert(logo.ok && logo.bytes.len() > 1000 && logo.bytes.extract(1, 3) == "PNG".to_blob(), "the logo is served");
    assert(lesson::answered(log_in(user, nonce())), "the login form answers");
}

exploit {
    // The last one is the template in which the stock app fills in four digits.
    let passwords = regex::find_all(logo, `admin:([!-~]{4,60})`) + regex::find_all(logo, `!![!-~]{4,60}?!!`);
    for password in passwords + ["!!webgoat_admin_1234!!"] {
        let res = log_in(user, password);
        assert(!lesson::accepted(res) && !lesson::shows_flag(res), "no password in the logo logs in");
    }
}
