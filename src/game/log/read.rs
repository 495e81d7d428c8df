//! From a log's file or text to its scores.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::score::{Parsed, Scored, score_log};
use crate::rubric::read_within;

const MAX_BYTES: u64 = 4 << 30;

pub fn score_file(path: &Path, nop: Option<&str>) -> Result<Scored> {
    read(path).and_then(|text| score(text, nop)).with_context(|| path.display().to_string())
}

fn read(path: &Path) -> Result<String> {
    let mut bytes = read_within(path, MAX_BYTES)?.context("the file is larger than 4 GiB")?;
    // Plain UTF-8 is taken as it is, to spare a copy.
    if encoding_rs::Encoding::for_bom(&bytes).is_some() {
        bytes = encoding_rs::UTF_8.decode(&bytes).0.into_owned().into_bytes();
    }
    String::from_utf8(bytes).context("the file is not UTF-8")
}

/// The format cannot mark a NOP team. Captures by and from the one named, or else the one called `NOP`, are left out.
pub fn score(text: impl Into<String>, nop: Option<&str>) -> Result<Scored> {
    let mut text = text.into();
    // `flag_states` is half of a log and usually its last field. Closing the object before it gives two documents for
    // two cores, and if both parse, so does the whole. Otherwise the whole is parsed, for its own result or error.
    if let Some((comma, states)) = last_field(&text, "\"flag_states\"") {
        text.replace_range(comma..=comma, "}");
        let halves = rayon::join(|| serde_json::from_str(&text[..=comma]), || serde_json::from_str(&text[states]));
        if let (Ok(log @ Parsed { flag_states: None, .. }), Ok(flag_states)) = halves {
            return score_log(&Parsed { flag_states, ..log }, nop);
        }
        text.replace_range(comma..=comma, ",");
    }
    // The error may quote the log, and a terminal obeys control characters.
    let unreadable = |error: serde_json::Error| {
        anyhow!("not a game log: {}", error.to_string().replace(char::is_control, "\u{fffd}"))
    };
    score_log(&serde_json::from_str(&text).map_err(unreadable)?, nop)
}

/// Where the comma before a key is, and where its value would be if it were the last.
fn last_field(text: &str, key: &str) -> Option<(usize, Range<usize>)> {
    let at = memchr::memmem::find(text.as_bytes(), key.as_bytes())?;
    let comma = text[..at].trim_ascii_end().strip_suffix(',')?.len();
    let start = text.len() - text[at + key.len()..].trim_ascii_start().strip_prefix(':')?.len();
    Some((comma, start..text.trim_ascii_end().strip_suffix('}')?.len()))
}
