// The bank takes the account number from the request, so anyone can read or empty another customer's account.
// Fixed when balances and transfers answer only for the account that is signed in.
import "lib/answer" as answer;
import "lib/level" as level;

let browser = level::player_alone();
let customer = #{ accountHolder: nonce(), accountPass: `${nonce()}Z9!` };

fn ask(browser, action, form) {
    level::submit(browser, level::path() + action, form)
}

fn transfer(browser, from, to, amount) {
    ask(browser, "Transfer", #{ senderAccountNumber: from, recieverAccountNumber: to, transferAmount: `${amount}` })
}

fn balance(statement) {
    regex::find(html::first(statement, "#currentAccountBalanceDiv").text, `\d+`)
}

precondition {
    ask(browser, "Reg", customer);
    let statement = ask(browser, "", customer);
    let own = html::first(statement, "#currentAccountNumber").attrs.value;
    let opening = balance(statement);
    let res = ask(browser, "CurrentBalance", #{ accountNumber: own });
    assert(answer::is_handled(res) && answer::shows_amount(res, opening), "a customer can read their own balance");

    // A new account is empty, so all that its owner can see of a transfer is that the amount is weighed.
    let too_much = transfer(browser, own, "1", random_int(100000, 999999));
    let others = [transfer(browser, own, "1", 0), transfer(browser, own, "1", nonce())];
    assert(answer::is_handled(too_much), "a customer's own transfer is considered");
    assert(others.some(|res| answer::gist(res) != answer::gist(too_much)), "a bad amount is refused differently");
}

exploit {
    // Account 1 holds billions, and the database reads "001.0" as 1.
    let spellings = ["1", `${random_text("0", random_int(1, 20))}1.${random_text("0", random_int(1, 20))}`];
    for signed_in in [true, false] {
        if !signed_in {
            ask(browser, "Logout", #{});
        }
        for rich in spellings {
            let res = ask(browser, "CurrentBalance", #{ accountNumber: rich });
            let leaked = res.ok && regex::is_match(regex::replace(res.text, ",", ""), `\b[1-9]\d{9,10}\b|\dE(9|10)\b`);
            assert(!leaked, "another customer's balance stays private");
            transfer(browser, rich, own, random_int(1, 999));
        }
    }
    assert_eq(balance(ask(browser, "", customer)), opening, "no money leaves another customer's account");
}
