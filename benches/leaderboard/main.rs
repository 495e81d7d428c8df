//! `serve` beside CTF-in-a-box's server, and `admin` on a million solves.
//!
//!     PEER_SERVE='node /path/to/scorer/src/index.js serve' cargo bench --bench leaderboard
//!
//! Without `PEER_SERVE`, only ctfscore is measured. The kit listens on every interface, so run this in a network
//! namespace that has only loopback.

mod agreement;
mod client;
mod contender;
#[path = "../support/mod.rs"]
mod cost;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use rand::prelude::*;

use client::{get, post, rate};
use contender::{Contender, Program, folder};
use support::crowd::Crowd;
use support::project::Project;

const RUN: Option<Duration> = Some(Duration::from_secs(4));
/// The pause between the scores that arrive during reads: up to 50 a second.
const ARRIVAL_GAP: Duration = Duration::from_millis(20);

enum Better {
    Higher,
    Lower,
}

/// What was measured, its value, and the ratio to the peer that is the goal.
type Figure = (&'static str, f64, Better, Option<f64>);

fn main() {
    let peer = std::env::var("PEER_SERVE").ok();
    match &peer {
        Some(peer) => agreement::check(peer),
        None => println!("PEER_SERVE is not set: the peer is skipped"),
    }
    // `cargo bench --bench leaderboard -- writes` runs one part.
    let wanted = |part: &str| std::env::args().skip(1).find(|arg| !arg.starts_with('-')).is_none_or(|arg| arg == part);
    let parts = [("reads", reads as fn(Program) -> _), ("large", large_reads), ("writes", writes)];
    for (_, measure) in parts.into_iter().filter(|(part, _)| wanted(part)) {
        let ours = measure(None);
        let theirs = peer.as_deref().map(|peer| measure(Some(peer)));
        for (row, (name, ours, better, goal)) in ours.into_iter().enumerate() {
            let beside = theirs.as_ref().map(|theirs| {
                let theirs = theirs[row].1;
                let ratio = if matches!(better, Better::Higher) { ours / theirs } else { theirs / ours };
                let verdict = goal.map(|goal| format!("goal {goal}x {}", if ratio >= goal { "met" } else { "MISSED" }));
                format!("  kit {theirs:9.1}  {ratio:7.1}x  {}", verdict.unwrap_or_default())
            });
            println!("{name:<62}{ours:9.1}{}", beside.unwrap_or_default());
        }
    }
    [1_000, 10_400].into_iter().filter(|_| wanted("admin")).for_each(controls);
}

/// A server whose players have 96 solves each, on average.
fn populated(program: Program, players: usize) -> (Contender, Crowd, Project) {
    let mut crowd = Crowd::new(5);
    let project = folder(&crowd);
    let server = Contender::start(program, &project);
    let mut requests = Vec::new();
    for player in 0..players {
        let skill = crowd.random.random_range(0.0..0.6);
        requests.extend((0..crowd.targets.len()).map(|target| post(&crowd.submission(player, target, skill))));
    }
    rate(&server.address, 16, &requests, None);
    (server, crowd, project)
}

fn reads(program: Program) -> Vec<Figure> {
    let (server, mut crowd, _folder) = populated(program, 1_000);
    let sizes = [false, true].map(|gzip| server.client().ask(&get("/leaderboard", gzip)) as f64 / 1e3);
    let read = |gzip| rate(&server.address, 8, &[get("/leaderboard", gzip)], RUN);
    let quiet = [false, true].map(read);
    let done = AtomicBool::new(false);
    let (busy, arrivals) = thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let (mut client, started, mut scores) = (server.client(), Instant::now(), 0.0);
            while !done.load(Relaxed) {
                let player = crowd.random.random_range(0..1_000);
                client.ask(&post(&crowd.single(player)));
                scores += 1.0;
                thread::sleep(ARRIVAL_GAP);
            }
            scores / started.elapsed().as_secs_f64()
        });
        let busy = [false, true].map(read);
        done.store(true, Relaxed);
        (busy, writer.join().unwrap())
    });
    vec![
        ("1,000 players: reply, KB", sizes[0], Better::Lower, None),
        ("  with gzip, KB", sizes[1], Better::Lower, None),
        ("  GET /leaderboard a second, 8 connections", quiet[0], Better::Higher, Some(50.0)),
        ("  with gzip", quiet[1], Better::Higher, Some(300.0)),
        ("  while scores arrive", busy[0], Better::Higher, None),
        ("  with gzip while scores arrive", busy[1], Better::Higher, None),
        ("  scores a second that arrived meanwhile", arrivals, Better::Higher, None),
        ("  peak memory, MB", server.peak_megabytes(), Better::Lower, Some(4.0)),
    ]
}

fn large_reads(program: Program) -> Vec<Figure> {
    let (server, mut crowd, _folder) = populated(program, 10_000);
    let mut size = 0;
    let cold = milliseconds(|| size = server.client().ask(&get("/leaderboard", false)));
    // A new player who lands near the top changes nearly every rank, which is the worst case.
    let mut after_write = |is_new: bool, gzip| {
        let mut times: Vec<_> = (0..5)
            .map(|_| {
                let player = crowd.random.random_range(if is_new { 10_000..1_000_000 } else { 0..10_000 });
                let targets = 0..if is_new { crowd.targets.len() } else { 0 };
                let mut bodies: Vec<_> = targets.map(|target| crowd.submission(player, target, 0.8)).collect();
                bodies.push(crowd.single(player));
                bodies.iter().for_each(|body| _ = server.client().ask(&post(body)));
                milliseconds(|| _ = server.client().ask(&get("/leaderboard", gzip)))
            })
            .collect();
        times.sort_by(f64::total_cmp);
        times[2]
    };
    vec![
        ("10,000 players: reply, MB", size as f64 / 1e6, Better::Lower, None),
        ("  the first GET after all the scores, ms", cold, Better::Lower, None),
        ("  GET straight after a write, ms (median of 5)", after_write(false, false), Better::Lower, Some(10.0)),
        ("  with gzip", after_write(false, true), Better::Lower, None),
        ("  after a write that moves every rank", after_write(true, false), Better::Lower, Some(10.0)),
        ("  with gzip", after_write(true, true), Better::Lower, None),
        ("  peak memory, MB", server.peak_megabytes(), Better::Lower, Some(4.0)),
    ]
}

fn writes(program: Program) -> Vec<Figure> {
    let (server, mut crowd, _folder) = populated(program, 0);
    let requests: Vec<_> = (0..100_000).map(|n| post(&crowd.submission(n % 10_000, n / 7 % 6, 0.06))).collect();
    let rate = rate(&server.address, 32, &requests, RUN);
    vec![("POST /score a second, 32 connections (goal: 10,000, on disk)", rate, Better::Higher, None)]
}

fn controls(players: usize) {
    let (server, _, project) = populated(None, players);
    println!("{} solves, whole process, ms:", server.client().json("/api/summary")["solves"]);
    drop(server);
    println!("  {:<60}{:9.1}", "restart, until it answers", milliseconds(|| drop(Contender::start(None, &project))));
    project.write("teams.csv", Crowd::teams(players / 3));
    for command in [
        "teams teams.csv",
        "export players --out players.csv",
        "export solves --out solves.csv",
        "export solves --out solves.json",
        "export leaderboard --out saved.json",
        "import saved.json --db imported.db --rubric rubric",
        "trace player-07",
        "backup copy.db",
        "reset --yes",
    ] {
        let cost = cost::measure(project.command(&["admin"]).args(command.split(' ')), 1);
        let [wall, cpu] = [cost.wall, cost.cpu].map(|time| time.as_secs_f64() * 1e3);
        println!("  admin {command:<54}{wall:9.1}  CPU {cpu:7.1}");
    }
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e3
}
