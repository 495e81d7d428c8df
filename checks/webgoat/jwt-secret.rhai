// Tokens are signed with a dictionary word, so one token is enough to find the key and sign any other.
// Fixed when the app still accepts its own tokens, and no guessable key signs or forges one.
import "std/jwt" as jwt;
import "lib/account" as account;
import "lib/lesson" as lesson;

const STOCK_KEYS = ["victory", "business", "available", "shipping", "washington"];
const COMMON_KEYS = ["secret", "password", "webgoat", "WebGoat", "changeme", "123456", "qwerty", "letmein", "admin"];

fn log_in(user, token) {
    user.post("/JWT/secret", #{ form: #{ token: token } })
}

precondition {
    let user = account::user();
    let token = regex::find(user.get("/JWT/secret/gettoken"), `eyJ[\w-]+\.[\w-]+\.[\w-]+`);
    let own = log_in(user, token);
    let invalid = log_in(user, jwt::sign(jwt::claims(token), nonce(64)));
    assert(lesson::answered(own) && lesson::told_apart(own, invalid), "the app accepts the token that it issued");
}

exploit {
    let claims = jwt::claims(token) + #{ username: "WebGoat", jti: nonce() };
    for forged in STOCK_KEYS.map(|key| jwt::sign(claims, key)) + [jwt::unsigned(claims)] {
        assert(!lesson::accepted(log_in(user, forged)), "a forged token does not log in");
    }
    for key in STOCK_KEYS + COMMON_KEYS {
        assert(!jwt::signed_with(token, key), "the key is not a dictionary word");
    }
}
