// Two accounts for the whole run. Each new account gets a database schema, which takes longer the more there are.
import "lib/account" as account;
import "lib/webwolf" as webwolf;

let user = account::register();
let other = account::register();
user.cookies += webwolf::log_in(user);
other.cookies += webwolf::log_in(other);

// A lesson with no bug to fix shows whether the app can still report a success at all.
let control = account::browser(user).post("/HttpBasics/attack1", #{ form: #{ person: nonce() } });
let reports_success = control.has("/lessonCompleted") && control.json("/lessonCompleted") == true;
#{ user: user, other: other, reports_success: reports_success }
