//! The text of a file that a user wrote.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Problem;

const MAX_BYTES: u64 = 16 << 20;

/// A large file's bytes, unless there are more than `most`. Only a pipe, which has no size, is read to find that out.
pub fn read_within(path: &Path, most: u64) -> io::Result<Option<Vec<u8>>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let size = file.metadata()?.len();
    if size > most {
        return Ok(None);
    }
    bytes.try_reserve_exact(size as usize + 1)?;
    file.take(most + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= most).then_some(bytes))
}

/// A file's text without its byte-order mark and with `\n` line ends, under the name that messages show.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn read(path: &Path) -> Result<Arc<Self>, Problem> {
        Self::read_as(path, path.to_owned())
    }

    pub(super) fn read_as(path: &Path, name: PathBuf) -> Result<Arc<Self>, Problem> {
        let mut bytes = Vec::with_capacity(4096);
        match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(size) if size as u64 > MAX_BYTES => Err(Problem::in_file(name, "the file is larger than 16 MiB")),
            Ok(_) => Self::decode(name, &bytes),
            Err(error) => Err(Problem::in_file(name, format!("cannot read the file: {error}"))),
        }
    }

    pub fn decode(path: PathBuf, bytes: &[u8]) -> Result<Arc<Self>, Problem> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Arc::new(Self { path, text: text.replace("\r\n", "\n").replace('\r', "\n") });
        match malformed.then(|| source.text.find(char::REPLACEMENT_CHARACTER)).flatten() {
            Some(at) => Err(Problem::new(&source, at..at, "the file is not UTF-8").hint("save it as UTF-8")),
            None => Ok(source),
        }
    }

    /// The number, from 1, of the line that holds a byte offset.
    pub fn line_at(&self, offset: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset.min(self.text.len())]).count() + 1
    }

    /// The word at a line and column, both counted in characters from 1.
    pub fn span_at(&self, line: usize, column: usize) -> Range<usize> {
        let line_start: usize = self.text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let text = self.text[line_start..].lines().next().unwrap_or_default();
        let start = text.char_indices().nth(column.saturating_sub(1)).map_or(text.len(), |(at, _)| at);
        let word = text[start..].split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        line_start + start..line_start + start + word.len()
    }
}
