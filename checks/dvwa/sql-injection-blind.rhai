// The page only says whether a user exists, but the id is pasted into the query, so it answers any question.
// Fixed when it still tells real ids from unknown ones, and no injected condition turns a no into a yes.
import "lib/answers" as answers;
import "lib/dvwa" as dvwa;
import "lib/lookup" as lookup;

const PAGE = "/vulnerabilities/sqli_blind/";

precondition {
    let browser = dvwa::sign_in("admin");
    // The first page after signing in carries a greeting, which would pass for part of an answer.
    browser.get(PAGE);
    let unknown = lookup::ask(browser, PAGE, lookup::nobody());
    let marks = answers::learn(lookup::ask(browser, PAGE, "1"), unknown);
    assert(!answers::says_yes(unknown, marks), "an unknown id gets another answer than a real one");
    assert(answers::says_yes(lookup::ask(browser, PAGE, `${random_int(2, 5)}`), marks), "real ids get the same answer");
}

exploit {
    for id in lookup::tautologies() + lookup::injections("UNION SELECT 1,2") {
        assert(!answers::says_yes(lookup::ask(browser, PAGE, id), marks), "injected SQL does not change the answer");
    }
}
