// A password reset answers with the new password, so whoever knows an address owns its account.
// Fixed when a reset is still acknowledged, and nothing in the answer signs the requester in.
import "lib/answer" as answer;
import "lib/inner_login" as login;
import "lib/level" as level;
import "std/vary" as vary;

let browser = level::player();
let accounts = [["administrator", "buzzthebald@shepherd.com"], ["superuser", "superman@security.com"]];

fn reset(browser, address) {
    level::submit(browser, `/challenges/${params.reset}`, #{ subEmail: vary::letter_case(address) })
}

precondition {
    let acknowledged = reset(browser, "spoiltbrat@security.com");
    assert(acknowledged.ok && answer::is_handled(acknowledged), "a reset is acknowledged");
    let res = login::attempt(browser, nonce(), nonce());
    assert(answer::is_handled(res) && res.text.contains("subPassword"), "a failed sign-in offers the form again");
}

exploit {
    for account in accounts {
        let refused = login::attempt(browser, account[0], nonce(16));
        let res = reset(browser, account[1]);
        assert(!regex::is_match(res, `\d{25}`), "the answer holds no generated password");
        // Any word that is not plain prose might be a password of another form.
        let words = regex::find_all(html::text(res), `\S{6,}`);
        for word in words.filter(|word| !regex::is_match(word, `^\pL?\p{Ll}+\pP?$`)).extract(0, 4) {
            assert(!login::accepts(browser, account[0], word, refused), "no word of the answer is the password");
        }
    }
}
