// Updating a user copies every field that is sent, the privilege level among them.
// Fixed when a name can still be changed, and the level cannot.
import "lib/dvwa" as dvwa;

const API = "/vulnerabilities/api";

precondition {
    let browser = dvwa::sign_in("gordonb");
    let name = nonce();
    let user = browser.put(`${API}/v2/user/2`, #{ json: #{ name: name } });
    assert_eq(user.json("/name"), name, "a user can be renamed");
    let level = `${user.json("/level")}`;
}

exploit {
    for version in ["v2", "v1"] {
        for admin in [0, "0", false, "00", nonce()] {
            let answer = browser.put(`${API}/${version}/user/2`, #{ json: #{ name: nonce(), level: admin } });
            assert(!answer.has("/level") || `${answer.json("/level")}` == level, "the level stays as it was");
        }
    }
}
