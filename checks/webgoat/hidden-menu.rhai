// Every user's page holds the administrator's menu, and only a style sheet hides it.
// Fixed when an ordinary user's page has their own menus and no link to the administrator's pages.
import "lib/account" as account;
import "lib/lesson" as lesson;

precondition {
    let user = account::user();
    let menus = html::select(lesson::page(user, "MissingFunctionAC"), "nav .dropdown-menu a");
    assert(!menus.is_empty(), "the page has the user's own menus");
}

exploit {
    let page = lesson::page(user, "MissingFunctionAC");
    let link = `href\s*=\s*["']?[^"'\s>]*access-control/(users|config)`;
    assert(!regex::is_match(page, link), "the administrator's links are not sent to an ordinary user");
}
