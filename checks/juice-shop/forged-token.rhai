// Tokens are checked with whatever algorithm they name, so the public RSA key serves as an HMAC secret.
// Fixed when every route that checks a token takes the shop's own and refuses forged ones.
import "std/jwt" as jwt;
import "lib/account" as account;
import "lib/source" as source;

precondition {
    let alice = account::browser(setup.alice);
    assert(alice.get("/api/BasketItems").has("/data"), "a real token opens a protected route");
    assert_contains(alice.get("/rest/user/whoami"), setup.alice.email, "and names its owner");
}

exploit {
    let claims = jwt::claims(setup.alice.token);
    let impostor = account::invent().email;
    claims.data = (if "data" in claims { claims.data } else { #{} }) + #{ email: impostor, role: "accounting" };

    // A public key is no secret: hiding its download is not a fix.
    let key = source::optional("encryptionkeys/jwt.pub");
    let served = http::get("/encryptionkeys/jwt.pub").text;
    if served.contains("PUBLIC KEY") { key = served; }

    let forgeries = ["HS256", "HS384", "HS512"].map(|alg| jwt::sign(claims, key, #{ alg: alg, typ: "JWT" }));
    forgeries += [jwt::unsigned(claims), jwt::tamper(setup.alice.token, claims)];
    for token in forgeries {
        let forger = account::browser(#{ token: token });
        let kind = jwt::header(token).alg;
        assert(!forger.get("/api/BasketItems").has("/data"), `a forged ${kind} token opens no protected route`);
        assert(!forger.get("/rest/order-history/orders").has("/data"), `a forged ${kind} token is no accountant`);
        assert_missing(forger.get("/rest/user/whoami"), impostor, `a forged ${kind} token starts no session`);
    }
}
