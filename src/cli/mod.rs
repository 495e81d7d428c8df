//! One file a command. This is the only code that prints or exits.

mod admin;
mod command;
pub mod exit;
mod list;
mod options;
mod serve;
mod terminal;

pub use command::main;
