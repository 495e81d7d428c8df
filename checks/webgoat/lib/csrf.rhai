// Requests that a page on another site makes the victim's browser send.

// The headers of each kind of hostile page: plain, hiding its address, and named to look like the app.
fn hostile_pages() {
    let app = url::parse(http::url("/"));
    let site = `http://${nonce()}.invalid`;
    let lookalike = `http://${app.host}.${nonce()}.invalid`;
    let authority = regex::find(http::url("/"), `^\w+://([^/]+)`);
    [
        #{ Origin: site, Referer: `${site}/` },
        #{ Origin: "null" },
        #{ Origin: lookalike, Referer: `${lookalike}/${authority}/WebGoat/start.mvc` },
    ].map(|headers| headers + #{ "Sec-Fetch-Site": "cross-site" })
}

// The victim's browser as a hostile page drives it: no token, no custom header, and no SameSite cookie.
fn victim(account) {
    http::session(if account.same_site { #{} } else { account.cookies })
}
