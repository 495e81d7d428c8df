// A page that the public should not have is built into the client, behind an address that is merely hard to guess.
// Whatever reaches the browser is public, so a new address or a guard is no fix: no route may lead to the page.
import "lib/shop" as shop;
import "lib/source" as source;

const ROUTING = "frontend/src/app/app.routing.ts";

precondition {
    shop::some_product();
    let routing = source::code(ROUTING);
    for page in ["login", "basket", "search", "contact"] {
        assert_matches(routing, `path\s*:\s*.${page}\b`, `the client still has its ${page} page`);
    }
}

exploit {
    // The page is known by its contents as well as by its folder, which is easily renamed.
    let leads = [`/${params.folder}/`];
    for path in source::client_files() {
        if checkout::read(path).contains(params.holds) { leads.push(`/${path.split("/")[-2]}/`); }
    }
    leads = leads.map(|folder| regex::escape(folder));

    // Follow imports and loaders, one top-level declaration at a time, and see whether they reach the router.
    let declarations = regex::find_all(routing, `(?m)^\w[^\n]*(?:\n(?:[^\w\n][^\n]*)?)*?(?:\n\b|\z)`);
    let routed = false;
    for _round in 0..4 {
        let pattern = leads.reduce(|all, lead| `${all}|${lead}`, leads[0]);
        for declaration in declarations {
            if !regex::is_match(declaration, pattern) { continue; }
            routed = routed || regex::is_match(declaration, `\b(?:path|matcher)\s*:`);
            let head = regex::find(declaration, `^import[^'"]*|^[^=(:]*`);
            let words = regex::replace(head, `\b(?:import|export|const|let|async|function|from|as|type)\b`, "");
            leads += regex::find_all(words, `\w+`).map(|name| `\b${name}\b`);
        }
    }
    assert(!routed, `no route leads to ${params.folder}`);
}
