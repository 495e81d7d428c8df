//! Annotations and a step summary for GitHub Actions.

use std::fmt::Write;

use super::Case;
use super::scorecard::markdown_text;
use crate::rubric::Problem;

/// GitHub drops a summary over 1 MiB.
const MAX_ROWS: usize = 200;

/// A workflow command that marks the problem's line. `file` is its path within the repository.
pub fn annotation(title: &str, file: &str, problem: &Problem) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let line = problem.line().map(|line| format!(",line={line}")).unwrap_or_default();
    let hint = problem.hint.as_ref().map(|hint| format!("\n{hint}")).unwrap_or_default();
    format!(
        "::error file={}{line},title={}::{}{}",
        property(file),
        property(title),
        data(&problem.message),
        data(&hint)
    )
}

pub fn step_summary(gate: &str, conclusion: &str, cases: &[Case]) -> String {
    let mut faults = cases.iter().flat_map(|case| &case.faults).peekable();
    let mark = if faults.peek().is_some() { "❌" } else { "✅" };
    let mut summary = format!("### {mark} ctfscore {gate}\n\n{}\n\n", markdown_text(conclusion));
    if faults.peek().is_some() {
        summary += "| Kind | Where | What |\n|---|---|---|\n";
    }
    for fault in faults.take(MAX_ROWS) {
        let (place, message) = (markdown_text(&fault.problem.place()), markdown_text(&fault.problem.message));
        let _ = writeln!(summary, "| {} | {place} | {message} |", fault.severity.label());
    }
    summary + "\n"
}
