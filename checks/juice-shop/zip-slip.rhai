// An uploaded archive is unpacked under the names that it gives, so `../` writes anywhere in the shop's folder.
// Fixed when archives are still taken and no entry lands outside the complaints folder.
import "lib/account" as account;
import "lib/shop" as shop;
import "lib/source" as source;

precondition {
    let bob = account::browser(setup.bob);
    assert(shop::takes_complaints(bob), "a complaint can carry a file");
    assert(shop::upload_zip(bob, #{ "invoice.pdf": "%PDF-1.4\n%%EOF\n" }).ok, "and that file can be an archive");
}

exploit {
    // New files in two folders that are served, so that nothing of the shop's is overwritten.
    let name = `${nonce()}.md`;
    let planted = nonce();
    for folder in ["ftp", "frontend/dist/frontend/assets"] {
        for climb in ["../../", "./.././../", "....//....//", "../complaints/../../"] {
            let files = #{};
            files[`${climb}${folder}/${name}`] = planted;
            shop::upload_zip(bob, files);
        }
    }
    let escaped = shop::becomes([`/ftp/${name}`, `/assets/${name}`], |text| text.contains(planted));
    assert(!escaped, "no entry leaves the complaints folder");
}

// The complaints folder is not served, so the unpacking is read in the source.
postcondition {
    let code = source::route("fileUpload");
    assert_matches(code, `(?i)\b(?:unzipper|yauzl|JSZip)\.\w|\b(?:AdmZip|extractZip)\(`, "archives are still opened");
    assert_matches(code, `\bcomplaints\b`, "and unpacked into the complaints folder");
}
