// Accounts of the Authentication lesson.
import "lib/console" as console;
import "lib/hashing" as hashing;

// The password column of a seeded account.
fn stored(name) {
    let cells = console::run(`SELECT password FROM auth_users WHERE username = '${name}'`);
    require(cells.len() == 1, `${name} still has an account`);
    cells[0]
}

// Adds an account to a level and returns its name. It has the algorithm of the seeded account `model`.
fn add(model, level, digest, salt) {
    let name = `user_${nonce()}`;
    let id = random_int(1000, 2000000000);
    console::run(`
        MERGE INTO auth_users (id, username, password, salt, algorithm, level, email, role) KEY (id)
        SELECT ${id}, '${name}', ${console::quoted(digest)}, '${salt}', algorithm, ${level},
            '${name}@app.invalid', 'USER'
        FROM auth_users WHERE username = '${model}'`);
    name
}

// A new account of this level, whose password is kept as `model`'s is: under a slow hash, or else salted SHA-256.
fn sign_up(model) {
    let salt = nonce(8);
    let password = `${nonce(16)}#Q7`;
    let digest = hex::encode(hash::sha256(salt + password));
    let slow = hashing::like(stored(model));
    if !slow.is_empty() {
        let choice = random_int(0, 1);
        password = hashing::PASSWORDS[choice];
        digest = slow[choice];
    }
    #{ name: add(model, params.level, digest, salt), password: password }
}
