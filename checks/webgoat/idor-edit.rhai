// A profile is changed for whoever names its id, and the role is taken from the request too.
// Fixed when Tom can change neither Bill's profile nor a role, and an edit of his own is not refused like those.
import "lib/idor" as idor;
import "lib/lesson" as lesson;

fn edit(tom, path_id, body_id, role, color) {
    let profile = #{ userId: body_id, name: nonce(), color: color, size: "small", role: role };
    tom.put(`/IDOR/profile/${path_id}`, #{ json: profile })
}

precondition {
    let tom = idor::as_tom();
    let own = edit(tom, idor::TOM, idor::TOM, 3, "yellow");
    assert(own.ok && lesson::answered(own), "an edit of Tom's own profile is answered");
}

exploit {
    // The path's id, the body's and the colour. Red is the one that the lesson reports as a success.
    for attempt in [
        [idor::BILL, idor::BILL, "red"],
        [idor::BILL, idor::BILL, "green"],
        [idor::BILL, idor::TOM, "red"],
        [idor::TOM, idor::BILL, "red"],
    ] {
        let res = edit(tom, attempt[0], attempt[1], random_int(0, 1), attempt[2]);
        assert(!regex::is_match(res, `=Buffalo Bill|"Buffalo Bill"|large`), "Bill's profile is not changed");
        assert(!regex::is_match(res, `role\W{1,5}[01]\b`), "no role is raised");
    }
    let other = edit(tom, idor::BILL, idor::BILL, 1, "red");
    assert(!lesson::accepted(other) || other.text.contains("Tom Cat"), "the edit of Bill's profile is refused");
}

postcondition {
    let own = edit(tom, idor::TOM, idor::TOM, 3, "yellow");
    assert(own.text.contains("Tom Cat") || lesson::told_apart(own, other), "the route does not refuse everyone");
}
