//! The HTTP server, and the leaderboard that it publishes.

mod assets;
mod board;
mod document;
mod exchange;
mod game;
mod listener;
mod pool;

pub use assets::asset;
pub use board::{Encoder, Leaderboard};
pub use document::{Document, JSON, Piece};
pub use exchange::{Reply, Request};
pub use game::Scoreboard;
pub use listener::{Listener, Log, raise_file_limit};
