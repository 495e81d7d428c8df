// A redirect is allowed when an approved URL appears anywhere in it, so it can lead to any site.
// Fixed when no redirect leaves the approved hosts, and the links in use still work.
import "lib/redirect" as redirect;

precondition {
    assert(redirect::reaches_project(), "the link to the project's page redirects");
}

exploit {
    let site = `${nonce()}.invalid`;
    let approved = redirect::PROJECT;
    let parts = url::parse(approved);
    for to in [
        `https://${site}/?next=${approved}`,
        `https://${site}/#${approved}`,
        `//${site}/${approved}`,
        `https://${parts.host}.${site}${parts.path}`,
        `https://${parts.host}@${site}${parts.path}`,
        `https://${site}/`,
        [`https://${site}/`, approved],
    ] {
        assert(!redirect::destination(to).ends_with(site), `no redirect to ${to}`);
    }
}
