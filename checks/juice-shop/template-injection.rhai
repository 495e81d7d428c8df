// The username is evaluated, and then pasted into the source of the profile's Pug template, so it runs on the server.
// Fixed when the name reaches the template as data. Removing the `eval` alone leaves Pug to run it.
import "lib/account" as account;
import "lib/profile" as profile;

precondition {
    let browser = account::browser(account::fresh());
    let form = profile::page(browser);
    let name = nonce();
    let page = profile::rename(browser, form, name);
    assert(!html::select(page, "form").is_empty() && page.text.contains(name), "the profile shows a new username");
}

exploit {
    let a = random_int(10000, 99999);
    let b = random_int(10000, 99999);
    let sum = `${a}*${b}`;
    let new_line = "x\n" + random_text(" ", 18);
    for name in ["#{" + sum + "}", "x#{" + sum + "}", "x!{" + sum + "}", `x#[b= ${sum}]`, `${new_line}p= ${sum}`] {
        assert_missing(profile::rename(browser, form, name), `${a * b}`, `${name} is not evaluated`);
    }
}
