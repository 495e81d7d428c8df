//! The leaderboard's routes.

mod contract;
mod live;
mod metrics;
mod routes;
mod score;
mod views;

pub use contract::Encoder;
pub use routes::Leaderboard;
