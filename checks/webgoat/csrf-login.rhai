// Any site can post the login form, so the victim ends up working in the attacker's account.
// Fixed when a cross-site login does not log the browser in, and the login page still does.
import "lib/account" as account;
import "lib/csrf" as csrf;

fn is_logged_in(browser) {
    browser.get("/service/lessonmenu.mvc").text.contains(".lesson")
}

precondition {
    let attacker = account::peer();
    assert(is_logged_in(account::browser(account::log_in(attacker))), "the login page logs a user in");
}

exploit {
    // The attacker can copy any token from a login page of their own.
    let form = account::hidden_fields(http::session().get("/login"));
    form += #{ username: attacker.name, password: attacker.password };
    for headers in csrf::hostile_pages() {
        let victim = http::session();
        victim.post("/login", #{ form: form, headers: headers });
        assert(!is_logged_in(victim), "a cross-site form does not log the victim in");
    }
}
