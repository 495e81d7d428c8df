//! Whether a browser would show a response as a page at all.

/// How a page without a content type must begin to be sniffed as HTML.
const HTML_OPENINGS: [&str; 17] = [
    "!doctype", "html", "head", "script", "iframe", "h1", "div", "font", "table", "a", "style", "title", "b", "body",
    "br", "p", "!--",
];

/// XML runs scripts only in these namespaces.
const ACTIVE_NAMESPACES: [&str; 2] = ["http://www.w3.org/1999/xhtml", "http://www.w3.org/2000/svg"];

/// `header` gives the last value of a header.
pub fn is_rendered<'a>(status: u16, header: impl Fn(&str) -> Option<&'a str>, body: &str) -> bool {
    let token = |name| header(name).and_then(|value| value.split(';').next()).unwrap_or("").trim().to_lowercase();
    let redirects = matches!(status, 301..=303 | 307 | 308) && header("location").is_some();
    if redirects || matches!(status, 204 | 205) || token("content-disposition") == "attachment" {
        return false;
    }
    match token("content-type").as_str() {
        "text/html" => true,
        "" => token("x-content-type-options") != "nosniff" && looks_like_html(body),
        "application/xhtml+xml" | "image/svg+xml" | "application/xml" | "text/xml" => {
            ACTIVE_NAMESPACES.iter().any(|namespace| body.contains(namespace))
        }
        _ => false,
    }
}

fn looks_like_html(body: &str) -> bool {
    let tag = body.trim_ascii_start().strip_prefix('<').and_then(|rest| rest.split_once([' ', '>']));
    tag.is_some_and(|(name, _)| HTML_OPENINGS.iter().any(|opening| name.eq_ignore_ascii_case(opening)))
}

#[cfg(test)]
mod tests {
    const HTML: (&str, &str) = ("content-type", "Text/HTML; charset=utf-8");

    fn rendered(status: u16, headers: &[(&str, &str)], body: &str) -> bool {
        super::is_rendered(status, |name| headers.iter().find(|header| header.0 == name).map(|header| header.1), body)
    }

    #[test]
    fn error_pages_are_shown_but_redirects_and_downloads_are_not() {
        assert!(rendered(500, &[HTML], "x") && rendered(302, &[HTML], "x"));
        assert!(!rendered(302, &[HTML, ("location", "/")], "x"));
        assert!(!rendered(200, &[HTML, ("content-disposition", "attachment; filename=a")], "x"));
    }

    #[test]
    fn only_markup_types_are_pages() {
        assert!(!rendered(200, &[("content-type", "application/json")], "<script>"));
        assert!(!rendered(200, &[("content-type", "text/plain")], "<script>"));
        assert!(!rendered(200, &[("content-type", "text/xml")], "<script>"));
        assert!(rendered(200, &[("content-type", "image/svg+xml")], r#"<svg xmlns="http://www.w3.org/2000/svg">"#));
    }

    #[test]
    fn a_missing_type_is_sniffed() {
        assert!(rendered(200, &[], "\n<SCRIPT>"));
        assert!(!rendered(200, &[], "hello <script>"));
        assert!(!rendered(200, &[("x-content-type-options", "nosniff")], "<script>"));
    }
}
