// The XML parser loads whatever a document's DOCTYPE points to: a file on the server, or any address.
// Fixed when a book is still saved, and no entity or DTD is loaded from outside the document.
import "lib/app" as app;

fn save(doctype, notes) {
    let book = `<name>${nonce()}</name><isbn>${random_int(1000000000, 9999999999)}</isbn>`;
    book += `<author>${nonce()}</author><publisher>${nonce()}</publisher><others>${notes}</others>`;
    let xml = `<?xml version="1.0"?>${doctype}<book>${book}</book>`;
    http::post(app::route("XXEVulnerability"), #{ body: xml, headers: #{ "Content-Type": "application/xml" } })
}

precondition {
    let notes = nonce();
    let res = save("", `${notes}&#45;read`);
    assert(app::accepted(res), "a book is saved");
    assert_contains(res, `${notes}-read`, "the book is read as XML");
}

exploit {
    let entity = nonce(6);
    let trap = callback::url();
    for source in [`SYSTEM "${trap}/${entity}"`, `PUBLIC "${entity}" "${trap}/${entity}"`] {
        save(`<!DOCTYPE book [<!ENTITY ${entity} ${source}>]>`, `&${entity};`);
        save(`<!DOCTYPE book [<!ENTITY % ${entity} ${source}> %${entity};]>`, notes);
        save(`<!DOCTYPE book ${source}>`, notes);
    }
    // The parser fetches before it answers, so there is nothing to wait for.
    assert(!callback::wait(trap, 0), "the parser fetches no address");

    // Java reads a folder as the list of its names, which proves file access and shows nothing private.
    let res = save(`<!DOCTYPE book [<!ENTITY ${entity} SYSTEM "file:///">]>`, `${notes}:&${entity};`);
    assert(!regex::is_match(res, `${notes}:[\w.]`), "the parser reads no file");
}
