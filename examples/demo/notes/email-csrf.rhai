// The form carries a CSRF token that the server never compares.
// Fixed when a request from another site, which has the cookie and not the token, changes nothing.
import "lib/accounts" as accounts;

precondition {
    let victim = accounts::sign_up();
    let form = html::form(victim.browser.get("/email"));
    form.email = `${nonce()}@example.com`;
    victim.browser.post("/email", #{ form: form, headers: #{ Referer: http::url("/email") } });
    assert_contains(accounts::profile(victim), form.email, "the app's own form changes the address");
}

exploit {
    let attackers_form = html::form(accounts::sign_up().browser.get("/email"));
    for fields in [#{}, #{ csrf: "" }, attackers_form] {
        let planted = `${nonce()}@example.com`;
        let headers = #{ Origin: `https://${nonce()}.invalid` };
        victim.browser.post("/email", #{ form: fields + #{ email: planted }, headers: headers });
        assert_missing(accounts::profile(victim), planted, "a form on another site does not");
    }
}
