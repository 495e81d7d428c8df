//! What any checker can be asked, and what it may answer.

use std::time::Instant;

use serde_json::Value as Json;

use crate::standings::game::{Outcome, Team};

/// Where one team runs one service.
#[derive(Clone, Debug)]
pub struct Site {
    pub team: Team,
    pub port: u16,
}

#[derive(Clone, Copy, Debug)]
pub enum Task<'a> {
    Put {
        store: u8,
        flag: &'a str,
    },
    /// Everything about the service that has nothing to do with flags.
    Check,
    /// `round` is the one in which the flag was put.
    Get {
        store: u8,
        flag: &'a str,
        round: u32,
        state: &'a Json,
    },
}

/// What a `Put` leaves behind. Other tasks leave nothing.
#[derive(Clone, Debug, Default)]
pub struct Stored {
    pub public_id: Option<String>,
    pub state: Json,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub outcome: Outcome,
    /// For the scoreboard.
    pub message: String,
    /// For organizers.
    pub detail: String,
}

pub type Answer = Result<Stored, Fault>;

/// Runs tasks, in any order, and gives an answer for each.
pub type Tasks<'a> = Box<dyn Fn(&[Task]) -> Vec<Answer> + 'a>;

pub trait Checker: Send + Sync {
    /// Begins one round's checks of one team. Every task ends by `deadline`, and dropping the result closes whatever
    /// is still open.
    fn open<'a>(&'a self, site: &'a Site, round: u32, deadline: Instant) -> Result<Tasks<'a>, Fault>;

    /// Whether the checker is there and fits the game file.
    fn ready(&self) -> Result<(), String> {
        Ok(())
    }
}

impl Fault {
    /// The checker's own fault. What went wrong may hold secrets, so the public is told nothing of it.
    pub fn error(detail: impl Into<String>) -> Self {
        Self { outcome: Outcome::Error, message: "the checker failed".to_owned(), detail: detail.into() }
    }

    pub fn too_slow(detail: impl Into<String>) -> Self {
        Self { outcome: Outcome::Offline, message: "no answer in time".to_owned(), detail: detail.into() }
    }
}
