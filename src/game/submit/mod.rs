//! Flag submission over TCP.

mod doorway;
mod protocol;
mod server;

pub use server::{Submissions, Timeouts};
