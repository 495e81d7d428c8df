//! What `run`, `sweep` and `verify` share: their options, and handing over results as files, annotations and the exit code.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anstream::println;
use anyhow::Context;
use serde::Serialize;

use super::exit::Exit;
use super::options::{Limits, variable};
use super::terminal::{GREEN, RED, annotate, count};
use crate::report::{Case, Severity, actions, junit};
use crate::runner::Seed;

#[derive(clap::Args)]
pub struct GateOptions {
    /// Replay the random values of an earlier run
    #[arg(long, value_name = "N")]
    seed: Option<Seed>,
    #[command(flatten)]
    pub limits: Limits,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl GateOptions {
    pub fn seed(&self) -> Seed {
        self.seed.unwrap_or_else(Seed::unpredictable)
    }

    /// Removes the files of an earlier run, which CI would take for this one's if it ended early.
    pub fn clear(&self) {
        for path in self.json.iter().chain(&self.junit) {
            if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
                drop(fs::remove_file(path));
            }
        }
    }

    pub fn write_json<T: Serialize>(&self, value: impl FnOnce() -> T) -> anyhow::Result<()> {
        self.json.as_ref().map_or(Ok(()), |path| write_json(path, &value()))
    }

    /// Prints the conclusion, tells CI, and gives the exit code.
    pub fn conclude(&self, gate: &str, conclusion: &str, cases: &[Case]) -> anyhow::Result<Exit> {
        let faults = || cases.iter().flat_map(|case| &case.faults);
        for fault in faults() {
            annotate(&format!("ctfscore {gate}: {}", fault.severity.label()), &fault.problem);
        }
        if let Some(path) = &self.junit {
            write(path, &junit::render(gate, cases)?)?;
        }
        if let Some(path) = variable("GITHUB_STEP_SUMMARY") {
            let summary = actions::step_summary(gate, conclusion, cases);
            let file = OpenOptions::new().create(true).append(true).open(&path);
            file.and_then(|mut file| file.write_all(summary.as_bytes()))
                .with_context(|| format!("cannot write {path}"))?;
        }
        let exit = match faults().map(|fault| fault.severity).max() {
            None => Exit::Clean,
            Some(Severity::Finding) => Exit::Findings,
            Some(Severity::Mistake) => Exit::Usage,
            Some(Severity::NotMeasured) => Exit::NotMeasured,
        };
        let style = if exit == Exit::Clean { GREEN } else { RED };
        println!("{style}{conclusion}{style:#}");
        Ok(exit)
    }
}

pub fn show_faults(cases: &[Case]) {
    for fault in cases.iter().flat_map(|case| &case.faults) {
        println!("{}\n", fault.problem.render(fault.severity.label()));
    }
}

/// Such as `0 findings` or `2 findings, 1 not measured`.
pub fn tally(cases: &[Case]) -> String {
    let with =
        |severity| cases.iter().filter(|case| case.faults.iter().any(|fault| fault.severity == severity)).count();
    let mut parts = vec![count(with(Severity::Finding), "finding")];
    parts.extend(Some(with(Severity::Mistake)).filter(|n| *n > 0).map(|n| count(n, "error")));
    parts.extend(Some(with(Severity::NotMeasured)).filter(|n| *n > 0).map(|n| format!("{n} not measured")));
    parts.join(", ")
}

pub fn write_json(path: &Path, value: &impl Serialize) -> anyhow::Result<()> {
    let mut json = serde_json::to_vec_pretty(value)?;
    json.push(b'\n');
    write(path, &json)
}

fn write(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
    written.with_context(|| format!("cannot write {}", path.display()))
}
