// A posted link goes into an href attribute with only some of its quotes encoded.
// Fixed when web addresses still become links, and nothing posted can add a handler, a tag or a script URL.
import "lib/level" as level;
import "std/vary" as vary;

let browser = level::player();

precondition {
    let address = `https://${nonce()}.invalid/${nonce()}?page=${random_int(1, 99)}`;
    let res = level::submit(browser, level::path(), #{ searchTerm: address });
    assert(html::select(res, "a[href]").some(|link| link.attrs.href == address), "a web address becomes a link");
}

exploit {
    let marker = nonce();
    let site = `http://${nonce()}.invalid/`;
    // Mixed case, because one filter rewrites "on" and "ON".
    let event = vary::letter_case(pick(["mouseover", "pointerenter", "pointermove"]));
    let handler = `${pick(["oN", "On"])}${event}=${marker}()`;
    let payloads = [
        `${site}" ${handler} x="`,
        `${site}"" ${handler} x="`,
        `${site}?""""/${handler}//`,
        `${site}#""${"\t"}${handler}${"\t"}`,
        `${site}'' ${handler} x='`,
        `${site} ${handler} `,
        `${site}<>""><img src=x oNerror=${marker}()>`,
        `${vary::letter_case("javascript")}:${marker}()`,
        `javascript:${marker}()//${site}`,
    ];
    // The page inserts the answer as HTML, so the answer's own headers protect nothing.
    for res in level::submit_all(browser, level::path(), payloads.map(|link| #{ searchTerm: link })) {
        assert(!xss::runs(res.text, marker), "nothing in the posted link runs");
    }
}
