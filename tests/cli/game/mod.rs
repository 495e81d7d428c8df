//! Attack/defense.

mod checkers;
mod enochecker;
mod file;
mod formula;
mod limits;
mod log;
#[cfg(target_os = "linux")]
mod overload;
mod rounds;
mod scoreboard;
mod submit;
mod tls;
mod whole;
