//! Attack/defense.

mod checkers;
mod enochecker;
mod file;
mod formula;
mod log;
#[cfg(target_os = "linux")]
mod overload;
mod rounds;
mod scoreboard;
mod submit;
mod whole;
