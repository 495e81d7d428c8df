// The JWT lessons: each issues a token, and says whether one that it is shown is valid.
import "std/jwt" as jwt;
import "lib/app" as app;

const TOKEN = `eyJ[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+`;

// A new token, with its answer and the name of its cookie, which a fix may give a prefix such as `__Host-`.
fn issue() {
    let res = send("GET", #{ query: #{ fetch: "true" } });
    for cookie in res.headers("set-cookie") {
        if regex::is_match(cookie, global::TOKEN) {
            return #{ res: res, token: regex::find(cookie, global::TOKEN), cookie: cookie.split("=")[0] };
        }
    }
    require(regex::is_match(res, global::TOKEN), "the lesson issues a token");
    #{ res: res, token: regex::find(res, global::TOKEN), cookie: "JWT" }
}

// Shows a token in one of the ways that it can travel.
fn show(issued, way, token) {
    switch way {
        "cookie" => send("GET", #{ headers: #{ Cookie: `${issued.cookie}=${token}` } }),
        "header" => send("GET", #{ headers: #{ Authorization: token } }),
        "bearer" => send("GET", #{ bearer: token }),
        "query" => send("GET", #{ query: #{ JWT: token } }),
        "form" => send("POST", #{ form: #{ JWT: token } }),
    }
}

// Whether tokens sent this way are really looked at: the genuine one passes and an altered one does not.
fn verifies(issued, way) {
    app::accepted(show(issued, way, issued.token))
        && !app::accepted(show(issued, way, jwt::tamper(issued.token, claims(issued))))
}

// The issued claims, for someone else.
fn claims(issued) {
    jwt::claims(issued.token) + #{ name: nonce(), admin: true }
}

// No jar, since the lessons read a lone cookie. The header lets a fix that sets Secure only behind TLS show it.
fn send(method, options) {
    let browser = http::session();
    browser.set_header("X-Forwarded-Proto", "https");
    browser.request(method, app::route("JWTVulnerability"), options)
}
