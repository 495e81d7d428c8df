// The dvwaSession cookie is a counter, the time, or the MD5 of a counter, so the next one is known in advance.
// Fixed when each is long, unlike the others, and not a hash of a counter or of the time.
import "lib/dvwa" as dvwa;

fn generate(browser) {
    let page = dvwa::submit(browser, "/vulnerabilities/weak_id/", #{});
    let cookies = "";
    for cookie in page.headers("set-cookie") {
        cookies += cookie + "\n";
    }
    url::decode(regex::find(cookies, `(?m)^dvwaSession=([^;\s]+)`))
}

// How many places do not hold the same character in every id.
fn varying_places(ids) {
    let count = 0;
    for place in 0..ids[0].len() {
        for id in ids {
            if id.get(place) != ids[0].get(place) {
                count += 1;
                break;
            }
        }
    }
    count
}

precondition {
    let browser = dvwa::sign_in("admin");
    let first = generate(browser);
    assert_ne(first, "", "the button issues an id");
}

exploit {
    let other = dvwa::sign_in("gordonb");
    let ids = [first, generate(browser), generate(browser), generate(other), generate(other)];
    let seen = #{};
    for id in ids {
        assert(!(id in seen), "no id is issued twice");
        seen[id] = true;
    }
    assert(varying_places(ids) >= 14, "ids differ in more than their last few characters");

    let now = now_ms() / 1000;
    for guesses in [0..300, now - 60..now + 60] {
        for guess in guesses {
            let text = `${guess}`;
            for digest in [hash::md5(text), hash::sha1(text), hash::sha256(text), hash::sha512(text)] {
                assert(!(hex::encode(digest) in seen), "an id is not the hash of a counter or of the time");
            }
        }
    }
}
