// The page's script decodes part of its URL and writes it out as markup. A server's filter never sees the fragment.
// Fixed when a language can still be chosen, and decoded text no longer reaches markup. The script is read, not run.
import "lib/dvwa" as dvwa;
import "lib/markup" as markup;
import "lib/taint" as taint;

const PAGE = "/vulnerabilities/xss_d/";

// The page's inline scripts and those of its own folder, without comments.
fn scripts(browser, page) {
    let code = "";
    for script in html::select(page, "script") {
        let file = script.attrs.get("src") ?? "";
        let local = regex::find_all(file, `^(?:.*/xss_d/|\./)?(\w[\w/-]*\.js)`);
        code += if local.is_empty() { script.text } else { browser.get(global::PAGE + local[0]).text } + ";\n";
    }
    regex::replace(code, `(?s:/\*.*?\*/)|(?m:(^|\s)//.*)`, "")
}

precondition {
    let browser = dvwa::sign_in("admin");
    let language = pick(["French", "Spanish", "German"]);
    let page = browser.get(PAGE, #{ query: #{ "default": language } });
    assert("name" in html::first(page, "form select").attrs, "the page has a list of languages");
    let code = scripts(browser, page);
    let by_script = regex::is_match(code, `\blocation\b|document\.URL`) && (page.text + code).contains("English");
    assert(by_script || html::form(page).values().contains(language), "the list starts from the URL's language");
}

exploit {
    // A payload in the fragment never reaches the server, which answers with its usual page.
    let usual = browser.get(PAGE, #{ query: #{ "default": "English" } });
    let forbidden = markup::script_sources(usual).some(|sources| !sources.contains("'unsafe-inline'"));
    let exposed = taint::writes_decoded_url(code + scripts(browser, usual));
    assert(forbidden || !exposed, "text decoded from the URL is not written as markup");

    let marker = markup::marker();
    for payload in markup::payloads(marker) {
        let answer = browser.get(PAGE, #{ query: #{ "default": `'"></option></select></script>${payload}` } });
        assert(!xss::runs(answer, marker), "the server does not reflect the language as markup either");
    }
}
