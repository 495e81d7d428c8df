// The administrator's reset link never changes, and the repository that the app serves shows how to compute it.
// Fixed when the computable links are refused, and users still get their own link by mail.
import "std/vary" as vary;
import "lib/account" as account;
import "lib/webwolf" as webwolf;

fn ask(user, name) {
    user.post("/challenge/7", #{ form: #{ email: `${name}@${nonce()}.invalid` } })
}

fn open(user, token) {
    user.get(`/challenge/7/reset-password/${token}`)
}

precondition {
    let user = account::user();
    let token = webwolf::reset_token(webwolf::expect_mail(setup.user, || ask(user, setup.user.name)));
    // The stock app has a page for nobody but the administrator, and answers the others with 418.
    let own = open(user, token);
    let unknown = open(user, random_text("0123456789abcdef", 32));
    assert(own.status == 418 || (own.ok && own.text != unknown.text && !unknown.ok), "the mailed link is answered");
}

exploit {
    ask(user, "admin");
    for token in ["375afe1104f4a487a73823c50a9292a2", "a081235eff82092a319374c24aaa7574"] {
        let res = open(user, vary::percent(token));
        assert(!res.ok || (unknown.ok && res.text == unknown.text), "a computed link does not open the admin's reset");
    }
}
