// A user's dashboard is stored in the shared cache and marked public, so the next visitor gets it.
// Fixed when users still see their dashboard, and neither the app's cache nor a proxy may hand it on.
import "lib/app" as app;
import "lib/cache" as cache;

precondition {
    let owner = nonce();
    cache::clear();
    let res = cache::visit(#{ cookies: #{ demo_user: owner } });
    assert(app::accepted(res), "the dashboard loads");
    assert_contains(res, owner, "a user sees their dashboard");
}

exploit {
    assert_missing(cache::visit(#{}), owner, "a guest does not get it");
    assert_missing(cache::visit(#{ cookies: #{ demo_user: nonce() } }), owner, "another user does not get it");
    for query in [#{}, #{ browserCache: "false" }] {
        let res = cache::visit(#{ query: query, cookies: #{ demo_user: owner } });
        assert(!cache::shared_across(res, "cookie"), "a proxy may not share it");
    }
}
