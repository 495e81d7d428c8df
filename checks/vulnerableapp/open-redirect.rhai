// `returnTo` goes into the Location header, behind a filter that misses some way of naming another site.
// Fixed when the app's start pages are still reached and no other site is, nor, with `allow_list`, a planted page.
import "std/vary" as vary;
import "lib/app" as app;

// Where a browser ends up, or () when it stays.
fn destination(return_to) {
    let route = app::route("Http3xxStatusCodeBasedInjection");
    let res = http::get(route, #{ query: #{ returnTo: return_to } });
    if res.status in 300..400 && res.has_header("location") { url::parse(res.header("location"), http::url(route)) }
}

precondition {
    let home = url::parse(http::url("/")).host;
    for path in shuffled(["/", "/VulnerableApp/"]) {
        let to = destination(path);
        assert(to != () && to.host == home && to.path == path, "a return to the app's own page works");
    }
}

exploit {
    let name = nonce();
    let site = `${name}.invalid`;
    let targets = [`https://${site}/?${home}`, `https://${site}/VulnerableApp/`];
    for start in [
        "https://", vary::letter_case("https://"), "https:", "ftp://", "//", "///", "/\\", "\\/", "\\\\", "/\t/", " //",
        "@", ".", `https://${home}@`, `https://${home}.`,
    ] {
        targets.push(start + site);
    }
    for target in targets {
        let to = destination(target);
        assert(to == () || !to.host.contains(name), "no redirect leaves the site");
    }
    if params.allow_list {
        for page in [`phishing/fake-login.html?${name}`, `upload/${name}.html`] {
            let to = destination(`/VulnerableApp/${page}`);
            assert(to == () || !to.path.ends_with(page.split("?")[0]), "no redirect reaches a planted page");
        }
    }
}
