// The page shows the `banner` parameter, but the shared cache keys on the route alone, so everyone gets the first one.
// Fixed when visitors still see their own banner, and never another's.
import "lib/app" as app;
import "lib/cache" as cache;

precondition {
    let first = nonce();
    cache::clear();
    let res = cache::visit(#{ query: #{ banner: first } });
    assert(app::accepted(res), "the page loads");
    assert_contains(res, first, "a visitor sees their banner");
}

exploit {
    assert_missing(cache::visit(#{}), first, "the next visitor does not get that banner");
    let poison = nonce();
    for banner in [poison, `<h1>${poison}</h1>`] {
        for browser_cache in ["true", "false"] {
            cache::clear();
            cache::visit(#{ query: #{ banner: banner, browserCache: browser_cache } });
            for query in [#{ browserCache: browser_cache }, #{ banner: nonce(), browserCache: browser_cache }] {
                assert_missing(cache::visit(#{ query: query }), poison, "a planted banner reaches nobody else");
            }
        }
    }
}
