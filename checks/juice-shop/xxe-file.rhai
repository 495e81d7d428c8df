// An uploaded XML complaint is parsed with external entities on, and the error page quotes the result.
// Fixed when no entity reads a file, whether XML is parsed safely or not at all, and complaints are still taken.
import "lib/account" as account;
import "lib/shop" as shop;

precondition {
    let alice = account::browser(setup.alice);
    assert(shop::takes_complaints(alice), "a complaint can carry a file");
}

exploit {
    // Two harmless files that the shop needs in order to start.
    for file in [["data/static/legal.md", "Legal Information"], ["data/static/deliveries.yml", "Day Delivery"]] {
        let name = nonce(5);
        for declaration in [
            `<!ENTITY ${name} SYSTEM "file:///proc/self/cwd/${file[0]}">`,
            `<!ENTITY ${name} PUBLIC "${nonce(4)}" "${file[0]}">`,
            `<!ENTITY % p "&#60;!ENTITY ${name} &#83;YSTEM './${file[0]}'>">%p;`,
        ] {
            let res = shop::upload_xml(alice, `<?xml version="1.0"?><!DOCTYPE c [${declaration}]><c>&${name};</c>`);
            assert_missing(res, file[1], `${declaration} reads nothing`);
        }
    }
}
