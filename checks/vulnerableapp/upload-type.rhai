// A page can be uploaded as if it were an image, past filters that miss an extension, a letter case or a null byte.
// Fixed when images are still stored and served, no upload runs as a page, and no name leads out of the upload folder.
import "std/vary" as vary;
import "lib/app" as app;
import "lib/uploads" as uploads;

precondition {
    let folder = uploads::works();
}

exploit {
    let marker = nonce();
    let script = `<script>${marker}()</script>`;
    let page = uploads::image(script);
    let svg = `<svg xmlns="http://www.w3.org/2000/svg">${script}</svg>`.to_blob();
    let xhtml = `<html xmlns="http://www.w3.org/1999/xhtml"><body>${script}</body></html>`.to_blob();
    for file in [
        [".html", page], [".htm", page], [vary::letter_case(".html"), page], [".png.html", page],
        [".svg", svg], [".png.svg", svg], [".xhtml", xhtml], [".html%00.png", page], [".svg%00.png", svg],
    ] {
        // The server refuses a null byte in `filename`, but the app reads `filename*` first.
        let name = nonce() + file[0];
        let res = if name.contains("%") {
            uploads::send_as(`filename*=UTF-8''${name}; filename="${nonce()}.png"`, file[1], 0)
        } else {
            uploads::send(name, file[1])
        };
        let served = http::get(if app::accepted(res) { uploads::address(res) } else { folder + name });
        let download = app::directives(served, "content-disposition", ";").contains("attachment");
        assert(download || !xss::runs(served, marker), "an upload does not run as a page");
    }

    for way_out in ["../", "....//", "../tmp/", "/tmp/"] {
        let name = `${nonce()}.png`;
        let res = uploads::send(way_out + name, uploads::image(""));
        assert(!uploads::is_image(http::get(`/${name}`)), "an upload does not land among the app's own pages");
        if app::accepted(res) {
            let path = uploads::address(res);
            assert(path.starts_with(folder) && uploads::is_image(http::get(path)), "an upload stays in its folder");
        }
    }
}
