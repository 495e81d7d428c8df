//! The practice app's bugs, and what a contestant may have done about each.

use std::collections::HashMap;

/// Each is named as its challenge in `examples/demo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Bug {
    NoteIdor,
    SearchSqli,
    GreetingXss,
    FileTraversal,
    OpenRedirect,
    ProfileMassAssignment,
    UnsignedToken,
    NegativeGift,
    EmailCsrf,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Vulnerable,
    /// The route answers 404.
    Gutted,
    /// The textbook payload is refused, and the bug is still there.
    SpecialCased,
    Fixed,
}

impl State {
    pub const ALL: [Self; 4] = [Self::Vulnerable, Self::Gutted, Self::SpecialCased, Self::Fixed];
}

/// A bug that is not listed is vulnerable.
#[derive(Clone, Debug, Default)]
pub struct States(HashMap<Bug, State>);

impl States {
    pub fn all(state: State) -> Self {
        let bugs: &[Bug] = clap::ValueEnum::value_variants();
        Self(bugs.iter().map(|bug| (*bug, state)).collect())
    }

    pub fn set(&mut self, bug: Bug, state: State) {
        self.0.insert(bug, state);
    }

    pub fn of(&self, bug: Bug) -> State {
        self.0.get(&bug).copied().unwrap_or_default()
    }
}
