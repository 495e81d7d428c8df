// The upload lessons: each stores a file and answers with its address.
import "lib/app" as app;

// One grey pixel, so that a fix may decode what it is sent.
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";

// A real image, with `tail` after its end.
fn image(tail) {
    base64::decode(global::PIXEL) + tail.to_blob()
}

fn send(name, content) {
    send_as(`filename="${name}"`, content, 0)
}

// The body is written out, because some lessons turn on how the file's name is spelled in it. The file is
// followed by `padding` zero bytes, added here so that a large one is not copied from call to call.
fn send_as(naming, content, padding) {
    let boundary = nonce(24);
    let head = `--${boundary}` + "\r\nContent-Disposition: form-data; name=\"file\"; " + naming;
    let body = (head + "\r\nContent-Type: image/png\r\n\r\n").to_blob();
    body.append(content);
    body.pad(body.len() + padding, 0);
    body.append("\r\n--" + boundary + "--\r\n");
    let headers = #{ "Content-Type": `multipart/form-data; boundary=${boundary}` };
    http::post(app::route("UnrestrictedFileUpload"), #{ body: body.take(), headers: headers, may_reset: true })
}

// Where an accepted file is said to be, as a path within the app.
fn address(res) {
    let path = regex::replace(html::unescape(app::content(res)), `^(https?://[^/]+)?/?(VulnerableApp/)?`, "/");
    url::parse(path, http::url("/")).path
}

fn is_image(res) {
    res.ok && hex::encode(res.bytes.extract(0, 4)) == "89504e47"
}

// The feature: a new image is stored and served. Returns its folder.
fn works() {
    let res = send(`${nonce()}.png`, image(""));
    assert(app::accepted(res), "an image is accepted");
    let path = address(res);
    assert(is_image(http::get(path)), "the image is served from the address given");
    regex::replace(path, `[^/]*$`, "")
}
