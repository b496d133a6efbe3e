//! Messages counted by fate, and by what caused it.

use super::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Index;

/// How many messages were sent, and what has become of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub sent: u64,
    pub pending: u64,
    pub lost: u64,
    pub expired: u64,
    pub dead_lettered: u64,
    pub parked: u64,
    pub failed: u64,
    pub completed: u64,
    /// Messages with a write that committed more than once.
    pub duplicated: u64,
    /// Messages whose write committed after that of a later one with the same ordering key.
    pub reordered: u64,
}

impl Totals {
    #[inline(always)]
    pub fn count(mut self, fate: Fate) -> u64 {
        *self.of(fate)
    }

    #[inline]
    pub(crate) fn of(&mut self, fate: Fate) -> &mut u64 {
        match fate {
            Fate::Pending => &mut self.pending,
            Fate::Lost => &mut self.lost,
            Fate::Expired => &mut self.expired,
            Fate::DeadLettered => &mut self.dead_lettered,
            Fate::Parked => &mut self.parked,
            Fate::Failed => &mut self.failed,
            Fate::Completed => &mut self.completed,
        }
    }
}

/// The messages that have one fate for one cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    pub fate: Fate,
    pub cause: Cause,
    pub count: u64,
    /// The first of them.
    pub example: u64,
}

/// Indexes the tallies.
pub type Verdict = u32;
pub const COMPLETED: Verdict = 0;

#[derive(Clone, Debug)]
pub struct Tallies {
    pub all: Vec<Tally>,
    verdicts: BTreeMap<(Fate, Cause), Verdict>,
    /// In an outage message after message gets the same one.
    last: Verdict,
}

impl Default for Tallies {
    fn default() -> Self {
        let completed = Tally { fate: Fate::Completed, cause: Cause::of(Rule::Finished), count: 0, example: 0 };
        Self { all: vec![completed], verdicts: BTreeMap::new(), last: COMPLETED }
    }
}

impl Index<Verdict> for Tallies {
    type Output = Tally;

    #[inline(always)]
    fn index(&self, verdict: Verdict) -> &Tally {
        &self.all[verdict as usize]
    }
}

impl Tallies {
    #[inline(always)]
    pub fn verdict(&mut self, fate: Fate, cause: Cause) -> Verdict {
        let last = &self[self.last];
        if last.fate != fate || last.cause != cause {
            self.last = self.find_or_add(fate, cause);
        }
        self.last
    }

    #[inline(never)]
    fn find_or_add(&mut self, fate: Fate, cause: Cause) -> Verdict {
        *self.verdicts.entry((fate, cause)).or_insert_with(|| {
            self.all.push(Tally { fate, cause, count: 0, example: 0 });
            self.all.len() as Verdict - 1
        })
    }
}
