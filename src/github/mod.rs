//! The event on GitHub: the forks' workflow, and the poller that carries its scores to the leaderboard.

mod api;
mod auth;
mod comment;
mod fork;
mod http;
mod policy;
mod poll;
mod scorer;
mod state;
mod template;

pub use api::{Api, BACKOFF, Refusal, Repo};
pub use auth::{App, Credentials};
pub use comment::Outcome;
pub use fork::{Change, Fork};
pub use poll::{Feed, Poller, Tally};
pub use scorer::Scorer;
pub use state::State;
pub use template::{VERSION, Workflow, workflow_path};
