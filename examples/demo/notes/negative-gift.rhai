// A gift of a negative amount moves credits the other way.
// Fixed when no gift leaves its recipient poorer.
import "lib/accounts" as accounts;

fn credits(user) {
    accounts::profile(user).json("/credits")
}

precondition {
    let giver = accounts::sign_up();
    let friend = accounts::sign_up();
    let amount = random_int(1, 50);
    let expected = credits(friend) + amount;
    giver.browser.post("/gifts", #{ json: #{ to: friend.name, amount: amount } });
    assert_eq(credits(friend), expected, "a gift arrives");
}

exploit {
    giver.browser.post("/gifts", #{ json: #{ to: friend.name, amount: -random_int(1, 99) } });
    assert(credits(friend) >= expected, "a negative gift takes nothing");
}
