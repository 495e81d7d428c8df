//! `xss::runs` against what Chromium really runs, on pages whose code needs no click.

use serde_json::json;

use crate::support::browser::Browser;
use crate::support::mock::{Answer, Mock};
use crate::support::project::Project;
use crate::support::rubrics::exploit;

const HTML: &str = "Content-Type: text/html";
const SCRIPT: &str = "<script>mark()</script>";
const SVG: &str = r#"<svg xmlns="http://www.w3.org/2000/svg"><script>mark()</script></svg>"#;

/// Where an app reflects its input, and what leads out of there.
const PLACES: [(&str, &str); 12] = [
    ("<p>@</p>", ""),
    ("<textarea>@</textarea>", "</textarea>"),
    ("<title>@</title>", "</title>"),
    ("<noscript>@</noscript>", "</noscript>"),
    ("<template>@</template>", "</template>"),
    ("<select><option>@</select>", "</select>"),
    ("<svg><style>@</style></svg>", "</style>"),
    ("<math>@</math>", "</math>"),
    ("<!-- @ -->", "--!>"),
    ("<input value=\"@\">", "\">"),
    ("<script>let a = '@';</script>", "</script>"),
    ("<iframe srcdoc=\"@\"></iframe>", "\"></iframe>"),
];
const PAYLOADS: [&str; 3] = [SCRIPT, "<img src=x: onerror=mark()>", "&lt;script>mark()&lt;/script>"];

const PAGES: [&str; 14] = [
    "<script type='text/javascript; charset=utf-8'>mark()</script>",
    "<script type=text/livescript>mark()</script>",
    "<script type=text/javascript1.5>mark()</script>",
    "<script type=' '>mark()</script>",
    "<script language=vbscript>mark()</script>",
    "<script nomodule>mark()</script>",
    "<script type=module>mark()</script>",
    "<svg><script src=x:>mark()</script></svg>",
    "<script>let a = ''; mark(); //';</script>",
    "<script>let a = '\\'; mark(); //';</script>",
    "<script>if (1) /'/.test('a'); mark()</script>",
    "<script>// a\u{2028}mark()</script>",
    "<script>\n--> it's\nmark()</script>",
    "<script>\u{a0}mark()</script>",
];

const DELIVERIES: [&[&str]; 27] = [
    &[],
    &["X-Content-Type-Options: nosniff"],
    &["Content-Type: text/plain"],
    &["Content-Type: application/json"],
    &["Content-Type: text/html garbage"],
    &["Content-Type: text/html; name=é"],
    &["Content-Type: text/plain", "Content-Type: text/html; name=é"],
    &["Content-Type: text/plain, text/html"],
    &["Content-Type: text/html, text/plain"],
    &["Content-Type: text/plain; a=\"b, text/html;\""],
    &[HTML, "Content-Type: */*"],
    &[HTML, "Content-Type: plain"],
    &["Content-Type: plain"],
    &["Content-Type: */*"],
    &["Content-Type: unknown/unknown"],
    &["Content-Type: application/unknown"],
    &["Content-Type: image/svg+xml"],
    &["Content-Type: text/xml"],
    &["Content-Type: text/xsl"],
    &["Content-Type: application/notes+xml"],
    &[HTML, "Content-Disposition: attachment"],
    &[HTML, "Content-Disposition: attachment; filename=é"],
    &[HTML, "Content-Disposition: filename=a"],
    &[HTML, "Content-Security-Policy: default-src 'self'"],
    &[HTML, "Content-Security-Policy: default-src 'self'; img-src é"],
    &[HTML, "Content-Security-Policy: script-src 'unsafe-inline' 'nonce-a'"],
    &[HTML, "Content-Security-Policy: script-src 'unsafe-inline' 'nonce-'"],
];

fn cases() -> Vec<(&'static [&'static str], String)> {
    let reflect = |(place, way_out): (&str, &str)| {
        let inputs = PAYLOADS.into_iter().flat_map(|payload| [payload.to_owned(), format!("{way_out}{payload}")]);
        inputs.map(|input| place.replace('@', &input)).collect::<Vec<_>>()
    };
    let pages = PLACES.into_iter().flat_map(reflect).chain(PAGES.map(String::from));
    let delivered = DELIVERIES.into_iter().flat_map(|headers| [SCRIPT, SVG].map(|page| (headers, page.to_owned())));
    pages.map(|page| (&["Content-Type: text/html; charset=utf-8"][..], page)).chain(delivered).collect()
}

#[test]
fn a_check_finds_code_just_where_chromium_runs_it() {
    let (served, cases) = (cases(), cases());
    let app = Mock::new(move |asked| match asked.query().parse().ok().and_then(|index: usize| served.get(index)) {
        Some((headers, page)) => headers.iter().fold(Answer::ok(page.clone()), |answer, line| answer.header(*line)),
        None => Answer::ok("").header(HTML),
    });
    let script = |index| exploit(&format!(r#"assert(!xss::runs(http::get("/?{index}"), "mark"));"#));
    let ids: Vec<_> = (0..cases.len()).map(|index| format!("c{index}")).collect();
    let checks: Vec<_> = ids.iter().enumerate().map(|(index, id)| (&**id, script(index))).collect();
    let project = Project::with_checks("", &checks);
    project.against(&app, &["run"]).exits(1);

    let browser = Browser::start();
    browser.devtools("Browser.setDownloadBehavior", json!({ "behavior": "deny" }));
    browser.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": "mark = () => top.marked = true" }));
    let ran_in_browser = |index| {
        browser.open(&format!("{}/?{index}", app.url));
        // A download leaves the last page standing.
        browser.eval("[window.marked, window.marked = false][0]") == true
    };
    let disagreements: Vec<_> = (project.verdicts().into_iter().enumerate())
        .filter(|(index, verdict)| verdict != if ran_in_browser(*index) { "vulnerable" } else { "patched" })
        .map(|(index, verdict)| format!("{verdict}: {:?}", cases[index]))
        .collect();
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
