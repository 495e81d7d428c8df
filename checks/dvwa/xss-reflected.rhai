// The name is written into the page as markup, past filters that only know the script tag.
// Fixed when the page still greets a name, and no markup in one runs.
import "lib/dvwa" as dvwa;
import "lib/markup" as markup;

const PAGE = "/vulnerabilities/xss_r/";

precondition {
    let browser = dvwa::sign_in("admin");
    let name = markup::marker();
    assert_contains(html::text(dvwa::submit(browser, PAGE, #{ name: name })), name, "the page greets a name");
}

exploit {
    let marker = markup::marker();
    for payload in markup::payloads(marker) {
        assert(!xss::runs(dvwa::submit(browser, PAGE, #{ name: payload }), marker), "markup in a name does not run");
    }
}
