// The salary look-up pastes its input into the query, so a second statement after a semicolon gives a raise.
// Fixed when the look-up still shows the employee's row, and no input changes it.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/sql" as sql;

fn look_up(user, form) {
    user.post("/SqlInjection/attack9", #{ form: #{ name: "Smith", auth_tan: "3SL99A" } + form })
}

fn smiths_row(user) {
    let rows = html::select(lesson::shown(look_up(user, #{})), "tr").filter(|row| row.text.contains("Smith"));
    require(!rows.is_empty(), "the look-up shows the employee's row");
    rows[0].text
}

precondition {
    let user = account::user();
    let before = smiths_row(user);
    assert_contains(before, "37648", "the row is John Smith's");
}

exploit {
    // The lesson commits only a raise that makes him the best paid.
    let raise = `'; UPDATE employees SET salary=salary+${random_int(30000, 90000)} WHERE userid=37648 --`;
    for payload in sql::disguises(raise) {
        look_up(user, #{ name: payload });
        look_up(user, #{ auth_tan: payload });
    }
    assert_eq(smiths_row(user), before, "the look-up changes no salary");
}
