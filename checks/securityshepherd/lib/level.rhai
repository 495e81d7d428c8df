// A level is a page, /challenges/<hash>.jsp, whose forms post to /challenges/<hash> and paths that extend it.
import "lib/account" as account;

fn player() {
    http::session(setup.player)
}

// A session of the player's that no other check uses, for levels where a fix may renew it or count its tries.
fn player_alone() {
    account::sign_in(setup.name, setup.password).browser
}

fn admin() {
    http::session(setup.admin)
}

fn path() {
    `/challenges/${params.level}`
}

fn page(browser) {
    let res = browser.get(`${path()}.jsp`, #{ timeout_ms: account::PATIENCE_MS });
    require(res.ok, "the level's page opens");
    res
}

// Out of database connections, the app sends every request to its installer. That is not a refusal.
fn served(res) {
    require(!res.headers("location").some(|to| to.contains("setup.jsp")), "the app reaches its database");
    res
}

// A form as the level's own page would send it. The token is there for the handlers, and the fixes, that want it.
fn request(browser, route, form) {
    form.csrfToken = browser.cookie("token");
    let sent = #{ method: "POST", path: route, timeout_ms: account::PATIENCE_MS };
    if "method" in params && params.method == "GET" {
        sent.method = "GET";
        sent.query = form;
    } else {
        sent.form = form;
    }
    sent
}

// Sends the forms together, since several handlers pause for a second before they answer.
fn submit_all(browser, route, forms) {
    let requests = [];
    for form in forms {
        requests.push(request(browser, route, form));
    }
    let answers = browser.burst(requests);
    for res in answers {
        served(res);
    }
    answers
}

fn submit(browser, route, form) {
    submit_all(browser, route, [form])[0]
}

// A form of one field.
fn field(name, value) {
    let form = #{};
    form[name] = value;
    form
}
