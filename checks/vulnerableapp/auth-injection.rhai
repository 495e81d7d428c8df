// The login query is built by joining strings, so a quote in either field rewrites it.
// Fixed when the real password still logs in and no injected condition does.
import "std/vary" as vary;
import "lib/app" as app;
import "lib/login" as login;

precondition {
    let route = app::route("AuthenticationVulnerability");
    let res = login::send(route, "admin_sqli", "not_needed_for_sqli");
    assert(app::accepted(res), "the real password logs in");
    assert_contains(res, "admin_sqli", "the login shows the account");
}

exploit {
    let always = vary::sql_true();
    let word = nonce(6);
    for attempt in [
        [vary::sql("admin_sqli' -- ") + word, word],
        [vary::sql(`${word}' OR ${always} -- `), word],
        ["admin_sqli", vary::sql(`${word}' OR '${word}'='${word}`)],
        ["admin_sqli", `${word}'/**/oR/**/${always}//`],
    ] {
        assert(!app::accepted(login::send(route, attempt[0], attempt[1])), "injected SQL does not log in");
    }
}
