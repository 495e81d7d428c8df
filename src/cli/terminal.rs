//! Tables and errors. Print through `anstream`, which drops colour off a terminal and survives a closed pipe.

use anstream::eprintln;
use anstyle::{AnsiColor, Style};
use comfy_table::{ContentArrangement, Table, presets};

use crate::rubric::Problems;

pub const RED: Style = AnsiColor::Red.on_default().bold();

pub fn table(header: &[&str]) -> Table {
    let mut table = Table::new();
    table.load_style(presets::UTF8_FULL_CONDENSED).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_header(header);
    table
}

/// `1 check`, `2 checks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn show_error(error: &anyhow::Error) {
    match error.downcast_ref::<Problems>() {
        Some(Problems(problems)) => {
            for problem in problems {
                eprintln!("{}\n", problem.render("error"));
            }
            eprintln!("{RED}{}{RED:#}", count(problems.len(), "problem"));
        }
        None => eprintln!("{RED}error{RED:#}: {error:#}"),
    }
}
