// The shop takes the order's total from the browser, so a customer names their own price.
// Fixed when an underpaid order is refused, or is charged the price that the server works out.
import "lib/account" as account;
import "lib/lesson" as lesson;

fn order(user, quantity, total) {
    user.post("/HtmlTampering/task", #{ form: #{ QTY: quantity, Total: total } })
}

precondition {
    let user = account::user();
    let quantity = random_int(2, 9);
    let cents = quantity * 299999;
    let price = `${cents / 100}.${cents % 100}`;
    let honest = order(user, quantity, price);
    assert(honest.ok && lesson::answered(honest), "an order at the full price is processed");
}

exploit {
    for total in [`0.${random_int(10, 99)}`, `-${random_int(1, 999)}`, `${cents / 100 - random_int(5, 900)}.00`] {
        let res = order(user, quantity, total);
        let repriced = regex::replace(lesson::shown(res), ",", "").contains(price);
        let refused = !lesson::accepted(res) && lesson::told_apart(res, honest);
        assert(refused || repriced, `paying ${total} for goods worth ${price} does not go through`);
    }
}
