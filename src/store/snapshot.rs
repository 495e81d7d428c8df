//! Reads a saved `GET /leaderboard`, the kit's or ours.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Control, Submission};
use crate::rubric::{Id, Login};
use crate::standings::{Team, Time};

const MAX_BYTES: u64 = 1 << 30;

#[derive(Deserialize)]
struct Saved {
    leaderboard: Vec<Player>,
    #[serde(default)]
    teams: Vec<SavedTeam>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Player {
    author: Login,
    points: i64,
    last_solve_at: Time,
    apps: BTreeMap<Id, App>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct App {
    solved_ids: Vec<Id>,
}

#[derive(Deserialize)]
struct SavedTeam {
    slug: String,
    name: String,
    captain: Option<String>,
    members: Vec<Login>,
}

pub struct Snapshot {
    pub import: Control,
    /// What the file says that each player has, to compare with what the rubric gives.
    pub points: Vec<(Login, i64)>,
}

impl Snapshot {
    /// The file has no time for each solve, so each is dated at its player's last, which keeps the players' order.
    pub fn read(path: &Path) -> Result<Self> {
        let saved = parse(path).with_context(|| format!("cannot import {}", path.display()))?;
        let (mut submissions, mut points) = (Vec::new(), Vec::new());
        for Player { author, points: total, last_solve_at, apps } in saved.leaderboard {
            for (target, App { solved_ids: solved }) in apps.into_iter().filter(|(_, app)| !app.solved_ids.is_empty()) {
                let (author, at) = (author.clone(), Some(last_solve_at));
                submissions.push(Submission { author, target, solved, pr: None, sha: String::new(), at });
            }
            points.push((author, total));
        }
        let teams = saved.teams.into_iter().map(|SavedTeam { slug, name, captain, members }| {
            let members = members.iter().map(Login::to_string).collect();
            Team { slug, name, captain: captain.unwrap_or_default(), members }
        });
        Ok(Self { import: Control::Import { submissions, teams: teams.collect() }, points })
    }
}

fn parse(path: &Path) -> Result<Saved> {
    let mut bytes = Vec::new();
    ensure!(File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_BYTES, "it is over 1 GiB");
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "it is not UTF-8");
    let saved: Saved = serde_json::from_str(&text).context("it is not the JSON of GET /leaderboard")?;
    let (mut slugs, mut members) = (HashSet::new(), HashSet::new());
    for team in &saved.teams {
        ensure!(slugs.insert(&team.slug), "team `{}` is there twice", team.slug.escape_debug());
        for login in &team.members {
            ensure!(members.insert(login.key()), "{login} is listed twice among the teams' members");
        }
    }
    Ok(saved)
}
