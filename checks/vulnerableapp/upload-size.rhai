// This upload has no size limit, so a few requests fill the disk.
// Fixed when a small image is still stored and served, and one of 12 MiB is refused.
import "lib/app" as app;
import "lib/uploads" as uploads;

precondition {
    uploads::works();
}

exploit {
    let res = uploads::send_as(`filename="${nonce()}.png"`, uploads::image(nonce()), 12 * 1024 * 1024);
    assert(!app::accepted(res), "a very large file is refused");
}

postcondition {
    uploads::works();
}
