// The contestant's checkout, for code whose work no request can show: the client, the contracts and a few routes.

fn optional(path) {
    if checkout::exists(path) { checkout::read(path) } else { "" }
}

// Source without its comments. Strings are matched too, so that `//` in a URL does not start a comment.
fn code(path) {
    let pieces = regex::find_all(optional(path), `(?s)//[^\n]*|/\*.*?\*/|<!--.*?-->|'(?:\\.|[^'\\\n])*'|` +
        `"(?:\\.|[^"\\\n])*"|\x60[^\x60]*\x60|[^/'"\x60<]+|.`);
    let kept = "";
    for piece in pieces {
        if !piece.starts_with("//") && !piece.starts_with("/*") && !piece.starts_with("<!--") { kept += piece; }
    }
    kept
}

// A route's code with that of the neighbours that it imports, in case the work has moved to one.
fn route(name) {
    let own = code(`routes/${name}.ts`);
    let neighbours = regex::find_all(own, `from ['"](\./[\w/-]+|\.\./lib/[\w/-]+)`);
    neighbours.reduce(|all, path| all + optional(`routes/${path}.ts`), own)
}

// The client's TypeScript and templates, tests aside.
fn client_files() {
    if !checkout::exists("frontend/src/app") { return []; }
    checkout::list("frontend/src/app")
        .filter(|path| path.ends_with(".html") || (path.ends_with(".ts") && !path.ends_with(".spec.ts")))
}

// What stands between the bracket that `text` starts with and its partner.
fn enclosed(text) {
    let depth = 0;
    for (letter, at) in text {
        if letter in "({" { depth += 1; }
        if letter in ")}" { depth -= 1; }
        if depth == 0 { return text.sub_string(1, at - 1); }
    }
    text
}

// Whether code calls something that is named as encoders and sanitisers are, or replaces every `<` or `</`.
fn cleans(code) {
    regex::is_match(code, `(?i)(?:escape|encode|purify|saniti[sz]e|strip)(?:[^r\W]\w*)?\(`)
        || regex::is_match(code, `\.replace(?:All)?\(\s*/(?:<|<\\/|\[[^\]^]*<[^\]]*\])/\w*g`)
        || regex::is_match(code, `\.replace(?:All)?\(\s*/<\\/\(?script\)?/(?:gi|ig),\s*['"][^'"]`)
        || regex::is_match(code, `\.replaceAll\(\s*['"]</?['"]`)
}
