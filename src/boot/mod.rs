//! Starts the app under test, and makes sure that it stops.

mod cleanup;
mod process;

pub use cleanup::Cleanup;
pub use process::LocalProcess;
