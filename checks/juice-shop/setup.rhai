// Two customers and an administrator, signed in once so that the checks log in rarely. An account that cannot be
// had gets an empty token: that breaks the checks which need it, and the others are still scored.
import "lib/account" as account;
import "lib/source" as source;

// The passwords come from the contestant's own seed file, so changing them breaks nothing.
fn administrator() {
    for entry in source::optional("data/static/users.yml").split("\n-") {
        let email = regex::find_all(entry, `(?m)^  email: *['"]?([^'"\s]+)`);
        let password = regex::find_all(entry, `(?m)^  password: *['"]?([^'"\r\n]+)`);
        let usable = regex::is_match(entry, `role: *['"]?admin`) && !entry.contains("totpSecret");
        if !usable || email.is_empty() || password.is_empty() { continue; }
        let address = if email[0].contains("@") { email[0] } else { `${email[0]}@juice-sh.op` };
        let admin = account::sign_in(#{ email: address, password: password[0] });
        if admin.token != "" { return admin; }
    }
    #{ token: "" }
}

#{ alice: account::fresh(), bob: account::fresh(), admin: administrator() }
