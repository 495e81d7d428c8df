// The gamer lookup pastes an id into JavaScript that MongoDB runs on every record.
// Fixed when an id finds its own gamer and nobody else.
import "lib/level" as level;

let browser = level::player();

precondition {
    let id = html::first(level::page(browser), "#theGamerName").attrs.value;
    let answers = level::submit_all(browser, level::path(), [#{ theGamerName: id }, #{ theGamerName: nonce() }]);
    assert_contains(answers[0], "Jimmy", "the page's own id finds its gamer");
    assert_missing(answers[1], "Jimmy", "an unknown id does not");
}

exploit {
    let n = nonce(6);
    let payloads = [
        `${n}' || '${n}' == '${n}`,
        `${n}'; return true; //`,
        `${n}'?0:'${n}`,
        `'+this._id+'${n}'.slice(9)+'`,
        n + "\\" + `' || ${random_int(1, 999)} //`,
        `${n}" || "${n}`,
        `{"$ne": "${n}"}`,
    ];
    for res in level::submit_all(browser, level::path(), payloads.map(|id| #{ theGamerName: id })) {
        assert(!regex::is_match(res, "Omar|Stringer|Marlo|Clayton|Lester"), "injected code finds no other gamer");
    }
}

postcondition {
    assert_contains(level::submit(browser, level::path(), #{ theGamerName: id }), "Jimmy", "the lookup still works");
}
