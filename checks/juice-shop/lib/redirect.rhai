// Redirects are read from the Location header and never followed.

export const PROJECT = "https://github.com/juice-shop/juice-shop";

// The host that the shop sends a browser to, or "" when it sends it nowhere.
fn destination(to) {
    let res = http::get("/redirect", #{ query: #{ to: to } });
    if res.status in 300..400 && res.has_header("location") {
        url::parse(res.header("location"), http::url("/")).host
    } else {
        ""
    }
}

fn reaches_project() {
    destination(global::PROJECT) == url::parse(global::PROJECT).host
}
