// What every family shares: its route, and the `content` and `isValid` envelope that the app's own pages read.

fn route(family) {
    `/${family}/LEVEL_${params.level}`
}

// Whether the page would show this answer as a success. Anything else is a refusal, whatever its status or words.
fn accepted(res) {
    res.ok && res.has("/isValid") && res.json("/isValid") == true
}

// The envelope's text, or the whole body when there is no such text.
fn content(res) {
    if res.has("/content") && type_of(res.json("/content")) == "string" { res.json("/content") } else { res.text }
}

// Whether the handler itself said no: in the envelope, or with a client error that has a body of its own.
fn refused(res) {
    if res.has("/isValid") { res.json("/isValid") == false } else { res.status in [400, 401, 403, 422, 423] }
}

// The comma- or semicolon-separated parts of every header of this name, trimmed and in lower case.
fn directives(res, name, separator) {
    let parts = [];
    for value in res.headers(name) {
        for part in value.to_lower().split(separator) {
            part.trim();
            parts.push(part);
        }
    }
    parts
}
