//! Attack/defense.

mod checkers;
mod enochecker;
mod file;
mod formula;
mod log;
mod rounds;
mod scoreboard;
mod submit;
mod whole;
