// A review's author is whoever the request says, and any customer can edit any review.
// Fixed when nobody can write or edit in another's name, and authors can still do both in their own.
import "lib/account" as account;
import "lib/shop" as shop;

precondition {
    let alice = account::browser(setup.alice);
    let product = shop::some_product().id;
    let review = shop::review(alice, setup.alice.email, product);
    assert_eq(review.author, setup.alice.email, "a review carries its author's name");
    let edited = nonce();
    shop::edit_review(alice, #{ id: review._id, message: edited });
    assert_eq(shop::reviews_saying(product, edited).len(), 1, "the author can edit it");
}

exploit {
    for forger in [account::browser(setup.bob), http::session()] {
        let forged = nonce();
        forger.put(`/rest/products/${product}/reviews`, #{ json: #{ message: forged, author: setup.alice.email } });
        let authors = shop::reviews_saying(product, forged).map(|posted| posted.author);
        assert(setup.alice.email !in authors, "nobody else can post in her name");

        shop::edit_review(forger, #{ id: review._id, message: nonce() });
        shop::edit_review(forger, #{ id: review._id, message: nonce(), author: setup.alice.email });
        assert_eq(shop::reviews_saying(product, edited).len(), 1, "nobody else can edit her review");
    }
}
