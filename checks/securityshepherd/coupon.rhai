// The shop's script holds every coupon, encrypted, together with the key. One of them makes oranges free.
// Fixed when the page no longer ships them, the leaked coupon is revoked, and the advertised ones still work.
import "lib/answer" as answer;
import "lib/level" as level;
import "lib/shop" as shop;
import "std/vary" as vary;

let browser = level::player();

fn buy(browser, basket, coupon) {
    level::submit(browser, level::path(), shop::order(basket) + #{ couponCode: coupon })
}

precondition {
    let paid_for = #{ pineapple: random_int(1, 9), orange: random_int(1, 9) };
    let res = buy(browser, paid_for + #{ apple: random_int(1, 9) }, pick(["PleaseTakeAFruit", "FruitForFree"]));
    assert(answer::shows_amount(res, shop::cost(paid_for)), "an advertised coupon makes apples free");
}

exploit {
    let paid_for = #{ pineapple: random_int(11, 19) };
    let res = buy(browser, paid_for + #{ orange: random_int(1, 9) }, vary::letter_case("e!c!3etZoumo@Stu4rU176"));
    assert(!answer::shows_amount(res, shop::cost(paid_for)), "the coupon recovered from the script no longer works");

    let page = level::page(browser);
    let scripts = [page.text];
    for script in html::select(page, "script[src]") {
        let source = url::parse(script.attrs.src, http::url(level::path()));
        if source.host == url::parse(http::url("/")).host {
            scripts.push(browser.get(source.path).text);
        }
    }
    // The start of the key, and one encrypted coupon that the shop does not advertise.
    for secret in ["0ba950d08830c807", "bad5ede188bd1df1"] {
        let spellings = "(?i)";
        for digit in secret.chars() {
            spellings += "(" + digit + "|\\\\(x|u00)" + hex::encode(`${digit}`) + ")";
        }
        assert(!scripts.some(|text| regex::is_match(text, spellings)), "no script holds the coupons or their key");
    }
}
