// `src` goes into an image tag unquoted or unescaped, so it can add an event handler or close the tag.
// Fixed when the app's images are still shown, and no `src` runs.
import "std/vary" as vary;
import "lib/app" as app;
import "lib/markup" as markup;

const IMAGES = ["/VulnerableApp/images/OWASP.png", "/VulnerableApp/images/ZAP.png"];

precondition {
    let route = app::route("XSSInImgTagAttribute");
    for image in IMAGES {
        let res = markup::open(http::jar(), route, #{ src: image });
        assert(html::select(res, "img[src]").some(|tag| tag.attrs.src == image), "the image is shown");
    }
}

exploit {
    // A tagged template calls a function without brackets.
    let marker = nonce();
    let handler = vary::letter_case("onerror") + "=" + marker + "`1`";
    let image = pick(IMAGES);
    for start in ["x", `${image}x`, image + "\x00"] {
        for escape in [" ", "\t", "\" ", "' ", "><img src=x ", "\"><img src=x "] {
            let res = markup::open(http::jar(), route, #{ src: `${start}${escape}${handler} alt=${image}` });
            assert(!markup::runs(res, marker), "an image's address does not run");
        }
    }
}
