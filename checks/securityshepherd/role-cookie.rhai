// The handler reads the visitor's role from a cookie that is merely encoded, so anyone can claim to be in charge.
// Fixed when the server decides: a forged cookie earns no key, and either changes nothing or is refused.
import "lib/answer" as answer;
import "lib/level" as level;

let browser = level::player();

fn encoded(role) {
    for layer in 0..params.layers {
        role = base64::encode(role);
    }
    role
}

fn visit(browser, cookie, form) {
    browser.set_cookie(params.cookie, cookie);
    level::submit(browser, level::path(), form)
}

precondition {
    let claim = encoded(params.privileged);
    let admins_get_in = answer::shows_key(visit(level::admin(), claim, params.form));
    let ordinary = visit(browser, encoded(params.ordinary), params.form);
    let incomplete = visit(browser, encoded(params.ordinary), #{});
    // The stock level has no rightful administrator, so a fix may make Shepherd's own one that, or nobody.
    let weighs_requests = answer::is_handled(ordinary) && answer::gist(ordinary) != answer::gist(incomplete);
    assert(admins_get_in || weighs_requests, "the club admits an administrator, or still looks at who asks");
}

exploit {
    let claims = [claim];
    if params.layers > 0 {
        // The decoder skips what is not base64, so blocking one spelling is no fix.
        claims.push(claim.sub_string(0, 4) + random_text(".!*~", 6) + claim.sub_string(4));
    }
    let unknown = visit(browser, encoded(nonce()), params.form);
    // The role is all in the cookie, so the form may say anything: once as the page sends it, once as never before.
    let answers = [visit(browser, claim, params.form + #{ user: nonce() })];
    for cookie in claims {
        answers.push(visit(browser, cookie, params.form));
    }
    for res in answers {
        assert(!answer::shows_key(res), "a forged role does not earn the key");
        let ignored = answer::gist(res) in [answer::gist(ordinary), answer::gist(unknown), answer::gist(incomplete)];
        assert(admins_get_in || ignored || !res.ok, "a forged role is ignored or refused");
    }
}
