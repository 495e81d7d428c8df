// The name to look up is joined into an LDAP filter, so a wildcard or a bracket lists other people.
// Fixed when a name still finds its user, and a filter finds nobody.
import "std/vary" as vary;
import "lib/app" as app;

const USERS = ["alice", "bob", "charlie", "antriksh"];

fn search(name) {
    http::get(app::route("LDAPInjectionVulnerability"), #{ query: #{ username: name } })
}

precondition {
    let user = pick(USERS);
    let res = search(user);
    assert(app::accepted(res), "a user is found by name");
    assert_contains(res, user, "the answer names the user");
    let stranger = search(nonce());
    assert(!app::accepted(stranger) || !stranger.text.contains(user), "another name does not find them");
}

exploit {
    // No payload spells a whole name, so a name in the answer came from the directory.
    let filters = ["*", `${nonce()})(uid=*`, `${nonce()})(objectClass=inetOrgPerson`, `${nonce()})(uid>=a`];
    filters += [vary::letter_case("antrik*"), vary::letter_case("*harli*")];
    for filter in filters {
        let res = search(filter);
        for name in USERS { assert_missing(res, name, "a filter finds nobody"); }
    }
}
