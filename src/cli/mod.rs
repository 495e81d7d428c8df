//! One file a command. This is the only code that prints or exits.

mod admin;
mod app;
mod command;
mod exit;
mod gate;
mod judge;
mod lint;
mod list;
mod load;
mod options;
mod progress;
mod run;
mod serve;
mod sweep;
mod terminal;
mod verdicts;
mod verify;
mod watch;

pub use command::main;
