// Only the browser checks an email address, and the administration page renders the stored one as trusted HTML.
// Fixed when the server refuses or cleans the markup, or the page no longer trusts it.
import "lib/account" as account;
import "lib/markup" as markup;

// The user as the administration page gets it, or as registration returned it where that list is gone.
fn register(email) {
    let res = http::post("/api/Users", #{ json: account::registration(account::invent() + #{ email: email }) });
    if setup.admin.token == "" { return res; }
    let listed = account::browser(setup.admin).get("/rest/user/authentication-details");
    if listed.has("/data/0") { listed } else { res }
}

precondition {
    let email = account::invent().email;
    let stored = register(email);
    assert(stored.has("/data") && stored.text.contains(email), "a new customer's address is stored");
}

exploit {
    let marker = nonce(8);
    let safe = markup::rendered_safely("administration", "user.email", `\bcomment\b`);
    let addresses = markup::payloads(marker).map(|payload| `${payload}@example.com`);
    // Between quotes, markup makes an address that is valid by the standard.
    addresses.push(`"<img src=x onerror=${marker}()>"@example.com`);
    for address in addresses {
        assert(!markup::live(register(address).text, marker) || safe, `${address} does not run`);
    }
}
