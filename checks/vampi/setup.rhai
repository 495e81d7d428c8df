// Creates the tables, and logs in two users for the checks to share, since logins may be rationed.
// Nothing here fails: an app with a broken login still gets a report.
import "lib/users" as users;

http::get("/createdb");

#{
    users: [0, 1].map(|slot| {
        let user = users::register();
        #{ name: user.name, token: users::token_for(user.name, user.password) }
    }),
}
