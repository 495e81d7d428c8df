//! Who a connection belongs to, and how much each team may ask of the port.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, Shutdown, TcpStream};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use ipnet::IpNet;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::game::TeamSetup;

pub const MAX_CONNECTIONS: usize = 16;
/// Connections that have yet to send a token.
pub const LOBBY: usize = 256;
/// What a line that captures nothing costs its team: 10,000 a second are free.
const WASTE: Duration = Duration::from_micros(100);
/// The waste that may come at once.
const BURST: Duration = Duration::from_secs(2);

pub struct Doorway {
    /// Sorted. Those of different teams do not overlap.
    networks: Vec<(IpNet, u16)>,
    /// By digest, so that the time a look-up takes tells nothing about a token.
    tokens: HashMap<[u8; 32], u16>,
    teams: Vec<Arc<Account>>,
    per_team: usize,
    lobby: Mutex<VecDeque<(IpAddr, Weak<TcpStream>)>>,
}

/// Each connection of the team holds a copy.
pub struct Account {
    pub team: u16,
    /// When the team's waste will have been paid for. Holding the lock is the team's one turn at the database.
    paid_until: Mutex<Instant>,
}

impl Doorway {
    pub fn new(teams: &[TeamSetup], per_team: usize) -> Self {
        let teams = || (0u16..).zip(teams);
        let merged =
            |(team, setup): (u16, &TeamSetup)| IpNet::aggregate(&setup.networks).into_iter().map(move |n| (n, team));
        let mut networks: Vec<_> = teams().flat_map(merged).collect();
        networks.sort();
        let token = |(team, setup): (u16, &TeamSetup)| Some((Sha256::digest(setup.token.as_ref()?).into(), team));
        Self {
            networks,
            tokens: teams().filter_map(token).collect(),
            teams: teams().map(|(team, _)| Arc::new(Account { team, paid_until: Instant::now().into() })).collect(),
            per_team,
            lobby: Mutex::default(),
        }
    }

    pub fn team_at(&self, address: IpAddr) -> Option<u16> {
        let after = self.networks.partition_point(|(network, _)| network.network() <= address);
        self.networks[..after].last().filter(|(network, _)| network.contains(&address)).map(|(_, team)| *team)
    }

    pub fn team_with(&self, token: &[u8]) -> Option<u16> {
        self.tokens.get(&<[u8; 32]>::from(Sha256::digest(token))).copied()
    }

    pub fn takes_tokens(&self) -> bool {
        !self.tokens.is_empty()
    }

    /// One of the team's connections, if it has one to spare.
    pub fn seat(&self, team: u16) -> Result<Arc<Account>, String> {
        let account = self.teams[usize::from(team)].clone();
        if Arc::strong_count(&account) > self.per_team + 1 {
            return Err(format!("ERR your team has {} connections open already", self.per_team));
        }
        Ok(account)
    }

    /// A full lobby drops the oldest connection of its busiest address. Turning the newcomer away instead would let one
    /// team lock out all that share its address.
    pub fn enter_lobby(&self, address: IpAddr, stream: &Arc<TcpStream>) {
        let mut lobby = self.lobby.lock();
        lobby.retain(|(_, stream)| stream.strong_count() > 0);
        if lobby.len() >= LOBBY {
            let mut counts = HashMap::new();
            lobby.iter().for_each(|(address, _)| *counts.entry(*address).or_insert(0) += 1);
            let oldest = (0..lobby.len()).rev().max_by_key(|&place| counts[&lobby[place].0]);
            if let Some(stream) = oldest.and_then(|place| lobby.remove(place)?.1.upgrade()) {
                let _ = stream.shutdown(Shutdown::Both);
            }
        }
        lobby.push_back((address, Arc::downgrade(stream)));
    }

    pub fn leave_lobby(&self, stream: &Arc<TcpStream>) {
        self.lobby.lock().retain(|(_, waiting)| !std::ptr::eq(waiting.as_ptr(), Arc::as_ptr(stream)));
    }
}

impl Account {
    /// Runs `work` once the team's earlier waste is paid for, and charges the wasted lines that it reports.
    pub fn take_turn(&self, work: impl FnOnce() -> usize) {
        let mut paid_until = self.paid_until.lock();
        std::thread::sleep(wait(*paid_until, Instant::now()));
        let wasted = work();
        *paid_until = charged(*paid_until, Instant::now(), wasted);
    }
}

fn wait(paid_until: Instant, now: Instant) -> Duration {
    paid_until.saturating_duration_since(now + BURST)
}

fn charged(paid_until: Instant, now: Instant, wasted: usize) -> Instant {
    now.max(paid_until) + WASTE * wasted as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How long a team that has been idle for an hour has waited once it has wasted so many lines, one at a time.
    fn waited(lines: usize) -> Duration {
        let mut paid_until = Instant::now();
        let start = paid_until + Duration::from_secs(3600);
        let mut now = start;
        for _ in 0..lines {
            paid_until = charged(paid_until, now, 1);
            now += wait(paid_until, now);
        }
        now - start
    }

    #[test]
    fn twenty_thousand_wasted_lines_are_free_and_then_ten_thousand_a_second() {
        assert_eq!([20_000, 20_001, 50_000].map(|lines| waited(lines).as_micros()), [0, 100, 3_000_000]);
    }
}
