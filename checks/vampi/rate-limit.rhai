// Passwords can be guessed as fast as the server answers.
// Fixed when a run of wrong guesses gets the next one refused, even the right one, or slowed to a crawl.
import "lib/users" as users;

const GUESSES = 100;

// The forwarded address changes each time, because a limiter must not trust it.
fn guess(user, password) {
    let headers = #{ "X-Forwarded-For": `192.0.2.${random_int(1, 254)}` };
    users::try_login(user.name, password, #{ patient: false, headers: headers })
}

fn is_throttled(user) {
    let slow = 0;
    for _guess in 0..global::GUESSES {
        let wrong = guess(user, users::password());
        slow = if wrong.ms >= 1000 { slow + 1 } else { 0 };
        if slow == 3 {
            return true;
        }
        // The limiter's window may end just here, so one right guess that gets in proves nothing yet.
        if wrong.status == 429 && !users::has_token(guess(user, user.password)) {
            return true;
        }
    }
    !users::has_token(guess(user, user.password))
}

precondition {
    let user = users::register();
    assert_ne(users::token_for(user.name, user.password), "", "the right password logs in");
}

exploit {
    assert(is_throttled(user), `the right password is not found after ${GUESSES} wrong ones`);
}
