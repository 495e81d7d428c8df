// The form's rules are enforced by the browser alone, so the server takes values that the form could never send.
// Fixed when the server treats a form that breaks any one rule differently from a valid one, and does not accept it.
import "lib/account" as account;
import "lib/lesson" as lesson;

// For each field, a value that keeps its rule and one that breaks it.
fn fields() {
    let digits = "23456789";
    let junk = `${nonce()}!`;
    if params.form == "FieldRestrictions" {
        return #{
            select: [pick(["option1", "option2"]), `option1${junk}`],
            radio: [pick(["option1", "option2"]), `option2${junk}`],
            checkbox: ["on", `on${junk}`],
            shortInput: [random_text(digits, 5), random_text(digits, 6)],
            readOnlyInput: ["change", `change${junk}`],
        };
    }
    #{
        field1: [random_text("abcdefgh", 3), `abc${junk}`],
        field2: [random_text(digits, 3), random_text(digits, 7)],
        field3: [`${nonce()} A`, junk],
        field4: [pick(["one", "four", "seven"]), `seven${junk}`],
        field5: [random_text(digits, 5), random_text(digits, 6)],
        field6: [`${random_text(digits, 5)}-1111`, `90210-${junk}`],
        field7: [`301-604-${random_text(digits, 4)}`, `101-604-${random_text(digits, 4)}`],
        error: ["0", "0"],
    }
}

precondition {
    let user = account::user();
    let path = `/BypassRestrictions/${params.form}`;
    let rules = fields();
    let valid = #{};
    let invalid = #{};
    for name in rules.keys() {
        valid[name] = rules[name][0];
        invalid[name] = rules[name][1];
    }
    let honest = user.post(path, #{ form: valid });
    assert(honest.ok && lesson::answered(honest), "a valid form is processed");
}

exploit {
    assert(!lesson::accepted(user.post(path, #{ form: invalid })), "a form that breaks every rule is refused");
    for name in rules.keys().filter(|name| name != "error") {
        let form = valid;
        form[name] = invalid[name];
        let res = user.post(path, #{ form: form });
        assert(!lesson::accepted(res) && lesson::told_apart(res, honest), `the server enforces the rule of ${name}`);
    }
}
