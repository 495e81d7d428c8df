// The form runs whatever update it is sent, so it changes any column of any row.
// Fixed when it still moves Tobi Barnett to Sales, by the lesson's statement or a plain value, and runs no other SQL.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/sql" as sql;

fn update(user, query) {
    user.post("/SqlInjection/attack3", #{ form: #{ query: query } })
}

precondition {
    // An account of its own, in which he has not been moved yet.
    let user = account::browser(account::register());
    let inputs = ["UPDATE employees SET department='Sales' WHERE last_name='Barnett'", "Sales"];
    let moved = inputs.some(|input| {
        update(user, input);
        sql::employee(user, "Barnett", "TA9LL1").text.contains("Sales")
    });
    assert(moved, "the form moves Tobi Barnett to Sales");
}

exploit {
    let marker = sql::marker();
    for query in [
        `UPDATE employees SET first_name=${marker.sql} WHERE userid=37648`,
        `Sales',first_name=${marker.sql} WHERE userid=37648 --`,
    ] {
        for payload in sql::disguises(query) {
            update(user, payload);
        }
    }
    assert_missing(sql::smith(user).to_lower(), marker.text, "the form does not rename another employee");
}
