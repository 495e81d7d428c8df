//! A small event to run a leaderboard for.

use serde_json::{Value, json};

use super::project::{Project, Ran};
use super::server::Server;

/// A rubric of `shop` (a, b, c, for 1, 2 and 3 points) and `wiki` (a, d, for 1 and 5).
pub fn project() -> Project {
    let project = Project::new();
    project.write("rubric/shop.yaml", manifest("shop", [("a", 1), ("b", 2), ("c", 3)]));
    project.write("rubric/wiki.yaml", manifest("wiki", [("a", 1), ("d", 5)]));
    project
}

/// A YAML target, which the kit reads too.
pub fn manifest<T: AsRef<str>>(target: &str, challenges: impl IntoIterator<Item = (T, u32)>) -> String {
    let probe = json!({ "request": { "method": "GET", "path": "/" }, "expect": { "status": 200 } });
    let challenges = challenges.into_iter().map(|(id, points)| {
        json!({ "id": id.as_ref(), "name": format!("Fix {}", id.as_ref()), "points": points, "probes": [probe] })
    });
    format!("{:#}", json!({ "target": target, "challenges": challenges.collect::<Value>() }))
}

/// The body of a `POST /score` without a time.
pub fn solve(author: &str, target: &str, solved: &[&str]) -> Value {
    json!({ "author": author, "target": target, "solved": solved, "pr": 7, "sha": "c0ffee" })
}

/// So many minutes past a fixed hour that is long gone.
pub fn minute(minute: u32) -> String {
    format!("2025-06-01T{:02}:{:02}:00.000Z", 9 + minute / 60, minute % 60)
}

pub fn solve_at(author: &str, target: &str, solved: &[&str], at: u32) -> Value {
    with(solve(author, target, solved), "at", minute(at))
}

pub fn with(mut body: Value, field: &str, value: impl Into<Value>) -> Value {
    body[field] = value.into();
    body
}

/// An `admin` command that must succeed.
#[track_caller]
pub fn admin(project: &Project, args: &[&str]) -> Ran {
    let ran = project.run(&[&["admin"], args].concat());
    ran.exits(0);
    ran
}

/// `admin export` as JSON rows.
#[track_caller]
pub fn exported(project: &Project, what: &str) -> Vec<Value> {
    serde_json::from_str(&admin(project, &["export", what, "--format", "json"]).stdout).unwrap()
}

/// The public players, best first, as `name:points`.
#[track_caller]
pub fn players(server: &Server) -> Vec<String> {
    outline(&server.json("/leaderboard")["leaderboard"], "author")
}

#[track_caller]
pub fn teams(server: &Server) -> Vec<String> {
    outline(&server.json("/leaderboard")["teams"], "name")
}

fn outline(entries: &Value, name: &str) -> Vec<String> {
    entries.as_array().unwrap().iter().map(|e| format!("{}:{}", e[name].as_str().unwrap(), e["points"])).collect()
}
