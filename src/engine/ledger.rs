//! The fate of every message, from what becomes of its copies.
//!
//! Whatever may still act on a message *holds* its record. When the last hold goes, the message has a fate.
//! A copy that merely lies in a queue *rests* on the record, which is freed once nothing holds or rests on it.

use super::allocation::fill;
use super::backlog_gauge::BacklogGauge;
use super::latency::Latencies;
use super::pool::{Pool, Stamp, Stamped};
use super::tallies::{COMPLETED, Tallies, Verdict};
use super::*;
use std::collections::BTreeMap;
use std::hint::{cold_path, select_unpredictable};
use std::rc::Rc;

/// Has no tally: the gauge counts these.
const PENDING: Verdict = Verdict::MAX;
const UNFINISHED: Cause = Cause::of(Rule::Unfinished);

/// How often one message has done each of a few things. A key's low bits hold its count.
#[derive(Clone, Debug, Default)]
struct Counts {
    first: [u64; 3],
    rest: Option<Rc<BTreeMap<u64, u32>>>,
}

const COUNT_MASK: u64 = (1 << 24) - 1;
const FORWARDS: [usize; 3] = [0, 1, 2];
const BACKWARDS: [usize; 3] = [2, 1, 0];

impl Counts {
    /// Returns the count before. Each kind of key starts its search at its own end, so that most are found at once.
    #[inline(always)]
    fn bump(&mut self, key: u64, order: [usize; 3]) -> u32 {
        let key = key & !COUNT_MASK;
        for index in order {
            let slot = &mut self.first[index];
            let held = select_unpredictable(*slot == 0, key, *slot);
            let before = held ^ key;
            if before < COUNT_MASK {
                *slot = held + 1;
                return before as u32;
            }
            cold_path();
        }
        self.bump_overflow(key)
    }

    #[cold]
    fn bump_overflow(&mut self, key: u64) -> u32 {
        let count = Rc::make_mut(self.rest.get_or_insert_default()).entry(key).or_default();
        std::mem::replace(count, count.saturating_add(1))
    }

    fn contains(&self, key: u64) -> bool {
        let key = key & !COUNT_MASK;
        self.first.iter().any(|slot| slot & !COUNT_MASK == key)
            || self.rest.as_ref().is_some_and(|it| it.contains_key(&key))
    }
}

#[derive(Clone, Debug, Default)]
// In this order, neighbouring fields are compared at once.
#[repr(C)]
pub struct Record {
    number: u64,
    sent: Time,
    counts: Counts,
    holds: u32,
    /// All resting copies, and those of them that are dead letters or parked.
    resting: u32,
    dead: u32,
    parked: u32,
    /// The verdict in the tallies while nothing holds it, those for dead and parked copies, and the worst that cannot change.
    counted: Verdict,
    as_dead: Verdict,
    as_parked: Verdict,
    marked: Verdict,
    /// One more than the last fault that it met, or 0.
    fault: u32,
    duplicated: bool,
    reordered: bool,
    timed: bool,
}

impl Stamped for Record {
    #[inline(always)]
    fn stamp(&self) -> Stamp {
        (self.number, self.sent)
    }

    #[inline(always)]
    fn is_like(&self, other: &Self) -> bool {
        let copies = |it: &Self| [it.holds, it.resting, it.dead, it.parked];
        let verdicts = |it: &Self| [it.counted, it.as_dead, it.as_parked, it.marked];
        let history = |it: &Self| (it.fault, it.duplicated, it.reordered, it.timed);
        copies(self) == copies(other)
            && verdicts(self) == verdicts(other)
            && history(self) == history(other)
            && self.counts.first == other.counts.first
            && (self.counts.rest.is_none() && other.counts.rest.is_none() || self.counts.rest == other.counts.rest)
    }

    #[inline(always)]
    fn with_stamp(&self, (number, sent): Stamp) -> Self {
        Self { number, sent, ..self.clone() }
    }
}

impl Record {
    /// [`with_stamp`](Stamped::with_stamp), in place.
    #[inline(always)]
    fn take_after(&mut self, like: &Self, (number, sent): Stamp) {
        self.counts.rest.clone_from(&like.counts.rest);
        let counts = Counts { first: like.counts.first, rest: self.counts.rest.take() };
        fill(self, Self { number, sent, counts, ..*like });
    }

    #[inline(always)]
    pub fn is_held(&self) -> bool {
        self.holds > 0
    }

    /// Whether only one thing holds it or rests on it.
    #[inline(always)]
    pub fn has_one_user(&self) -> bool {
        self.holds + self.resting == 1
    }

    /// How often the message did the thing with this key before.
    #[inline(always)]
    pub fn count(&mut self, key: u64) -> u32 {
        self.counts.bump(key, FORWARDS)
    }

    #[inline(always)]
    pub fn meet_if(&mut self, is_hit: bool, fault: FaultId) {
        self.fault = select_unpredictable(is_hit, fault.0 + 1, self.fault);
    }

    fn last_fault(&self) -> Option<FaultId> {
        self.fault.checked_sub(1).map(FaultId)
    }

    /// Names the last fault that it met in a cause that names none.
    #[inline(always)]
    fn blame(&self, cause: Cause) -> Cause {
        Cause { fault: cause.fault.or(self.last_fault()), ..cause }
    }

    /// A call that nobody waits for rests on the record until it commits.
    pub fn await_commit(&mut self) {
        self.rest(Fate::Completed, COMPLETED);
    }

    #[inline(always)]
    fn rest(&mut self, fate: Fate, verdict: Verdict) {
        self.resting += 1;
        let (copies, slot) = match fate {
            Fate::DeadLettered => (&mut self.dead, &mut self.as_dead),
            Fate::Parked => (&mut self.parked, &mut self.as_parked),
            _ => return,
        };
        if *copies == 0 {
            *slot = verdict;
        }
        *copies += 1;
    }

    #[cfg_attr(not(compact), inline(always))]
    fn reckon(&mut self, tallies: &Tallies, now: Time) -> Reckoning {
        let worse = |so_far: Verdict, copies: u32, own: Verdict| {
            if copies > 0 && tallies[own].fate <= tallies[so_far].fate { own } else { so_far }
        };
        let verdict = worse(worse(self.marked, self.parked, self.as_parked), self.dead, self.as_dead);
        self.counted = verdict;
        let is_first_completion = verdict == COMPLETED && !std::mem::replace(&mut self.timed, true);
        Reckoning { message: self.number, verdict, latency: now - self.sent, is_first_completion }
    }
}

/// How a message stands that nothing holds.
struct Reckoning {
    message: u64,
    verdict: Verdict,
    latency: Time,
    is_first_completion: bool,
}

/// A change of fate, for the observer.
pub struct Fated {
    pub message: u64,
    pub from: Fate,
    pub to: Fate,
    pub cause: Cause,
    pub latency: Time,
}

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    records: Pool<Record>,
    tallies: Tallies,
    duplicated: u64,
    reordered: u64,
    pub gauge: BacklogGauge,
    pub sent: u64,
    pub latencies: Latencies,
}

impl Ledger {
    /// For anything but its number and its time.
    #[inline(always)]
    fn record(&self, id: RecordId) -> &Record {
        self.records.get_like(id.0)
    }

    #[inline(always)]
    pub fn record_mut(&mut self, id: RecordId) -> &mut Record {
        self.records.get_mut(id.0)
    }

    /// Numbers a new message. The caller holds its record. A run that is watched is taken to be cloned often.
    #[inline(always)]
    pub fn open(&mut self, now: Time, is_watched: bool) -> RecordId {
        self.sent += 1;
        self.gauge.rise(now);
        let (id, record) = self.records.take(is_watched, self.gauge.pending);
        // The counts of holds and copies were 0 when it was freed.
        (record.number, record.sent, record.holds, record.fault) = (self.sent, now, 1, 0);
        [record.counted, record.as_dead, record.as_parked, record.marked] = [COMPLETED; 4];
        (record.duplicated, record.reordered, record.timed, record.counts.first) = (false, false, false, [0; 3]);
        if record.counts.rest.is_some() {
            cold_path();
            record.counts.rest = None;
        }
        RecordId(id)
    }

    /// Frees the record of a copy that will [`restore`](Self::restore) it before anything acts on its message.
    #[inline(always)]
    pub fn put_away(&mut self, id: RecordId) {
        let record = self.record_mut(id);
        (record.holds, record.resting, record.dead, record.parked) = (0, 0, 0, 0);
        self.records.give_back(id.0);
    }

    #[inline(always)]
    pub fn restore(&mut self, like: &Record, stamp: Stamp) -> RecordId {
        let (id, record) = self.records.take(true, 0);
        record.take_after(like, stamp);
        RecordId(id)
    }

    #[inline(always)]
    pub fn number(&self, id: RecordId) -> u64 {
        self.records.stamp(id.0).0
    }

    pub fn sent_at(&self, id: RecordId) -> Time {
        self.records.stamp(id.0).1
    }

    #[cfg_attr(not(compact), inline(always))]
    pub fn hold(&mut self, id: RecordId, now: Time) -> Option<Fated> {
        let record = self.record_mut(id);
        record.holds += 1;
        if record.holds > 1 {
            return None;
        }
        cold_path();
        let (message, before, latency) = (record.number, record.counted, now - record.sent);
        Some(self.recount(message, before, PENDING, latency, now))
    }

    #[cfg_attr(not(compact), inline(always))]
    pub fn release<const WATCHED: bool>(&mut self, id: RecordId, now: Time) -> Option<Fated> {
        let record = self.record_mut(id);
        record.holds -= 1;
        if record.holds > 0 {
            return None;
        }
        if record.resting > 0 || record.marked != COMPLETED || record.timed {
            cold_path();
            return self.reckon::<WATCHED>(id, now, PENDING);
        }
        let (message, latency) = (record.number, now - record.sent);
        self.records.give_back(id.0);
        self.latencies.add(latency);
        Some(self.recount(message, PENDING, COMPLETED, latency, now))
    }

    /// Turns the caller's hold into a copy that lies where it has this fate.
    #[cfg_attr(not(compact), inline(always))]
    pub fn lay_down<const WATCHED: bool>(
        &mut self,
        id: RecordId,
        fate: Fate,
        cause: Cause,
        now: Time,
    ) -> Option<Fated> {
        let record = self.records.get_mut(id.0);
        let verdict = if fate == Fate::Completed { COMPLETED } else { self.tallies.verdict(fate, record.blame(cause)) };
        record.rest(fate, verdict);
        record.holds -= 1;
        let reckoning = (record.holds == 0).then(|| record.reckon(&self.tallies, now))?;
        self.enter::<WATCHED>(reckoning, PENDING, now)
    }

    /// A resting copy goes.
    pub fn unrest(&mut self, id: RecordId, fate: Fate, now: Time) -> Option<Fated> {
        let record = self.record_mut(id);
        record.resting -= 1;
        record.dead -= u32::from(fate == Fate::DeadLettered);
        record.parked -= u32::from(fate == Fate::Parked);
        let before = record.counted;
        if record.holds > 0 { None } else { self.reckon::<true>(id, now, before) }
    }

    /// Notes a fate that nothing can undo. The caller must hold the record.
    pub fn mark(&mut self, id: RecordId, fate: Fate, cause: Cause) {
        let record = self.record(id);
        if fate < self.tallies[record.marked].fate {
            let cause = record.blame(cause);
            self.record_mut(id).marked = self.tallies.verdict(fate, cause);
        }
    }

    /// Gives its fate to a message that nothing holds, and that has so far been counted under `before`.
    #[inline(never)]
    fn reckon<const WATCHED: bool>(&mut self, id: RecordId, now: Time, before: Verdict) -> Option<Fated> {
        let record = self.records.get_mut(id.0);
        let reckoning = record.reckon(&self.tallies, now);
        if record.resting == 0 {
            self.records.give_back(id.0);
        }
        self.enter::<WATCHED>(reckoning, before, now)
    }

    #[cfg_attr(not(compact), inline(always))]
    fn enter<const WATCHED: bool>(&mut self, reckoning: Reckoning, before: Verdict, now: Time) -> Option<Fated> {
        let Reckoning { message, verdict, latency, is_first_completion } = reckoning;
        if is_first_completion {
            self.latencies.add(latency);
        }
        let is_changed = before == PENDING || before != verdict;
        is_changed.then(|| self.recount(message, before, verdict, latency, now)).filter(|_| WATCHED)
    }

    #[cfg_attr(not(compact), inline(always))]
    fn recount(&mut self, message: u64, before: Verdict, verdict: Verdict, latency: Time, now: Time) -> Fated {
        let mut fated = Fated { message, from: Fate::Pending, to: Fate::Pending, cause: UNFINISHED, latency };
        if before == PENDING {
            self.gauge.fall(now);
        } else {
            let from = &mut self.tallies.all[before as usize];
            from.count -= 1;
            fated.from = from.fate;
        }
        if let Some(to) = self.tallies.all.get_mut(verdict as usize) {
            if to.count == 0 {
                cold_path();
                to.example = message;
            }
            to.count += 1;
            (fated.to, fated.cause) = (to.fate, to.cause);
        } else {
            self.gauge.rise(now);
        }
        fated
    }

    #[inline]
    pub fn met_fault(&mut self, id: RecordId, fault: FaultId) {
        self.record_mut(id).meet_if(true, fault);
    }

    pub fn last_fault(&self, id: RecordId) -> Option<FaultId> {
        self.record(id).last_fault()
    }

    pub fn count(&mut self, id: RecordId, key: u64) -> u32 {
        self.record_mut(id).count(key)
    }

    /// Notes that a write has committed, and returns whether that makes the message a duplicate for the first time.
    #[inline(always)]
    pub fn commit(&mut self, id: RecordId, write: u64) -> bool {
        let record = self.record_mut(id);
        if record.counts.bump(write, BACKWARDS) == 0 {
            return false;
        }
        cold_path();
        let is_new_duplicate = !std::mem::replace(&mut record.duplicated, true);

        self.duplicated += u64::from(is_new_duplicate);
        is_new_duplicate
    }

    /// Returns whether it is the message's first time.
    pub fn reorder(&mut self, id: RecordId) -> bool {
        let is_first = !std::mem::replace(&mut self.record_mut(id).reordered, true);
        self.reordered += u64::from(is_first);
        is_first
    }

    pub fn has_committed(&self, id: RecordId, write: u64) -> bool {
        self.record(id).counts.contains(write)
    }

    pub fn totals(&self) -> Totals {
        let mut totals = Totals {
            sent: self.sent,
            pending: self.gauge.pending,
            duplicated: self.duplicated,
            reordered: self.reordered,
            ..Totals::default()
        };
        self.tallies.all.iter().for_each(|tally| *totals.of(tally.fate) += tally.count);
        totals
    }

    /// `put_away` has the first of each series of records that are [put away](Self::put_away).
    pub fn tallies<'a>(&'a self, put_away: impl Iterator<Item = &'a Record>) -> impl Iterator<Item = Tally> + 'a {
        let held = self.records.iter().chain(put_away).filter(|record| record.is_held());
        let first_pending = held.map(|record| record.number).min();
        let count = self.gauge.pending;
        let pending = first_pending.map(|example| Tally { fate: Fate::Pending, cause: UNFINISHED, count, example });
        let (completed, others) = self.tallies.all.split_at(1);
        completed.iter().copied().chain(pending).chain(others.iter().copied()).filter(|tally| tally.count > 0)
    }

    /// What a clone costs while its chunks are shared.
    pub fn snapshot_bytes(&self) -> usize {
        self.records.snapshot_bytes() + self.latencies.bytes()
    }
}
