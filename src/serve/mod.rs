//! The HTTP server, and the leaderboard that it publishes.

mod assets;
mod board;
mod document;
mod exchange;
mod listener;

pub use assets::asset;
pub use board::{Encoder, Leaderboard};
pub use document::{Document, JSON, Piece};
pub use exchange::{Reply, Request};
pub use listener::{Listener, Log};
