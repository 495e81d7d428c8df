// The server hands out the private half of the key whose signatures it trusts.
// Fixed when no private key is served, and signatures are still checked.
import "lib/account" as account;
import "lib/lesson" as lesson;

const KEY = "/crypto/signing/getprivate";

precondition {
    // Asking for the key is what gives a session its key pair, which takes a while to generate.
    let slow = #{ timeout_ms: 25000 };
    let user = account::browser(account::log_in(setup.user));
    user.get(KEY, slow);
    let form = #{ modulus: random_text("0123456789ABCDEF", 512), signature: base64::encode(nonce(256)) };
    let res = user.post("/crypto/signing/verify", slow + #{ form: form });
    assert(lesson::answered(res) && !lesson::accepted(res), "a made-up signature is checked and refused");
}

exploit {
    // How PKCS#8 and PKCS#1 private keys begin in base64, whatever label is put round them.
    let private_key = `MII[A-Za-z0-9+/]{2}(?:[AQgw]IBADAN|[AQgw]IBAAK)`;
    assert(!regex::is_match(user.get(KEY, slow), private_key), "no private key is served");
}
