//! The limits of judging and of the leaderboard in `docs/limits.md`, just below and just above.

use std::fs::File;

use serde_json::json;

use crate::support::event::*;
use crate::support::github::BOT;
use crate::support::mock::Mock;
use crate::support::project::{Project, Ran};
use crate::support::server::Server;
use crate::sync::Event;

/// The binary, with half a gigabyte of address space.
fn capped(project: &Project, args: &[&str]) -> Ran {
    Ran::from(&mut project.capped(500_000, args))
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let project = project();
    File::create(project.path("saved.json")).unwrap().set_len((1 << 30) + 1).unwrap();
    capped(&project, &["admin", "import", "saved.json"]).exits(2).says("over 1 GiB");

    let teams = |size: usize| format!("team,login,note\nRed,p1,{}", "x".repeat(size - 23));
    capped(project.write("teams.csv", teams(16 << 20)), &["admin", "teams", "teams.csv"]).exits(0);
    capped(project.write("teams.csv", teams((16 << 20) + 1)), &["admin", "teams", "teams.csv"]).exits(2).says("16 MiB");
}

#[test]
fn names_searches_and_cooldowns_may_reach_their_limit_and_not_pass_it() {
    let project = project();
    let server = Server::leaderboard(&project);
    let team = |length| format!("team,login\n{},p1\n", "é".repeat(length));
    project.write("teams.csv", team(100)).run(&["admin", "teams", "teams.csv"]).exits(0);
    project.write("teams.csv", team(101)).run(&["admin", "teams", "teams.csv"]).exits(2).says("1 to 100");

    let search = |text: &str, length| server.get(&format!("/api/teams?q={}", text.repeat(length)));
    assert_eq!(search("%C3%89", 100).is(200).json()["total"], 1);
    // In lower case this letter is two.
    search("%C4%B0", 100).is(200);
    assert!(search("%C3%A9", 101).is(400).text().contains("100 characters"));

    let render = ["workflow", "render", "--org=event", "--target=vampi", "--cooldown-minutes"];
    for command in [&["admin", "cooldown"][..], &render] {
        project.run(&[command, &["1440"]].concat()).exits(0);
        project.run(&[command, &["1441"]].concat()).exits(2).says("1440");
    }
}

#[test]
fn the_largest_marker_reaches_the_leaderboard() {
    let event = Event::new();
    for (author, size) in [("p1", 63 << 10), ("p2", (63 << 10) + 1)] {
        let json = |sha: &str| json!({"author": author, "target": "shop", "solved": ["a"], "pr": 7, "sha": sha});
        let json = json(&"0".repeat(size - json("").to_string().len()));
        event.github.hub().post("shop", 7, BOT, &format!("<!-- ctf-score: {json}-->"));
    }
    event.sync().exits(0).says("1 recorded, 1 oversized").says("longer than 64512 bytes");
    assert_eq!(players(&event.board), ["p1:1"]);
}

#[test]
fn a_report_whose_marker_alone_is_too_long_names_the_limit() {
    let (project, app) = (Project::new(), Mock::new(|_| crate::support::mock::Answer::ok("")));
    let judge = |count| {
        project.write("rubric/app.yaml", manifest("app", (0..count).map(|n| (format!("{n:097}"), 1))));
        project.run(&["judge", "--rubric=rubric", "--author=p1", "--app-url", &app.url])
    };
    judge(637).exits(0);
    assert!((63_900..=64_000).contains(&project.read("ctf-score.md").len()));
    judge(638).exits(2).says("638 solved ids do not fit in a report of 64000 bytes");
}
