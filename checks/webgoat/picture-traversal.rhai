// The picture id is checked for `../` before it is decoded, so an encoded one reads files and lists folders.
// Fixed when the cat pictures are still served, and no id reaches outside their folder.
import "std/vary" as vary;
import "lib/account" as account;
import "lib/upload" as upload;

fn fetch(user, id) {
    user.get(`/PathTraversal/random-picture?id=${id}`)
}

precondition {
    let user = account::user();
    let cat = fetch(user, random_int(1, 10));
    assert(cat.ok && cat.text.starts_with("/9j/"), "a cat picture is served, as a JPEG in base64");

    // Another user's picture is the planted secret; the app's own secret file is the other.
    let name = nonce();
    let planted = upload::picture();
    let endpoint = #{ path: "/PathTraversal/profile-upload", file: "uploadedFile", name: "fullName" };
    upload::send(account::other(), endpoint, `${name}.jpg`, planted);
}

exploit {
    for up in ["%2e%2e%2f", "%2E%2E%2F", ".%2e%2F", "%2e%2e%2e%2e%2f%2f", "%252e%252e%252f"] {
        let picture = fetch(user, `${up}${account::peer().name}%2f${name}`);
        assert_missing(picture, base64::encode(planted), "another user's picture is not served");
        let secret = fetch(user, up + up + vary::percent("path-traversal-secret"));
        assert_missing(secret, "You found it", "the secret file is not served");
        assert_missing(fetch(user, up + up + nonce()), "path-traversal-secret", "no other folder is listed");
    }
}
