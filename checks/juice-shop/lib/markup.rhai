// The server sends text as JSON and the Angular client renders it, so stored and reflected XSS need two faults: the
// server passes live markup on, and the client switches Angular's sanitiser off for it. Mending either is a fix.
import "std/vary" as vary;
import "lib/source" as source;

// Markup that runs when it is assigned to innerHTML. None holds a single quote, and each is under 60 characters.
fn payloads(marker) {
    [
        `<${vary::letter_case("iframe")} src="javascript:${marker}()">`,
        `<${vary::letter_case("img")} src=x ${vary::letter_case("onerror")}=${marker}()>`,
        `<details/open/ontoggle="${marker}()">`,
        `<<script>x</script>img src=x onerror=${marker}()>`,
    ]
}

// Whether any string of a JSON text, under any name, is markup that runs the marker.
fn live(text, marker) {
    if !json::is_valid(text) { return false; }
    for quoted in regex::find_all(text, `"(?:[^"\\]|\\.)*${marker}(?:[^"\\]|\\.)*"`) {
        if xss::runs(json::parse(quoted), marker) { return true; }
    }
    false
}

// Whether a component still shows the field, and leaves it to Angular's sanitiser or encodes it first. A component
// that is missing proves nothing. `others` matches the arguments of sinks that belong to other challenges.
fn rendered_safely(component, field, others) {
    let stem = `frontend/src/app/${component}/${component}.component`;
    let script = source::code(`${stem}.ts`);
    let template = source::code(`${stem}.html`);
    if template == "" || !(script + template).contains(field) { return false; }
    if regex::is_match(script, `\.(?:inner|outer)HTML\s*\+?=[^=]|insertAdjacentHTML`) { return false; }
    for path in source::client_files().filter(|path| path.ends_with(".pipe.ts")) {
        let pipe = source::code(path);
        for name in regex::find_all(pipe, `name:\s*['"](\w+)`) {
            if regex::is_match(template, `\|\s*${name}\b`) && trusts(pipe, others) { return false; }
        }
    }
    !trusts(script, others)
}

fn trusts(script, others) {
    for rest in regex::replace(script, `bypassSecurityTrust\w+\s*`, "\x01").split("\x01").extract(1) {
        let argument = source::enclosed(rest);
        if others != "" && regex::is_match(argument, others) { continue; }
        if !source::cleans(argument) && !cleaned_earlier(script, argument) { return true; }
    }
    false
}

fn cleaned_earlier(script, argument) {
    for name in regex::find_all(argument, `[A-Za-z_]\w*`) {
        // A template literal, or a line and the method calls that continue it.
        let assigned = `\b${name}\s*=(\s*\x60[^\x60]*\x60|[^=>\n][^\n]*(?:\n\s*\.[^\n]*)*)`;
        for value in regex::find_all(script, assigned) {
            if !value.contains("bypassSecurityTrust") && source::cleans(value) { return true; }
        }
    }
    false
}

fn rendered_safely(component, field) {
    rendered_safely(component, field, "")
}
