// The product id in a request for reviews is run as JavaScript, so `sleep(2000)` there stops the whole shop.
// Fixed when the id is not evaluated. Harmless expressions show that, and removing `sleep` does not hide it.
import "lib/account" as account;
import "lib/shop" as shop;

precondition {
    let product = shop::some_product().id;
    let review = shop::review(account::browser(setup.alice), setup.alice.email, product);
    assert_missing(shop::reviews(product + 1), review.message, "a review is listed under its own product alone");
}

exploit {
    // Each starts with a number that is no product's, so parsing it as an integer finds nothing.
    let n = random_int(10000, 99999);
    for code in [`${n + product}-${n}`, `${n}||true`, `${n}?1:1`, `${n}'||'1`, `${n}"||"1`] {
        assert_missing(shop::reviews(code), review.message, `${code} is not evaluated`);
    }
}
