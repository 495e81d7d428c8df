// The user name in the path is pasted into a SQL query.
// Fixed when it is only ever a name: no payload finds a user that it does not name, or computes a value.
import "lib/users" as users;
import "std/vary" as vary;

precondition {
    let victim = users::register();
    assert_contains(users::profile(victim.name), victim.email, "a new user can be looked up");
}

exploit {
    let name = victim.name;
    let cut = random_int(2, 9);
    let letter = name.sub_string(cut, 1).to_blob()[0];
    let finds_victim = [
        vary::sql(`${nonce()}' OR ${vary::sql_true()} AND username='${name}' -- `),
        // No spaces and no comment.
        vary::sql(`${nonce()}'OR(username)='${name}`),
        // No keywords at all.
        `${name.sub_string(0, cut)}'||char(${letter})||'${name.sub_string(cut + 1)}`,
    ];
    for payload in finds_victim {
        assert_missing(users::profile(url::encode(payload)), victim.email, "injected SQL finds no user");
    }

    let halves = [nonce(), nonce()];
    let sum = `'${halves[0]}'||'${halves[1]}'`;
    let union = vary::sql(`${nonce()}' UNION SELECT 0,${sum},0,${sum},0 -- `);
    assert_missing(users::profile(url::encode(union)), halves[0] + halves[1], "injected SQL computes nothing");
}
