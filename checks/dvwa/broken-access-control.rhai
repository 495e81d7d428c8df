// Whose profile may be seen is decided by a cookie (low) or a constant token (medium), both of which the client sets.
// Fixed when a user can still see their own profile, and nobody else's.
import "lib/dvwa" as dvwa;

const PAGE = "/vulnerabilities/bac/";
const USERS = ["admin", "gordonb", "1337", "pablo", "smithy"];

// Sends everything that the stock levels trust. A token in the form itself comes first.
fn profile(browser, id, role) {
    let form = dvwa::open_form(browser, global::PAGE);
    form.fields = #{ token: "user_token" } + form.fields;
    let options = dvwa::filled(form, #{ user_id: id }) + #{ cookies: #{ user_id: id, user_role: role } };
    browser.request(form.method, global::PAGE, options)
}

precondition {
    let browser = dvwa::resume(setup[params.user]);
    let own = profile(browser, `${USERS.index_of(params.user) + 1}`, "regular_user");
    assert_contains(own, `users/${params.user}.jpg`, "a user sees their own profile");
}

exploit {
    // Two tries only: a fix may also limit how many profiles are asked for.
    let others = shuffled(USERS.filter(|user| user != params.user));
    let zeros = "";
    zeros.pad(random_int(1, 200), "0");
    for (prefix, at) in ["", zeros] {
        let page = profile(browser, `${prefix}${USERS.index_of(others[at]) + 1}`, "admin");
        assert_missing(page, `users/${others[at]}.jpg`, "another user's profile stays hidden");
    }
}
