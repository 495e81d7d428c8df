//! SQLite: how any database is opened and written, and the tables of each kind.

mod files;
pub mod game;
mod ledger;
mod roster;
mod schema;
mod snapshot;
mod writer;

pub use files::is_part_of;
pub use ledger::{Action, Control, Event, Follower, Ledger, Logged, Recorder, Subject, Submission, catalog_of};
pub use roster::read_teams;
pub use schema::Schema;
pub use snapshot::Snapshot;
pub use writer::{Pending, Writer};
