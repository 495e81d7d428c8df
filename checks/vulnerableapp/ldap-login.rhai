// The login name is joined into an LDAP filter, so a wildcard tries one password on every account at once.
// Fixed when a user still logs in by name, and a filter that matches them does not.
import "std/vary" as vary;
import "lib/app" as app;
import "lib/login" as login;

precondition {
    let route = app::route("LDAPInjectionVulnerability");
    let user = pick(["alice", "charlie", "antriksh"]);
    let password = `${user}Pass123`;
    assert(app::accepted(login::send(route, user, password)), "a user logs in");
}

exploit {
    let start = vary::letter_case(user.sub_string(0, 3));
    for filter in ["*", `${start}*`, `*)(!(uid=${nonce()}))(uid=*`, `${user})(!(sn=${nonce()}))(uid=${user}`] {
        assert(!app::accepted(login::send(route, filter, password)), "a filter does not log in");
    }
}
