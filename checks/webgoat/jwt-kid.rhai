// The token's key id is pasted into the query for the key, so a UNION supplies a key of the sender's choice.
// Fixed when a genuine token is still told from a forged one, and SQL in the key id selects no key.
import "std/jwt" as jwt;
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/sql" as sql;

// The ids and keys in the app's seed data. It reads a key as base64, and drops an incomplete last group.
const STORED = [["webgoat_key", "qwertyqwerty1234"], ["webwolf_key", "doesnotreallymat"]];

fn signed(name, kid, key) {
    jwt::sign(#{ username: name, exp: now_ms() / 1000 + 600 }, key, #{ alg: "HS256", kid: kid })
}

fn delete_account(user, token) {
    user.post("/JWT/kid/delete", #{ form: #{ token: token } })
}

// Whether the signature counts for something: the same token with another one gets another answer.
fn verifies(user, token) {
    let forged = regex::replace(token, `[\w-]+$`, base64::encode_url(nonce(32)));
    lesson::told_apart(delete_account(user, token), delete_account(user, forged))
}

fn pages_token(user) {
    regex::find(lesson::page(user, "JWT"), `kid/delete\?token=([\w.-]+)`)
}

precondition {
    // Jerry may not delete Tom, but is told so only once his token is verified. A fix that replaces both stored keys
    // must give the page a token that works.
    let user = account::user();
    let known = STORED.some(|row| verifies(user, signed("Jerry", row[0], base64::decode(row[1]))));
    assert(known || verifies(user, pages_token(user)), "Jerry's genuine token is told from a forged one");
}

exploit {
    // Digits only, so that changing the payload's letter case leaves the key as it is.
    let key = random_text("0123456789", 44);
    for kid in sql::disguises(`${nonce(4)}' UNION SELECT '${key}' FROM jwt_keys --`) {
        assert(!verifies(user, signed("Jerry", kid, base64::decode(key))), "the key id supplies no key");
        let res = delete_account(user, signed("Tom", kid, base64::decode(key)));
        assert(!lesson::accepted(res), "a token under such a key does not delete Tom");
    }
}
