//! Pure ranking and formulas: no file, socket or database.

mod board;
#[cfg(test)]
mod board_tests;
mod catalog;
pub mod game;
mod rules;
mod table;
mod time;
mod window;

pub use board::{Board, latest};
pub use catalog::{App, Catalog, Listing};
pub use rules::{Adjustment, Claim, Removal, Rules, Team};
pub use table::{Entry, Solve, Table};
pub use time::Time;
pub use window::{Refusal, Window};
