//! `sync` from the GitHub stand-in into a real leaderboard: `cargo bench --bench sync`.

#[path = "../tests/support/mod.rs"]
mod tests;

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

use tests::event::{manifest, players};
use tests::github::{BOT, GitHub, marker};
use tests::project::Project;
use tests::server::{Server, TOKEN};

const CHALLENGES: usize = 55;
const PER_SECOND: u64 = 400;

fn main() {
    let ids: Vec<_> = (0..CHALLENGES).map(|n| format!("some-challenge-{n}")).collect();
    let table: String = ids.iter().map(|id| format!("| The name of {id} | 2 | ✅ |\n")).collect();
    for comments in [100, 10_000, 100_000] {
        let (project, github) = (Project::new(), GitHub::with_repos(&["shop"]));
        project.write("rubric/shop.yaml", manifest("shop", ids.iter().map(|id| (id, 2))));
        let board = Server::leaderboard(&project);
        for n in 0..comments {
            let solved: Vec<_> = ids.iter().map(String::as_str).take(1 + n as usize % 20).collect();
            let mut hub = github.hub();
            hub.now += i64::from(n % PER_SECOND == 0);
            hub.post("shop", n, BOT, &(marker(&format!("p{}", n % 1000), "shop", &solved, n) + table.as_str()));
        }
        println!("{comments} comments, {PER_SECOND} a second");
        println!("  first poll  {}", poll(&github, &project, &board));
        assert_eq!(project.json("ctfscore-sync.json")["feeds"]["event/shop shop"]["outcomes"]["recorded"], comments);
        assert_eq!(players(&board).len() as u64, comments.min(1000));
        println!("  idle poll   {}", poll(&github, &project, &board));
    }
}

/// Memory is read from the live process, because `wait4` counts this one's too, with all its comments.
fn poll(github: &GitHub, project: &Project, board: &Server) -> String {
    github.hub().statuses.clear();
    let mut sync = github.command(project, &["sync"]);
    sync.env("SCORER_URL", &board.url).env("SCORER_TOKEN", TOKEN).stdout(Stdio::piped());
    let (started, mut child) = (Instant::now(), sync.spawn().unwrap());
    let said = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let (seconds, status) =
        (started.elapsed().as_secs_f64(), std::fs::read_to_string(format!("/proc/{}/status", child.id())));
    child.kill().and(child.wait()).unwrap();
    let peak_kb: f64 =
        status.unwrap().split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap().parse().unwrap();
    let statuses = &github.hub().statuses;
    let free = statuses.iter().filter(|status| **status == 304).count();
    format!("{seconds:>7.3} s {:>6.1} MB {:>5} requests, {free} of them 304   {said}", peak_kb / 1024.0, statuses.len())
}
