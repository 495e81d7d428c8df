// The receipt repeats the card number as markup, so a script in that field runs.
// Fixed when the receipt is still shown and nothing from the form runs in it.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/xss" as attack;

fn receipt(user, card, code) {
    let query = #{ QTY1: 1, QTY2: 1, QTY3: 1, QTY4: 1, field1: card, field2: code };
    lesson::shown(user.get("/CrossSiteScripting/attack5a", #{ query: query }))
}

precondition {
    let user = account::user();
    let last_digits = `${random_int(3000, 9999)}`;
    assert_contains(receipt(user, `4128 3214 0002 ${last_digits}`, "111"), last_digits, "the receipt names the card");
}

exploit {
    let marker = nonce();
    for payload in attack::payloads(`${marker}()`) {
        assert(!xss::runs(receipt(user, payload, "111"), marker), "markup in the card number does not run");
        assert(!xss::runs(receipt(user, "4128", payload), marker), "markup in the access code does not run");
    }
}
