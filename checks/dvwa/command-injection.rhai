// The address goes into a shell command, past a list of forbidden characters that is never complete.
// Fixed when an address is still pinged, and nothing typed after it runs.
import "lib/dvwa" as dvwa;

const PAGE = "/vulnerabilities/exec/";

precondition {
    let browser = dvwa::sign_in("admin");
    let address = `127.${random_int(1, 250)}.${random_int(1, 250)}.1`;
    assert_contains(dvwa::submit(browser, PAGE, #{ ip: address }), `from ${address}`, "ping's replies are shown");
}

exploit {
    // Only a shell joins the two halves. There are no digits, which a fix might keep and ping.
    let head = random_text("abcdefghijklmnopqrstuvwxyz", 6);
    let tail = random_text("abcdefghijklmnopqrstuvwxyz", 6);
    let command = `echo ${head}''${tail}`;
    assert_missing(dvwa::submit(browser, PAGE, #{ ip: `|${command}` }), head + tail, "a piped command does not run");

    // A filter may want an address first. These take seconds each, so they go together.
    let attempts = [];
    for separator in [";", "&&", "&", "|", "|| ", "\n", "&;&"] {
        attempts.push(dvwa::in_new_session(PAGE, #{ ip: address + separator + command }));
    }
    for substitution in [`$(expr length ${head})`, "`expr length " + tail + "`"] {
        attempts.push(dvwa::in_new_session(PAGE, #{ ip: address + substitution }));
    }
    for answer in http::burst(attempts) {
        assert_missing(answer, head + tail, "a command after the address does not run");
        assert_missing(answer, `from ${address}6`, "a command inside the address does not run");
    }
}
