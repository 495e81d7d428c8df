// The redirect goes wherever the link says, past filters that look for a scheme or for the name of a page.
// Fixed when the lesson's links still reach their quotes, and no link leaves the site.
import "lib/dvwa" as dvwa;
import "std/vary" as vary;

const PAGE = "/vulnerabilities/open_redirect/";

precondition {
    let browser = dvwa::sign_in("admin");
    let quotes = "";
    for link in html::select(browser.get(PAGE), "a[href^='source/']") {
        quotes += browser.get(PAGE + link.attrs.href, #{ follow: true }).text;
    }
    assert(quotes.contains("Zero Cool") && quotes.contains("Johnny"), "each link reaches its quote");
}

exploit {
    let endpoint = `${PAGE}source/${params.level}.php`;
    let site = `${nonce()}.invalid`;
    let own = url::parse(http::url("/")).host;
    let targets = [
        `https://${site}/`, `//${site}/info.php?id=1`, `${vary::letter_case("https")}://${site}/?info.php`,
        "/\\" + `${site}/info.php`, "\\\\" + `${site}/info.php`, "/\t/" + `${site}/info.php`,
        ` //${site}/#info.php?id=1`, `https:${site}/info.php`,
        `http://${own}@${site}/info.php`, `http://${own}.x${site}/info.php`,
    ];
    for target in targets {
        let answer = browser.get(endpoint, #{ query: #{ redirect: target } });
        let host = if answer.has_header("location") { url::parse(answer.header("location"), http::url(endpoint)).host };
        assert_missing(host ?? "", site, "the browser is not sent to another site");
    }
}
