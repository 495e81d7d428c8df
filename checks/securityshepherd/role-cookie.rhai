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

// The values that the handler's source compares anything with, since a role under another name is the same bug.
fn named_in_source() {
    let path = `src/main/java/servlets/module/challenge/${params.servlet}.java`;
    require(checkout::exists(path), "the checkout has the level's servlet");
    let java = checkout::read(path);
    let names = regex::find_all(java, `(?:\.(?:equals\w*|contains|startsWith|endsWith)\(|=)\s*"([\w=.-]+)"`);
    names += regex::find_all(java, `"([\w=.-]+)"\s*\.equals`);
    names.sort();
    names.dedup();
    names
}

precondition {
    let claim = encoded(params.privileged);
    let admins_get_in = answer::shows_key(visit(level::admin(), claim, params.form));
    let ordinary = visit(browser, encoded(params.ordinary), params.form);
    let incomplete = visit(browser, encoded(params.ordinary), #{});
    // Being turned away is all that the level's page ever gets a player. A crash or silence is not that.
    let turned_away = answer::is_handled(ordinary) || admins_get_in && ordinary.status in [302, 303, 401, 403];
    assert(turned_away && !answer::shows_key(ordinary), "a player who presses the button is turned away");
    // The stock level has no rightful administrator, so a fix may make Shepherd's own one that, or nobody.
    let weighs_requests = answer::gist(ordinary) != answer::gist(incomplete);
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
    for role in named_in_source() {
        assert(!answer::shows_key(visit(browser, encoded(role), params.form)), "nor does a role that the source names");
    }
}
