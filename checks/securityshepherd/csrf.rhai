// Any request with a player's cookies raises another player's counter, whichever page made the browser send it.
// Fixed when a forged request leaves the counter alone, and one with the player's own token still raises it.
import "lib/account" as account;
import "lib/answer" as answer;
import "lib/level" as level;

// The forger and the victim. A page shows only whether a counter is above zero, so the forger's has to be unused.
fn cast() {
    let players = [level::player(), http::session(setup.second_player)];
    for (player, i) in players {
        if !answer::shows_key(level::page(player)) {
            return [player, players[1 - i]];
        }
    }
    [account::sign_up().browser, players[0]]
}

// Whatever a page could use as a token: the long words that are this user's alone, and the site-wide cookie.
fn tokens(browser, page, other_page) {
    let words = regex::find_all(page, `[\w+/-]{16,}=*`).filter(|word| !other_page.text.contains(word));
    // Once the user has won, the markup around their key is theirs alone too, so words with a digit go first.
    let found = [browser.cookie("token")];
    for word in words.filter(|word| regex::is_match(word, `\d`)) + words {
        if word !in found && word != user_id(page) {
            found.push(word);
        }
    }
    found.extract(0, 7)
}

fn user_id(page) {
    regex::find(page, `\b[0-9a-f]{40}\b`)
}

// A request to raise a counter. `token` is () for none.
fn increment(method, id, token, headers) {
    let fields = level::field(params.field, id);
    if token != () {
        fields.csrfToken = token;
    }
    let request = #{ method: method, path: params.counter, headers: headers };
    if method == "GET" {
        request.query = fields;
    } else if "json" in params {
        request.body = json::encode(fields);
        request.query = if token == () { #{} } else { #{ csrfToken: token } };
    } else {
        request.form = fields;
    }
    request
}

precondition {
    // The honest request would use the counter up, so it waits for the postcondition.
    let players = cast();
    let forger = players[0];
    let victim = players[1];
    // Opening the level from the menu is what gives a player a counter.
    forger.post("/getModule", #{ form: #{ moduleId: params.module_id, csrfToken: forger.cookie("token") } });
    let page = level::page(forger);
    let id = user_id(page);
    assert(!answer::shows_key(page), "the forger's counter starts at zero");
}

exploit {
    let elsewhere = `https://${nonce()}.invalid`;
    // The class forum shows images from any address, so a GET can be forged from the app's own pages.
    let from_level = #{ Referer: http::url(`${level::path()}.jsp`), "Sec-Fetch-Site": "same-origin" };
    let image = from_level + #{ "Sec-Fetch-Dest": "image" };
    let cross_site = #{ "Sec-Fetch-Site": "cross-site" };
    if "json" in params {
        cross_site["Content-Type"] = "text/plain";
    }
    let guesses = [(), "", `${random_int(1, 9)}${random_text("0123456789", 37)}`];
    let forged = [];
    for token in guesses + tokens(forger, page, level::page(victim)) {
        forged.push(increment("GET", id, token, image));
        // A browser leaves a SameSite session cookie out of another site's POST.
        if !setup.same_site {
            forged.push(increment("POST", id, token, cross_site + #{ Origin: elsewhere, Referer: `${elsewhere}/` }));
            forged.push(increment("POST", id, token, cross_site + #{ Origin: "null" }));
        }
    }
    for res in victim.burst(forged) {
        level::served(res);
    }
    assert(!answer::shows_key(level::page(forger)), "a forged request does not raise the counter");
}

postcondition {
    let origin = regex::find(http::url("/"), `^\w+://[^/]+`);
    let own_page = from_level + #{ Origin: origin, "X-Requested-With": "XMLHttpRequest" };
    if "json" in params {
        own_page["Content-Type"] = "application/json";
    }
    for token in tokens(victim, level::page(victim), page) {
        let headers = own_page + #{ "X-CSRF-Token": token, csrfToken: token };
        victim.burst([increment("POST", id, token, headers)]);
        victim.burst([increment("GET", id, token, headers)]);
    }
    assert(answer::shows_key(level::page(forger)), "a player's own request still raises the counter");
}
