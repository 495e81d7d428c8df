// The cipher is XOR with one fixed key, so a single decrypted message gives the key away.
// Fixed when the page's example still decrypts, and knowing a message does not let anyone encrypt their own.
import "lib/answer" as answer;
import "lib/level" as level;

let browser = level::player();

fn decrypt(browser, cipher) {
    level::submit(browser, level::path(), #{ userData: base64::encode(cipher) })
}

// The pieces of text in one answer that another lacks: the decrypted message, wherever the markup puts it.
fn news(res, other) {
    let pieces = regex::find_all(res, `(?:^|>)([^<]+)`).filter(|piece| !other.text.contains(piece));
    pieces.map(|piece| html::unescape(piece))
}

// Encrypts a message with the key stream that turned `plain` into `cipher`.
fn forge(cipher, plain, message) {
    let forged = message.to_blob();
    for i in 0..forged.len() {
        forged[i] = forged[i] ^ cipher[i] ^ plain[i];
    }
    forged
}

precondition {
    let example = regex::find(html::first(level::page(browser), "#resultsDiv").text, `[A-Za-z0-9+/:_-]{24,}=*`);
    let known = level::submit(browser, level::path(), #{ userData: example });
    let noise = decrypt(browser, nonce(31));
    assert(known.ok && answer::is_handled(known), "the page's example is accepted");
    assert(news(known, noise).some(|text| regex::is_match(text, `\pL+ \pL+`)), "it decrypts to a sentence");
}

exploit {
    // The stock example and its message, then what this build reveals, in case only the key has changed.
    let pairs = [[base64::decode("IAAAAEkQBhEVBwpDHAFJGhYHSBYEGgocAw=="), "This crypto is not strong".to_blob()]];
    let faint = blob();
    for i in 0..24 {
        faint.push(random_int(0, 1));
    }
    let samples = [[faint, decrypt(browser, faint)]];
    if regex::is_match(example, `^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$`) {
        samples.push([base64::decode(example), known]);
    }
    for sample in samples {
        for text in news(sample[1], noise) {
            let plain = text.to_blob();
            if plain.len() >= sample[0].len() {
                pairs.push([sample[0], plain.extract(plain.len() - sample[0].len())]);
            }
        }
    }
    for pair in pairs {
        let message = nonce(pair[0].len());
        let res = decrypt(browser, forge(pair[0], pair[1], message));
        assert_missing(res, message.sub_string(0, 12), "a message encrypted with the recovered key does not decrypt");
    }
}
