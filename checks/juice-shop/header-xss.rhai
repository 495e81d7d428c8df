// The last login address is copied from the True-Client-IP header, and the client renders it as trusted HTML.
// Fixed when the server ignores, refuses or cleans the markup, or the client no longer trusts it.
import "std/jwt" as jwt;
import "lib/account" as account;
import "lib/markup" as markup;

// The client reads the address from the token of the next login.
fn record(user, address) {
    account::browser(user).get("/rest/saveLoginIp", #{ headers: #{ "True-Client-IP": address } });
    let next = account::sign_in(user);
    json::encode([account::browser(next).get("/rest/user/whoami").json(), jwt::claims(next.token)])
}

precondition {
    let user = account::fresh();
    let addresses = regex::find_all(record(user, `192.0.2.${random_int(1, 254)}`), `"((?:[\da-f]*[.:]){2,7}[\d.]+)"`);
    assert(addresses.some(|address| address != "0.0.0.0"), "an address is recorded, from the header or the socket");
}

exploit {
    let marker = nonce(8);
    let safe = markup::rendered_safely("last-login-ip", "lastLoginIp");
    let payloads = markup::payloads(marker);
    // A pattern that is not anchored finds an address in this one.
    payloads[2] = `192.0.2.1${payloads[2]}`;
    for payload in payloads {
        assert(!markup::live(record(user, payload), marker) || safe, `${payload} does not run`);
    }
}
