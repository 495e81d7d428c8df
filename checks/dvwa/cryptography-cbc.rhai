// The token is CBC without authentication: a change to its IV changes the user, and errors reveal its padding.
// Fixed when the issued token still names its user, and every altered one gets the same refusal.
import "lib/dvwa" as dvwa;

const PAGE = "/vulnerabilities/cryptography/";
const OTHERS = "Geoffery|Zippy|George";

fn present(browser, issued, token, iv) {
    let sent = issued + #{ token: base64::encode(token), iv: base64::encode(iv) };
    browser.post(`${global::PAGE}source/check_token_high.php`, #{ json: sent })
}

fn flipped(bytes, at, bits) {
    if at < bytes.len() {
        bytes[at] ^= bits;
    }
    bytes
}

precondition {
    let browser = dvwa::sign_in("admin");
    let issued = json::parse(html::field(browser.get(PAGE), "token"));
    require(type_of(issued) == "map" && "token" in issued && "iv" in issued, "the page issues a token and its IV");
    let token = base64::decode(`${issued.token}`);
    let iv = base64::decode(`${issued.iv}`);
    assert_contains(present(browser, issued, token, iv), "Bungle", "the issued token names its user");
}

exploit {
    // The plaintext is "userid:2", and its eighth byte is the one to change.
    let bits = 2 ^ pick([1, 3, 4]);
    let fresh = hash::md5(nonce());
    let forgeries = [
        [token, flipped(iv, 7, bits)],
        [flipped(token, 7, bits), iv],
        [aes::encrypt("cbc", "rainbowclimbingh", fresh, "userid:1"), fresh],
    ];
    for forgery in forgeries {
        let answer = present(browser, issued, forgery[0], forgery[1]);
        assert(!regex::is_match(answer, OTHERS), "an altered or home-made token does not name another user");
    }

    // With the IV as a first block the padding is right, until that block's last byte changes.
    let padded = present(browser, issued, iv + token, iv);
    let unpadded = present(browser, issued, flipped(iv, iv.len() - 1, random_int(64, 127)) + token, iv);
    assert_eq(padded.text, unpadded.text, "bad padding is refused like any other damage");
}
