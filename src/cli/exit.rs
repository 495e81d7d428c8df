//! The exit codes of every command.

/// In rising order of precedence, so that `max` combines two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Clean = 0,
    Findings = 1,
    /// Bad usage, rubric or set-up.
    Usage = 2,
    NotMeasured = 3,
}

impl Exit {
    pub fn findings_if(any: bool) -> Self {
        if any { Self::Findings } else { Self::Clean }
    }
}

impl From<&anyhow::Error> for Exit {
    fn from(error: &anyhow::Error) -> Self {
        if error.is::<crate::runner::Abort>() { Self::NotMeasured } else { Self::Usage }
    }
}
