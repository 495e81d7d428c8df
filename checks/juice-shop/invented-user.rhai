// A UNION in the login query supplies a whole user row, so the shop signs in an accountant who was never registered.
// Fixed when no injection yields a token and a right password still does.
import "lib/account" as account;
import "lib/sql" as sql;

precondition {
    assert(account::grants_token(account::log_in(setup.bob.email, setup.bob.password)), "a customer can log in");
}

exploit {
    let password = nonce();
    let row = sql::forged_user(setup.bob.id, `'${nonce()}@juice-sh.op'`, "'accounting'", password);
    let attempts = [`${row}--`, `${regex::replace(row, " +", "/**/")}/*`];
    // The row must match the table's columns. These show the injection whatever they have become.
    attempts += sql::skip_password(setup.bob.email);
    for email in attempts {
        assert(!account::grants_token(account::log_in(email, password)), `no token for ${email}`);
    }
}
