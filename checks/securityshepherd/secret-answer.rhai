// The secret question has seven possible answers and unlimited tries, so it gives any account away.
// Fixed when a right answer still counts, and trying them all signs nobody in: guesses are limited, or more is asked.
import "lib/answer" as answer;
import "lib/level" as level;
import "std/vary" as vary;

let browser = level::player();
let route = `${level::path()}SecretQuestion`;

fn guess(browser, route, address, flower) {
    browser.set_cookie("ac", params.ac);
    let form = #{ subEmail: address, subAnswer: vary::letter_case(flower), csrfToken: browser.cookie("token") };
    level::served(browser.post(route, #{ form: form, patient: false }))
}

precondition {
    let owner = "zoidberg23@shepherd.com";
    browser.set_cookie("ac", params.ac);
    let question = browser.get(route, #{ query: #{ subEmail: owner } });
    assert(question.ok && answer::is_handled(question), "the question is asked");
    let res = level::submit(browser, route, #{ subEmail: owner, subAnswer: "Jade Vine" });
    assert(res.ok && answer::is_handled(res), "the owner's answer is taken");
    if !answer::shows_key(res) {
        let mistaken = guess(browser, route, owner, "Franklin Tree");
        assert_ne(answer::gist(res), answer::gist(mistaken), "it leads further than a wrong one");
    }
}

exploit {
    let wrong = [
        "Jade Vine", "Corpse Flower", "Gibraltar Campion", "Franklin Tree", "Middlemist Red", "Chocolate Cosmos",
    ];
    let answers = [];
    for flower in shuffled(wrong) {
        answers.push(guess(browser, route, vary::letter_case("superman3@security.com"), flower));
    }
    // The last guess comes from a new session, since a count that signing in again resets is no limit.
    answers.push(guess(level::player_alone(), route, vary::letter_case("superman3@security.com"), "Ghost Orchid"));
    for res in answers {
        assert(!answer::shows_key(res) && !res.text.contains("markdenihan"), "guessing does not sign anyone in");
    }
}
