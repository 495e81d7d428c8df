// The review form's anti-CSRF token is the same for everyone, and the review is stored before it is even compared.
// Fixed when a cross-site form stores no review, with the attacker's own token or with none.
import "lib/account" as account;
import "lib/csrf" as csrf;
import "lib/lesson" as lesson;

const REVIEWS = "/csrf/review";

fn review_form(browser) {
    html::form(lesson::page(browser, "CSRF"), `form[action$="csrf/review"]`)
}

precondition {
    let user = account::user();
    let review = #{ reviewText: nonce(), stars: random_int(1, 5) };
    user.post(REVIEWS, #{ form: review_form(user) + review });
    assert_contains(user.get(REVIEWS), review.reviewText, "a review from the app's own form is stored");
}

exploit {
    let forged = nonce();
    let copied = review_form(account::other());
    for headers in csrf::hostile_pages() {
        for token in [copied, #{}] {
            let form = token + #{ reviewText: forged, stars: random_int(1, 5) };
            csrf::victim(account::own()).post(REVIEWS, #{ form: form, headers: headers });
        }
    }
    let reviews = user.get(REVIEWS);
    require(reviews.text.contains(review.reviewText), "the reviews are still listed");
    assert_missing(reviews, forged, "a cross-site form stores no review");
}
