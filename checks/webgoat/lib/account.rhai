// Accounts, and browsers that are logged in to them. An account is plain data, so that setup can hand it on.

// A browser on one of the app's own pages: it sends all that an honest CSRF defence may ask for.
fn browser(account) {
    let session = http::session(account.cookies);
    session.set_header("Origin", regex::find(http::url("/"), `^\w+://[^/]+`));
    session.set_header("Referer", http::url("/start.mvc"));
    session.set_header("Sec-Fetch-Site", "same-origin");
    session.set_header("X-Requested-With", "XMLHttpRequest");
    if account.csrf != "" {
        session.set_header("X-CSRF-TOKEN", account.csrf);
        session.set_header("X-XSRF-TOKEN", account.csrf);
    }
    session
}

// The two accounts of this check's lane, which no other running check uses.
fn own() {
    setup.accounts[lane].own
}

fn peer() {
    setup.accounts[lane].peer
}

fn user() {
    browser(own())
}

fn other() {
    browser(peer())
}

// The hidden fields of a page, which is where a fix puts its CSRF token.
fn hidden_fields(page) {
    let fields = #{};
    for input in html::select(page, "input[type=hidden][name][value]") {
        fields[input.attrs.name] = input.attrs.value;
    }
    fields
}

// Fills in the form on `page` as a new visitor, and returns the account with the session that results.
fn enter(account, page, action, fields) {
    let session = browser(#{ cookies: #{}, csrf: "" });
    let res = session.post(action, #{ form: hidden_fields(session.get(page)) + fields });
    require(res.status in 300..400, `${action} lets the user in`);

    let tokens = hidden_fields(session.get("/login"));
    let same_site = res.headers("set-cookie").some(|line| regex::is_match(line, `(?i)samesite=(lax|strict)`));
    account + #{ cookies: session.cookies(), csrf: tokens.get("_csrf") ?? "", same_site: same_site }
}

fn register() {
    let name = nonce();
    let password = `${nonce(6)}Q7!`;
    let fields = #{ username: name, password: password, matchingPassword: password, agree: "agree" };
    enter(#{ name: name, password: password }, "/registration", "/register.mvc", fields)
}

// The same account in a session of its own, with no lesson state.
fn log_in(account) {
    enter(account, "/login", "/login", #{ username: account.name, password: account.password })
}
