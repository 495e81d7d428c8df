// Order tracking pastes the id into a JavaScript condition, so an id that is always true returns everyone's orders.
// Fixed when an order is found by its id and by nothing else.
import "lib/account" as account;
import "lib/shop" as shop;

precondition {
    let bob = account::browser(setup.bob);
    let order = shop::place_order(bob, setup.bob.basket);
    assert_eq(shop::track(bob, order).json("/data/0/orderId"), order, "an order can be tracked");
}

exploit {
    let id = nonce(6);
    for injection in [`${id}' || true || '`, `${id}'?0:'1`, `${id}'!='1`, `${id}"||"1`, `${id}\'||1//`, `${id}|.*`] {
        assert_missing(shop::track(bob, injection), order, `${injection} finds no order`);
    }
}
