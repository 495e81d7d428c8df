// The wallet contract pays out before it lowers the balance, so the payee can call back in and be paid again.
// Fixed when `withdraw` debits first, holds a lock, pays without lending gas, or debits with checked arithmetic.
import "lib/shop" as shop;
import "lib/source" as source;

const CONTRACT = "data/static/web3-snippets/ETHWalletBank.sol";
const PAYS = `\.call\s*[{.]|\.(?:transfer|send|sendValue)\s*\(`;
const DEBITS = `balances\[msg\.sender\]\s*(?:-=|=[^=;]*(?:-|\.sub\())`;

// Whether code refuses to go on while some flag is set, and then sets it.
fn locks(code) {
    let flag = `[\w.\[\]]+`;
    let tests = regex::find_all(code, `require\(\s*!\s*(${flag})`);
    tests += regex::find_all(code, `require\(\s*(${flag})\s*(?:[=!]=\s*\w+|<\s*1)\s*[,)]`);
    tests.some(|name| regex::is_match(code, `${regex::escape(name)}\s*(?:\+?=[^=]|\+\+)`))
}

fn body(code, start) {
    source::enclosed(regex::find(code, `(?s)${start}[^{]*(\{.*)`))
}

precondition {
    shop::some_product();
    let withdraw = body(source::code(CONTRACT), `function\s+withdraw\b`);
    assert_matches(withdraw, PAYS, "a withdrawal still pays");
    assert_matches(withdraw, DEBITS, "and still lowers the balance");
}

exploit {
    let contract = source::code(CONTRACT);
    let before = regex::find(withdraw, `(?s)^(.*?)(?:${PAYS})`);
    let guarded = locks(before);
    for word in regex::find_all(regex::find(contract, `function\s+withdraw\s*\([^)]*\)([^{]*)`), `\w+`) {
        if regex::is_match(contract, `modifier\s+${word}\b`) {
            guarded = guarded || locks(body(contract, `modifier\s+${word}\b`).split("_;")[0]);
        } else if word == "nonReentrant" {
            guarded = guarded || regex::is_match(contract, `contract\s+\w+\s+is\b[^{]*ReentrancyGuard`);
        }
    }
    let lends_gas = regex::is_match(withdraw, `\.call\s*[{.]|sendValue`);
    let checked = regex::is_match(withdraw, `balances\[msg\.sender\]\.sub\(`)
        || (regex::is_match(contract, `pragma\s+solidity\s*[\^>=~]*\s*0\.8`) && !withdraw.contains("unchecked"));
    assert(regex::is_match(before, DEBITS) || guarded || !lends_gas || checked, "a payee cannot be paid twice");
}
