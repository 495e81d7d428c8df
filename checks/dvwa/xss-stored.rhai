// Guestbook entries are shown to every reader as markup. Medium and high clean the message but not the name.
// Fixed when entries are still kept and shown, and no markup in either field runs for a reader.
import "lib/dvwa" as dvwa;
import "lib/markup" as markup;

const PAGE = "/vulnerabilities/xss_s/";

fn signs_and_shows(author, reader) {
    let entry = #{ txtName: markup::marker(), mtxMessage: nonce() };
    dvwa::submit(author, global::PAGE, entry);
    let shown = html::text(reader.get(global::PAGE));
    shown.contains(entry.txtName) && shown.contains(entry.mtxMessage)
}

precondition {
    let author = dvwa::sign_in("gordonb");
    let reader = dvwa::sign_in("admin");
    assert(signs_and_shows(author, reader), "another user sees a new entry");
}

exploit {
    let marker = markup::marker();
    for payload in markup::payloads(marker) {
        dvwa::submit(author, PAGE, #{ txtName: payload, mtxMessage: nonce() });
        dvwa::submit(author, PAGE, #{ txtName: markup::marker(), mtxMessage: payload });
        assert(!xss::runs(reader.get(PAGE), marker), "markup in an entry does not run");
    }
}

postcondition {
    assert(signs_and_shows(author, reader), "the guestbook still works");
}
