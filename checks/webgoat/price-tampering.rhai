// The shop takes the order's total from the browser, so a customer names their own price.
// Fixed when an order at the full price goes through, and an underpaid one is refused or is charged the full price.
import "lib/account" as account;
import "lib/lesson" as lesson;

fn order(user, quantity, total) {
    user.post("/HtmlTampering/task", #{ form: #{ QTY: quantity, Total: total } })
}

fn charges(res, price) {
    regex::replace(lesson::shown(res), ",", "").contains(price)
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
        let refused = !lesson::accepted(res) && lesson::told_apart(res, honest);
        assert(refused || charges(res, price), `paying ${total} for goods worth ${price} does not go through`);
    }
}

postcondition {
    // The stock shop sells only to those who underpay, so refusing them alone leaves a shop that sells nothing.
    let sale = order(user, quantity, price);
    assert(lesson::accepted(sale) || charges(sale, price), "an order at the full price goes through");
}
