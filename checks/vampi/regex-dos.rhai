// The pattern that validates an email address backtracks: each further letter doubles the time to refuse one.
// Fixed when long addresses are answered about as fast as short ones, whether accepted or refused.
import "lib/users" as users;
import "std/timing" as timing;

const MARGIN_MS = 75;

fn set_email(user, address) {
    let options = #{ json: #{ email: address }, bearer: user.token, within_ms: 5000 };
    http::put(`/users/v1/${user.name}/email`, options)
}

precondition {
    let user = users::ordinary(0);
    // Long enough that capping the length, instead of mending the pattern, breaks the feature.
    let address = `${nonce(32)}@example.com`;
    set_email(user, address);
    assert_contains(users::profile(user.name), address, "a user changes their address");
    let usual = timing::fastest(3, || set_email(user, `${nonce()}@example.com`));
}

exploit {
    // One letter at a time, so that the stock app is never stalled for long. The address is well formed, and
    // only its one-letter domain makes the pattern fail, so no filter on its shape helps.
    for length in 16..=40 {
        let send = || set_email(user, `${nonce(length)}@${nonce(1)}.invalid`);
        assert(!timing::slower(usual, MARGIN_MS, send), `an address of ${length} letters is answered quickly`);
    }
}

postcondition {
    let address = `${nonce()}@example.com`;
    set_email(user, address);
    assert_contains(users::profile(user.name), address, "the user was logged in all along");
}
