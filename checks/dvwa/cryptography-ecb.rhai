// Tokens are encrypted block by block and not authenticated, so blocks of three tokens splice into an admin's.
// Fixed when the page's valid token is still accepted, and a spliced or home-made one is refused like a damaged one.
import "lib/answers" as answers;
import "lib/dvwa" as dvwa;

const PAGE = "/vulnerabilities/cryptography/";

fn answer(browser, token) {
    let page = dvwa::submit(browser, global::PAGE, #{ token: token });
    // A fix may issue new sample tokens with every page.
    let without_tokens = regex::replace(page, `(?s)<textarea.*?</textarea>`, "");
    answers::gist(#{ status: page.status, text: without_tokens }, token)
}

fn accepted(browser, token) {
    answer(browser, token) != answer(browser, answers::spoiled(token))
}

precondition {
    let browser = dvwa::sign_in("admin");
    let tokens = html::select(browser.get(PAGE), "textarea:not([name])").map(|sample| sample.text);
    assert_eq(tokens.len(), 3, "the page shows three tokens");
    // Twice, because a key that changes with every request passes for a working one now and then.
    assert(accepted(browser, tokens[2]) && accepted(browser, tokens[2]), "the valid token is accepted");
}

exploit {
    // The user of the second, the expiry of the third, the level of the first.
    let spliced = tokens[1].sub_string(0, 32) + tokens[2].sub_string(32, 32) + tokens[0].sub_string(64, 32);
    assert(!accepted(browser, spliced + tokens[1].sub_string(96)), "a spliced token is refused");

    let claims = json::encode(#{ user: "sweep", ex: now_ms() / 1000 + 600, level: "admin", bio: nonce() });
    let minted = hex::encode(aes::encrypt("ecb", "ik ben een aardb", "", claims));
    assert(!accepted(browser, minted), "a token made with the published key is refused");
}
