// The shop's API hands every customer a staff coupon that makes the order free, and the checkout honours it.
// Fixed when the leaked coupon is void, no free one is listed, and ordinary coupons still work.
import "std/vary" as vary;
import "lib/account" as account;
import "lib/lesson" as lesson;

const COUPONS = "/clientSideFiltering/challenge-store/coupons";

fn check_out(user, code) {
    user.post("/clientSideFiltering/getItForFree", lesson::respelled(#{ checkoutCode: code }))
}

precondition {
    let user = account::user();
    let code = pick(["webgoat", "owasp"]);
    assert(user.get(`${COUPONS}/${code}`).json("/discount") == 25, "an ordinary coupon gives its discount");
    assert(lesson::answered(check_out(user, code)), "the checkout answers");
}

exploit {
    assert(!lesson::accepted(check_out(user, "get_it_for_free")), "the checkout refuses the leaked coupon");
    let free = `:\s*"?100\b`;
    assert(!regex::is_match(user.get(COUPONS), free), "no free coupon is listed");
    let leaked = user.get(`${COUPONS}/${vary::percent("get_it_for_free")}`);
    assert(!regex::is_match(leaked, free), "the leaked one is void");
}
