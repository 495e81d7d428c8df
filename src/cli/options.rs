//! Options that several commands share.

use std::path::{Path, PathBuf};

use crate::rubric::{Folder, Rubric};

#[derive(clap::Args)]
pub struct RubricOption {
    /// The rubric's folder, or `builtin` for the stock rubric [env: RUBRIC_DIR]
    #[arg(long, value_name = "DIR")]
    rubric: Option<PathBuf>,
}

impl RubricOption {
    /// For authors, who work beside their rubric.
    pub fn or_local(&self) -> Folder {
        self.or("rubric")
    }

    /// For the commands that run an event, which take nothing from the working directory on trust.
    #[allow(dead_code)]
    pub fn or_builtin(&self) -> Folder {
        self.or("builtin")
    }

    /// Whether the flag or the variable is set.
    pub fn is_named(&self) -> bool {
        self.rubric.is_some() || variable("RUBRIC_DIR").is_some()
    }

    fn or(&self, default: &str) -> Folder {
        let named = self.rubric.clone().or_else(|| variable("RUBRIC_DIR").map(PathBuf::from));
        Rubric::folder(named.as_deref().unwrap_or(Path::new(default)))
    }
}

/// An environment variable. An empty one is unset, as workflows write it.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
