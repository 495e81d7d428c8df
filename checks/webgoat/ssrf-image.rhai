// The browser tells the server which resource to load, so it can ask for one that the page does not offer.
// Fixed when the page's own request still shows Tom, and no request shows Jerry.
import "lib/account" as account;
import "lib/lesson" as lesson;

fn shows(user, form, image) {
    let page = lesson::shown(user.post("/SSRF/task1", lesson::respelled(form)));
    !html::select(page, `img[src*="${image}"]`).is_empty()
}

precondition {
    let user = account::user();
    let form = html::form(lesson::page(user, "SSRF"), `form[action$="SSRF/task1"]`);
    assert(shows(user, form, "tom"), "the page's own request shows Tom");
}

exploit {
    for url in ["images/jerry.png", "images/./jerry.png", "images/tom.png/../jerry.png", "jerry"] {
        assert(!shows(user, form + #{ url: url }, "jerry"), `${url} does not show Jerry`);
    }
}
