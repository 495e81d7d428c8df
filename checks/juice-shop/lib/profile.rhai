// The server-rendered profile page. Forms go out as a browser sends them, so that a CSRF defence lets them through.

fn page(browser) {
    browser.get("/profile")
}

fn submit(browser, page, path, fields) {
    for input in html::select(page, "form input[type=hidden][name][value]") {
        fields[input.attrs.name] = input.attrs.value;
    }
    let origin = regex::find(http::url("/"), `^\w+://[^/]+`);
    browser.post(path, #{ form: fields, headers: #{ Origin: origin, Referer: http::url("/profile") } })
}

// Sets the username and returns the page that shows it.
fn rename(browser, form, name) {
    submit(browser, form, "/profile", #{ username: name });
    page(browser)
}

fn link_image(browser, form, address) {
    submit(browser, form, "/profile/image/url", #{ imageUrl: address })
}
