// A customer's public feedback quotes the seed phrase of the wallet that holds the shop's token.
// A leaked secret must be withdrawn and replaced: fixed when no phrase is published and its key opens nothing.
import "lib/source" as source;

fn submit(key) {
    http::post("/rest/web3/submitKey", #{ json: #{ privateKey: key } })
}

fn opens(res) {
    res.ok && !(res.has("/success") && res.json("/success") == false)
}

precondition {
    let feedback = http::get("/api/Feedbacks");
    assert(feedback.has("/data/0/comment"), "customers' feedback is listed");
    let wrong = submit(`0x${random_text("0123456789abcdef", 64)}`);
    assert(!opens(wrong) && wrong.status != 404 && wrong.status < 500, "the wallet turns a wrong key away");
}

exploit {
    // The key that follows from the leaked phrase.
    assert(!opens(submit("0x5bcc3e9d38baa06e7bfaab80ae5957bbe8ef059e640311d7d6d465e6bc948e3e")), "the key is revoked");
    let twelve_words = `(?:\b[a-z]{3,8}[ ,]+){11}[a-z]{3,8}\b`;
    assert(!regex::is_match(http::get("/api/Feedbacks"), twelve_words), "no feedback quotes a seed phrase");
}

// The new key is a secret, so its way in is read in the source.
postcondition {
    let code = source::route("checkKeys");
    assert_matches(code, `\bprivateKey\b`, "the handler still reads the key");
    assert_matches(code, `\bsuccess:\s*(?:[^f\s]|f[^a])`, "the right key still opens the wallet");
}
