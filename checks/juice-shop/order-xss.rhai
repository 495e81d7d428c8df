// Order tracking echoes an unknown id, and the client renders it as trusted HTML.
// Fixed when the server no longer echoes live markup, or the client no longer trusts it.
import "lib/account" as account;
import "lib/markup" as markup;
import "lib/shop" as shop;

precondition {
    let alice = account::browser(setup.alice);
    let order = shop::place_order(alice, setup.alice.basket);
    assert_eq(shop::track(alice, order).json("/data/0/orderId"), order, "an order can be tracked");
}

exploit {
    let marker = nonce(8);
    let safe = markup::rendered_safely("track-result", "orderId");
    for payload in markup::payloads(marker) {
        assert(!markup::live(shop::track(alice, payload).text, marker) || safe, `${payload} does not run`);
    }
}
