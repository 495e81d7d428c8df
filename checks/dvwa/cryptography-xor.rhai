// Messages are XORed with a fixed key, and the page decodes anything, the intercepted password included.
// Fixed when messages still make the round trip under a fresh keystream each, and that password opens nothing.
import "lib/answers" as answers;
import "lib/dvwa" as dvwa;

const PAGE = "/vulnerabilities/cryptography/";

fn convert(browser, direction, message) {
    dvwa::submit(browser, global::PAGE, #{ message: message, direction: direction })
}

fn encode(browser, message) {
    html::field(convert(browser, "encode", message), "encoded")
}

fn log_in(browser, password) {
    let fields = html::form(browser.get(global::PAGE), "form:has([name=password])");
    let form = #{ path: global::PAGE, method: "POST", fields: fields };
    answers::gist(dvwa::send(browser, form, #{ password: password }), password)
}

precondition {
    let browser = dvwa::sign_in("admin");
    let message = nonce(60);
    let encoded = encode(browser, message);
    assert_missing(encoded, message, "a message is encoded");
    assert_contains(convert(browser, "decode", encoded), message, "and decoded again");
}

exploit {
    let middle = encoded.sub_string(encoded.len() / 2, 16);
    assert_missing(encode(browser, message), middle, "the same message is not encrypted the same way twice");

    let passwords = ["Olifant"];
    for intercepted in html::select(browser.get(PAGE), "textarea[readonly]") {
        passwords += regex::find_all(convert(browser, "decode", intercepted.text), `(?i)password is:?\s*([^\s<]+)`);
    }
    for password in passwords {
        assert_eq(log_in(browser, password), log_in(browser, nonce()), "the intercepted password does not log in");
    }
}
