// The level's token is a cookie without the Secure flag, so a browser also sends it over plain HTTP.
// Fixed when each user still gets a token of their own, and it is marked Secure.
import "lib/level" as level;

fn token_cookies(browser) {
    let lines = level::page(browser).headers("set-cookie").filter(|line| line.starts_with("securityMisconfigLesson="));
    require(lines.len() > 0, "the page sets its token");
    lines
}

fn token(browser) {
    regex::find(token_cookies(browser)[0], `=([^;]+)`)
}

precondition {
    assert_ne(token(level::player()), token(level::admin()), "each user gets a token of their own");
}

exploit {
    for line in token_cookies(level::player()) {
        assert_matches(line, `(?i);\s*Secure\s*(;|$)`, "the token travels over HTTPS only");
    }
}
