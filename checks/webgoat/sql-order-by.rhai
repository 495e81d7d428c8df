// The server list pastes the sort column into ORDER BY, where a CASE expression answers questions on hidden rows.
// Fixed when the list still sorts by its columns, and a condition in the column does not change the order.
import "lib/account" as account;
import "lib/sql" as sql;

fn order(user, column) {
    let res = user.get("/SqlInjectionMitigations/servers", #{ query: #{ column: column } });
    if res.ok { regex::find_all(res, `webgoat-(dev|tst|acc|pre-prod)`) } else { [] }
}

precondition {
    let user = account::user();
    assert_eq(order(user, "hostname"), ["acc", "dev", "pre-prod", "tst"], "the list sorts by host name");
    assert_eq(order(user, "ip"), ["tst", "acc", "dev", "pre-prod"], "and by address");
}

exploit {
    let limit = random_int(100, 99999);
    let rows = "(SELECT COUNT(ip) FROM servers)";
    for column in [`(CASE WHEN ${rows}?${limit} THEN hostname ELSE ip END)`, `CASEWHEN(${rows}?${limit},hostname,ip)`] {
        for payload in sql::disguises(column) {
            let holds = order(user, regex::replace(payload, `\?`, "<"));
            let fails = order(user, regex::replace(payload, `\?`, ">"));
            assert_eq(holds, fails, "a condition in the column is not evaluated");
        }
    }
}
