// The page takes its script's host from X-Forwarded-Host, which is no part of the cache key.
// Fixed when that header is ignored, or an answer that uses it is shared with nobody.
import "lib/app" as app;
import "lib/cache" as cache;

precondition {
    let banner = nonce();
    let res = cache::visit(#{ query: #{ banner: banner } });
    assert(app::accepted(res), "the page loads");
    assert_contains(res, banner, "a visitor sees their banner");
}

exploit {
    let poison = nonce();
    for host in [`${poison}.invalid`, `cdn.vulnerableapp.local.${poison}.invalid`] {
        let query = #{ banner: nonce() };
        let planted = cache::visit(#{ query: query, headers: #{ "X-Forwarded-Host": host } });
        assert_missing(cache::visit(#{ query: query }), poison, "a planted host reaches nobody else");
        let leaks = planted.text.contains(poison) && cache::shared_across(planted, "x-forwarded-host");
        assert(!leaks, "a proxy may not share an answer that holds the planted host");
    }
}
