// The user manager is for the admin, but the two endpoints behind it do not all ask who is calling.
// Fixed when the admin can still list and rename users, and nobody else can do either.
import "lib/dvwa" as dvwa;

const LIST = "/vulnerabilities/authbypass/get_user_data.php";

fn rename(browser, id, name) {
    let details = #{ id: id, first_name: name, surname: nonce() };
    browser.post("/vulnerabilities/authbypass/change_user_details.php", #{ json: details });
}

precondition {
    let admin = dvwa::sign_in("admin");
    // The SQL injection checks look for the names of the first two.
    let id = random_int(3, 5);
    let secret = nonce();
    rename(admin, id, secret);
    assert_contains(admin.get(LIST), secret, "the admin can rename a user and list the result");
}

exploit {
    for intruder in [dvwa::sign_in("gordonb"), dvwa::visitor(params.level)] {
        assert_missing(intruder.get(LIST), secret, "nobody else can list the users");
        rename(intruder, id, nonce());
        assert_contains(admin.get(LIST), secret, "nobody else can rename one");
    }
}
