// The server fetches an outside site when the browser names it. No check may call that site, so this reads the source.
// Fixed when the lesson no longer has a way to fetch it, and fetches no other address that the browser names.
import "lib/account" as account;
import "lib/lesson" as lesson;
import "lib/source" as source;

fn load(user, url) {
    user.post("/SSRF/task2", #{ form: #{ url: url } })
}

precondition {
    let user = account::user();
    assert(lesson::answered(load(user, "images/cat.png")), "the page's own request is answered");
}

exploit {
    let trap = callback::url();
    load(user, trap);
    assert(!callback::wait(trap, 0), "an address that the browser names is not fetched");

    let code = source::handler("ssrf", "task2");
    let fetches = regex::is_match(code, `openStream|openConnection|getContent\(|HttpClient|RestTemplate|RestClient`);
    assert(!(fetches && code.contains("ifconfig")), "the handler no longer fetches the outside site");
}
