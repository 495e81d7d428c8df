// Profile pictures. An `endpoint` has a `path`, a `file` field and a `name` field, which is "" where the file's
// own name is used.

// A real one-pixel PNG, made unique by what follows its end.
fn picture() {
    let png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    base64::decode(png) + nonce(20).to_blob()
}

fn send(browser, endpoint, name, content) {
    let fields = #{};
    fields[endpoint.file] = #{ filename: name, content: content, content_type: "image/png" };
    if endpoint.name != "" {
        fields[endpoint.file].filename = "picture.png";
        fields[endpoint.name] = name;
    }
    browser.post(endpoint.path, #{ multipart: fields })
}

fn is_profile_picture(browser, content) {
    browser.get("/PathTraversal/profile-picture").text.contains(base64::encode(content))
}
