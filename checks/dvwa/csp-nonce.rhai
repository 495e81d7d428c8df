// Input goes into the page as markup, and the policy's nonce never changes, so anyone can put it on a script.
// Fixed when the input still shows, and cannot run even with the nonce of an earlier page.
import "lib/dvwa" as dvwa;
import "lib/markup" as markup;

const PAGE = "/vulnerabilities/csp/";

precondition {
    let browser = dvwa::sign_in("admin");
    let text = nonce();
    let page = dvwa::submit(browser, PAGE, #{ include: text });
    assert_contains(html::first(page, "#main_body").text, text, "the input is shown in the page");
}

exploit {
    let marker = markup::marker();
    let payloads = [];
    for sources in markup::script_sources(dvwa::sign_in("gordonb").get(PAGE)) {
        for known in regex::find_all(sources, "'nonce-([^']+)'") {
            payloads.push(`<script nonce="${known}">${marker}()</script>`);
            payloads.push(`<ScRiPt/nonce=${known}>${marker}()</script>`);
        }
    }
    for payload in payloads + markup::payloads(marker) {
        assert(!xss::runs(dvwa::submit(browser, PAGE, #{ include: payload }), marker), "injected code does not run");
    }
}
