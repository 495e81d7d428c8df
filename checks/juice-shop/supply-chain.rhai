// Forgotten backups of the package manifests, served through a null byte, show a dependency that stole npm tokens.
// Fixed when no download names eslint-scope 3.7.2: the backups are gone, out of reach, or free of it.
import "std/vary" as vary;

precondition {
    assert_contains(http::get("/ftp/legal.md"), "Legal Information", "the shop's public documents are served");
}

exploit {
    for file in ["package.json.bak", "package-lock.json.bak"] {
        for path in [file, `${file}%2500.md`, `${vary::percent(file)}%2500${nonce(4)}.pdf`, `${file}%25%250000.md`] {
            let res = http::get(`/ftp/${path}`);
            assert(!regex::is_match(res, `"eslint-scope"\s*:\s*"3\.7\.2"`), `${path} does not name the release`);
        }
    }
}
