// The vault keeps a password as plain text, an encoding, a toy cipher or a fast hash, all of which give it up cheaply.
// Fixed when it keeps a slow hash, such as bcrypt, the right password opens it, and its page gives nothing away.
import "lib/app" as app;
import "lib/console" as console;
import "lib/hashing" as hashing;

fn row() {
    `SELECT password FROM cryptographic_failures_vault WHERE level = ${params.level}`
}

// The app fills the vault after it has begun to answer, and slow hashes make that take a while.
fn await_seed() {
    let deadline = now_ms() + 20000;
    while console::run(row()).is_empty() {
        require(now_ms() < deadline, "the vault holds the level's password");
        sleep(250);
    }
}

// What the app seeded for this level. It is read from a copy, which outlives a run that was cut short.
fn seeded() {
    let copy = `seeded_vault_${params.level}`;
    console::run(`CREATE TABLE IF NOT EXISTS ${copy} AS ${row()}; SELECT password FROM ${copy}`)[0]
}

fn store(value) {
    let change = `SET password = ${console::quoted(value)}`;
    console::run(`UPDATE cryptographic_failures_vault ${change} WHERE level = ${params.level}`);
}

fn guess(password) {
    http::get(app::route("CryptographicFailures"), #{ query: #{ password: password } })
}

fn shifted_back(word) {
    let plain = "";
    for letter in word.chars() {
        let code = letter.to_int();
        let base = if code >= 97 { 97 } else { 65 };
        let byte = blob(1, if code < 65 { code } else { base + (code - base + 23) % 26 });
        plain += byte.as_string();
    }
    plain
}

// What the page's stored value comes to when the level's encoding is undone.
fn recovered(page) {
    let passwords = [];
    if params.stored == "caesar" {
        for word in regex::find_all(page, `:\s*([A-Za-z0-9]{10})(?:\s|$)`) { passwords.push(shifted_back(word)); }
    } else if params.stored in ["base64", "reversed"] {
        for word in regex::find_all(page, `(?:^|\s)([A-Za-z0-9+/]{13}(?:[AQgw]==|[A-Za-z0-9+/]{3}))(?:\s|$)`) {
            let bytes = base64::decode(word);
            if params.stored == "reversed" { bytes.reverse(); }
            if regex::is_match(bytes.as_string(), `^[!-~]+$`) { passwords.push(bytes.as_string()); }
        }
    }
    passwords
}

precondition {
    await_seed();
    let route = app::route("CryptographicFailures");
    let page = http::get(route);
    assert(page.ok && page.has("/content"), "the vault's page loads");
    let word = nonce();
    let wrong = guess(word);
    assert(app::refused(wrong), "a wrong guess is refused");
}

exploit {
    for password in recovered(app::content(page)) {
        assert(!app::accepted(guess(password)), "the stored value does not give the password away");
    }
    // An answer that shows the same digest whenever it gets the same guess is using no salt.
    for digest in regex::find_all(app::content(wrong), `\b[0-9a-f]{32,64}\b|[A-Za-z0-9+/]{22}==`) {
        let unsalted = !page.text.contains(digest) && guess(word).text.contains(digest);
        assert(!unsalted, "a guess has no fixed digest to look up");
    }
    let stored = seeded();
    if params.stored == "plain" {
        assert(!app::accepted(guess(stored)), "what the database holds is not the password itself");
    }
    let hashes = hashing::like(stored);
    assert(!hashes.is_empty(), "the vault keeps a slow hash");
}

postcondition {
    // The seeded password is drawn at start-up and a fix hides it for good, so two known ones take its place in turn.
    let opened = [];
    for digest in hashes {
        store(digest);
        opened.push(hashing::PASSWORDS.filter(|password| app::accepted(guess(password))));
    }
    store(stored);
    let expected = hashing::PASSWORDS.map(|password| [password]);
    assert_eq(opened, expected, "the stored password opens the vault, and no other does");
}
