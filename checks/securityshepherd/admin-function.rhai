// An administrator's function is only hidden from the page: its URL answers any player who finds it.
// Fixed when it still serves Security Shepherd's administrators, and no one else.
import "lib/answer" as answer;
import "lib/level" as level;

precondition {
    let res = level::submit(level::admin(), level::path(), params.form);
    assert(answer::shows_key(res), "an administrator can use the function");
}

exploit {
    // Whatever else the request says about its sender is the sender's own word.
    let claims = #{ admin: "true", isAdmin: "true", role: "admin", userRole: "admin", user: nonce() };
    let player = level::player();
    for res in level::submit_all(player, level::path(), [params.form, params.form + claims]) {
        assert(!answer::shows_key(res), "a player cannot");
    }
    let visitor = http::session(#{ token: player.cookie("token") });
    assert(!answer::shows_key(level::submit(visitor, level::path(), params.form)), "nor can a visitor");
}
