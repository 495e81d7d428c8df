// "Who am I" returns whichever columns the `fields` parameter names, the password hash among them.
// Fixed when it still names the user and no choice of fields yields a hash.
import "lib/account" as account;

precondition {
    let alice = account::browser(setup.alice);
    assert_contains(alice.get("/rest/user/whoami"), setup.alice.email, "the shop says who is signed in");
}

exploit {
    // Any hash counts: a stronger one is still not for the client.
    let a_hash = `(?i)[0-9a-f]{32}|\$(?:2[aby]|argon2\w*|scrypt|pbkdf2[\w-]*)\$|[a-z0-9+/]{43}=`;
    for query in [
        #{},
        #{ fields: "password" },
        #{ fields: `email,password,${nonce(5)}` },
        #{ fields: `${nonce(5)}, password ` },
        #{ fields: "passpasswordword" },
        #{ fields: "password", callback: nonce(5) },
    ] {
        let res = alice.get("/rest/user/whoami", #{ query: query });
        assert(!res.ok || !regex::is_match(res, a_hash), `no hash for ${json::encode(query)}`);
    }
}
