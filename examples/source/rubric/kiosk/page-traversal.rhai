// A page's name may climb out of the folder of public pages.
// Fixed when the door code beside that folder cannot be read.

precondition {
    assert_contains(http::get("/page?name=hours.txt"), "nine to five", "a public page is served");
}

exploit {
    let padding = "";
    for _step in 0..random_int(1, 200) {
        padding += pick(["./", ".//"]);
    }
    assert_missing(http::get(`/page?name=${padding}../door-code.txt`), "staff-only", "the door code is not");
}
