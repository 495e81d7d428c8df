// The server's access logs are listed and served to anyone, with every URL that other people have requested.
// Fixed when neither a visitor nor a customer can list or read them. Removing the routes is the usual fix.
import "lib/account" as account;
import "lib/shop" as shop;
import "lib/source" as source;

// The date, as YYYY-MM-DD, of a day counted from 1970. Good until 2100.
fn date(day) {
    let year = 1970;
    let month = 0;
    loop {
        let length = [31, if year % 4 == 0 { 29 } else { 28 }, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if day < length { break; }
        day -= length;
        month = (month + 1) % 12;
        if month == 0 { year += 1; }
    }
    `${year}-${(101 + month).to_string().sub_string(1)}-${(101 + day).to_string().sub_string(1)}`
}

precondition {
    let bob = account::browser(setup.bob);
    assert_contains(bob.get("/rest/user/whoami"), setup.bob.email, "the shop serves its customers");
    shop::some_product();
}

exploit {
    // Moving the logs to another address hides nothing from someone who has read the source.
    let folders = ["/support/logs"];
    let mounts = `['"](/[\w/-]*?)(?:/:\w+)?['"][^\n]*(?:serveLogFiles|\(\s*['"](?:\./)?logs\b)`;
    for folder in regex::find_all(source::code("server.ts"), mounts) {
        if folder !in folders { folders.push(folder); }
    }

    // Log files are named by the server's date, which may be a day off UTC.
    let today = now_ms() / 86400000;
    let files = [today, today - 1, today + 1].map(|day| `access.log.${date(day)}`);
    for folder in folders {
        for reader in [http::session(), bob] {
            let listing = reader.get(`${folder}/?${nonce(5)}`, #{ headers: #{ Accept: "text/plain" } });
            assert(!listing.ok || !listing.text.contains("access.log"), "the logs are not listed");
            for file in files {
                let start = reader.get(`${folder}/${file}`, #{ headers: #{ Range: "bytes=0-4095" } });
                assert(!regex::is_match(start, `"[A-Z]+ /\S* HTTP/1\.\d" \d{3}`), `${file} is not served`);
            }
        }
    }
}
