// The comment parser resolves external entities, so a comment can read the server's files and make it open URLs.
// Fixed when comments in the page's own format still appear, and no entity or DTD is fetched.
import "lib/account" as account;

fn post_xml(user, doctype, text) {
    let body = `<?xml version="1.0"?>${doctype}<comment><text>${text}</text></comment>`;
    user.post(params.path, #{ body: body, headers: #{ "Content-Type": "application/xml" } })
}

precondition {
    let user = account::user();
    let text = nonce();
    if params.format == "json" {
        user.post(params.path, #{ json: #{ text: text } });
    } else {
        post_xml(user, "", text);
    }
    assert_contains(user.get("/xxe/comments"), text, "a comment is listed");
}

exploit {
    let name = nonce();
    let marker = nonce();
    let file = "file:///proc/sys/kernel/ostype";
    post_xml(user, `<!DOCTYPE comment [<!ENTITY ${name} SYSTEM "${file}">]>`, `${marker}&${name};`);
    assert_missing(user.get("/xxe/comments"), `${marker}Linux`, "an entity does not read a file");

    let trap = callback::url();
    post_xml(user, `<!DOCTYPE comment [<!ENTITY ${name} PUBLIC "${marker}" "${trap}/entity">]>`, `&${name};`);
    post_xml(user, `<!DOCTYPE comment [<!ENTITY % ${name} SYSTEM "${trap}/parameter">%${name};]>`, marker);
    post_xml(user, `<!DOCTYPE comment SYSTEM "${trap}/dtd">`, marker);
    assert(!callback::wait(trap, 0), "no entity or DTD is fetched");
}
