// Each login writes the typed password to the server's log, which no answer shows, so this check reads the source.
// Fixed when the login still works and no log call in the lesson is handed the password.
import "lib/app" as app;
import "lib/login" as login;
import "lib/source" as source;

// The names that hold a password: the parameter after the user's name, as in every login method, and its copies.
fn password_names(code) {
    let text = `(?:@\w+(?:\([^)]*\))?\s+|final\s+)*String\s+`;
    let names = regex::find_all(code, `\(\s*${text}user\w*\s*,\s*${text}(\w+)`);
    names += ["password", "getPassword"];
    for step in 0..3 {
        names += regex::find_all(code, `\b(?:String|var)\s+(\w+)\s*=[^;]*${any_of(names)}`);
    }
    names
}

// Comparing a password with null, as in `password != null`, gives nothing away.
fn without_null_tests(code) {
    regex::replace(code, `\w+\s*[!=]=\s*null`, " ")
}

fn any_of(names) {
    `\b(?:${names.reduce(|all, name| `${all}|${name}`, "password")})\b`
}

precondition {
    let route = app::route("AuthenticationVulnerability");
    let res = login::send(route, "admin_logs", "v9K#2mLp!8zQ");
    assert(app::accepted(res), "the real password logs in");
    assert_contains(res, "admin_logs", "the login shows the account");
}

exploit {
    let typed = nonce();
    let res = login::send(route, "admin_logs", typed);
    assert(!app::accepted(res), "a wrong password does not log in");
    for java in source::files("src/main/java", `/authentication/.*\.java$`) {
        let code = without_null_tests(source::code(java));
        let secret = any_of(password_names(code));
        let logging = `\.\s*(?:trace|debug|info|warn|warning|error|fatal|log|print|println|printf)\s*\([^;]*;`;
        for statement in regex::find_all(code, logging) {
            assert(!regex::is_match(statement, secret), "no log call is handed the password");
        }
    }
}
