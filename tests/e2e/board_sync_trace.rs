//! In a trace of system calls, every 202 follows a sync of the write that holds its score.

use std::collections::HashMap;

use regex::Regex;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::event::*;
use crate::support::server::Server;

const CLIENTS: usize = 8;
const EACH: usize = 25;

#[test]
fn a_sync_precedes_every_acknowledgement() {
    let project = project();
    let calls = "trace=recvfrom,sendto,pwrite64,fsync,fdatasync";
    let server = Server::under(&["strace", "-f", "-y", "-s", "4096", "-o", "trace", "-e", calls], &project);
    std::thread::scope(|scope| {
        for client in 0..CLIENTS {
            let server = &server;
            scope.spawn(move || {
                (0..EACH).for_each(|n| _ = server.score(&solve(&format!("who-{client}-{n}-x"), "shop", &["a"])).is(202))
            });
        }
    });
    let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", server.pid().as_raw_nonzero()));
    kill_process(Pid::from_raw(children.unwrap().trim().parse().unwrap()).unwrap(), Signal::TERM).unwrap();
    server.wait().exits(0);

    let (author, socket) = (Regex::new(r"who-\d+-\d+-x").unwrap(), Regex::new(r"socket:\[\d+\]").unwrap());
    let trace = project.read("trace");
    // strace splits a call over two lines when another thread's comes between; `begun` holds each first half.
    let (mut begun, mut asked, mut written, mut synced) = (HashMap::new(), HashMap::new(), Vec::new(), Vec::new());
    let (mut acknowledged, mut syncs) = (0, 0);
    for line in trace.lines() {
        let (thread, rest) = line.split_once(' ').unwrap();
        let start = if rest.contains(" resumed>") { begun.remove(thread).unwrap_or(rest) } else { rest };
        let finished = !rest.ends_with("<unfinished ...>");
        if !finished {
            begun.insert(thread, rest);
        }
        let is = |call: &str| start.trim_start().starts_with(call);
        let (on_log, connection) = (start.contains("db-wal>"), socket.find(start).map(|found| found.as_str()));
        let mut authors = author.find_iter(line).map(|found| found.as_str());
        if is("recvfrom(") {
            asked.extend(authors.next().map(|author| (connection, author)));
        } else if is("pwrite64(") && on_log {
            written.extend(authors);
        } else if (is("fsync(") || is("fdatasync(")) && on_log && finished && rest.ends_with("= 0") {
            syncs += usize::from(!written.is_empty());
            synced.append(&mut written);
        } else if is("sendto(") && rest.contains("HTTP/1.1 202") {
            let author = asked.remove(&connection).unwrap();
            assert!(synced.contains(&author), "{author} was acknowledged before it was synced");
            acknowledged += 1;
        }
    }
    println!("{acknowledged} acknowledgements after {syncs} syncs");
    assert_eq!(acknowledged, CLIENTS * EACH);
    assert!(syncs < acknowledged, "no two scores shared a sync");
}
