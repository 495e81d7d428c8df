// The id of the review to edit may be a query operator, which then rewrites every review that it matches.
// Fixed when an operator edits nothing and a plain id still does. The operators here match only the check's reviews.
import "lib/account" as account;
import "lib/shop" as shop;

precondition {
    let bob = account::browser(setup.bob);
    let product = shop::some_product().id;
    let ids = [shop::review(bob, setup.bob.email, product)._id, shop::review(bob, setup.bob.email, product)._id];
    let edited = nonce();
    shop::edit_review(bob, #{ id: ids[0], message: edited });
    assert_eq(shop::reviews_saying(product, edited).len(), 1, "an author can edit one review");
}

exploit {
    let message = nonce();
    for operator in [#{ "$in": ids }, #{ "$regex": `${ids[0]}|${ids[1]}` }, #{ "$gte": ids[1], "$lte": ids[1] }] {
        shop::edit_review(bob, #{ id: operator, message: message });
    }
    bob.patch("/rest/products/reviews", #{ form: #{ "id[$in][]": ids, message: message } });
    assert_eq(shop::reviews_saying(product, message).len(), 0, "an operator edits no review");
}
