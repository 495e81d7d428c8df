//! `run --json`, which `verify` extends and `judge --diagnostics` reuses.

use serde::Serialize;

use crate::rubric::{Challenge, Id, Target};
use crate::runner::{Abort, Job, Run, Seed};
use crate::script::{Outcome, Verdict};

#[derive(Serialize)]
pub struct RunJson<'a, R = ResultJson<'a>> {
    pub target: &'a Id,
    pub seed: Seed,
    pub aborted: bool,
    /// Why it aborted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub results: Vec<R>,
}

impl<'a> RunJson<'a> {
    pub fn new(target: &'a Target, seed: Seed, jobs: &[Job], run: &Run) -> Self {
        let result = |(job, outcome): (&Job, _)| ResultJson::new(&target.challenges[job.challenge], outcome);
        let results = jobs.iter().zip(&run.outcomes).map(result).collect();
        Self {
            target: &target.name,
            seed,
            aborted: run.aborted.is_some(),
            reason: run.aborted.as_ref().map(Abort::detail),
            results,
        }
    }
}

#[derive(Serialize)]
pub struct ResultJson<'a> {
    id: &'a Id,
    verdict: Verdict,
    detail: String,
    requests: usize,
    ms: u64,
}

impl<'a> ResultJson<'a> {
    pub fn new(challenge: &'a Challenge, outcome: &Outcome) -> Self {
        Self {
            id: &challenge.id,
            verdict: outcome.verdict,
            detail: outcome.detail(),
            requests: outcome.requests,
            ms: outcome.elapsed.as_millis() as u64,
        }
    }
}
