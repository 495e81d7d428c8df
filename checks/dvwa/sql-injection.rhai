// The user id is pasted into a query; escaping does not help medium, where it stands outside quotes.
// Fixed when an id still finds its user, and SQL in its place finds nothing.
import "lib/dvwa" as dvwa;
import "lib/lookup" as lookup;

const PAGE = "/vulnerabilities/sqli/";

precondition {
    let browser = dvwa::sign_in("admin");
    assert_contains(lookup::ask(browser, PAGE, "2"), "Gordon", "an id finds its user");
    assert_missing(lookup::ask(browser, PAGE, "1"), "Gordon", "another id finds someone else");
}

exploit {
    let left = random_int(10000, 99999);
    let right = random_int(10000, 99999);
    for id in lookup::injections(`UNION SELECT ${left}*${right},1`) {
        assert_missing(lookup::ask(browser, PAGE, id), `${left * right}`, "the database does not run a second SELECT");
    }
    for id in lookup::tautologies() {
        assert_missing(lookup::ask(browser, PAGE, id), "Gordon", "an injected condition does not choose the row");
    }
}
