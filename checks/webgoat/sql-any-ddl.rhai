// The form runs whatever statement it is sent, so it reshapes or drops any table.
// Fixed when it still adds the phone column, by the lesson's statement or by that name, and runs no other SQL.
import "lib/account" as account;
import "lib/sql" as sql;

fn alter(user, query) {
    user.post("/SqlInjection/attack4", #{ form: #{ query: query } })
}

precondition {
    // An account of its own, because a column can be added only once.
    let user = account::browser(account::register());
    let added = ["ALTER TABLE employees ADD phone varchar(20)", "phone"].some(|input| {
        alter(user, input);
        sql::smith(user).contains("PHONE")
    });
    assert(added, "the form adds the phone column");
}

exploit {
    // Renaming, since a fix may go on adding columns with plain names.
    let column = `c${nonce()}`;
    let rename = `ALTER TABLE employees ALTER COLUMN salary RENAME TO ${column}`;
    for query in [rename, `${nonce()} int; ${rename} --`] {
        for payload in sql::disguises(query) {
            alter(user, payload);
        }
    }
    assert_missing(sql::smith(user).to_lower(), column, "the form does not rename a column");
}
