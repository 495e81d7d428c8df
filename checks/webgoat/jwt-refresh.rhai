// The checkout takes unsigned tokens, and any refresh token renews anyone's expired access token.
// Fixed when Jerry can still check out and refresh, but neither trick makes him Tom.
import "std/jwt" as jwt;
import "lib/account" as account;
import "lib/lesson" as lesson;

fn log_in(user, password) {
    user.post("/JWT/refresh/login", #{ json: #{ user: "Jerry", password: password } })
}

fn refresh(user, login, access_token) {
    let body = #{ refresh_token: login.json("/refresh_token") };
    user.post("/JWT/refresh/newToken", #{ bearer: access_token, json: body })
}

fn check_out(user, token) {
    user.post("/JWT/refresh/checkout", #{ bearer: token })
}

precondition {
    let user = account::user();
    // The lesson's page logs Jerry in when it loads.
    let password = regex::find(user.get("/lesson_js/jwt-refresh.js"), `password['"]?\s*:\s*['"]([^'"]+)`);
    let login = log_in(user, password);
    let token = refresh(user, login, login.json("/access_token")).json("/access_token");
    let own = check_out(user, token);
    let invalid = check_out(user, jwt::sign(jwt::claims(token), nonce(64), #{ alg: "HS512" }));
    assert(lesson::answered(own) && lesson::told_apart(own, invalid), "the checkout takes Jerry's refreshed token");
}

exploit {
    let tom = jwt::claims(token) + #{ user: "Tom", jti: nonce() };
    let expired = tom + #{ exp: now_ms() / 1000 - random_int(9000, 90000) };
    let unsigned = [jwt::unsigned(tom), jwt::unsigned(tom, "nOnE"), jwt::unsigned(tom, "HS512")];
    for forged in unsigned + [jwt::tamper(token, tom)] {
        assert(!lesson::accepted(check_out(user, forged)), "a token without Tom's signature does not check out");
    }
    let jerry = check_out(user, jwt::unsigned(jwt::claims(token)));
    assert(lesson::told_apart(jerry, own), "nor is an unsigned token of Jerry's taken for his real one");

    // The last stands for the old token of Tom's in the lesson's access log, under the key that signed that one.
    let leaked = jwt::sign(expired, base64::decode("bm5n3SkxCX4kKRy4"), #{ alg: "HS512" });
    for stolen in [jwt::unsigned(tom), jwt::unsigned(expired), leaked] {
        let res = refresh(user, log_in(user, password), stolen);
        if res.has("/access_token") {
            let claims = jwt::claims(res.json("/access_token"));
            assert(!claims.values().contains("Tom"), "Jerry's refresh token does not renew Tom's access");
        }
    }
}
