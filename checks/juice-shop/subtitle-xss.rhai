// The promotion page pastes its subtitle file into a script element, so `</script>` in that file starts live markup.
// Fixed when the subtitles are encoded, or loaded as a track. Closing one way of writing the file is not enough.
import "std/vary" as vary;
import "lib/account" as account;
import "lib/shop" as shop;
import "lib/source" as source;

const SUBTITLES = "/assets/public/videos/owasp_promo.vtt";

fn replace_subtitles(browser, text) {
    let files = #{};
    files[`../../frontend/dist/frontend${global::SUBTITLES}`] = text;
    shop::upload_zip(browser, files);
}

precondition {
    let bob = account::browser(setup.bob);
    let original = http::get(SUBTITLES).text;
    let cue = regex::find(original, `-->.*\r?\n(\w+(?: \w+)+)`);
    let page = http::get("/promotion");
    assert(!html::select(page, "video").is_empty(), "the page has its video");
    let inline = page.text.contains(cue);
    assert(inline || !html::select(page, "video track[src]").is_empty(), "and its subtitles");
}

exploit {
    let marker = nonce(8);
    let cues = `</${vary::letter_case("script")} ><img src=x onerror=${marker}()>`;
    cues += `</scr</script>ipt><script>${marker}()</script>`;
    replace_subtitles(bob, `${original}\n\n09:00:00.000 --> 09:00:01.000\n${cues}\n`);
    let planted = shop::becomes([SUBTITLES], |text| text.contains(marker));
    let shown = http::get("/promotion");
    replace_subtitles(bob, original);
    shop::becomes([SUBTITLES], |text| text == original);
    if planted {
        assert(!xss::runs(shown, marker), "markup in the subtitles does not run");
    } else {
        // With archives made safe nothing can write the file, so the handler's source has to show the encoding.
        let handler = regex::replace(source::code("routes/videoHandler.ts"), `(?m)^.*_title_.*$`, "");
        assert(!inline || source::cleans(handler), "the subtitles are encoded before they enter the page");
    }
}
