//! Time to live. A queue has one timer, for the message that expires first.

use super::*;
use crate::engine::ledger::Ledger;
use crate::engine::timers::Timer;

/// A queue deeper than this, whose messages expire out of order, is searched at most once a second.
const DEEP: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Watch {
    due: Option<Time>,
    latest: Time,
    /// The backlog does not expire from its front alone.
    is_mixed: bool,
}

impl Queue {
    fn first_expiry(&self) -> Option<Time> {
        let front = self.backlog.first().map(|entry| entry.expires);
        let backlog = if self.expiry.is_mixed { Some(self.backlog.first_expiry()) } else { front };
        let parked = self.groups.values().flat_map(|group| group.parked.values());
        let loose = self.returned.values().chain(parked).map(|entry| entry.expires);
        loose.chain(backlog).min().filter(|&first| first < NEVER)
    }

    fn take_expired(&mut self, now: Time, ledger: &mut Ledger) -> Vec<Entry> {
        let mut expired = Vec::new();
        for loose in self.groups.values_mut().map(|group| &mut group.parked).chain([&mut self.returned]) {
            expired.extend(loose.extract_if(.., |_, entry| entry.expires <= now).map(|(_, entry)| entry));
        }
        if self.expiry.is_mixed {
            expired.append(&mut self.backlog.take_expired(now, ledger));
        }
        while self.backlog.first().is_some_and(|entry| entry.expires <= now) {
            expired.extend(self.backlog.pop(ledger));
        }
        expired
    }
}

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    /// Notes the lifetime of a copy that is about to wait in its queue.
    #[inline(always)]
    pub(super) fn watch_expiry(&mut self, id: QueueId, expires: Time, joins_backlog: bool) {
        let queue = &mut self.state.queues[id];
        if joins_backlog {
            queue.expiry.is_mixed =
                !queue.backlog.is_empty() && (queue.expiry.is_mixed || expires < queue.expiry.latest);
            queue.expiry.latest = expires;
        }
        if expires < queue.expiry.due.unwrap_or(NEVER) {
            self.set_expiry_timer(id, expires);
        }
    }

    #[inline(never)]
    fn set_expiry_timer(&mut self, id: QueueId, expires: Time) {
        let queue = &mut self.state.queues[id];
        let coarseness = if queue.expiry.is_mixed && queue.backlog.len() > DEEP { SECOND } else { 1 };
        let due = expires.next_multiple_of(self.program.queues[id].profile.expiry_sweep.max(coarseness));
        if queue.expiry.due.is_none_or(|set| due < set) {
            queue.expiry.due = Some(due);
            self.state.timers.at(self.state.now, due, Timer::Expiry(id));
        }
    }

    /// If the message that the timer was set for has gone, sets it for the next.
    pub(in crate::engine) fn has_expired(&mut self, id: QueueId, now: Time) -> bool {
        let queue = &mut self.state.queues[id];
        if queue.expiry.due.take_if(|due| *due <= now).is_none() {
            return false;
        }
        let first = queue.first_expiry();
        first.filter(|&first| first > now).inspect(|&first| self.set_expiry_timer(id, first));
        first.is_some_and(|first| first <= now)
    }

    pub(in crate::engine) fn expire_due(&mut self, id: QueueId) {
        for entry in self.state.queues[id].take_expired(self.state.now, &mut self.state.ledger) {
            self.lift(id, &entry);
            self.expire(id, entry);
        }
        self.state.queues[id].first_expiry().inspect(|&first| self.set_expiry_timer(id, first));
    }

    /// Takes over a hold on the copy's record.
    pub(super) fn expire(&mut self, queue: QueueId, entry: Entry) {
        if self.program.queues[queue].profile.dead_letters_expired {
            return self.give_up(queue, entry, Cause::of(Rule::ExpiredToDeadLetter));
        }
        self.count_removal(queue, entry.record, entry.copy, Rule::TimeToLive, None);
        self.release_as(entry.record, Fate::Expired, Cause::of(Rule::TimeToLive).in_queue(queue));
    }

    /// Whether expiry here is a delay on the way to a consumer, and so more than the end of a stored message.
    pub(in crate::engine) fn expiry_feeds_a_flow(&self, id: QueueId) -> bool {
        let plan = &self.program.queues[id];
        let is_consumed = |grave: QueueId| grave != id && self.program.queues[grave].rest == Fate::Pending;
        plan.profile.dead_letters_expired
            && plan.dead_letter.is_some_and(is_consumed)
            && self.state.queues[id].has_waiting()
    }
}
