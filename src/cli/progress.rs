//! A progress bar on stderr, which hides itself off a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::runner::Progress;

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(label: impl Into<String>) -> Self {
        let style =
            ProgressStyle::with_template("{msg} {wide_bar:.cyan} {pos}/{len} {elapsed}").expect("a valid template");
        Self(ProgressBar::new(0).with_style(style).with_message(label.into()).with_finish(ProgressFinish::AndClear))
    }
}

impl Progress for Bar {
    fn planned(&self, jobs: usize) {
        self.0.inc_length(jobs as u64);
    }

    fn finished_one(&self) {
        self.0.inc(1);
    }
}
