//! Before anything is timed: both servers give the same answers to the same random submissions.

use std::time::Duration;

use rand::prelude::*;
use serde_json::{Value, json};

use crate::client::post;
use crate::contender::{Contender, folder};
use crate::support::crowd::Crowd;
use crate::support::event::admin;

const PLAYERS: usize = 90;
const SUBMISSIONS: usize = 600;

pub fn check(peer: &str) {
    let seed = rand::random();
    let mut crowd = Crowd::new(seed);
    let project = folder(&crowd);
    admin(project.write("teams.csv", Crowd::teams(35)), &["teams", "teams.csv"]);
    let ours = Contender::start(None, &project);
    // The kit has no route that takes teams. They are compared if the peer's command loads them from this file.
    project.write("teams.json", ours.client().json("/leaderboard")["teams"].to_string());
    let servers = [ours, Contender::start(Some(peer), &project)];
    let (mut clients, mut sent) = (servers.each_ref().map(Contender::client), Vec::<Value>::new());
    for _ in 0..SUBMISSIONS {
        let (player, target) = (crowd.random.random_range(0..PLAYERS), crowd.random.random_range(0..6));
        let mut body = crowd.submission(player, target, [0.0, 0.01, 0.1][player % 3]);
        body["solved"].as_array_mut().unwrap().push(json!("not-in-the-rubric"));
        let replay = sent.choose(&mut crowd.random).filter(|_| crowd.random.random_bool(0.2));
        let body = replay.cloned().unwrap_or(body);
        clients.iter_mut().for_each(|client| _ = client.ask(&post(&body)));
        sent.push(body);
        // Two submissions in one millisecond could tie on one server and not on the other.
        std::thread::sleep(Duration::from_millis(2));
    }
    let [ours, theirs] = clients.each_mut().map(|client| client.json("/challenges"));
    assert!(ours == theirs, "/challenges differs (seed {seed})");
    let [mut ours, mut theirs] = clients.each_mut().map(|client| client.json("/leaderboard"));
    admin(
        project.write("kit.json", theirs.to_string()),
        &["import", "kit.json", "--db", "new.db", "--rubric", "rubric"],
    );
    admin(&project, &["export", "leaderboard", "--db", "new.db", "--rubric", "rubric", "--out", "imported.json"]);
    let mut imported = project.json("imported.json");
    [&mut ours, &mut theirs, &mut imported].into_iter().for_each(normalise);
    assert!(imported["leaderboard"] == theirs["leaderboard"], "the kit's players differ once imported (seed {seed})");
    let with_teams = theirs["teams"] != json!([]);
    let parts = ["leaderboard", "series", "catalog", "teams", "teamSeries"];
    for part in &parts[..if with_teams { 5 } else { 3 }] {
        assert!(ours[part] == theirs[part], "`{part}` differs (seed {seed}):\n{}\n{}", ours[part], theirs[part]);
    }
    let teams = if with_teams { "teams included" } else { "teams not compared: the peer has none" };
    println!("/leaderboard and /challenges agree after {SUBMISSIONS} random submissions ({teams}; seed {seed})");
}

/// Drops times, but not whether there is one, and the order of `solvedIds`.
fn normalise(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(normalise),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| match (name.as_str(), field) {
            ("t" | "lastSolveAt", Value::String(time)) => *time = time.replace(char::is_numeric, "0"),
            ("solvedIds", Value::Array(ids)) => ids.sort_by_key(Value::to_string),
            (_, field) => normalise(field),
        }),
        _ => {}
    }
}
