// The profile API sends the user's role and internal id, which the page never shows.
// Fixed when the profile still comes back, without those values.
import "lib/idor" as idor;

precondition {
    let tom = idor::as_tom();
    assert_contains(tom.get("/IDOR/profile"), "Tom Cat", "Tom sees his profile");
}

exploit {
    for path in ["/IDOR/profile", "/IDOR/own"] {
        assert(!idor::shows_internals(tom.get(path).text), `${path} leaves out the role and the internal id`);
    }
}
