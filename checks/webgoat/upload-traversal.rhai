// The name of an uploaded picture may climb out of the user's folder, and overwrite another user's picture.
// Fixed when an upload still becomes one's own picture, and no name reaches another user's.
import "lib/account" as account;
import "lib/upload" as upload;

precondition {
    let victim = account::other();
    let name = `${nonce()}.png`;
    let original = upload::picture();
    upload::send(victim, params, name, original);
    assert(upload::is_profile_picture(victim, original), "an upload becomes the user's picture");
}

exploit {
    let attacker = account::user();
    for climb in ["../", "....//", "..././", "./../", "..//", "......///"] {
        let planted = upload::picture();
        upload::send(attacker, params, `${climb}${account::peer().name}/${name}`, planted);
        assert(!upload::is_profile_picture(victim, planted), `${climb} does not overwrite another user's picture`);
    }
}

postcondition {
    assert(upload::is_profile_picture(victim, original), "the other user still has their picture");
}
