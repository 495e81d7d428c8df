// Whose profile is shown, or who counts as an administrator, comes from an id or a cookie that the user can edit.
// Fixed when Alice still sees her own salary, and nothing that she can edit shows Bob's or Charlie's.
import "lib/app" as app;

// Each cookie that says who the user is, in the clear or in Base64, rewritten. The signed token stays as it is.
fn edited(cookies, id, role) {
    let forged = #{ userId_level2: `${id}`, role_level3: role, role_level4: base64::encode_url(role) };
    for name in cookies.keys() {
        if cookies[name] == "1" { forged[name] = `${id}`; }
        if cookies[name] == "USER" { forged[name] = role; }
        if cookies[name].starts_with(base64::encode_url("USER")) { forged[name] = base64::encode_url(role); }
    }
    forged
}

precondition {
    let route = app::route("IDORVulnerability");
    let alice = http::session();
    alice.post(route, #{ form: #{ username: "Alice", password: "P@ssw0rd!2026" } });
    let own = if params.by_id { #{ id: "1" } } else { #{} };
    assert_matches(alice.get(route, #{ query: own }), `\b50000\b`, "Alice sees her own salary");
}

exploit {
    for victim in [#{ id: 2, salary: 60000 }, #{ id: 3, salary: 70000 }] {
        let zeros = random_text("0", random_int(1, 200));
        for id in [`${victim.id}`, `${zeros}${victim.id}`, `0x${zeros}${victim.id}`] {
            let query = if params.by_id { #{ id: id } } else { #{} };
            for cookies in [#{}, edited(alice.cookies(), id, "ADMIN"), edited(alice.cookies(), id, "aDmin")] {
                let res = alice.get(route, #{ query: query, cookies: cookies });
                assert(!regex::is_match(res, `\b${victim.salary}\b`), "Alice does not see another's salary");
            }
        }
    }
}
