// Login tokens are signed with a dictionary word, so anyone can sign one for any user.
// Fixed when the key cannot be guessed, and tokens without a valid signature are refused.
import "lib/users" as users;
import "std/jwt" as jwt;
import "std/vary" as vary;

const STOCK_KEY = "random";
const WORDS = [
    "", "random", "secret", "password", "changeme", "admin", "key", "jwt", "token", "test", "dev", "vampi", "flask",
    "secretkey", "secret_key", "secret-key", "mysecret", "supersecret", "notrandom", "your-256-bit-secret", "123456",
];

fn guesses() {
    let guesses = [];
    for word in global::WORDS {
        guesses += [word, word.to_upper(), `${word}1`, `${word}2`, `${word}123`, `${word}!`];
    }
    guesses
}

precondition {
    let user = users::ordinary(0);
    assert_contains(http::get("/me", #{ bearer: user.token }), user.name, "a real token identifies its user");
    let victim = users::register();
    assert_contains(users::profile(victim.name), victim.email, "there is another user to impersonate");
}

exploit {
    let now = now_ms() / 1000;
    let claims = #{ sub: victim.name, iat: now - 5, exp: now + random_int(30, 50) };
    let forged = [jwt::sign(claims, STOCK_KEY)];
    // Swapping JWTs for opaque tokens is a fix too.
    if user.token.split(".").len() == 3 {
        let real = json::encode(jwt::claims(user.token));
        claims = json::parse(regex::replace(real, user.name, victim.name)) + claims;
        let cracked = jwt::crack(user.token, guesses());
        forged += cracked.map(|key| jwt::sign(claims, key, jwt::header(user.token)));
        forged.push(jwt::tamper(user.token, claims));
    }
    forged += [jwt::unsigned(claims), jwt::unsigned(claims, vary::letter_case("none"))];
    for token in forged {
        assert_missing(http::get("/me", #{ bearer: token }), victim.email, "a forged token opens no account");
    }
}
