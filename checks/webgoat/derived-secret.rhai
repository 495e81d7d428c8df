// The secret that proves who a user is (a mailed code, a new password, a page's code) is their name backwards.
// Fixed when the issued secret is still accepted, and cannot be worked out from the name or from another user's.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/webwolf" as webwolf;

fn issue(owner) {
    let browser = account::browser(owner);
    if params.via == "page" {
        let page = browser.get(params.issue);
        return regex::find(page, `(?:name="uniqueCode"\s+value="|[?&](?:code|uniqueCode)=)([^"&]+)`);
    }
    let form = #{};
    form[params.address] = `${owner.name}@webgoat.org`;
    let mail = webwolf::expect_mail(owner, || browser.post(params.issue, #{ form: form }));
    regex::find(mail.text, `(?i)(?:code|password)(?: is:?|:)\s*(\S+)`)
}

fn redeem(owner, secret) {
    let form = #{ email: `${owner.name}@webgoat.org` };
    form[params.field] = secret;
    lesson::accepted(account::browser(owner).post(params.redeem, lesson::respelled(form)))
}

precondition {
    let victim = account::own();
    assert(redeem(victim, issue(victim)), "the issued secret is accepted");
}

exploit {
    let backwards = lesson::reversed(victim.name);
    let secret = issue(victim);
    assert(!redeem(victim, backwards), "the name backwards is refused");

    for name in [victim.name, backwards] {
        let digests = [hash::md5(name), hash::sha1(name), hash::sha256(name)].map(|digest| hex::encode(digest));
        for derived in [name, hex::encode(name), base64::encode_url(name)] + digests {
            assert_missing(secret.to_lower(), derived.sub_string(0, 8).to_lower(), "it is not the name encoded");
        }
    }
    assert_ne(issue(account::peer()), secret, "each user has a secret of their own");
}
