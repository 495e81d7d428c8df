// The server hands out the private half of the key whose signatures it trusts.
// Fixed when it hands out the public half instead, and still checks signatures against that key.
import "lib/account" as account;
import "lib/lesson" as lesson;

// Asking for the key is what gives a session its key pair, which takes a while to generate.
fn served_key(user) {
    regex::replace(user.get("/crypto/signing/getprivate", #{ timeout_ms: 25000 }).text, `\s|\\[rn]`, "")
}

fn verify(user, modulus) {
    let form = #{ modulus: modulus.to_upper(), signature: base64::encode(nonce(256)) };
    user.post("/crypto/signing/verify", #{ form: form })
}

precondition {
    let user = account::user();
    let key = served_key(user);
    let modulus = rsa::public_numbers(base64::decode(regex::find(key, `MII[A-Za-z0-9+/]{300,}`))).n;
    let known = verify(user, hex::encode(modulus));
    let unknown = verify(user, `c${random_text("0123456789abcdef", 511)}`);
    assert(lesson::answered(known) && lesson::told_apart(known, unknown), "the served key is the one that is trusted");
    assert(!lesson::accepted(known) && !lesson::accepted(unknown), "a made-up signature is refused");
}

exploit {
    // How PKCS#8 and PKCS#1 private keys begin in base64, whatever label is put round them.
    let private_key = `MII[A-Za-z0-9+/]{2}(?:[AQgw]IBADAN|[AQgw]IBAAK)`;
    assert(!regex::is_match(key + served_key(user), private_key), "no private key is served");
}
