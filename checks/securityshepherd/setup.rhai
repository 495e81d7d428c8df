// Opens registration as the seeded administrator and signs up two players. The checks share these sessions,
// because every sign-in costs the app an Argon2 hash.
import "lib/account" as account;

let admin = account::sign_in("admin", "password");

// The switch is a toggle, and the login page links to the form only while registration is open.
if !http::get("/login.jsp", #{ timeout_ms: account::PATIENCE_MS }).text.contains("register.jsp") {
    admin.browser.post("/updateRegistration", #{ form: #{ csrfToken: admin.browser.cookie("token") } });
}
let player = account::sign_up();

#{
    admin: admin.browser.cookies(),
    player: player.browser.cookies(),
    second_player: account::sign_up().browser.cookies(),
    name: player.name,
    password: player.password,
    same_site: player.same_site,
}
