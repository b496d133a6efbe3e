//! Copies that are out of their queue's line, and the locks that bring them back.

use super::*;
use crate::engine::allocation::fill;
use crate::engine::slab::Slab;
use crate::engine::timers::Timer;
use std::hint::cold_path;
use std::ops::{Index, IndexMut};

/// A lock shorter than this gets its own timer at once.
const SHORT_LOCK: Time = SECOND;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Free,
    /// Delayed by its queue.
    Hidden,
    /// On its way to a session, or in its buffer.
    Ahead,
    /// Waits for the JMS client to deliver it again.
    Resting,
    Running,
    /// Its task has ended without settling it.
    Idle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    #[default]
    Unsettled,
    /// Deleted from its queue by this rule.
    Consumed(Rule),
    /// The queue has it back, or has moved it on.
    Returned,
}

#[derive(Clone, Debug, Default)]
pub struct Lease {
    pub(super) entry: Entry,
    pub queue: QueueId,
    pub session: Option<SessionId>,
    pub stage: Stage,
    pub standing: Standing,
    pub ticket: u32,
    /// Deliveries as the consumer counts them.
    pub count: u32,
    /// The breaker's epoch when its flow started.
    pub epoch: u32,
    pub(super) lock_ends: Option<Time>,
    /// Why its message is lost, should it be deleted now.
    pub verdict: Option<Cause>,
}

impl Lease {
    #[inline]
    pub fn is_unsettled(&self) -> bool {
        self.stage != Stage::Free && self.standing == Standing::Unsettled
    }
}

#[derive(Clone, Debug, Default)]
pub struct Leases {
    pub(super) slots: Slab<Lease>,
    tickets: u32,
    pub(super) sweep: Sweep,
}

/// Nearly every lock is released in time, so one timer stands for all that are taken before it fires.
#[derive(Clone, Debug)]
pub(super) struct Sweep {
    due: Time,
    /// The newest lease when it last fired.
    ticket: u32,
}

impl Default for Sweep {
    fn default() -> Self {
        Self { due: NEVER, ticket: 0 }
    }
}

impl Sweep {
    #[inline(always)]
    fn can_cover(&self, lease: &Lease, length: Time) -> bool {
        length >= SHORT_LOCK && lease.ticket > self.ticket
    }

    /// Sets a lease's lock to end so long from now, at most [`NEVER`]. Returns whether it is covered.
    #[inline(always)]
    pub(super) fn lock(&self, lease: &mut Lease, now: Time, length: Time) -> bool {
        lease.lock_ends = Some(now + length);
        self.due <= now + length && self.can_cover(lease, length)
    }
}

impl Index<LeaseId> for Leases {
    type Output = Lease;

    #[inline(always)]
    fn index(&self, id: LeaseId) -> &Lease {
        self.slots.get(id.0).unwrap_or_else(|| unknown_id())
    }
}

impl IndexMut<LeaseId> for Leases {
    #[inline(always)]
    fn index_mut(&mut self, id: LeaseId) -> &mut Lease {
        self.slots.get_mut(id.0).unwrap_or_else(|| unknown_id())
    }
}

impl Leases {
    /// Returns the lease and its ticket. There must be [room](Machine::make_room_for_lease).
    #[inline(always)]
    pub(super) fn open(
        &mut self,
        queue: QueueId,
        entry: Entry,
        session: Option<SessionId>,
        stage: Stage,
    ) -> (LeaseId, u32) {
        let Some((id, lease)) = self.slots.take() else { unknown_id() };
        self.tickets += 1;
        (lease.queue, lease.session, lease.stage, lease.standing) = (queue, session, stage, Standing::Unsettled);
        (lease.ticket, lease.count, lease.epoch) = (self.tickets, entry.deliveries, 0);
        (lease.lock_ends, lease.verdict) = (None, None);
        fill(&mut lease.entry, entry);
        (LeaseId(id), self.tickets)
    }

    /// As if a lease were closed, and opened for the next delivery of its copy. Returns its ticket.
    #[inline(always)]
    pub(super) fn reopen(&mut self, id: LeaseId) -> u32 {
        let Some(lease) = self.slots.get_mut(id.0) else { unknown_id() };
        self.tickets += 1;
        lease.entry.deliveries += 1;
        (lease.stage, lease.ticket, lease.count) = (Stage::Ahead, self.tickets, lease.entry.deliveries);
        lease.lock_ends = None;
        self.tickets
    }

    #[inline(always)]
    fn free(&mut self, id: LeaseId) -> &mut Entry {
        let Some(lease) = self.slots.give_back(id.0) else { unknown_id() };
        (lease.stage, lease.ticket) = (Stage::Free, 0);
        &mut lease.entry
    }

    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn close(&mut self, id: LeaseId) -> Entry {
        std::mem::take(self.free(id))
    }

    /// Closes a lease whose copy nobody wants.
    #[inline(always)]
    pub(super) fn discard(&mut self, id: LeaseId) {
        let entry = self.free(id);
        if let Some(payload) = &mut entry.payload {
            payload.clear();
        }
        if entry.envelope.is_some() {
            cold_path();
            entry.envelope = None;
        }
    }

    /// Makes the lease's timers and tokens stale.
    pub(super) fn renew_ticket(&mut self, id: LeaseId) {
        self.tickets += 1;
        self[id].ticket = self.tickets;
    }

    #[inline]
    pub fn is_current(&self, id: LeaseId, ticket: u32) -> bool {
        self.slots.get(id.0).is_some_and(|lease| lease.ticket == ticket)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (LeaseId, &Lease)> {
        self.slots
            .iter()
            .enumerate()
            .filter(|(_, lease)| lease.stage != Stage::Free)
            .map(|(id, lease)| (id.into(), lease))
    }

    /// Oldest copy first.
    pub(super) fn find(&self, wanted: impl Fn(&Lease) -> bool) -> Vec<LeaseId> {
        let mut found: Vec<LeaseId> = self.iter().filter(|(_, lease)| wanted(lease)).map(|(id, _)| id).collect();
        found.sort_by_key(|&id| self[id].entry.copy);
        found
    }

    pub fn has_locks(&self) -> bool {
        self.iter().any(|(_, lease)| lease.is_unsettled() && lease.lock_ends.is_some())
    }

    pub fn snapshot_bytes(&self) -> usize {
        self.slots.bytes()
    }

    /// What a flow passes to `ack` or `nack`.
    pub(super) fn token(&self, id: LeaseId) -> Value {
        Value::Int(i64::from(self[id].ticket) << 24 | i64::from(id.0))
    }

    pub(super) fn read_token(token: i64) -> (LeaseId, u32) {
        (LeaseId(token as u32 % (1 << 24)), (token >> 24) as u32)
    }
}

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    #[inline]
    pub(in crate::engine) fn is_unsettled(&self, id: LeaseId, ticket: u32) -> bool {
        self.state.leases.is_current(id, ticket) && self.state.leases[id].is_unsettled()
    }

    #[inline(always)]
    pub(super) fn make_room_for_lease(&mut self) {
        if self.state.leases.slots.is_full() {
            cold_path();
            self.state.leases.slots.grow();
            self.check_size();
        }
    }

    /// Returns the lease and its ticket.
    pub(super) fn open_lease(
        &mut self,
        queue: QueueId,
        entry: Entry,
        session: Option<SessionId>,
        stage: Stage,
    ) -> (LeaseId, u32) {
        self.make_room_for_lease();
        self.state.leases.open(queue, entry, session, stage)
    }

    /// Sets a lease's lock to end so long from now.
    pub(super) fn lock(&mut self, id: LeaseId, length: Time) {
        let (Leases { slots, sweep, .. }, length) = (&mut self.state.leases, length.min(NEVER));
        if slots.get_mut(id.0).is_some_and(|lease| !sweep.lock(lease, self.state.now, length)) {
            self.time_lock(id, length);
        }
    }

    #[cold]
    pub(super) fn time_lock(&mut self, id: LeaseId, length: Time) {
        let (leases, now) = (&mut self.state.leases, self.state.now);
        if leases.sweep.can_cover(&leases[id], length) {
            leases.sweep.due = now.saturating_add(length);
            self.state.timers.at(now, leases.sweep.due, Timer::LockSweep);
        } else {
            self.set_lock_timer(id);
        }
    }

    /// Gives a timer to each lock that was taken since the last sweep and is still held.
    pub(in crate::engine) fn sweep_locks(&mut self) {
        let leases = &mut self.state.leases;
        let swept = std::mem::replace(&mut leases.sweep, Sweep { due: NEVER, ticket: leases.tickets });
        for id in leases.find(|lease| lease.ticket > swept.ticket && lease.is_unsettled()) {
            self.set_lock_timer(id);
        }
    }

    pub(super) fn set_lock_timer(&mut self, id: LeaseId) {
        let lease = &self.state.leases[id];
        if let Some(ends) = lease.lock_ends {
            self.state.timers.at(self.state.now, ends, Timer::LockEnd(id, lease.ticket));
        }
    }

    pub(in crate::engine) fn end_lock(&mut self, id: LeaseId) {
        let (lease, now) = (&self.state.leases[id], self.state.now);
        if lease.lock_ends.is_some_and(|ends| ends <= now) {
            let queue = lease.queue;
            self.give_back(id, Rule::LockExpired);
            self.dispatch(queue);
        }
    }
}
