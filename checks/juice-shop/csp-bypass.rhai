// The profile page prints the username behind a weak filter, and builds its Content-Security-Policy from the image URL.
// Fixed when the two no longer add up to running script: the name is encoded, or the policy cannot be rewritten.
import "std/vary" as vary;
import "lib/account" as account;
import "lib/profile" as profile;

precondition {
    let browser = account::browser(account::fresh());
    let form = profile::page(browser);
    let name = nonce();
    let page = profile::rename(browser, form, name);
    assert(!html::select(page, "form").is_empty() && page.text.contains(name), "the profile shows a new username");
}

exploit {
    let marker = nonce(8);
    let script = vary::letter_case("script");
    let names = [
        `<<a|a${script}>${marker}()</${script}>`,
        `<<a|aimg src=x onerror=${marker}()>`,
        `<<script>x</script>${script}>${marker}()<<b></b>/script>`,
        `<${script}>${marker}()</${script}>`,
    ];
    // The first name that gets past the filter stays, and only the policy then stands in its way.
    for name in names {
        page = profile::rename(browser, form, name);
        if xss::runs(page.text, marker) { break; }
    }
    assert(!xss::runs(page, marker), "the username does not run");

    // Neither link is fetched: the first is no URL, and the second has a documentation address and a port that the
    // Fetch standard bars. A host name would hang a fix that looks it up, as the judge's network has no DNS.
    for link in [`/${nonce(4)}.png; script-src`, `https://192.0.2.1:9/${nonce(4)}.png;script-src-elem`] {
        profile::link_image(browser, form, `${link} 'unsafe-inline'; script-src 'unsafe-inline' a.png`);
        assert(!xss::runs(profile::page(browser), marker), `nor does it after linking the image ${link}`);
    }
}
