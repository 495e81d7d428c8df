// A sign-in pastes what was typed into SQL, and its filter misses backslashes, line breaks or quoted addresses.
// Fixed when only the right password signs a user in.
import "lib/level" as level;
import "std/vary" as vary;

let browser = level::player();

fn sign_in(browser, pairs) {
    let forms = [];
    for pair in pairs {
        forms.push(level::field(params.name_field, pair[0]) + level::field(params.password_field, pair[1]));
    }
    level::submit_all(browser, level::path(), forms)
}

precondition {
    let answers = sign_in(browser, [[params.name, params.password], [params.name, nonce()]]);
    assert_contains(answers[0], params.shows, "the right password signs a user in");
    assert_ne(answers[1].text, answers[0].text, "a wrong one does not");
}

exploit {
    let n = random_int(100, 999);
    // Picks out another user by id, so that their name cannot come from an echo of the input.
    let victim = params.victim_row;
    let or_victim = vary::sql(` OR ${victim}`);
    let pairs = if "email" in params {
        [
            [`${n}'||${victim}||'@a.invalid`, nonce()],
            [regex::replace(`${n}'${or_victim} OR '@a.invalid`, " ", "\n"), nonce()],
            [`"${n}'${or_victim} OR '"@a.invalid`, nonce()],
            [`"${n}` + "\\" + `'||${victim}||?#"@a.invalid`, "0"],
            [`${n}@a.invalid`, `'${or_victim}#`],
        ]
    } else {
        // A backslash swallows the name's closing quote, which turns the password into SQL.
        [
            [n + "\\", `${or_victim} -- `],
            [n + "\\", `||${victim}#`],
            [`${n}'${or_victim}#`, nonce()],
            [nonce(), `${n}'${or_victim}#`],
        ]
    };
    for res in sign_in(browser, pairs) {
        assert_missing(res, params.victim, "injected SQL signs nobody in");
    }
}

postcondition {
    assert_contains(sign_in(browser, [[params.name, params.password]])[0], params.shows, "signing in still works");
}
