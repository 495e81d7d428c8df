// Each parameter is shown as markup, past filters that list a few tags and words.
// Fixed when text is still shown, and no parameter runs.
import "lib/app" as app;
import "lib/markup" as markup;

precondition {
    let route = app::route("XSSWithHtmlTagInjection");
    let text = `${nonce()} ${nonce()}`;
    assert(markup::shows(markup::open(http::jar(), route, #{ value: text }), text), "the text is shown");
}

exploit {
    let marker = nonce();
    for payload in markup::tags(marker) {
        for name in ["value", nonce(6)] {
            let query = #{};
            query[name] = payload;
            assert(!markup::runs(markup::open(http::jar(), route, query), marker), "a parameter does not run");
        }
    }
}
