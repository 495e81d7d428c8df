// A second way to one's profile takes a guessable direct reference and answers with the whole internal record.
// Fixed when it is gone, or shows one's own profile without the role and the internal id, and nobody else's.
import "lib/idor" as idor;
import "lib/lesson" as lesson;

fn open(tom, id) {
    tom.post("/IDOR/profile/alt-path", lesson::respelled(#{ url: `WebGoat/IDOR/profile/${id}` }))
}

precondition {
    let tom = idor::as_tom();
    assert_contains(tom.get("/IDOR/profile"), "Tom Cat", "Tom sees his profile the usual way");
    let direct = open(tom, idor::TOM);
    assert(!direct.ok || direct.text.contains("Tom Cat"), "the direct reference is gone, or shows his profile");
}

exploit {
    assert(!idor::shows_internals(lesson::shown(open(tom, idor::TOM))), "the internal record is not shown");
    assert(!regex::is_match(open(tom, idor::BILL), `brown|large`), "nor is Bill's profile");
}
