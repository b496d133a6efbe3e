//! A queue's stored messages: putting them in, and choosing the next to hand out.

use super::backlog::Backlog;
use super::lease::Stage;
use super::*;
use crate::engine::flow::{Resume, Waiter};
use crate::engine::ledger::{Ledger, Record};
use crate::engine::plan::{Destination, QueuePlan};
use crate::engine::timers::Timer;
use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::hint::cold_path;

/// A FIFO queue has at most so many messages of one group in flight.
const GROUP_IN_FLIGHT: u32 = 10;
/// How long a FIFO queue remembers an id.
const ID_MEMORY: Time = 300 * SECOND;

#[derive(Clone, Debug, Default)]
pub struct Queue {
    pub(super) backlog: Backlog,
    /// Those that came back, by age. They go before the backlog.
    pub(super) returned: BTreeMap<u64, Entry>,
    pub(super) groups: BTreeMap<u64, Group>,
    /// Numbers the fetches; a group's messages in flight all belong to one.
    pub(super) batch: u64,
    ids: BTreeMap<Key, Time>,
    /// The session whose turn is next.
    pub(super) turn: usize,
    /// Tasks that wait for a message, and for room.
    pub(super) takers: VecDeque<Waiter>,
    pub(super) senders: VecDeque<Waiter>,
    pub(super) expiry: expiry::Watch,
    /// The envelope of its last dead letter that had none before. The next such can share it.
    pub(super) bare_obituary: Option<Rc<Envelope>>,
    pub depth: u64,
    pub deliveries: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    in_flight: u32,
    batch: u64,
    /// Passed over while the group was busy.
    pub(super) parked: BTreeMap<u64, Entry>,
}

impl Queue {
    #[inline]
    pub(super) fn has_waiting(&self) -> bool {
        !self.backlog.is_empty() || !self.returned.is_empty()
    }

    /// Whether neither a message nor a task waits in it.
    #[inline(always)]
    pub(super) fn is_clear(&self) -> bool {
        !self.has_waiting() && self.takers.is_empty()
    }

    fn pop(&mut self, ledger: &mut Ledger) -> Option<Entry> {
        self.returned.pop_first().map(|entry| entry.1).or_else(|| self.backlog.pop(ledger))
    }

    /// The oldest message whose group is free.
    fn pop_in_order(&mut self, ledger: &mut Ledger) -> Option<Entry> {
        loop {
            let key = self.returned.values().next().or(self.backlog.first())?.read(|it| it.group);
            let (batch, is_only_group) = (self.batch, self.groups.len() <= 1 && key == 0);
            let group = self.groups.entry(key).or_default();
            let is_busy = group.in_flight > 0 && (group.batch != batch || group.in_flight >= GROUP_IN_FLIGHT);
            if is_busy && is_only_group {
                return None;
            }
            let entry = self.pop(ledger)?;
            let group = self.groups.get_mut(&key)?;
            group.parked.insert(entry.copy, entry);
            if !is_busy {
                (group.in_flight, group.batch) = (group.in_flight + 1, batch);
                return group.parked.pop_first().map(|entry| entry.1);
            }
        }
    }

    /// A message that its consumer keeps for redelivery is still in flight.
    pub(super) fn rejoin_group(&mut self, key: u64) {
        self.groups.entry(key).or_default().in_flight += 1;
    }

    #[inline(never)]
    pub(super) fn leave_group(&mut self, key: u64) {
        let Some(group) = self.groups.get_mut(&key) else { return };
        group.in_flight -= 1;
        if group.in_flight == 0 {
            self.returned.extend((0..GROUP_IN_FLIGHT).map_while(|_| group.parked.pop_first()));
            if group.parked.is_empty() && key != 0 {
                self.groups.remove(&key);
            }
        }
    }

    /// Takes out every message that no consumer holds, oldest first.
    pub(super) fn take_waiting(&mut self, ledger: &mut Ledger) -> Vec<Entry> {
        self.groups.values_mut().for_each(|group| self.returned.append(&mut group.parked));
        std::iter::from_fn(|| self.pop(ledger)).collect()
    }

    #[inline(never)]
    fn is_repeat(&mut self, id: &Key, now: Time) -> bool {
        if self.ids.len().is_power_of_two() {
            self.ids.retain(|_, seen| now - *seen < ID_MEMORY);
        }
        let is_repeat = self.ids.get(id).is_some_and(|seen| now - seen < ID_MEMORY);
        if !is_repeat {
            self.ids.insert(id.clone(), now);
        }
        is_repeat
    }

    pub fn records_put_away(&self) -> impl Iterator<Item = &Record> {
        self.backlog.records_put_away()
    }

    pub fn snapshot_bytes(&self) -> usize {
        let loose =
            self.returned.len() + self.ids.len() + self.groups.values().map(|it| it.parked.len()).sum::<usize>();
        size_of::<Self>() + self.backlog.snapshot_bytes() + loose * 2 * size_of::<Entry>()
    }
}

impl State {
    pub fn queue_contents(&self, id: QueueId) -> impl Iterator<Item = Stored> + '_ {
        let queue = &self.queues[id];
        let leased = self.leases.iter().filter(|(_, lease)| lease.queue == id && lease.is_unsettled());
        // The leases are every queue's, so a queue that has none does not search them.
        let leased = leased.take(queue.depth as usize - queue.backlog.len() - queue.returned.len());
        let parked = queue.groups.values().flat_map(|group| group.parked.values());
        let mut loose: Vec<(&Entry, bool)> =
            leased.map(|(_, lease)| (&lease.entry, lease.stage != Stage::Hidden)).collect();
        loose.extend(queue.returned.values().chain(parked).map(|entry| (entry, false)));
        loose.sort_by_key(|(entry, _)| entry.copy);
        let loose =
            loose.into_iter().map(|(entry, held)| ((self.ledger.number(entry.record), Cow::Borrowed(entry)), held));
        loose.chain(queue.backlog.iter(&self.ledger).map(|waiting| (waiting, false))).map(|((message, entry), held)| {
            let (payload, properties, address) =
                (entry.payload(message), entry.properties(), entry.read(|it| it.address.clone()));
            Stored { message, copy: entry.copy, payload, properties, deliveries: entry.deliveries, held, address }
        })
    }
}

#[inline(always)]
fn published_from(place: Place) -> Cause {
    Cause { site: if let Place::Site(site) = place { Some(site) } else { None }, ..Cause::of(Rule::Published) }
}

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    /// Gives a message to a queue, or to each subscriber of a topic. Takes over a hold on its record.
    pub(in crate::engine) fn distribute(
        &mut self,
        record: RecordId,
        to: &Destination,
        payload: Option<Value>,
        envelope: Option<Rc<Envelope>>,
        from: Place,
    ) {
        match to {
            &Destination::Queue(queue) => self.send_to_queue(record, queue, payload, envelope, from),
            Destination::Topic { topic, queues, elsewhere } => {
                let entry = Entry { payload, envelope, record, ..Entry::default() };
                self.fan_out(entry, Place::Topic(*topic), queues, *elsewhere, published_from(from))
            }
        }
    }

    #[cfg_attr(not(compact), inline(always))]
    pub(in crate::engine) fn send_to_queue(
        &mut self,
        record: RecordId,
        queue: QueueId,
        payload: Option<Value>,
        envelope: Option<Rc<Envelope>>,
        from: Place,
    ) {
        let entry = Entry { payload, envelope, record, ..Entry::default() };
        self.enqueue_inline(queue, entry, from, || published_from(from).in_queue(queue));
    }

    #[inline(never)]
    pub(super) fn fan_out(&mut self, entry: Entry, from: Place, queues: &[QueueId], elsewhere: bool, cause: Cause) {
        let mut is_routed = elsewhere;
        for &queue in queues {
            let plan = &self.program.queues[queue];
            if !plan.is_temporary || plan.sessions.iter().any(|&session| self.state.sessions[session].is_open) {
                is_routed = true;
                self.hold(entry.record);
                self.enqueue_inline(queue, entry.share(), from, || cause.in_queue(queue));
            }
        }
        if !is_routed {
            self.state.ledger.mark(entry.record, Fate::Lost, Cause { rule: Rule::Unrouted, ..cause });
        }
        self.release(entry.record);
    }

    /// Stores a new copy. Takes over a hold on its record; `cause` is why it lies here, should it come to rest.
    pub(super) fn enqueue(&mut self, id: QueueId, entry: Entry, from: Place, cause: Cause) {
        self.enqueue_inline(id, entry, from, || cause);
    }

    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn enqueue_inline(&mut self, id: QueueId, mut entry: Entry, from: Place, cause: impl Fn() -> Cause) {
        let plan = &self.program.queues[id];
        let mut terms = (plan.ttl.map_or(NEVER, |ttl| self.state.now.saturating_add(ttl)), plan.delivery_delay);
        if entry.expires != 0 || entry.envelope.is_some() {
            match self.terms_of(id, entry.envelope.as_deref(), entry.expires) {
                Some(own) => terms = own,
                None => return self.drop_repeat(entry.moved(), cause()),
            }
        }
        let delay;
        ((entry.expires, delay), entry.copy, entry.deliveries) = (terms, self.state.next_serial(), 0);
        self.state.stored += 1;
        self.state.queues[id].depth += 1;
        self.tell_about(entry.record, |this| {
            let payload = entry.payload(this.state.ledger.number(entry.record));
            Happening::Enqueued { queue: id, copy: entry.copy, from, payload, properties: entry.properties() }
        });
        if delay > 0 {
            cold_path();
            return self.hide(id, entry.moved(), delay, cause());
        }
        self.offer(id, plan, entry, cause);
    }

    /// When a new copy expires, and how long it is hidden; `None` if the queue has seen its id. `born` is 0 if its
    /// lifetime starts now, and else one more than when it did.
    #[cfg_attr(not(compact), inline(always))]
    fn terms_of(&mut self, id: QueueId, envelope: Option<&Envelope>, born: Time) -> Option<(Time, Time)> {
        let (plan, now) = (&self.program.queues[id], self.state.now);
        let (mut ttl, mut delay) = (plan.ttl, plan.delivery_delay);
        if let Some(envelope) = envelope {
            if plan.fifo && envelope.id.as_ref().is_some_and(|key| self.state.queues[id].is_repeat(key, now)) {
                return None;
            }
            ttl = ttl.into_iter().chain(envelope.ttl.filter(|_| ttl.is_some() || !plan.profile.needs_own_ttl)).min();
            delay = envelope.delay.filter(|_| !plan.fifo).unwrap_or(delay);
        }
        Some((ttl.map_or(NEVER, |ttl| born.checked_sub(1).unwrap_or(now).saturating_add(ttl)), delay))
    }

    #[cold]
    fn drop_repeat(&mut self, entry: Entry, cause: Cause) {
        let site = cause.site.unwrap_or_default();
        self.tell_about(entry.record, |_| Happening::Decided { site, rule: Rule::RepeatedId });
        self.release(entry.record);
    }

    /// Hands a copy straight to a consumer if nothing is ahead of it, and else makes it wait. Takes over its hold.
    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn offer(&mut self, id: QueueId, plan: &QueuePlan, entry: Entry, cause: impl Fn() -> Cause) {
        let is_clear = self.state.queues[id].is_clear();
        if is_clear
            && let Some(only) = plan.only_session
            && self.state.sessions[only].has_room()
            && !self.state.leases.slots.is_full()
        {
            return self.fetch_inline(id, only, entry);
        }
        cold_path();
        if is_clear && !plan.fifo {
            self.offer_in_turn(id, entry.moved(), cause())
        } else {
            self.shelve(id, entry.moved(), cause())
        }
    }

    #[inline(never)]
    fn offer_in_turn(&mut self, id: QueueId, entry: Entry, cause: Cause) {
        match self.next_session(id, &self.program.queues[id]) {
            Some(session) => self.fetch(id, session, entry),
            None => self.shelve(id, entry, cause),
        }
    }

    /// Keeps a copy from consumers for a while.
    #[inline(never)]
    pub(super) fn hide(&mut self, queue: QueueId, entry: Entry, wait: Time, cause: Cause) {
        let (lease, ticket) = self.open_lease(queue, entry, None, Stage::Hidden);
        self.state.leases[lease].verdict = Some(cause);
        self.state.timers.after(self.state.now, wait, || Timer::Reveal(lease, ticket));
        self.check_size();
    }

    pub(in crate::engine) fn reveal(&mut self, id: LeaseId) {
        let lease = &self.state.leases[id];
        let (queue, cause) = (lease.queue, lease.verdict.unwrap_or(Cause::of(Rule::Published)));
        let entry = self.state.leases.close(id);
        self.shelve(queue, entry, cause);
    }

    /// Makes a copy wait in its queue. Takes over a hold on its record.
    #[inline(never)]
    pub(super) fn shelve(&mut self, id: QueueId, entry: Entry, cause: Cause) {
        let (plan, record) = (&self.program.queues[id], entry.record);
        let is_in_order = entry.deliveries == 0 || plan.profile.returns_to_back;
        self.watch_expiry(id, entry.expires, is_in_order);
        if plan.rest != Fate::Pending {
            let change = self.state.ledger.lay_down::<WATCHED>(record, plan.rest, cause, self.state.now);
            self.tell_fate(change);
        }
        let queue = &mut self.state.queues[id];
        if is_in_order {
            queue.backlog.push(entry, &mut self.state.ledger);
        } else {
            queue.returned.insert(entry.copy, entry);
        }
        self.check_size();
        self.dispatch_inline(id, plan);
    }

    /// [`take_next`](Self::take_next), if that is simply the front of a consumed queue's backlog.
    #[inline(always)]
    pub(super) fn take_front(&mut self, id: QueueId, plan: &QueuePlan) -> Option<Entry> {
        let (queue, now) = (&mut self.state.queues[id], self.state.now);
        let is_simple = !plan.fifo && plan.rest == Fate::Pending && queue.returned.is_empty();
        if is_simple && queue.backlog.first()?.expires > now { queue.backlog.pop(&mut self.state.ledger) } else { None }
    }

    /// Gives the caller a hold on the record of a copy that it has taken out of its queue.
    pub(super) fn lift(&mut self, queue: QueueId, entry: &Entry) {
        let rest = self.program.queues[queue].rest;
        if rest != Fate::Pending {
            self.hold(entry.record);
            self.state.ledger.unrest(entry.record, rest, self.state.now);
        }
    }

    /// The next copy to deliver, with a hold on its record.
    pub(super) fn take_next(&mut self, id: QueueId) -> Option<Entry> {
        let is_fifo = self.program.queues[id].fifo;
        loop {
            let (queue, ledger) = (&mut self.state.queues[id], &mut self.state.ledger);
            let entry = if is_fifo { queue.pop_in_order(ledger) } else { queue.pop(ledger) }?;
            self.lift(id, &entry);
            if entry.expires > self.state.now {
                return Some(entry);
            }
            self.state.queues[id].leave_group(entry.read(|it| it.group));
            self.expire(id, entry);
        }
    }

    /// Notes that a copy has left its queue for good.
    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn count_removal(&mut self, id: QueueId, record: RecordId, copy: u64, rule: Rule, to: Option<QueueId>) {
        self.state.stored -= 1;
        let queue = &mut self.state.queues[id];
        queue.depth -= 1;
        let has_senders = !queue.senders.is_empty();
        self.tell_about(record, |_| Happening::Removed { queue: id, copy, rule, to });
        if has_senders {
            self.admit_sender(id);
        }
    }

    #[cold]
    fn admit_sender(&mut self, id: QueueId) {
        while let Some(sender) = self.state.queues[id].senders.pop_front() {
            if self.wake(sender, |_, task| task.resume = Resume::Again) {
                break;
            }
        }
    }

    /// Loses every message that waits in a queue.
    pub(in crate::engine) fn drop_waiting(&mut self, queue: QueueId, cause: Cause) {
        for entry in self.take_all(queue) {
            self.count_removal(queue, entry.record, entry.copy, cause.rule, None);
            self.release_as(entry.record, Fate::Lost, cause.in_queue(queue));
        }
    }

    /// Every copy that no consumer has, each with a hold on its record.
    fn take_all(&mut self, queue: QueueId) -> Vec<Entry> {
        let mut entries = self.state.queues[queue].take_waiting(&mut self.state.ledger);
        entries.iter().for_each(|entry| self.lift(queue, entry));
        let hidden = self.state.leases.find(|lease| lease.queue == queue && lease.stage == Stage::Hidden);
        entries.extend(hidden.into_iter().map(|lease| self.state.leases.close(lease)));
        entries
    }

    /// Moves a queue's messages back to where each came from. One with no known origin stays.
    pub(in crate::engine) fn replay(&mut self, from: QueueId, to: Option<QueueId>) {
        for mut entry in self.take_all(from) {
            let Some(to) = to.or(entry.read(|it| it.origin)) else {
                self.shelve(from, entry, Cause::of(Rule::Published).in_queue(from));
                continue;
            };
            self.count_removal(from, entry.record, entry.copy, Rule::Replayed, Some(to));
            entry.expires = 0;
            if entry.envelope.is_some() {
                let envelope = entry.envelope_mut();
                (envelope.id, envelope.origin) = (None, Some(from));
            }
            self.enqueue(to, entry, Place::Queue(from), Cause::of(Rule::Replayed).in_queue(to));
        }
    }
}
