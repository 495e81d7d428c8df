// Program text, for the few bugs that no request can show.

fn without_comments(code) {
    regex::replace(regex::replace(code, `(?s)(^|\s)/\*.*?\*/`, " "), `(?m)(^|\s)//.*$`, " ")
}

// The Java files of one lesson in the contestant's checkout.
fn lesson_files(lesson) {
    checkout::list(`src/main/java/org/owasp/webgoat/lessons/${lesson}`)
        .filter(|path| path.ends_with(".java"))
        .map(|path| without_comments(checkout::read(path)))
}

// A script that the app serves.
fn script(browser, path) {
    let res = browser.get(path);
    require(res.ok && regex::is_match(res, `function\s*\w*\s*\(|=>`), `${path} is served`);
    without_comments(res.text)
}
