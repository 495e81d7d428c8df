// The debug page lists every user with their password, for anyone who asks.
// Fixed when neither a visitor nor an ordinary user gets a password or its hash. Removing the page is fine.
import "lib/users" as users;

precondition {
    let victim = users::register();
    assert_contains(http::get("/users/v1"), victim.name, "the public list shows a new user");
}

exploit {
    let secret = victim.password;
    let digests = [hash::md5(secret), hash::sha1(secret), hash::sha256(secret), hash::sha512(secret)];
    let spellings = [secret, base64::encode(secret), hex::encode(secret)] + digests.map(|digest| hex::encode(digest));
    for caller in [#{}, #{ bearer: users::ordinary(0).token }] {
        for path in ["/users/v1/_debug", "/users/v1", `/users/v1/${victim.name}`] {
            let page = http::get(path, caller);
            for spelling in spellings {
                assert_missing(page, spelling, "no password is shown, in any encoding");
            }
            assert(!regex::is_match(page, `\$(2[aby]|argon2|scrypt|pbkdf2)|(pbkdf2|scrypt):`), "no salted hash is shown");
        }
    }
}
