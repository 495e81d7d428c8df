//! A seeded event of any size, on a rubric as large as the stock one.

use rand::prelude::*;
use serde_json::{Value, json};

const TARGETS: [(&str, usize); 6] =
    [("bank", 55), ("blog", 38), ("forum", 40), ("notes", 9), ("shop", 110), ("wiki", 69)];
const BUGS: &str = "sql-injection stored-xss path-traversal open-redirect weak-token forged-request idor \
    mass-assignment xxe ssrf weak-hash debug-page";
const PLACES: &str = "login search upload profile basket export admin-panel comments reset-form avatar invoice api";

pub struct Crowd {
    /// Each target with its ids and their points.
    pub targets: Vec<(&'static str, Vec<(String, u32)>)>,
    pub random: StdRng,
}

impl Crowd {
    pub fn new(seed: u64) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let mut challenge = |number| {
            let [bug, place] = [BUGS, PLACES].map(|words| words.split(' ').choose(&mut random).unwrap());
            (format!("challenge-{number}-{bug}-in-{place}"), random.random_range(1..=4))
        };
        let targets = TARGETS.iter().map(|&(name, size)| (name, (1..=size).map(&mut challenge).collect())).collect();
        Self { targets, random }
    }

    pub fn login(player: usize) -> String {
        format!("player-{:02}", player + 1)
    }

    /// A CSV file that puts the first players into teams of three.
    pub fn teams(count: usize) -> String {
        let row = |player| format!("Team {},{},{}\n", player / 3 + 1, Self::login(player), player % 3 == 0);
        (0..count * 3).map(row).fold("team,login,captain\n".to_owned(), |file, row| file + row.as_str())
    }

    /// The body of a `POST /score` in which the player claims each of a target's challenges with some chance.
    pub fn submission(&mut self, player: usize, target: usize, chance: f64) -> Value {
        let (name, challenges) = &self.targets[target];
        let solved: Vec<_> = challenges.iter().map(|(id, _)| id).filter(|_| self.random.random_bool(chance)).collect();
        let sha = hex::encode(self.random.random::<[u8; 20]>());
        json!({ "author": Self::login(player), "target": name, "solved": solved, "pr": player + 1, "sha": sha })
    }

    /// The same, for one challenge of any target.
    pub fn single(&mut self, player: usize) -> Value {
        let target = self.random.random_range(0..self.targets.len());
        let mut body = self.submission(player, target, 0.0);
        body["solved"] = json!([self.targets[target].1.choose(&mut self.random).unwrap().0]);
        body
    }
}
