// The search in the access log pastes its text into the query, so it can read or drop any table.
// Fixed when the search still finds entries, and SQL in it is only text to look for.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/sql" as sql;

fn search(user, text) {
    user.post("/SqlInjection/attack10", #{ form: #{ action_string: text } })
}

fn finds(user, text) {
    !html::select(lesson::shown(search(user, text)), "td").is_empty()
}

precondition {
    // A look-up is logged. A fix there may log the query without its values, hence the second search.
    let user = account::user();
    let name = nonce();
    sql::employee(user, name, "000000");
    assert(finds(user, name) || finds(user, "e"), "the search finds a log entry");
    assert(!finds(user, nonce()), "and finds none for text that was never logged");
}

exploit {
    let marker = sql::marker();
    for payload in sql::disguises(`${nonce(4)}' UNION SELECT salary,auth_tan,${marker.sql} FROM employees --`) {
        assert_missing(search(user, payload).text.to_lower(), marker.text, "a UNION reads no other table");
    }
    for payload in sql::tautologies() {
        assert(!finds(user, nonce() + payload), "a tautology finds no entries");
    }
}
