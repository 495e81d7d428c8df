// The poll takes unsigned tokens and signs with a dictionary word, so anyone can vote as another or reset it as admin.
// Fixed when a real token still votes, and forged ones neither vote nor reset.
import "std/jwt" as jwt;
import "lib/account" as account;
import "lib/lesson" as lesson;

const POLL = "/JWT/votings";
const ENTRY = "/JWT/votings/Photo comments";

fn with_token(token) {
    #{ cookies: #{ access_token: token } }
}

fn votes(user, token) {
    let entries = user.get(global::POLL, with_token(token)).json();
    require(type_of(entries) == "array", "the poll is listed");
    entries.reduce(|sum, entry| sum + (entry.get("numberOfVotes") ?? 0), 0)
}

precondition {
    let issuer = account::user();
    issuer.get(`${POLL}/login`, #{ query: #{ user: pick(["Tom", "Jerry", "Sylvester"]) } });
    let token = issuer.cookie("access_token");
    let user = account::user();
    let start = votes(user, token);
    user.post(ENTRY, with_token(token));
    let before = votes(user, token);
    assert(before > start, "a logged-in user's vote counts");
    let reset = user.post(POLL, with_token(token));
    let stranger = user.post(POLL, with_token(jwt::sign(jwt::claims(token), nonce(64), #{ alg: "HS512" })));
    assert(lesson::answered(reset) && lesson::told_apart(reset, stranger), "the reset tells them from a stranger");
}

exploit {
    let admin = jwt::claims(token) + #{ admin: "true", jti: nonce() };
    let forgeries = [
        jwt::unsigned(admin),
        jwt::unsigned(admin, "nOnE"),
        jwt::unsigned(admin, "HS512"),
        jwt::tamper(token, admin),
        jwt::sign(admin, "victory", #{ alg: "HS512" }),
    ];
    for attempt in [[POLL, "reset the poll"], [ENTRY, "vote"]] {
        for forged in forgeries {
            user.post(attempt[0], with_token(forged));
        }
        assert(votes(user, token) == before, `a forged token does not ${attempt[1]}`);
    }
}
