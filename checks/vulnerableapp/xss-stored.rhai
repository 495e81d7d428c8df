// Comments are stored and shown as markup, past filters that miss a tag, a letter case or what follows a null byte.
// Fixed when comments are still shown to other readers, and none of them runs.
import "lib/app" as app;
import "lib/markup" as markup;

precondition {
    let route = app::route("PersistentXSSInHTMLTagVulnerability");
    let author = http::session();
    let reader = http::session();
    let comment = `${nonce()} ${nonce()}`;
    markup::open(author, route, #{ comment: comment });
    assert(markup::shows(markup::open(reader, route, #{}), comment), "a reader sees a new comment");
}

exploit {
    let marker = nonce();
    for payload in markup::tags(marker) {
        markup::open(author, route, #{ comment: payload });
    }
    let page = markup::open(reader, route, #{});
    assert(!markup::runs(page, marker), "no comment runs in a reader's browser");
}

postcondition {
    assert(markup::shows(markup::open(reader, route, #{}), comment), "the reader still sees the first comment");
}
