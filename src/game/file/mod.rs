//! The game file: its teams, services and clock.

mod load;
mod model;
mod services;
mod teams;

pub use model::{Checking, Game, ServiceSetup, TeamSetup, Timing};
