// The shop multiplies whatever quantities it is sent: negative ones, or ones so large that the total wraps around.
// Fixed when such an order is refused or corrected, and ordinary orders are still priced.
import "lib/answer" as answer;
import "lib/level" as level;
import "lib/shop" as shop;

let browser = level::player();

precondition {
    let basket = #{};
    for fruit in shop::PRICES.keys() {
        basket[fruit] = random_int(1, 9);
    }
    let res = level::submit(browser, level::path(), shop::order(basket));
    assert(answer::shows_amount(res, shop::cost(basket)), "an ordinary order is priced correctly");
}

exploit {
    const WRAP = 4294967296;
    // Each dishonest total is positive, because refusing only free orders still gives the fruit away.
    let baskets = [#{ orange: -1, apple: random_int(71, 99) }];
    for fruit in ["pineapple", "apple", "banana"] {
        baskets.push(#{ orange: random_int(2, 9) } + level::field(fruit, -random_int(11, 49)));
    }
    for fruit in shop::PRICES.keys() {
        baskets.push(level::field(fruit, WRAP / shop::PRICES[fruit] + random_int(101, 999)));
    }
    // No line overflows here, only their sum.
    baskets.push(#{ orange: 500000 + random_int(1, 999), pineapple: 50000000, apple: 30000000 });

    let totals = baskets.map(|basket| shop::cost(basket) % WRAP);
    let forms = baskets.map(|basket| shop::order(basket));

    // Wider integers alone only move the problem: 6148914691236518 oranges cost 2^64 + 2384.
    let more = random_int(1, 999);
    forms.push(shop::order(#{ orange: 6148914691236518 + more }));
    totals.push(2384 + shop::cost(#{ orange: more }));

    for (res, i) in level::submit_all(browser, level::path(), forms) {
        assert(!answer::shows_amount(res, totals[i]), "a negative or overflowing quantity does not lower the price");
    }
}
