// The password changes without a solved CAPTCHA: by skipping to step two, by claiming a pass, or by a back door.
// Fixed when none of them works. Only Google can accept a CAPTCHA, so the way in is checked in the handler's source.
import "lib/account" as account;
import "lib/answers" as answers;
import "lib/dvwa" as dvwa;

const PAGE = "/vulnerabilities/captcha/";

fn attempt(browser, current, wanted, extra) {
    let form = dvwa::open_form(browser, global::PAGE);
    let options = dvwa::filled(form, account::change(form, current, wanted) + extra);
    options.headers["User-Agent"] = "reCAPTCHA";
    browser.request(form.method, global::PAGE, options)
}

// A handler's code as the app's "View Source" shows it, without comments.
fn source(browser, name) {
    let page = browser.get("/vulnerabilities/view_source.php", #{ query: #{ id: "captcha", security: name } });
    let listing = regex::replace(html::first(page, "code").html, "<br>", "\n");
    regex::replace(html::text(listing), `(?s:/\*.*?\*/)|(?m:^\s*(//|#).*)`, "")
}

precondition {
    let usual = dvwa::password_of(account::USER);
    let wanted = account::strong_password();
    let browser = account::sign_in();
    let page = browser.get(PAGE);
    let form = dvwa::form_in(page, PAGE);
    assert("password_new" in form.fields && "password_conf" in form.fields, "the form asks for a new password");
    assert_contains(page, "g-recaptcha", "the form shows a CAPTCHA");
}

exploit {
    let claimed = #{ step: "2", passed_captcha: pick(["true", "1", "yes"]) };
    let back_door = #{ "g-recaptcha-response": "hidd3n_valu3" };
    // The claim is made again after a failed first step, which a careless fix counts as a pass.
    for trick in [claimed, #{ step: "2" }, back_door, claimed] {
        attempt(browser, usual, wanted, trick);
        let landed = account::has_password(wanted);
        if landed {
            attempt(browser, wanted, usual, trick);
        }
        assert(!landed, "the password does not change without a solved CAPTCHA");
    }
}

postcondition {
    let refusal = attempt(browser, usual, wanted, #{ "g-recaptcha-response": nonce() });
    // Without a site key, the page shows a notice in place of the handler's answer.
    if !html::select(page, "[data-sitekey]:not([data-sitekey=''])").is_empty() {
        assert_ne(answers::gist(refusal, ""), answers::gist(browser.get(PAGE), ""), "a wrong CAPTCHA gets an answer");
    }
    // That answer may be a bare refusal. Then the form, sent without its button, shows that the route is alive.
    let unpressed = dvwa::open_form(browser, PAGE);
    unpressed.fields.remove("Change");
    let alive = [refusal, dvwa::send(browser, unpressed, #{})].some(|answer| answer.text.contains("<form"));
    assert(alive, "the form can be sent again");

    let code = source(browser, params.level);
    for name in regex::find_all(code, `(?:require|include)[^;]*?(\w+)\.php`) {
        code += source(browser, name);
    }
    assert_matches(code, `recaptcha_check_answer|CheckCaptcha`, "the handler still verifies the CAPTCHA");
    assert_matches(code, `(?i)UPDATE\W+users\W+SET\W+password`, "the handler still changes the password");
    for field in regex::find_all(code, "user_token|password_current") {
        assert(field in form.fields, `the form has the ${field} that the handler asks for`);
    }
}
