// The contestant's source, for a bug that no answer shows.

// The text of each file below `folder` whose path matches.
fn files(folder, pattern) {
    require(checkout::exists(folder), `the checkout has ${folder}`);
    let texts = [];
    for path in checkout::list(folder) {
        if regex::is_match(path, pattern) { texts.push(checkout::read(path)); }
    }
    require(texts.len() > 0, `the checkout has the lesson's files in ${folder}`);
    texts
}

// Java without its comments and literals, so that only names and calls are left.
fn code(java) {
    regex::replace(java, `(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|/\*.*?\*/|//[^\n]*`, " ")
}
