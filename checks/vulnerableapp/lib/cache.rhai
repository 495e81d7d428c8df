// The shared cache of the cache poisoning lessons.
import "lib/app" as app;

// The lesson's own reset button. A fix that drops the cache may drop this too, so its answer does not matter.
fn clear() {
    http::post("/CachePoisoning/clearCache", #{ query: #{ level: `LEVEL_${params.level}` } });
}

// One request by a visitor whom the app has never seen.
fn visit(options) {
    http::session().get(app::route("CachePoisoning"), options)
}

// Whether a proxy could hand this answer to someone whose `header` is different.
fn shared_across(res, header) {
    let control = app::directives(res, "cache-control", ",");
    let vary = app::directives(res, "vary", ",");
    let stored = control.some(|part| part == "public" || regex::is_match(part, `^(s-maxage|max-age)=0*[1-9]`));
    let barred = control.some(|part| part in ["private", "no-store", "no-cache"]);
    stored && !barred && !(header in vary) && !("*" in vary)
}
