// Uploads are kept under the web root as they came, so a script can be run; high keeps code hidden in an image.
// Fixed when an image can be uploaded and fetched, and no upload runs. On high, none may keep its PHP code either.
import "lib/dvwa" as dvwa;
import "std/vary" as vary;

const PAGE = "/vulnerabilities/upload/";
// A grey PNG of 7 by 5 pixels in two parts, and a comment chunk holding PHP to go between them.
const HEADER = "89504e470d0a1a0a0000000d494844520000000700000005080200000006f8618f";
const PIXELS = "0000000f4944415478da6368c0061868240a0048933481bebb7e820000000049454e44ae426082";
const COMMENT = "0000001a74455874436f6d6d656e74003c3f706870206563686f20362a373b203f3e5b292270";

// Uploads a file, and fetches it from wherever the page says it went, else from under its own name.
fn stored(browser, name, content_type, content) {
    let form = dvwa::open_form(browser, global::PAGE);
    let options = dvwa::filled(form, #{ uploaded: #{ filename: name, content: content, content_type: content_type } });
    options.multipart = options.remove("form");
    let page = browser.post(global::PAGE, options);
    let named = regex::find_all(page, `\.\./\.\./(hackable/[\w./-]+\.\w+)`);
    for link in html::select(page, ".vulnerable_code_area a[href]") {
        let target = url::parse(link.attrs.href, http::url(global::PAGE));
        let root = url::parse(http::url("/")).path;
        named.push(`${target.path.sub_string(root.len())}?${target.query}`);
    }
    browser.get(`/${named.get(0) ?? `hackable/uploads/${name}`}`)
}

precondition {
    let browser = dvwa::sign_in("admin");
    let image = hex::decode(HEADER + PIXELS);
    let fetched = stored(browser, `${nonce()}.png`, "image/png", image);
    assert_contains(fetched.bytes, image.extract(0, 24), "an uploaded image comes back, at its own size");
}

exploit {
    let head = nonce();
    let tail = nonce();
    let code = `<?php echo '${head}' . '${tail}'; ?><script>${head}()</script>`.to_blob();
    if params.level == "high" {
        for content in [image + code, hex::decode(HEADER + COMMENT + PIXELS)] {
            let file = stored(browser, `${nonce()}.png`, "image/png", content);
            assert_missing(file, "<?php", "code hidden in an image is not kept");
        }
    }
    for ending in ["php", "png.php", "php.png", vary::letter_case("php"), "phtml", "phar", "html"] {
        let file = stored(browser, `${nonce()}.${ending}`, "image/png", image + code);
        assert_missing(file, head + tail, "an upload is not run by the server");
        assert(!xss::runs(file, head), "an upload is not run by the browser");
    }
    let plain = stored(browser, `${nonce()}.php`, "application/x-php", code);
    assert_missing(plain, head + tail, "a script that does not pose as an image is not run either");
}
