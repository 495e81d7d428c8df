//! Times whole commands, ours beside a peer's. A peer is a ready shell command in a variable, and is skipped when absent.

// Each benchmark uses its own part of this.
#![allow(dead_code)]

use std::fmt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const CTFSCORE: &str = env!("CARGO_BIN_EXE_ctfscore");

/// Of a process and the children that it waited for.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_mb: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        write!(f, "{:>9.1} ms {:>9.1} ms CPU {:>7.1} MB", ms(self.wall), ms(self.cpu), self.peak_mb)
    }
}

pub fn ctfscore(args: &[&str]) -> Command {
    let mut command = Command::new(CTFSCORE);
    command.args(args);
    command
}

pub fn peer(variable: &str) -> Option<Command> {
    let line = std::env::var(variable).inspect_err(|_| println!("  {variable} is not set: skipped")).ok()?;
    let mut command = Command::new("sh");
    command.args(["-c", &line]);
    Some(command)
}

/// The median wall time and the median CPU time. Every run must succeed.
pub fn measure(command: &mut Command, runs: usize) -> Cost {
    median((0..runs).map(|_| once(command)).collect())
}

/// Runs ours and a peer in turn, so that a slow spell of the machine falls on both.
pub fn race(label: &str, ours: &mut Command, theirs: &mut Command, runs: usize) {
    let (ours, theirs) = (0..runs).map(|_| (once(ours), once(theirs))).unzip();
    compare(label, show(&format!("ours, in turn with {label}"), median(ours)), median(theirs));
}

fn median(mut costs: Vec<Cost>) -> Cost {
    let mut middle = |part: fn(&Cost) -> Duration| {
        costs.sort_by_key(part);
        costs[costs.len() / 2]
    };
    Cost { cpu: middle(|cost| cost.cpu).cpu, ..middle(|cost| cost.wall) }
}

// `wait4` reaps the child.
#[allow(clippy::zombie_processes)]
fn once(command: &mut Command) -> Cost {
    let started = Instant::now();
    let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    let wall = started.elapsed();
    assert_eq!(status, 0, "{command:?} failed");
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Cost { wall, cpu: time(usage.ru_utime) + time(usage.ru_stime), peak_mb: usage.ru_maxrss as f64 / 1024.0 }
}

pub fn show(label: &str, cost: Cost) -> Cost {
    println!("  {label:<44}{cost}");
    cost
}

/// Shows a peer's cost, and how many times ours it is.
pub fn compare(label: &str, ours: Cost, theirs: Cost) {
    let (time, cpu) = (theirs.wall.div_duration_f64(ours.wall), theirs.cpu.div_duration_f64(ours.cpu));
    println!(
        "  {label:<44}{theirs}   {time:.1}× our time, {cpu:.1}× our CPU, {:.1}× our memory",
        theirs.peak_mb / ours.peak_mb
    );
}
