//! Whether a browser would show a response as a page at all.

use crate::net::Response;

/// How a page without a content type must begin to be sniffed as HTML.
const HTML_OPENINGS: [&str; 17] = [
    "!doctype", "html", "head", "script", "iframe", "h1", "div", "font", "table", "a", "style", "title", "b", "body",
    "br", "p", "!--",
];

/// XML runs scripts only in these namespaces.
const ACTIVE_NAMESPACES: [&str; 2] = ["http://www.w3.org/1999/xhtml", "http://www.w3.org/2000/svg"];

pub fn is_rendered(response: &Response, body: &str) -> bool {
    let says = |name, word: &str| response.header_values(name).any(|value| token(&value) == word);
    let redirects = matches!(response.status, 301..=303 | 307 | 308) && response.header("location").is_some();
    if redirects || matches!(response.status, 204 | 205) || says("content-disposition", "attachment") {
        return false;
    }
    match media_type(response).as_str() {
        // Chromium takes a style sheet's type for HTML.
        "text/html" | "text/xsl" => true,
        "" | "unknown/unknown" | "application/unknown" => {
            !says("x-content-type-options", "nosniff") && looks_like_html(body)
        }
        "application/xhtml+xml" | "image/svg+xml" | "application/xml" | "text/xml" => {
            ACTIVE_NAMESPACES.iter().any(|namespace| body.contains(namespace))
        }
        _ => false,
    }
}

/// Of several, in one header or in more, browsers take the last that names a type.
fn media_type(response: &Response) -> String {
    let all = response.header_values("content-type").collect::<Vec<_>>().join(",");
    let mut quoted = false;
    let types = all.split(|c| {
        quoted ^= c == '"';
        c == ',' && !quoted
    });
    types.map(token).fold(String::new(), |last, next| if next.contains('/') && next != "*/*" { next } else { last })
}

/// A header's value without its parameters.
fn token(value: &str) -> String {
    value.trim_start().split([';', ' ', '\t', '(']).next().unwrap_or_default().to_ascii_lowercase()
}

fn looks_like_html(body: &str) -> bool {
    let tag = body.trim_ascii_start().strip_prefix('<').and_then(|rest| rest.split_once([' ', '>']));
    tag.is_some_and(|(name, _)| HTML_OPENINGS.iter().any(|opening| name.eq_ignore_ascii_case(opening)))
}

#[cfg(test)]
mod tests {
    const HTML: (&str, &str) = ("content-type", "Text/HTML; charset=utf-8");

    fn rendered(status: u16, headers: &[(&str, &str)], body: &str) -> bool {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        super::is_rendered(&super::Response { status, headers, ..Default::default() }, body)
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
