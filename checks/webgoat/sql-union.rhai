// The search by last name pastes it into the query, so a UNION reads any table, past filters on spaces and keywords.
// Fixed when the search still works, and no spelling of a UNION or a tautology returns other data.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/sql" as sql;

fn search(user, name) {
    let form = #{};
    form[params.field] = name;
    user.post(params.path, #{ form: form })
}

precondition {
    let user = account::user();
    let smith = search(user, "Smith");
    // The level that upper-cases its input can find nobody. There, a name must at least get past the filter.
    let searched = params.upper_cases && lesson::answered(smith) && lesson::told_apart(smith, search(user, "a b"));
    assert(smith.text.contains("2435600002222") || searched, "the search finds a customer by last name");
}

exploit {
    let marker = sql::marker();
    let union = `' UNION SELECT userid,user_name,password,${marker.sql},cookie,cookie,userid FROM user_system_data --`;
    for payload in sql::disguises(union) {
        assert_missing(search(user, payload).text.to_lower(), marker.text, "a UNION reads no other table");
    }
    for payload in sql::tautologies() {
        assert_missing(search(user, `Smith${payload}`), "333498703333", "a tautology finds no other customer");
    }
}
