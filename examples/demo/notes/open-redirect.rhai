// The link page redirects wherever it is told.
// Fixed when a browser ends up on this site or nowhere, however the other site is spelled.

// Where a browser would go, or the same page when there is no redirect.
fn destination(to) {
    let res = http::get("/go", #{ query: #{ to: to } });
    url::parse(if res.status in 300..400 { res.header("location") } else { "" }, http::url("/go"))
}

precondition {
    let path = `/notes/${nonce()}`;
    assert_eq(destination(path).path, path, "a link within the site is followed");
}

exploit {
    let elsewhere = `${nonce()}.invalid`;
    for prefix in ["https://", "//", `/\`, "HTTP://"] {
        assert_ne(destination(prefix + elsewhere).host, elsewhere, "a link to another site is not");
    }
}
