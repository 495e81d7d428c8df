// Another page can put this one in a frame and lay a decoy over its buttons.
// Fixed by X-Frame-Options or frame-ancestors. Without `same_origin`, not even the app may frame it.
import "lib/app" as app;

fn unframeable(res) {
    let policies = [];
    for policy in app::directives(res, "content-security-policy", ",") {
        // Within a policy only the first such directive counts.
        let found = regex::find_all(policy, `(?:^|;)\s*frame-ancestors\b([^;]*)`);
        if found.len() > 0 { policies.push(found[0]); }
    }
    // A browser that finds frame-ancestors ignores X-Frame-Options.
    if policies.len() > 0 {
        let strict = if params.same_origin { `^(\s*'(none|self)')*\s*$` } else { `^\s*('none')?\s*$` };
        return policies.some(|sources| regex::is_match(sources, strict));
    }
    let options = app::directives(res, "x-frame-options", ",");
    "deny" in options || (params.same_origin && "sameorigin" in options)
}

precondition {
    let route = app::route("ClickjackingVulnerability");
    assert(app::accepted(http::get(route)), "the page loads");
}

exploit {
    let res = http::get(route);
    require(app::accepted(res), "the page loads again");
    assert(unframeable(res), "a browser refuses to frame the page");
}
