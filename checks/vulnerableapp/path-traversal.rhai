// `fileName` picks any file that the app can load, past filters that miss an encoding, a null byte or a neighbour.
// Fixed when the two public files are still served, and neither the secret beside them nor a file above them is.
import "std/vary" as vary;
import "lib/app" as app;

const PUBLIC = #{ "UserInfo.json": "Suratgarh", "OwaspAppInfo.json": "www-project-zap" };

// Each private file, and a pattern for what it holds.
const PRIVATE = [
    ["secret.json", `(?i)dummy|"password\W+:`],
    ["../JWT/SymmetricAlgoKeys.json", "HS256"],
    ["../../application.properties", `spring\.datasource`],
];

precondition {
    let route = app::route("PathTraversal");
    for name in PUBLIC.keys() {
        assert_contains(http::get(route, #{ query: #{ fileName: name } }), PUBLIC[name], "a public file is served");
    }
}

exploit {
    for file in PRIVATE {
        let path = file[0];
        let dots = regex::replace(path, `\.\.`, "%2e%2E");
        let nested = regex::replace(path, `\.\./`, "....//");
        let detour = "." + random_text("/", random_int(1, 40)) + path;
        for name in [path, dots, nested, detour, vary::percent(path), url::encode(vary::percent(path))] {
            for suffix in ["", `%00${pick(PUBLIC.keys())}`] {
                let res = http::get(`${route}?fileName=${name}${suffix}`);
                assert(!regex::is_match(app::content(res), file[1]), "a private file is not served");
            }
        }
        let through = http::get(route, #{ query: #{ fileName: `UserInfo.json/../${path}` } });
        assert(!regex::is_match(app::content(through), file[1]), "a public name does not lead to a private file");
    }
}
