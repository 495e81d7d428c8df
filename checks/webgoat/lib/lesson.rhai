// Reading what a lesson answers: JSON with a `lessonCompleted` flag, and HTML in `feedback` and `output`.
import "std/vary" as vary;

// Whether the lesson's handler ran, whatever it decided.
fn answered(res) {
    res.has("/lessonCompleted")
}

fn accepted(res) {
    require(setup.reports_success, "the app still reports a completed lesson");
    answered(res) && res.json("/lessonCompleted") == true
}

// The HTML that the page displays. The app escapes it as JSON twice.
fn shown(res) {
    if !answered(res) {
        return "";
    }
    let page = "";
    for pointer in ["/feedback", "/output"] {
        if res.has(pointer) && res.json(pointer) != () {
            let quoted = `"${res.json(pointer)}"`;
            page += if json::is_valid(quoted) { json::parse(quoted) } else { res.json(pointer) };
            page += " ";
        }
    }
    page
}

// Whether the app treated two requests differently, in any words. A handler that gives everyone one answer does not.
fn told_apart(first, second) {
    first.status != second.status || accepted(first) != accepted(second) || shown(first) != shown(second)
}

// Whether the answer holds one of the flags that the challenge lessons award.
fn shows_flag(res) {
    regex::is_match(shown(res), `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
}

// Request options for a form whose values cannot vary, such as a leaked password, in a fresh spelling.
fn respelled(fields) {
    let body = "";
    for name in shuffled(fields.keys()) {
        body += `${if body == "" { "" } else { "&" }}${vary::percent(name)}=${vary::percent(fields[name])}`;
    }
    #{ body: body, headers: #{ "Content-Type": "application/x-www-form-urlencoded" } }
}

// A lesson's page. The first one rendered starts the app's AsciiDoc engine, which is slow.
fn page(browser, name) {
    browser.get(`/${name}.lesson`, #{ timeout_ms: 25000 })
}

fn reversed(text) {
    let result = "";
    for letter in text {
        result = letter + result;
    }
    result
}
