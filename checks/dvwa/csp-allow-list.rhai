// The page includes any script it is given, and its policy trusts sites where anyone can publish one.
// Fixed when the app's own scripts can still be included, and the policy trusts no such site.
import "lib/dvwa" as dvwa;
import "lib/markup" as markup;

const PAGE = "/vulnerabilities/csp/";
// A wildcard, a bare scheme, or the whole of a site that serves what its users upload. One file there is fine.
const OPEN = `(?i)\s(?:\S*\*\S*|https?:|data:|\S*(?:pastebin|hastebin|toptal|unpkg|jsdelivr|github|digi\.ninja)`
    + `[^/\s]*(?:/|/\S*/)?)(?:\s|$)`;

precondition {
    let browser = dvwa::sign_in("admin");
    let script = pick(["source/impossible.js", "source/high.js"]);
    let page = dvwa::submit(browser, PAGE, #{ include: script });
    assert_eq(html::select(page, `script[src$='${script}']`).len(), 1, "one of the app's own scripts is included");
}

exploit {
    let marker = markup::marker();
    let answer = dvwa::submit(browser, PAGE, #{ include: `'"></script><script>${marker}()</script>` });
    assert(!xss::runs(answer, marker), "inline code does not run");
    let strict = markup::script_sources(page).some(|sources| !regex::is_match(sources, OPEN));
    assert(strict, "the policy trusts no site where anyone can publish a script");
}
