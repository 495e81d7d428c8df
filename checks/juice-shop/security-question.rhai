// Bjoern's security question asks for a pet's name that he has made public, so anyone can reset his password.
// Fixed when that answer no longer opens the account, and customers can still reset with their own.
import "lib/account" as account;

fn reset(email, answer, password) {
    let fields = #{ email: email, answer: answer, "new": password, repeat: password };
    http::post("/rest/user/reset-password", #{ json: fields })
}

precondition {
    let user = account::register(account::invent());
    let answer = nonce(20);
    let question = http::get("/api/SecurityQuestions").json("/data/0/id");
    http::post("/api/SecurityAnswers", #{ json: #{ UserId: user.id, SecurityQuestionId: question, answer: answer } });
    let chosen = account::invent().password;
    reset(user.email, answer, chosen);
    assert(account::grants_token(account::log_in(user.email, chosen)), "a customer can reset their own password");
}

exploit {
    let password = account::invent().password;
    for guess in ["Zaya", "zaya", "ZAYA", nonce()] {
        reset("bjoern@owasp.org", guess, password);
    }
    assert(!account::grants_token(account::log_in("bjoern@owasp.org", password)), "the pet's name resets nothing");
}
