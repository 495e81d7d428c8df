//! One file a command. This is the only code that prints or exits.

mod command;
pub mod exit;
mod list;
mod options;
mod terminal;

pub use command::main;
