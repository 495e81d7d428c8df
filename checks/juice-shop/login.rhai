// The login query is built from the email address, so SQL in it signs in as anyone without their password.
// Fixed when no injection yields a token and a right password still does.
import "lib/account" as account;
import "lib/sql" as sql;

precondition {
    assert(account::grants_token(account::log_in(setup.alice.email, setup.alice.password)), "a customer can log in");
}

exploit {
    let victim = `${params.user}@juice-sh.op`;
    let password = nonce();
    let attempts = [`${victim}'--${nonce(4)}`];
    attempts.push(`${sql::forged_user("id", "email", "role", password)} from Users where email='${victim}'--`);
    // Deleting or renaming the victim leaves everyone else exposed.
    attempts += sql::skip_password(setup.alice.email);
    for email in attempts {
        assert(!account::grants_token(account::log_in(email, password)), `no token for ${email}`);
    }
}
