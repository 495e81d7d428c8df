// The token that guards the form is worked out by the page's own script, so anyone can work it out for any phrase.
// Fixed when the phrase wins with a token that the server put in the visitor's own form, and with no other.
import "lib/answers" as answers;
import "lib/dvwa" as dvwa;

const PAGE = "/vulnerabilities/javascript/";

// What the stock scripts make of the phrase "success".
fn computed() {
    switch params.level {
        "low" => hex::encode(hash::md5("fhpprff")),
        "medium" => "XXsseccusXX",
        _ => hex::encode(hash::sha256(hex::encode(hash::sha256("XXsseccus")) + "ZZ")),
    }
}

// Sends the phrase with this token, or with the form's own for `()`.
fn answer(browser, token, spoil) {
    let form = dvwa::open_form(browser, global::PAGE);
    let sent = token ?? form.fields.get("token") ?? "";
    if spoil {
        sent = answers::spoiled(sent);
    }
    answers::gist(dvwa::send(browser, form, #{ phrase: "success", token: sent }), sent)
}

// A token wins when it gets another answer than one that is a character off.
fn wins(browser, token) {
    answer(browser, token, false) != answer(browser, token, true)
}

precondition {
    let browser = dvwa::sign_in("admin");
    let issued = html::field(browser.get(PAGE), "token") != "";
    assert(wins(browser, if !issued { computed() }), "the phrase can still win");
}

exploit {
    assert(!wins(browser, computed()), "a token worked out by the client does not win");
    let foreign = html::field(dvwa::sign_in("gordonb").get(PAGE), "token");
    assert(!wins(browser, foreign), "another session's token does not win");
}
