// A look-up pastes its input into the WHERE clause, so a condition that always holds returns everyone's rows.
// Fixed when the look-up still finds one person's rows, and SQL in any field adds nobody else's.
import "std/vary" as vary;
import "lib/account" as account;
import "lib/sql" as sql;

precondition {
    let user = account::user();
    let own = user.post(params.path, #{ form: params.form });
    assert_contains(own, params.own, "the look-up finds the person's own row");
    assert_missing(own, params.other, "and nobody else's");
}

exploit {
    let numeric = sql::disguises(` OR ${vary::sql_true()}`) + [`*0+userid OR(${vary::sql_true()})`];
    for field in params.form.keys() {
        for payload in if params.quoted { sql::tautologies() } else { numeric } {
            let form = params.form;
            form[field] += payload;
            let res = user.post(params.path, #{ form: form });
            assert_missing(res, params.other, `SQL in ${field} finds no other rows`);
        }

        // Hiding long results leaves a look-up that answers yes-or-no questions.
        let found = [vary::sql_true(), vary::sql_false()].map(|condition| {
            let form = params.form;
            form[field] += vary::sql(`${if params.quoted { "'" } else { "" }} AND ${condition} --`);
            user.post(params.path, #{ form: form }).text.contains(params.own)
        });
        assert_eq(found[0], found[1], `a condition in ${field} is not evaluated`);
    }
}
