// The form for granting rights runs whatever statement it is sent, with the rights of the database's owner.
// Fixed when it still grants the right, by the lesson's statement or a plain value, and runs no other SQL.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/sql" as sql;

fn run(user, query) {
    user.post("/SqlInjection/attack5", #{ form: #{ query: query } })
}

// The answer without its echo of the input, which a form that does nothing can give too.
fn outcome(user, query, word) {
    let res = run(user, query);
    [res.status, lesson::accepted(res), regex::replace(lesson::shown(res), `(?i)${word}`, "")]
}

// Whether the form takes an input, and not the same one with nonsense in place of `word`.
fn grants(user, query, word) {
    let nonsense = nonce();
    let words = `${word}|${nonsense}`;
    let real = outcome(user, query, words);
    real[0] == 200 && real != outcome(user, regex::replace(query, word, nonsense), words)
}

precondition {
    let user = account::user();
    let granted = grants(user, "GRANT SELECT ON grant_rights TO unauthorized_user", "SELECT")
        || ["SELECT", "unauthorized_user", "grant_rights"].some(|value| grants(user, value, value));
    assert(granted, "the form takes a real grant, and tells it from a meaningless one");
}

exploit {
    let marker = sql::marker();
    let rename = `UPDATE employees SET first_name=${marker.sql} WHERE userid=37648`;
    for query in [rename, `GRANT SELECT ON grant_rights TO unauthorized_user; ${rename}`] {
        for payload in sql::disguises(query) {
            run(user, payload);
        }
    }
    assert_missing(sql::smith(user).to_lower(), marker.text, "the form does not change an employee");
}
