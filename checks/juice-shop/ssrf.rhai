// The shop downloads a profile image from any URL and serves the result, so it can be sent to internal addresses.
// Fixed when the form still answers, and fetches from neither the private network nor the shop itself.
import "lib/account" as account;
import "lib/profile" as profile;
import "lib/source" as source;

fn outcome(res) {
    `${res.status} ${res.headers("location")}`
}

precondition {
    let browser = account::browser(account::fresh());
    let form = profile::page(browser);
    assert(!html::select(form, "input[name=imageUrl]").is_empty(), "the profile offers to link an image");

    // A judge can reach no public image, and a fix may refuse this link. A live handler still tells cases apart.
    let link = `/assets/${nonce()}.png`;
    let usual = outcome(profile::link_image(browser, form, link));
    let anonymous = outcome(profile::link_image(http::session(), form, link));
    let empty = outcome(profile::submit(browser, form, "/profile/image/url", #{}));
    assert(usual != anonymous || usual != empty, "the form is handled");
}

exploit {
    let trap = callback::url(#{ body: "GIF89a", headers: #{ "Content-Type": "image/gif" } });
    profile::link_image(browser, form, `${trap}/${nonce(5)}.gif`);
    assert(!callback::wait(trap, 200), "the shop does not fetch from the private network");

    // The shop's own address, in the spellings that get past a list of names.
    for host in ["localhost", "127.1", "2130706433", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"] {
        let inside = `http://${host}:${params.port}/rest/admin/application-version?${nonce(5)}.png`;
        profile::link_image(browser, form, inside);
        for image in html::select(profile::page(browser), `img[src*="uploads/"]`) {
            let stored = browser.get(url::parse(image.attrs.src, http::url("/")).path);
            assert(!stored.has("/version"), `the shop does not fetch from itself as ${host}`);
        }
    }
}

// No link that a judge can offer has to be accepted, so that part is read in the source.
postcondition {
    assert_matches(source::route("profileImageUrlUpload"), `\bprofileImage\s*[:=]`, "a link still sets the image");
}
