//! `ctf-score.md`, the public report. It is built from names, points and a yes or no, so it cannot leak a check.

use std::fmt::Write;

use anyhow::Context;

use crate::rubric::{Id, Target};

use super::Marker;

/// A comment holds 65,536 characters, and the workflow adds its tag and a footer.
const MAX_REPORT: usize = 64_000;
const BAR_CELLS: u64 = 20;

pub struct Scorecard<'a> {
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    id: &'a Id,
    name: &'a str,
    points: u64,
    solved: bool,
}

impl<'a> Scorecard<'a> {
    /// `solved` follows the catalogue.
    pub fn new(target: &'a Target, solved: impl IntoIterator<Item = bool>) -> Self {
        let rows = target.challenges.iter().zip(solved);
        Self {
            rows: rows.map(|(c, solved)| Row { id: &c.id, name: &c.name, points: c.points.into(), solved }).collect(),
        }
    }

    pub fn solved(&self) -> Vec<Id> {
        self.rows.iter().filter(|row| row.solved).map(|row| row.id.clone()).collect()
    }

    /// Challenges solved, and all there are.
    pub fn challenges(&self) -> (usize, usize) {
        (self.rows.iter().filter(|row| row.solved).count(), self.rows.len())
    }

    /// Points earned, and all there are.
    pub fn points(&self) -> (u64, u64) {
        let earned = self.rows.iter().filter(|row| row.solved).map(|row| row.points).sum();
        (earned, self.rows.iter().map(|row| row.points).sum())
    }

    /// The table gives way when the report would not fit in a comment. It fails when the marker alone does not.
    pub fn markdown(&self, marker: &Marker, with_table: bool) -> anyhow::Result<String> {
        let ((solved, total), (earned, possible)) = (self.challenges(), self.points());
        let filled = (earned * BAR_CELLS / possible.max(1)) as usize;
        let bar = ["█".repeat(filled), "░".repeat(BAR_CELLS as usize - filled)].concat();
        let mut report = format!(
            "## 🏆 CTF Patch Score\n\n**{solved} / {total}** challenges patched, for **{earned}** of {possible} points\n\n\
             `{bar}` {}%\n\n",
            earned * 100 / possible.max(1),
        );
        let marker = format!("{marker}\n");
        let room = MAX_REPORT.checked_sub(report.len() + marker.len()).with_context(|| {
            format!("the {solved} solved ids do not fit in a report of {MAX_REPORT} bytes: split the target")
        })?;
        if with_table && room > 200 {
            report += &self.table(room - 100);
        }
        Ok(report + marker.as_str())
    }

    fn table(&self, room: usize) -> String {
        let mut table = "| Challenge | Points | Patched |\n|---|--:|:-:|\n".to_owned();
        for (shown, row) in self.rows.iter().enumerate() {
            let mark = if row.solved { "✅" } else { "❌" };
            let line = format!("| {} | {} | {mark} |\n", markdown_text(row.name), row.points);
            if table.len() + line.len() > room {
                let _ = writeln!(table, "\n{} more do not fit in a comment.", self.rows.len() - shown);
                break;
            }
            table += &line;
        }
        table + "\n"
    }
}

/// Text that stays text inside a table cell, for a renderer and for programs that search the raw comment.
pub(super) fn markdown_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' | '>' | '&' | '|' | '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '~' | '$' | '@' => {
                let _ = write!(escaped, "&#{};", u32::from(c));
            }
            _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}
