// The sign-in form of the small app inside a session management level.
import "lib/answer" as answer;
import "lib/level" as level;
import "std/vary" as vary;

// One of the seeded administrators. The database ignores letter case, so a list of blocked spellings is no fix.
fn administrator() {
    vary::letter_case(pick(["administrator", "superuser", "privileged"]))
}

fn attempt(browser, name, password) {
    let form = #{};
    form[params.name_field] = name;
    form[params.password_field] = password;
    level::submit(browser, level::path(), form)
}

// Guests need no password, so theirs is the one sign-in that an honest user can make.
fn admits_guest(browser) {
    let stranger = attempt(browser, nonce(), nonce());
    let guest = attempt(browser, "guest12", "default");
    guest.ok && answer::is_handled(guest) && answer::gist(guest) != answer::gist(stranger)
}

// Whether the password is treated unlike a wrong one. `refused` is an earlier wrong try; a later one is compared
// too, so that a lockout which sets in between them does not read as a sign-in.
fn accepts(browser, name, password, refused) {
    let res = attempt(browser, name, password);
    if answer::shows_key(res) {
        return true;
    }
    res.status < 400
        && answer::gist(res) != answer::gist(refused)
        && answer::gist(res) != answer::gist(attempt(browser, name, nonce(16)))
}
