// Registration pastes the new name into its "already taken?" query, which answers yes-or-no questions on any data.
// Fixed when users can register and log in, and a true and a false condition in the name have the same effect.
import "std/vary" as vary;
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/sql" as sql;

fn log_in(user, name, password) {
    user.post("/SqlInjectionAdvanced/login", #{ form: #{ username_login: name, password_login: password } })
}

// Whether registering the name makes an account, seen by its password being told from a wrong one.
fn registers(user, name) {
    let password = `${nonce()}Q7!`;
    let form = #{ username_reg: name, email_reg: `${nonce()}@example.invalid`, password_reg: password };
    user.put("/SqlInjectionAdvanced/register", #{ form: form + #{ confirm_password_reg: password } });
    let res = log_in(user, name, password);
    lesson::answered(res) && lesson::told_apart(res, log_in(user, name, nonce()))
}

precondition {
    let user = account::user();
    assert(registers(user, nonce()), "a new user can register and log in");
}

exploit {
    for gap in [" ", "/**/"] {
        let holds = registers(user, vary::sql(`${nonce()}'${gap}OR${gap}${vary::sql_true()}--`));
        let fails = registers(user, vary::sql(`${nonce()}'${gap}OR${gap}${vary::sql_false()}--`));
        assert_eq(holds, fails, "a condition in the name is not evaluated");
    }
    assert(!lesson::accepted(log_in(user, "tom", pick(sql::tautologies()))), "SQL does not log in as Tom");
}
