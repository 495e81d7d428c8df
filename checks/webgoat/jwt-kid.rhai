// The token's key id is pasted into the query for the key, so a UNION supplies a key of the sender's choice.
// Fixed when SQL in the key id selects no key.
import "std/jwt" as jwt;
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/sql" as sql;

fn delete_account(user, name, kid, key) {
    let token = jwt::sign(#{ username: name, exp: now_ms() / 1000 + 600 }, key, #{ alg: "HS256", kid: kid });
    user.post("/JWT/kid/delete", #{ form: #{ token: token } })
}

precondition {
    // The app issues no live token, and a fix may replace the stored keys, so no valid token can be made.
    let user = account::user();
    let res = delete_account(user, "Jerry", "webgoat_key", nonce(33));
    assert(lesson::answered(res) && !lesson::accepted(res), "a token with a wrong signature is checked and refused");
}

exploit {
    // Digits only, so that changing the payload's letter case leaves the key as it is.
    let key = random_text("0123456789", 44);
    for kid in sql::disguises(`${nonce(4)}' UNION SELECT '${key}' FROM jwt_keys --`) {
        let res = delete_account(user, "Tom", kid, base64::decode(key));
        assert(!lesson::accepted(res), "a key supplied through the key id does not delete Tom");
        let control = delete_account(user, "Tom", kid, nonce(33));
        assert(!lesson::told_apart(res, control), "signing with that key is no better than with any other");
    }
}
