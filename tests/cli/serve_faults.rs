//! `serve` under a failing database, a crash, and clients that stall.

use std::collections::HashSet;
use std::io::Write;
use std::net::TcpStream;
use std::sync::mpsc::channel;

use rusqlite::Connection;
use rustix::process::Signal;

use crate::support::event::*;
use crate::support::project::{Project, Ran};
use crate::support::server::{Server, TOKEN, agent, send};

fn database(project: &Project) -> Connection {
    Connection::open(project.path("ctfscore.db")).unwrap()
}

/// Posts new players from several threads, and sends the signal after so many 202s. Returns all that got a 202.
fn interrupt_under_load(server: &Server, round: usize, after: usize, signal: Signal) -> Vec<String> {
    let (acknowledge, acknowledged) = channel();
    std::thread::scope(|scope| {
        for (thread, acknowledge) in std::iter::repeat_n(acknowledge, 4).enumerate() {
            scope.spawn(move || {
                let authors = (0..).map(|number| format!("r{round}-t{thread}-n{number}"));
                let is_taken =
                    |author: &String| server.try_score(&solve(author, "shop", &["a"])).is_ok_and(|a| a.status == 202);
                authors.take_while(is_taken).for_each(|author| acknowledge.send(author).unwrap());
            });
        }
        let mut authors: Vec<_> = acknowledged.iter().take(after).collect();
        assert_eq!(authors.len(), after);
        server.signal(signal);
        authors.extend(acknowledged);
        authors
    })
}

#[track_caller]
fn assert_all_kept(server: &Server, authors: &[String]) {
    let kept: HashSet<_> = players(server).into_iter().collect();
    let lost: Vec<_> = authors.iter().filter(|author| !kept.contains(&format!("{author}:1"))).collect();
    assert!(lost.is_empty(), "{lost:?}");
}

#[test]
fn a_hundred_kills_under_write_load_lose_no_acknowledged_score() {
    let project = project();
    let rounds = (0..100).map(|n| interrupt_under_load(&Server::leaderboard(&project), n, 1 + n % 23, Signal::KILL));
    let acknowledged: Vec<_> = rounds.flatten().collect();
    println!("{} scores were acknowledged", acknowledged.len());
    assert_all_kept(&Server::leaderboard(&project), &acknowledged);
    assert_eq!(database(&project).query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
}

#[test]
fn after_a_clean_shutdown_the_main_file_alone_holds_everything() {
    let (project, copy) = (project(), project());
    let server = Server::leaderboard(&project);
    let acknowledged = interrupt_under_load(&server, 0, 50, Signal::TERM);
    server.wait().exits(0).says("Stopped");
    std::fs::copy(project.path("ctfscore.db"), copy.path("ctfscore.db")).unwrap();
    assert_all_kept(&Server::leaderboard(&copy), &acknowledged);
}

#[test]
fn a_shutdown_that_cannot_empty_the_log_says_so() {
    let project = project();
    let (server, reader) = (Server::leaderboard(&project), database(&project));
    reader.execute_batch("BEGIN; SELECT count(*) FROM submissions").unwrap();
    server.score(&solve("p1", "shop", &["a"])).is(202);
    server.stop().exits(2).says("the latest scores stay in the database's -wal file").never_says("Stopped");
}

#[test]
fn a_disk_that_takes_no_more_gives_errors_and_keeps_the_board() {
    let project = project();
    let server = Server::under(&["sh", "-c", "ulimit -f 800 && exec \"$@\"", "sh"], &project);
    let post = |author: &String| server.score(&with(solve(author, "shop", &["a"]), "sha", "0".repeat(20_000)));
    let taken: Vec<_> = (0..100).map(|n| format!("p{n}")).take_while(|author| post(author).status == 202).collect();
    assert!((1..100).contains(&taken.len()));
    assert!(post(&"late".into()).is(503).text().contains("not stored"));
    assert_eq!(players(&server).len(), taken.len());
    server.stop().says("the score was not stored: disk I/O error");
    assert_all_kept(&Server::leaderboard(&project), &taken);
}

#[test]
fn a_locked_database_refuses_writes_and_still_serves_reads() {
    let project = project();
    let server = Server::leaderboard(&project);
    server.score(&solve("p1", "shop", &["a"])).is(202);
    let lock = database(&project);
    lock.execute_batch("BEGIN EXCLUSIVE").unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| _ = project.run(&["admin", "pause"]).exits(2).says("database is locked"));
        scope.spawn(|| _ = server.score(&solve("p2", "shop", &["b"])).is(503));
        assert_eq!(players(&server), ["p1:1"]);
    });
    drop(lock);
    server.score(&solve("p3", "shop", &["c"])).is(202);
    assert_eq!(players(&server), ["p3:3", "p1:1"]);
}

#[test]
fn a_newer_database_is_refused_at_the_start_and_while_running() {
    let project = project();
    let server = Server::leaderboard(&project);
    server.score(&solve("p1", "shop", &["a"])).is(202);
    database(&project).pragma_update(None, "user_version", 99).unwrap();
    server.score(&solve("p2", "shop", &["a"])).is(503);
    ["/leaderboard", "/healthz", "/api/players", "/ctftime.json"].iter().for_each(|path| _ = server.get(path).is(503));
    server.stop().says("newer ctfscore");
    Ran::from(&mut Server::command(&project)).exits(2).says("newer ctfscore (schema 99");
    project.run(&["admin", "status"]).exits(2).says("newer ctfscore");
}

#[test]
fn a_file_that_is_no_database_is_refused_and_left_alone() {
    let project = project();
    project.write("ctfscore.db", "team,login\n".repeat(100));
    Ran::from(&mut Server::command(&project)).exits(2).says("ctfscore.db").says("not a database");
    assert_eq!(project.read("ctfscore.db"), "team,login\n".repeat(100));
}

#[test]
fn clients_that_withhold_their_bodies_hold_up_nobody() {
    let project = project();
    let server = Server::leaderboard(&project);
    let head = format!("POST /score HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: 5000\r\n\r\n");
    let stalled: Vec<_> = (0..100).map(|_| TcpStream::connect(server.address()).unwrap()).collect();
    stalled.iter().for_each(|mut socket| socket.write_all(head.as_bytes()).unwrap());
    server.score(&solve("p1", "shop", &["a"])).is(202);
    assert_eq!(players(&server), ["p1:1"]);
}

#[test]
fn running_out_of_descriptors_does_not_end_the_server() {
    // A connection takes two, so the limit's parity decides whether it is `accept` that fails.
    let logs = [64, 65].map(|limit| {
        let project = project();
        let server = Server::under(&["sh", "-c", &format!("ulimit -n {limit} && exec \"$@\""), "sh"], &project);
        server.score(&solve("before", "shop", &["a"])).is(202);
        let ask = |mut socket: &TcpStream| socket.write_all(b"GET /healthz HTTP/1.1\r\n\r\n");
        let mut crowd = Vec::new();
        for _ in 0..60 {
            let socket = TcpStream::connect(server.address()).unwrap();
            socket.set_read_timeout(Some(std::time::Duration::from_millis(500))).unwrap();
            let answered = ask(&socket).and_then(|()| socket.peek(&mut [0])).is_ok_and(|size| size > 0);
            crowd.push(socket);
            if !answered {
                break;
            }
        }
        assert!(crowd.len() < 60, "the limit was never reached");
        server.score(&solve("during", "shop", &["b"])).is(202);
        drop(crowd);
        let url = format!("{}/leaderboard", server.url);
        let fresh = || send(&agent(), "GET", &url, &[], b"").ok();
        assert!((0..1000).find_map(|_| fresh()).unwrap().is(200).text().contains("during"));
        server.score(&solve("after", "shop", &["c"])).is(202);
        server.stop().exits(0).stderr.clone()
    });
    assert!(logs.concat().contains("accepting connections again"), "{logs:?}");
}
