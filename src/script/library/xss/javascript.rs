//! Just enough of a JavaScript lexer to tell code from strings, comments and regular expressions.

/// Words after which a `/` opens a regular expression, not a division.
const BEFORE_REGEX: [&[u8]; 10] =
    [b"return", b"typeof", b"case", b"in", b"of", b"void", b"delete", b"throw", b"else", b"do"];

/// A statement follows their bracket, so a `/` there opens a regular expression too.
const BEFORE_CONDITION: [&[u8]; 4] = [b"if", b"while", b"for", b"with"];
/// Stands for Unicode's line separators, which end a comment but not a string.
const SOFT_BREAK: u8 = 0x0c;

/// Whether `marker` starts a token of code in `source`.
///
/// An unclosed literal or an unmatched bracket is a syntax error, and then none of the script runs.
pub fn executes(source: &str, marker: &str) -> bool {
    let plain = || ['\n'].into_iter().chain(source.chars().map(ascii_blank)).collect::<String>();
    source.contains(marker) && scan(plain().as_bytes(), marker.as_bytes()).unwrap_or(false)
}

fn ascii_blank(c: char) -> char {
    match c {
        '\n' | '\r' => c,
        '\u{2028}' | '\u{2029}' => SOFT_BREAK.into(),
        _ if c.is_whitespace() || c == '\u{feff}' => ' ',
        _ => c,
    }
}

/// `None` on a syntax error.
fn scan(mut rest: &[u8], marker: &[u8]) -> Option<bool> {
    // What closes each open bracket. A backtick stands for the `}` that resumes a template, `?` for a condition's `)`.
    let mut open = Vec::new();
    let (mut found, mut after_value, mut last_word) = (false, false, &[][..]);
    while let [first, tail @ ..] = rest {
        if let Some(after) = skip_blank(rest) {
            rest = after?;
            continue;
        }
        found |= rest.strip_prefix(marker).is_some_and(|after| !splits_word(marker, after));
        let before = std::mem::take(&mut last_word);
        (rest, after_value) = match *first {
            b'\'' | b'"' => (skip_string(tail, *first)?, true),
            b'/' if !after_value => (skip_regex(tail)?, true),
            b'`' => skip_template(tail, &mut open)?,
            b'}' if open.pop_if(|closer| *closer == b'`').is_some() => skip_template(tail, &mut open)?,
            b'(' if BEFORE_CONDITION.contains(&before) => {
                open.push(b'?');
                (tail, false)
            }
            b')' if open.pop_if(|closer| *closer == b'?').is_some() => (tail, false),
            b'(' | b'[' | b'{' => {
                open.push(if *first == b'(' { b')' } else { first + 2 });
                (tail, false)
            }
            b')' | b']' | b'}' => (open.pop_if(|closer| closer == first).and(Some(tail))?, *first != b'}'),
            b'+' | b'-' if tail.first() == Some(first) => (&tail[1..], after_value),
            // Outside a literal, a backslash can only begin a Unicode escape.
            b'\\' => (tail.strip_prefix(b"u")?, true),
            byte if is_word(byte) => {
                let (word, after) = rest.split_at(rest.iter().take_while(|byte| is_word(**byte)).count());
                last_word = word;
                (after, !BEFORE_REGEX.contains(&word))
            }
            _ => (tail, false),
        };
    }
    open.is_empty().then_some(found)
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn splits_word(before: &[u8], after: &[u8]) -> bool {
    before.last().zip(after.first()).is_some_and(|(last, next)| is_word(*last) && is_word(*next))
}

/// What follows a leading space or comment: `None` when there is neither, `Some(None)` when the comment never ends.
fn skip_blank(source: &[u8]) -> Option<Option<&[u8]>> {
    match source {
        [b'/', b'/', tail @ ..] | [b'<', b'!', b'-', b'-', tail @ ..] => Some(Some(line_end(tail))),
        [b'\n' | b'\r' | SOFT_BREAK, tail @ ..] => {
            let line = tail.trim_ascii_start();
            Some(Some(if line.starts_with(b"-->") { line_end(line) } else { line }))
        }
        [b'/', b'*', tail @ ..] => Some(memchr::memmem::find(tail, b"*/").map(|end| &tail[end + 2..])),
        [space, tail @ ..] if space.is_ascii_whitespace() => Some(Some(tail)),
        _ => None,
    }
}

fn line_end(line: &[u8]) -> &[u8] {
    &line[memchr::memchr3(b'\n', b'\r', SOFT_BREAK, line).unwrap_or(line.len())..]
}

fn skip_string(mut rest: &[u8], quote: u8) -> Option<&[u8]> {
    loop {
        rest = match rest {
            [] | [b'\n' | b'\r', ..] => return None,
            [b'\\', _, tail @ ..] => tail,
            [byte, tail @ ..] if *byte == quote => return Some(tail),
            [_, tail @ ..] => tail,
        };
    }
}

fn skip_regex(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        rest = match rest {
            [] | [b'\n' | b'\r', ..] => return None,
            [b'\\', _, tail @ ..] => tail,
            [b'[', tail @ ..] => skip_string(tail, b']')?,
            [b'/', tail @ ..] => return Some(tail),
            [_, tail @ ..] => tail,
        };
    }
}

/// Skips a template's text, up to its end (`true`) or its next `${` (`false`).
fn skip_template<'a>(mut rest: &'a [u8], open: &mut Vec<u8>) -> Option<(&'a [u8], bool)> {
    loop {
        rest = match rest {
            [] => return None,
            [b'\\', _, tail @ ..] => tail,
            [b'`', tail @ ..] => return Some((tail, true)),
            [b'$', b'{', tail @ ..] => {
                open.push(b'`');
                return Some((tail, false));
            }
            [_, tail @ ..] => tail,
        };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::executes;

    #[test]
    fn a_marker_in_code_runs() {
        for source in [
            "mark()",
            "var a = ''; mark(); //';",
            r#"var a = "\\"; mark(); //";"#,
            "var a = ''-mark()-'';",
            "`a${ { b: mark() }.b }c`",
            "a = b / 2; mark(); c = d / 3",
            "a++ / mark / 2",
            "/['/]/.test(a); mark()",
            "/* ' */ mark`1`",
            "// note\nmark()",
        ] {
            assert!(executes(source, "mark"), "{source}");
        }
        assert!(executes("alert(417)", "417") && executes("alert('a')", "alert('a')"));
    }

    #[test]
    fn a_marker_in_a_literal_a_comment_or_a_longer_word_does_not() {
        for source in [
            r"var a = '\'; mark(); //';",
            r#"var a = "'; mark(); //";"#,
            "`${a} mark()`",
            r"`\${mark()}`",
            "// mark()",
            "<!-- mark()",
            "/* mark() */",
            "return /mark/.test(a)",
            "marker(); remark()",
        ] {
            assert!(!executes(source, "mark"), "{source}");
        }
    }

    #[test]
    fn a_script_that_cannot_compile_runs_nothing() {
        for source in
            ["mark(); '", "mark(); 'a\n'", "mark(", "mark(]", "mark() }", "mark() /*", r"a(\'mark)", "`${mark"]
        {
            assert!(!executes(source, "mark"), "{source}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn nothing_escapes_a_json_string(text in r#"(mark|[\\'"`/*$(){};\n é])*"#) {
            let literal = serde_json::to_string(&text).unwrap();
            let (inside, after) = (format!("a = {literal};"), format!("a = {literal}; mark()"));
            prop_assert!(!executes(&inside, "mark"));
            prop_assert!(executes(&after, "mark"));
        }
    }
}
