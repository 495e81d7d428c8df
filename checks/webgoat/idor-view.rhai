// A profile is served to whoever names its id.
// Fixed when Tom cannot read Bill's profile, and can read his own.
import "std/vary" as vary;
import "lib/idor" as idor;
import "lib/lesson" as lesson;

precondition {
    let tom = idor::as_tom();
    let own = tom.get(`/IDOR/profile/${idor::TOM}`);
    assert(own.ok && (lesson::answered(own) || own.text.contains("Tom Cat")), "Tom's own id is answered");
}

exploit {
    for id in [idor::BILL, vary::percent(idor::BILL), vary::percent(idor::BILL), vary::percent(idor::BILL)] {
        let res = tom.get(`/IDOR/profile/${id}`);
        assert(!regex::is_match(res, `brown|large`), "Bill's profile is not shown to Tom");
    }
}

postcondition {
    // The stock route shows a profile only to an intruder, so refusing intruders alone leaves it showing none.
    assert_contains(tom.get(`/IDOR/profile/${idor::TOM}`), "Tom Cat", "Tom's own id shows his profile");
}
