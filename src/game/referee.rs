//! The round loop. It is told the time, and keeps nothing between rounds that is not in the database.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rand::seq::SliceRandom;
use regex::Regex;

use super::{Game, Mint, Session};
use crate::runner::game::{Checker, Crew, Fault, Kept, Report, Visit};
use crate::standings::game::{FlagId, Measured, Millis, Outcome, Phase, Status};
use crate::store::Pending;
use crate::store::game::{Checked, Claim, Deployed, GameDb, GameWriter, Note, Write};

/// How often orders are looked for between rounds.
const POLL: Millis = 100;
/// How far behind the loop may fall before it must take itself for having been away.
const AWAY: Millis = 3000;

/// A cell, and what its visit found.
type Returned = (usize, Report);

/// For the organizer's log.
#[derive(Debug, PartialEq)]
pub enum Event {
    Phase(Phase),
    Began {
        round: u32,
    },
    Checked {
        round: u32,
        up: usize,
        recovering: usize,
        down: usize,
    },
    /// The first of a service's errors in a round.
    CheckerError {
        service: String,
        teams: usize,
        detail: String,
    },
    /// So many checks ran out of time while they waited for this machine's cores.
    Overloaded {
        round: u32,
        checks: usize,
    },
    /// The server was away for part of the round, which therefore earns no SLA.
    Lapsed {
        round: u32,
    },
}

pub struct Referee {
    game: Arc<Game>,
    mint: Mint,
    flag_pattern: Regex,
    checkers: Vec<Arc<dyn Checker>>,
    db: GameDb,
    writer: Arc<GameWriter>,
    crew: Crew,
    phase: Phase,
    announced: Option<Phase>,
    /// The newest round and its end.
    last: Option<(u32, Millis)>,
    checks: Option<Checks>,
    events: Vec<Event>,
}

/// The checks of the current round, until their results are written.
struct Checks {
    round: u32,
    /// When every check must have ended.
    closes_at: Millis,
    /// When the loop should next have been stepped.
    expected_at: Millis,
    /// Start times and cells, latest first.
    due: Vec<(Millis, usize)>,
    visits: Vec<Arc<Visit>>,
    results: Vec<Option<Checked>>,
    running: usize,
    starved: usize,
    reports: (Sender<Returned>, Receiver<Returned>),
    writes: Vec<Pending<Vec<Claim>>>,
}

impl Referee {
    pub fn new(session: &Session, checkers: Vec<Arc<dyn Checker>>) -> Result<Self> {
        let mut db = GameDb::open(&session.path)?;
        let overview = db.snapshot()?.overview()?;
        let unfinished = overview.rounds.last().filter(|round| round.checked_at.is_none());
        Ok(Self {
            game: session.game.clone(),
            mint: session.mint.clone(),
            flag_pattern: Regex::new(&overview.roster.flag_regex())?,
            checkers,
            db,
            writer: session.writer.clone(),
            crew: Crew::default(),
            phase: overview.phase,
            last: overview.rounds.last().map(|round| (round.number, round.ends_at)),
            checks: None,
            announced: None,
            events: Vec::from_iter(unfinished.map(|round| Event::Lapsed { round: round.number })),
        })
    }

    pub fn phase(&self) -> Phase {
        self.phase
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// How many checks have been started and not yet heard from.
    pub fn running(&self) -> usize {
        self.checks.as_ref().map_or(0, |checks| checks.running)
    }

    /// Does what is due at `now`, and says when to come back.
    pub fn step(&mut self, now: Millis) -> Result<Millis> {
        if let Some(checks) = self.checks.take() {
            self.checks = self.supervise(checks, now)?;
        }
        let round_ends = self.last.map_or(now, |(_, ends_at)| ends_at);
        if self.checks.is_none() && now >= round_ends && self.phase != Phase::Over {
            self.between_rounds(now)?;
        }
        self.announce();
        let next_start = self.checks.as_ref().and_then(|checks| checks.due.last()).map(|(at, _)| *at);
        let next = next_start.or(self.last.map(|(_, ends_at)| ends_at).filter(|ends_at| *ends_at > now));
        let wake = next.unwrap_or(Millis::MAX).min(now + POLL);
        self.checks.iter_mut().for_each(|checks| checks.expected_at = wake);
        Ok(wake)
    }

    /// Waits for a check to end, or else for the time to pass.
    pub fn wait(&mut self, time: Duration) {
        match &mut self.checks {
            Some(checks) => {
                let report = checks.reports.1.recv_timeout(time);
                report.into_iter().for_each(|(cell, report)| checks.record(&self.game, &self.writer, cell, report));
            }
            None => std::thread::sleep(time),
        }
    }

    fn announce(&mut self) {
        if self.announced.replace(self.phase) != Some(self.phase) {
            self.events.push(Event::Phase(self.phase));
        }
    }

    fn between_rounds(&mut self, now: Millis) -> Result<()> {
        let (roster, timing) = (&self.game.roster, self.game.timing);
        let round = self.last.map_or(0, |(round, _)| round + 1);
        // A round that follows another takes its start from that one's end, so that the game does not drift.
        let slack = (timing.round - timing.hold - timing.window()) / 2;
        let starts_at = self.last.map(|(_, end)| end).or(roster.start).filter(|at| (0..=slack).contains(&(now - at)));
        let starts_at = starts_at.unwrap_or(now);
        let played_out = roster.rounds.is_some_and(|rounds| round >= rounds)
            || timing.end.is_some_and(|end| starts_at + timing.round > end);
        let started = round > 0 || roster.start.is_some_and(|start| now >= start);
        let phase = match self.db.snapshot()?.orders()?.wanted {
            // A game that never began stays open to a corrected file.
            _ if played_out && round == 0 => bail!("the game's `end` has passed, and it has not begun"),
            _ if played_out => Phase::Over,
            Some(wanted) => wanted,
            None if started => Phase::Running,
            None => Phase::Waiting,
        };
        if phase == Phase::Running {
            // The round is on disk before any flag of it leaves, so that a restart never puts a flag twice.
            self.writer.submit(Write::Begin { round, starts_at, ends_at: starts_at + timing.round }).wait()?;
            self.last = Some((round, starts_at + timing.round));
            self.checks = Some(self.plan(round, starts_at)?);
        } else if phase != self.phase {
            self.writer.submit(Write::Phase(phase)).wait()?;
        }
        self.phase = phase;
        self.announce();
        self.events.extend((phase == Phase::Running).then_some(Event::Began { round }));
        Ok(())
    }

    fn plan(&mut self, round: u32, starts_at: Millis) -> Result<Checks> {
        let (game, roster) = (&self.game, &self.game.roster);
        let mut earlier: HashMap<_, Vec<_>> = HashMap::new();
        for Deployed { flag, state, .. } in
            self.db.snapshot()?.flags_since(roster, roster.oldest_valid(round))?.into_iter().rev()
        {
            let kept = Kept {
                round: flag.round,
                store: flag.store,
                flag: self.mint.text(flag),
                state: serde_json::from_str(&state)?,
            };
            earlier.entry(roster.cell(flag.team, flag.service)).or_default().push(kept);
        }
        let (mut visits, mut due) = (Vec::new(), Vec::new());
        for cell in 0..roster.cells() {
            let (team, service) = roster.at_cell(cell);
            let flag = |store| self.mint.text(FlagId { round, team, service, store });
            visits.push(Arc::new(Visit {
                site: game.site(team.into(), service.into()),
                round,
                flags: (0..roster.services[usize::from(service)].flagstores).map(flag).collect(),
                earlier: earlier.remove(&cell).unwrap_or_default(),
                flag_pattern: self.flag_pattern.clone(),
            }));
            let latest = game.timing.window() - game.services[usize::from(service)].timeout;
            due.push((starts_at + rand::random_range(0..=latest), cell));
        }
        due.shuffle(&mut rand::rng());
        due.sort_by_key(|(at, _)| -at);
        Ok(Checks {
            round,
            // Half of the slack after the window is for late starts, and half for closing.
            closes_at: starts_at + (game.timing.window() + game.timing.round - game.timing.hold) / 2,
            expected_at: starts_at,
            due,
            results: visits.iter().map(|_| None).collect(),
            visits,
            running: 0,
            starved: 0,
            reports: channel(),
            writes: Vec::new(),
        })
    }

    /// Gives the checks back unless they are over.
    fn supervise(&mut self, mut checks: Checks, now: Millis) -> Result<Option<Checks>> {
        while let Ok((cell, report)) = checks.reports.1.try_recv() {
            checks.record(&self.game, &self.writer, cell, report);
        }
        // A stalled server makes healthy services look slow, and starts others too late to be fair to them.
        let mut away = now - checks.expected_at > AWAY;
        while !away && let Some((_, cell)) = checks.due.pop_if(|(at, _)| *at <= now) {
            let service = usize::from(self.game.roster.at_cell(cell).1);
            let (allowed, left) = (self.game.services[service].timeout, checks.closes_at - now);
            away = left < allowed / 2;
            if !away {
                let deadline = Instant::now() + Duration::from_millis(allowed.min(left) as u64);
                let (visit, checker) = (checks.visits[cell].clone(), self.checkers[service].clone());
                let reports = checks.reports.0.clone();
                self.crew.start(move || drop(reports.send((cell, visit.run(&*checker, deadline)))))?;
                checks.running += 1;
            }
        }
        let round_is_over = self.last.is_some_and(|(_, ends_at)| now >= ends_at);
        if !away && !round_is_over && (checks.running > 0 || !checks.due.is_empty()) {
            return Ok(Some(checks));
        }
        std::mem::take(&mut checks.writes).into_iter().try_for_each(|write| write.wait().map(drop))?;
        if away {
            self.events.push(Event::Lapsed { round: checks.round });
        } else {
            self.conclude(checks, now)?;
        }
        Ok(None)
    }

    fn conclude(&mut self, mut checks: Checks, now: Millis) -> Result<()> {
        for cell in (0..checks.results.len()).filter(|&cell| checks.results[cell].is_none()).collect::<Vec<_>>() {
            let report =
                checks.visits[cell].failed(&Fault::error("the checker was still running when the round ended"));
            checks.record(&self.game, &self.writer, cell, report);
        }
        let (round, results): (_, Vec<_>) = (checks.round, checks.results.into_iter().flatten().collect());
        let count = |status| results.iter().filter(|result| result.measured.status() == status).count();
        let [up, recovering, down] = [Status::Up, Status::Recovering, Status::Down].map(count);
        for (index, service) in (0..).zip(&self.game.roster.services) {
            let mut errors =
                results.iter().filter(|r| r.measured.service == index && r.measured.outcome == Outcome::Error);
            if let Some(first) = errors.next() {
                let (service, detail) = (service.name.clone(), first.note.detail.clone());
                self.events.push(Event::CheckerError { service, teams: errors.count() + 1, detail });
            }
        }
        self.events.extend((checks.starved > 0).then_some(Event::Overloaded { round, checks: checks.starved }));
        self.writer.submit(Write::Results { round, at: now, results }).wait()?;
        self.events.push(Event::Checked { round, up, recovering, down });
        Ok(())
    }
}

impl Checks {
    fn record(&mut self, game: &Game, writer: &GameWriter, cell: usize, report: Report) {
        let Report { outcome, stores, deployed, message, detail, starved } = report;
        self.starved += usize::from(starved);
        let (team, service) = game.roster.at_cell(cell);
        if !deployed.is_empty() {
            let flags = deployed.into_iter().map(|(store, stored)| Deployed {
                flag: FlagId { round: self.round, team, service, store },
                public_id: stored.public_id,
                state: stored.state.to_string(),
            });
            self.writes.push(writer.submit(Write::Flags(flags.collect())));
        }
        let measured = Measured { team, service, outcome, stores };
        self.results[cell] = Some(Checked { measured, note: Note { message, detail } });
        self.running = self.running.saturating_sub(1);
    }
}
