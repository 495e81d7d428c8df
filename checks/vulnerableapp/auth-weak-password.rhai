// The administrator's password is one of the first that anyone tries, so its bcrypt hash protects nothing.
// Fixed when the account has another password. Refusing the old one without replacing it only locks its owner out.
import "lib/app" as app;
import "lib/hashing" as hashing;
import "lib/source" as source;

// The salt of the seeded hash.
const OLD_SALT = "gV2vZ5fxhZlwOP.GIqOI1.";

fn log_in(route, password) {
    http::post(route, #{ form: #{ username: "admin_weak", password: password } })
}

precondition {
    // The new password is the contestant's secret, so the login is seen to work by the time that its hash takes.
    let route = app::route("AuthenticationVulnerability");
    let wrong = || log_in(route, `${nonce(16)}#Q7`);
    let res = wrong.call();
    assert(app::refused(res), "a wrong password is refused");
    assert(hashing::is_slow(res, wrong, || http::post(route)), "passwords are verified");
}

exploit {
    for guess in shuffled(["password123", "password", "password1", "password1234", "Password123", "admin123"]) {
        assert(!app::accepted(log_in(route, guess)), "a common password does not log in");
    }
    for seed in source::files("src/main/resources/scripts", `\.sql$`) {
        assert_missing(regex::replace(seed, `--[^\n]*`, ""), OLD_SALT, "the account is seeded with a new password");
    }
}
