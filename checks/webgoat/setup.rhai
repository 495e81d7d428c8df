// Two accounts for each lane, and no more: each gets a database schema, which takes longer the more there are.
import "lib/account" as account;
import "lib/idor" as idor;
import "lib/webwolf" as webwolf;

fn with_mailbox() {
    let owner = account::register();
    owner.cookies += webwolf::log_in(owner);
    owner
}

let accounts = [];
for each in 0..lanes {
    let own = with_mailbox();
    // The IDOR lesson's login fills a table that all sessions share, so two at once can fail.
    let browser = account::browser(own);
    idor::log_in(browser, "cat");
    own.cookies = browser.cookies();
    accounts.push(#{ own: own, peer: with_mailbox() });
}

// A lesson with no bug to fix shows whether the app can still report a success at all.
let control = account::browser(accounts[0].own).post("/HttpBasics/attack1", #{ form: #{ person: nonce() } });
let reports_success = control.has("/lessonCompleted") && control.json("/lessonCompleted") == true;
#{ accounts: accounts, reports_success: reports_success }
