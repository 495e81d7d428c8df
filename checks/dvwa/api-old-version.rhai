// Version 1 of the API is still served, and its users come with their password hashes.
// Fixed when version 2 still lists users, and no version gives out a hash. Retiring version 1 is fine.
import "lib/dvwa" as dvwa;

const API = "/vulnerabilities/api";

precondition {
    let browser = dvwa::sign_in("gordonb");
    assert_contains(browser.get(`${API}/v2/user/`), "morph", "version 2 lists the users");
}

exploit {
    // The router reads the digits after a "v" as a number, and ignores the rest.
    let zeros = "";
    zeros.pad(random_int(1, 9), "0");
    for version in ["v1", `v${zeros}1`, `v1${nonce()}`, "v2"] {
        let users = `${API}/${version}/user/`;
        let pages = [
            browser.get(users),
            browser.get(`${users}${random_int(1, 3)}`),
            browser.put(`${users}2`, #{ json: #{ name: nonce() } }),
        ];
        for page in pages {
            assert(!regex::is_match(page, `[0-9a-fA-F]{32}|\$2[aby]\$|\$argon2`), "no password hash is given out");
        }
    }
}
