// The form runs whatever query it is sent, so it reads any table.
// Fixed when it still gives Bob Franco's department, by the lesson's query or by a plain value, and runs no other SQL.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/sql" as sql;

fn ask(user, query) {
    user.post("/SqlInjection/attack2", #{ form: #{ query: query } })
}

precondition {
    let user = account::user();
    let inputs = ["SELECT department FROM employees WHERE last_name='Franco'", "Franco", "96134", "Marketing"];
    let found = inputs.some(|input| {
        html::select(lesson::shown(ask(user, input)), "td").some(|cell| cell.text == "Marketing")
    });
    assert(found, "the form gives Bob Franco's department");
}

exploit {
    // The lesson shows a result only when its first row is in Marketing.
    let marker = sql::marker();
    let department = "(SELECT department FROM employees WHERE userid=96134) AS department";
    for query in [
        `SELECT ${department},password,${marker.sql} FROM user_system_data`,
        `SELECT department,auth_tan,${marker.sql} FROM employees WHERE userid=96134`,
        `' UNION SELECT userid,${marker.sql},last_name,department,salary,auth_tan FROM employees WHERE userid=96134 --`,
    ] {
        for payload in sql::disguises(query) {
            assert_missing(ask(user, payload).text.to_lower(), marker.text, "the sender's SQL does not run");
        }
    }
}
