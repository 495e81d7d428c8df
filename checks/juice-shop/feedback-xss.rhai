// Feedback is sanitised once, by a library that leaves a new tag behind when it cuts one out of the middle of another.
// Fixed when no live markup is stored, or both pages that show feedback no longer trust it.
import "lib/markup" as markup;
import "lib/shop" as shop;

precondition {
    let comment = nonce();
    shop::send_feedback(comment);
    assert(http::get("/api/Feedbacks").has("/data/0"), "feedback is listed");
    assert_contains(http::get("/api/Feedbacks"), comment, "new feedback is among it");
}

exploit {
    let marker = nonce(8);
    let safe = markup::rendered_safely("about", "comment")
        && markup::rendered_safely("administration", "comment", `\bemail\b`);
    let cut = `<${nonce(4)}>`;
    for payload in [
        `<<script>${nonce(4)}</script>iframe src="javascript:${marker}()">`,
        `<${cut}details open ontoggle=${marker}()>`,
        // One layer more, for a fix that just sanitises twice.
        `<<${cut}${nonce(4)}>img src=x onerror=${marker}()>`,
        markup::payloads(marker)[1],
    ] {
        shop::send_feedback(payload);
        assert(!markup::live(http::get("/api/Feedbacks").text, marker) || safe, `${payload} does not run`);
    }
}
