//! An attack/defense game: its file, its rounds, flag submission and its log.

mod blame;
mod checks;
mod clock;
mod file;
mod flag;
pub mod log;
mod orders;
mod referee;
mod session;
mod submit;
mod trial;

pub use clock::Clock;
pub use file::{Checking, Game, ServiceSetup, TeamSetup, Timing};
pub use flag::Mint;
pub use orders::vet;
pub use referee::{Event, Referee};
pub use session::Session;
pub use submit::{Submissions, Timeouts};
pub use trial::{Swept, Trial, sweep};
