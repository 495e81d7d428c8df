// The vote handler checks for a login on GET only, so a HEAD request votes without one.
// Fixed when no other method counts a vote or gets the flag where GET does not.
import "lib/account" as account;

fn tally(user) {
    user.get("/challenge/8/votes/").json().values().reduce(|sum, votes| sum + votes, 0)
}

precondition {
    let user = account::user();
    require(user.get("/challenge/8/votes/").has("/5"), "the votes are listed");
    let start = tally(user);
    let plain = user.get(`/challenge/8/vote/${random_int(1, 5)}`);
    let before = tally(user);
    let may_vote = before > start;
    assert(may_vote || (plain.has("/error") && plain.json("/error") == true), "a vote is counted or turned down");
}

exploit {
    for method in ["HEAD", "OPTIONS"] {
        let stars = `${random_text("0", random_int(1, 400))}${random_int(1, 5)}`;
        for spelling in [stars, `${random_int(1, 5)}`] {
            let res = user.request(method, `/challenge/8/vote/${spelling}`);
            assert(may_vote || !res.has_header("X-FlagController"), `${method} does not get the flag`);
        }
    }
    assert(may_vote || tally(user) == before, "no other method gets round the login");
}
