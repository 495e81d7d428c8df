// Reads a short page script, and follows text decoded from the URL to where it is written as markup.

// Browsers percent-encode angle brackets in a URL, so it only holds markup once one of these has been at it.
const DECODER = `\b(?:decodeURI(?:Component)?|unescape|URLSearchParams|searchParams)\b`;
const STRING = `"[^"\n]*"|'[^'\n]*'`;
const SINK = `\.write(?:ln)?\s*\(|\.insertAdjacentHTML\s*\(|\.(?:inner|outer)HTML\s*\+?=`;
// A replacement of every "<", by name or as one of a class.
const STRIPPER = `\.replace\(\s*/(?:<|\[[^\]]*<[^\]]*\]|\[\^[^\]]*\]|\\W)\+?/\w*g|\.replaceAll\(\s*["']<["']`;

// A pattern for calls that escape their argument. The page's own functions count by what they do, not by name.
fn escaping_calls(code) {
    let names = "encodeURI|encodeURIComponent|escape|sanitize";
    let opening = `(?:function\s+\w+\s*\(|\w+\s*=\s*(?:function\b|\(?\w*\)?\s*=>))`;
    for definition in regex::find_all(code, opening + `(?:[^{}\n]*\{(?:[^{}]|\{[^{}]*\})*\}|.*)`) {
        if regex::is_match(definition, `${global::STRIPPER}|textContent|innerText|createTextNode`) {
            names += "|" + regex::find(definition, `^(?:function\s+)?(\w+)`);
        }
    }
    `\b(?:${names})\s*\((?:[^()]|\([^()]*\))*\)`
}

// Whether the code compares the variable with a list of values, or with a pattern for the whole of it.
fn is_vetted(code, name) {
    let lookup = `(?:\.(?:includes|indexOf|has)|\$/\w*\.test|switch\s*)\(\s*${name}\s*\)`;
    regex::is_match(code, `${lookup}|\b${name}\s*[=!]==?\s*["']English`)
}

fn carries(expression, tainted, escaping) {
    let bare = regex::replace(regex::replace(expression, escaping, ""), global::STRING, "");
    let source = tainted.reduce(|pattern, name| `${pattern}|\b${name}\b`, global::DECODER);
    !regex::is_match(expression, global::STRIPPER) && regex::is_match(bare, source)
}

fn writes_decoded_url(code) {
    let escaping = escaping_calls(code);
    let statement = `(?:${global::STRING}|[^;])*`;
    let tainted = [];
    for assignment in regex::find_all(code, `(?:^|[^.\w])(\w+\s*\+?=[^=>](?:${global::STRING}|[^;\n])*)`) {
        let name = regex::find(assignment, `^\w+`);
        let value = regex::find(assignment, "=(.*)");
        if is_vetted(code, name) {
            code = regex::replace(code, `${global::DECODER}\(\s*${name}\s*\)`, name);
        } else if carries(value, tainted, escaping) {
            tainted.push(name);
        } else if regex::is_match(value, `\b${name}\b`) {
            tainted.retain(|known| known != name);
        }
    }
    for written in regex::find_all(code, `(?:${global::SINK})(${statement})`) {
        if carries(written, tainted, escaping) {
            return true;
        }
    }
    false
}
