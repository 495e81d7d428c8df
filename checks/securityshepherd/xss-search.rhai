// The search puts the term back into the page after removing a list of dangerous words.
// Fixed when the term is still shown, and no markup in it can run script.
import "lib/level" as level;
import "std/vary" as vary;

let browser = level::player();

precondition {
    let term = `${nonce()} ${nonce()}`;
    let res = level::submit(browser, level::path(), #{ searchTerm: term });
    assert_contains(html::text(res), term, "the results repeat the search term");
}

exploit {
    let marker = nonce();
    let payloads = [
        `<script>${marker}()</script>`,
        `<scrscriptipt>${marker}()</scrscriptipt>`,
        `<img src=x ${vary::letter_case("onerror")}=${marker}()>`,
        `<svg/onload=${marker}()>`,
        `<input autofocus onfocus=${marker}()>`,
        `<details open ontoggle=${marker}()>`,
        `<b ${pick(["onpointerenter", "onpointerover", "onpointermove", "onauxclick"])}=${marker}()>x</b>`,
        `<img src=x ononononerrorerrorerrorerror=${marker}()>`,
        `<<b>img src=x onerror=${marker}()>`,
        `<img src=x onerror=${marker}() `,
        `<a href="java&#115;cript:${marker}()">x</a>`,
        `<iframe srcdoc="&lt;img src=x o&#110;error=${marker}()&gt;"></iframe>`,
    ];
    // The page inserts the answer as HTML, so the answer's own headers protect nothing.
    for res in level::submit_all(browser, level::path(), payloads.map(|term| #{ searchTerm: term })) {
        assert(!xss::runs(res.text, marker), "markup in the search term does not run");
    }
}
