//! The sandbox that checks run in: blocks, lint, limits and the native library.

mod blocks;
mod checker;
mod clock;
mod compile;
mod definitions;
mod fetch;
mod host;
mod library;
mod lint;
mod memory;
mod outcome;
mod plain;
mod probes;
mod sandbox;
mod suite;

pub use checker::CheckerScript;
pub use clock::Patience;
pub use definitions::definition_files;
pub use host::{Live, World};
pub use outcome::{Block, Exchange, Failure, Outcome, Site, Verdict, excerpt};
pub use sandbox::thread_pool;
pub use suite::Suite;
