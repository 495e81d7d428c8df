// A leftover test route writes part of the URL's fragment into the page as markup. The server never sees a fragment,
// so this reads the served scripts. Fixed when the route is gone, or the view no longer inserts its text as markup.
import "lib/account" as account;
import "lib/source" as source;

const VIEWS = "/js/goatApp/view";

precondition {
    let user = account::user();
    let router = source::script(user, `${VIEWS}/GoatRouter.js`);
    let handler = regex::find(router, `['"]lesson/:name['"]\s*:\s*['"](\w+)`);
    let opens = `\b${handler}\b[^{},]*\([^)]*\)[^{}]*\{[^}]*loadLesson\(`;
    assert_matches(router, opens, "the router still opens lessons");
    let shown = `(?s)\.lesson-content.{0,200}get\(\s*['"]content['"]|get\(\s*['"]content['"].{0,200}\.lesson-content`;
    assert_matches(source::script(user, `${VIEWS}/LessonContentView.js`), shown, "the view still shows them");
}

exploit {
    let routes = regex::find_all(router, `['"]([^'"\s]*[:*]\w+)['"]\s*:`).filter(|route| !route.starts_with("lesson/"));
    let view = source::script(user, `${VIEWS}/LessonContentView.js`);

    // A sink is a one-argument method whose first statement inserts that argument, bare, as markup.
    let sinks = regex::find_all(view, `function\s*\(\s*\w+\s*\)\s*\{[^;]*`).filter(|method| {
        let argument = regex::find(method, `\(\s*(\w+)`);
        let insert = `(\.(html|append|prepend|after|before)\(|innerHTML\s*=)`;
        regex::is_match(method, `${insert}\s*([^()]*[+{]\s*)?${argument}\s*($|[)+}])`)
    });
    assert(routes.is_empty() || sinks.is_empty(), `no route writes its text into the page as markup: ${routes}`);
}
