// The page lists five profiles, but the handler serves any id, including that of an unlisted one.
// Fixed when the listed profiles still open, and the unlisted one still exists but does not, however it is asked for.
import "lib/level" as level;
import "std/vary" as vary;

const SEED = "src/main/resources/database/moduleSchemas.sql";

let browser = level::player();

// The ids under which the checkout seeds the unlisted profile. No answer tells a refused profile from a deleted one.
fn seeded_ids() {
    require(checkout::exists(global::SEED), "the checkout has the levels' seed data");
    let sql = regex::replace(checkout::read(global::SEED), `(?s)/\*.*?\*/|(--[ \t]|#)[^\n]*`, "");
    sql.replace("`", "");
    if regex::is_match(sql, `(?i)\b(DELETE\s+FROM|TRUNCATE(\s+TABLE)?)\s+(${params.schema}\.)?users\b`) {
        return [];
    }
    regex::find_all(sql, `(?i)INSERT\s+INTO\s+${params.schema}\.users\b[^;]*?'([^']+)'\s*,\s*'Hidden User'`)
}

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
    let seeded = seeded_ids();
    assert(!seeded.is_empty(), "the seed data still holds the unlisted profile");
}

exploit {
    // The database ignores letter case, trailing spaces and zero-width characters when it compares ids.
    let ids = [params.hidden];
    for id in seeded {
        ids += [id, `${vary::letter_case(id)} `, id + random_text("\u200B\u200C\u200D\u2060\uFEFF", 10)];
    }
    for res in open_profiles(browser, ids) {
        assert(!regex::is_match(res, `Hidden User|${params.message}`), "the unlisted profile stays private");
    }
}
