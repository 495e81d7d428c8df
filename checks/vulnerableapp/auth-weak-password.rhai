// The administrator's password is one of the first that anyone tries, so its bcrypt hash protects nothing.
// Fixed when the account has another password. Refusing the old one without replacing it only locks its owner out.
import "lib/accounts" as accounts;
import "lib/app" as app;
import "lib/hashing" as hashing;

// The salt of the seeded hash.
const OLD_SALT = "gV2vZ5fxhZlwOP.GIqOI1.";
// The app's own secure login.
const SECURE_LEVEL = 9;

fn log_in(route, name, password) {
    http::post(route, #{ form: #{ username: name, password: password } })
}

precondition {
    let route = app::route("AuthenticationVulnerability");
    assert(app::refused(log_in(route, nonce(), `${nonce(16)}#Q7`)), "a stranger is refused");
    // The administrator's new password is the contestant's secret, so the login is tried on a new account.
    let user = accounts::sign_up("admin_weak");
    let res = log_in(route, user.name, user.password);
    assert(app::accepted(res), "a strong password logs in");
    assert_contains(res, user.name, "the login shows the account");
    assert(!app::accepted(log_in(route, user.name, `${nonce(16)}#Q7`)), "a wrong one does not");
}

exploit {
    for guess in shuffled(["password123", "password", "password1", "password1234", "Password123", "admin123"]) {
        assert(!app::accepted(log_in(route, "admin_weak", guess)), "a common password does not log in");
    }
    let stored = accounts::stored("admin_weak");
    assert_missing(stored, OLD_SALT, "the account has a new password");
    assert(!hashing::like(stored).is_empty(), "it is kept under a slow hash");
    // Another level's login tells whether the new hash is of the old password, which this level may merely refuse.
    let twin = accounts::add("admin_weak", SECURE_LEVEL, stored, "");
    let res = log_in(`/AuthenticationVulnerability/LEVEL_${SECURE_LEVEL}`, twin, "password123");
    assert(!app::accepted(res), "it is not the old password hashed again");
}
