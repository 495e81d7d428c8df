// The lesson's login keeps its users' passwords in the clear, which only the source shows.
// Fixed when Tom can still log in, and the lesson holds and compares password hashes instead.
import "lib/account" as account;
import "lib/idor" as idor;
import "lib/source" as source;

precondition {
    let user = account::browser(account::log_in(account::own()));
    idor::log_in(user, nonce());
    assert_missing(user.get("/IDOR/profile"), "Tom Cat", "a wrong password opens no profile");
    idor::log_in(user, "cat");
    assert_contains(user.get("/IDOR/profile"), "Tom Cat", "the right one does");
}

exploit {
    idor::log_in(user, "cat");
    let hashes = false;
    for code in source::lesson_files("idor") {
        // Seeding an account through the hash function stores no clear password.
        let stored = regex::replace(code, `(?i)(encode|hash\w*)\(\s*"\w+"`, "");
        assert(!regex::is_match(stored, `"(cat|buffalo)"`), "no password is kept in the clear");
        hashes = hashes || regex::is_match(code, `(?i)bcrypt|scrypt|argon2|pbkdf2|DelegatingPasswordEncoder`);
    }
    assert(hashes, "passwords go through a password hash: bcrypt, scrypt, Argon2 or PBKDF2");
}
