// A failed login says whether the name or the password was wrong, so names can be guessed one at a time.
// Fixed when both failures look the same, whatever their wording and status.
import "lib/users" as users;

// The refusal word by word, without the name that it may repeat.
fn refusal(name) {
    let login = users::try_login(name, users::password(), #{});
    require(!users::has_token(login), "a wrong password is refused");
    [`${login.status}`] + regex::find_all(regex::replace(login, name, "NAME"), `[[:word:]]+|[[:^word:]]`)
}

precondition {
    let user = users::register();
    assert_ne(users::token_for(user.name, user.password), "", "the right password logs in");
}

exploit {
    let stranger = refusal(nonce());
    let member = refusal(user.name);
    if member != stranger {
        // A word that differs between two strangers too, such as a time or a request id, gives nothing away.
        let second = refusal(nonce());
        if member.len() == stranger.len() && second.len() == stranger.len() {
            member = member.map(|word, at| if second[at] != stranger[at] { stranger[at] } else { word });
        }
    }
    let joined = |words| words.reduce(|text, word| text + word, "");
    assert_eq(joined.call(member), joined.call(stranger), "a real name is refused just as an unknown one is");
}
