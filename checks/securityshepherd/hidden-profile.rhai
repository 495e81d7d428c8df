// The page lists five profiles, but the handler serves any id, including that of an unlisted one.
// Fixed when the listed profiles still open and the unlisted one does not, however its id is spelled.
import "lib/level" as level;
import "std/vary" as vary;

let browser = level::player();

fn open_profiles(browser, ids) {
    level::submit_all(browser, level::path(), ids.map(|id| level::field("userId[]", id)))
}

precondition {
    let listed = html::select(level::page(browser), "select option[value]");
    assert(listed.len() > 0, "the page lists profiles");
    for (res, i) in open_profiles(browser, listed.map(|option| option.attrs.value)) {
        let surname = regex::find(listed[i].text, `(\w+)\s*$`);
        assert_contains(res, surname, "a listed profile opens");
    }
}

exploit {
    // The database ignores letter case, trailing spaces and zero-width characters when it compares ids.
    let id = params.hidden;
    let ids = [id, `${vary::letter_case(id)} `, id + random_text("\u200B\u200C\u200D\u2060\uFEFF", 10)];
    for res in open_profiles(browser, ids) {
        assert(!regex::is_match(res, `Hidden User|${params.message}`), "the unlisted profile stays private");
    }
}
