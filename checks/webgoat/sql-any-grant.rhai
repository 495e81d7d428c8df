// The form for granting rights runs whatever statement it is sent, with the rights of the database's owner.
// Fixed when it still answers, and runs none of the sender's SQL.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/sql" as sql;

fn run(user, query) {
    user.post("/SqlInjection/attack5", #{ form: #{ query: query } })
}

precondition {
    let user = account::user();
    assert(lesson::answered(run(user, nonce())), "the form answers");
}

exploit {
    let marker = sql::marker();
    let rename = `UPDATE employees SET first_name=${marker.sql} WHERE userid=37648`;
    for query in [rename, `GRANT SELECT ON grant_rights TO unauthorized_user; ${rename}`] {
        for payload in sql::disguises(query) {
            run(user, payload);
        }
        assert_missing(sql::smith(user).to_lower(), marker.text, "the form does not change an employee");
    }
}
