//! Consumers, whose sessions fetch messages as far as they have room.

use super::lease::{Lease, Stage};
use super::*;
use crate::engine::plan::{Ack, ConsumerPlan, Intake, QueuePlan, Window};
use crate::engine::timers::Timer;
use std::collections::VecDeque;

#[derive(Clone, Debug, Default)]
pub struct Consumer {
    is_poll_due: bool,
    /// The earliest time for its next poll.
    next_poll: Time,
}

#[derive(Clone, Debug, Default)]
pub struct Session {
    pub(super) unsettled: u32,
    pub(super) consumer: ConsumerId,
    /// Its consumer's, kept here to be at hand.
    pub(super) intake: Intake,
    pub(super) is_open: bool,
    pub(super) buffer: VecDeque<LeaseId>,
    /// Fetched and not started.
    pub(super) ahead: u32,
    /// Messages whose redelivery the session waits for, and how many of them are back at the buffer's front.
    pub(super) blocked: u32,
    pub(super) redelivered: usize,
    pub(super) running: u32,
    /// In a manual mode, what its flows have been given; some may have been settled since.
    pub(super) handed: Vec<(LeaseId, u32)>,
}

impl Session {
    pub fn of(consumer: ConsumerId, program: &Program) -> Self {
        Self { consumer, intake: program.consumers[consumer].intake, ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn has_room(&self) -> bool {
        self.ahead < self.intake.most_ahead && self.unsettled < self.intake.most_unsettled && self.is_open
    }
}

impl<'a, const WATCHED: bool> Machine<'a, WATCHED> {
    #[inline(always)]
    pub(in crate::engine) fn consumer_of(&self, session: SessionId) -> &'a ConsumerPlan {
        &self.program.consumers[self.state.sessions[session].consumer]
    }

    /// Opens or closes a consumer's sessions, as the application, its flow and its connection now allow.
    pub(in crate::engine) fn refresh(&mut self, id: ConsumerId) {
        let (plan, state) = (&self.program.consumers[id], &self.state);
        let is_connected =
            plan.link.map_or(self.weather.down_by(plan.service, state.now).is_none(), |link| state.links[link].is_up());
        let is_open = is_connected && state.application.is_up() && !state.flows[plan.flow].is_paused;
        // One after the other, so that the first takes what it can of a backlog.
        for &session in &plan.sessions {
            self.state.sessions[session].is_open = is_open;
            if is_open {
                self.pump(session);
            }
        }
    }

    pub(in crate::engine) fn is_running(&self, id: ConsumerId) -> bool {
        self.program.consumers[id].sessions.iter().any(|&session| self.state.sessions[session].running > 0)
    }

    #[cfg_attr(not(compact), inline(always))]
    fn may_fetch(&self, id: SessionId) -> bool {
        let session = &self.state.sessions[id];
        session.has_room() && self.is_gate_open(session)
    }

    #[inline(always)]
    fn is_gate_open(&self, session: &Session) -> bool {
        let Intake { flow, width, breaker, takes_free_places, .. } = session.intake;
        let has_free_place = || {
            let flow = &self.state.flows[flow];
            session.ahead + session.running < width && session.ahead + flow.running < flow.places
        };
        (!takes_free_places || has_free_place())
            && breaker.is_none_or(|breaker| self.state.breakers[breaker].allows_fetch())
    }

    /// The session whose turn it is to be pushed a message.
    #[inline(always)]
    pub(super) fn next_session(&mut self, id: QueueId, queue: &QueuePlan) -> Option<SessionId> {
        match queue.sessions[..] {
            [] => None,
            [only] => self.may_fetch(only).then_some(only),
            _ => self.take_turn(id, &queue.sessions),
        }
    }

    #[inline(never)]
    fn take_turn(&mut self, id: QueueId, sessions: &[SessionId]) -> Option<SessionId> {
        let first = self.state.queues[id].turn;
        let has_room = |&turn: &usize| self.may_fetch(sessions[turn]);
        let turn = (first..sessions.len()).chain(0..first).find(has_room)?;
        self.state.queues[id].turn = if turn + 1 == sessions.len() { 0 } else { turn + 1 };
        Some(sessions[turn])
    }

    /// Hands out what waits in a queue.
    #[inline(always)]
    pub(super) fn dispatch(&mut self, queue: QueueId) {
        if self.state.queues[queue].has_waiting() {
            std::hint::cold_path();
            self.dispatch_waiting(queue);
        }
    }

    #[inline(never)]
    fn dispatch_waiting(&mut self, id: QueueId) {
        self.dispatch_inline(id, &self.program.queues[id]);
    }

    /// The same, if something waits. Behind a backlog there is seldom room, so this looks before it goes to any trouble.
    #[inline(always)]
    pub(super) fn dispatch_inline(&mut self, id: QueueId, plan: &QueuePlan) {
        let may_push = match plan.sessions[..] {
            [] => false,
            [only] => self.may_fetch(only),
            _ => true,
        };
        if may_push || !plan.pollers.is_empty() || !self.state.queues[id].takers.is_empty() {
            self.hand_out(id, plan);
        }
    }

    #[inline(never)]
    pub(super) fn hand_out(&mut self, id: QueueId, plan: &QueuePlan) {
        if !self.state.queues[id].takers.is_empty() {
            self.serve_takers(id);
        }
        if let [only] = plan.sessions[..]
            && self.fetch_from_front(id, plan, only)
        {
            return;
        }
        self.hand_out_in_turn(id, plan);
    }

    /// Returns whether that is all that there was to do.
    #[inline(always)]
    fn fetch_from_front(&mut self, id: QueueId, plan: &QueuePlan, session: SessionId) -> bool {
        while self.may_fetch(session) {
            let Some(entry) = self.take_front(id, plan) else { return false };
            self.make_room_for_lease();
            self.fetch_inline(id, session, entry);
        }
        plan.pollers.is_empty()
    }

    #[inline(never)]
    fn hand_out_in_turn(&mut self, id: QueueId, plan: &QueuePlan) {
        let mut last = None;
        while self.state.queues[id].has_waiting()
            && let Some(session) = self.next_session(id, plan)
        {
            if last.replace(session) != Some(session) {
                self.state.queues[id].batch += 1;
            }
            let Some(entry) = self.take_next(id) else { break };
            self.fetch(id, session, entry);
        }
        if !plan.pollers.is_empty() && self.state.queues[id].has_waiting() {
            plan.pollers.iter().for_each(|&consumer| self.schedule_poll(consumer));
        }
    }

    /// A poll that would find nothing is never simulated.
    fn schedule_poll(&mut self, id: ConsumerId) {
        let (plan, now) = (&self.program.consumers[id], self.state.now);
        if self.state.consumers[id].is_poll_due || !self.may_fetch(plan.sessions[0]) {
            return;
        }
        let from = now.max(self.state.consumers[id].next_poll);
        let due = match &plan.window {
            Window::Poll { schedule, .. } => schedule.next(self.state.application.started_at, from),
            _ => Some(from),
        };
        // A nanosecond late, so that it finds all the traffic of that instant.
        if let Some(due) = due {
            self.state.consumers[id].is_poll_due = true;
            self.state.timers.at(now, due + 1, Timer::Poll(id));
        }
    }

    pub(in crate::engine) fn poll(&mut self, id: ConsumerId) {
        let (plan, now) = (&self.program.consumers[id], self.state.now);
        let (size, pause) = match plan.window {
            Window::Poll { size, .. } => (size, 0),
            Window::LongPoll { size, pause } => (size, pause - 1),
            _ => return,
        };
        self.state.consumers[id] = Consumer { is_poll_due: false, next_poll: now + pause };
        self.state.queues[plan.queue].batch += 1;
        let mut fetched = 0;
        while fetched < size
            && self.may_fetch(plan.sessions[0])
            && let Some(entry) = self.take_next(plan.queue)
        {
            self.fetch(plan.queue, plan.sessions[0], entry);
            fetched += 1;
        }
        // If a FIFO queue gave nothing, the settling of its batch asks for the next poll.
        if fetched > 0 {
            self.dispatch(plan.queue);
        }
    }

    /// Counts a delivery, and returns whether the run may go on.
    pub(super) fn count_delivery(&mut self, id: LeaseId, to: SiteId) -> bool {
        let lease = &mut self.state.leases[id];
        let is_counted = lease.entry.may_be_delivered(lease.count, self.try_limit);
        if is_counted {
            lease.count += 1;
            self.state.queues[lease.queue].deliveries += 1;
            self.tell_delivery(id, to, self.state.now);
        } else {
            self.stop_deliveries(id, to);
        }
        is_counted
    }

    #[inline(always)]
    fn tell_delivery(&mut self, id: LeaseId, to: SiteId, arrives: Time) {
        if WATCHED {
            let Lease { queue, count, entry: Entry { record, copy, .. }, .. } = self.state.leases[id];
            self.tell_about(record, |_| Happening::Delivered { queue, copy, to, count, arrives });
        }
    }

    #[cold]
    fn stop_deliveries(&mut self, id: LeaseId, to: SiteId) {
        let lease = &self.state.leases[id];
        let kind = if lease.entry.read(|it| it.tries) > lease.count + 1 {
            LoopKind::Republishing
        } else {
            LoopKind::Redelivery
        };
        let message = self.state.ledger.number(lease.entry.record);
        self.stop_loop(Loop { kind, site: Some(to), queue: Some(lease.queue), message });
    }

    /// Takes over the hold on the entry's record.
    #[inline(never)]
    pub(super) fn fetch(&mut self, queue: QueueId, session: SessionId, entry: Entry) {
        self.make_room_for_lease();
        self.fetch_inline(queue, session, entry);
    }

    /// The same, where there is room for a lease.
    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn fetch_inline(&mut self, queue: QueueId, id: SessionId, entry: Entry) {
        let State { sessions, queues, leases, now, .. } = &mut self.state;
        let (Session { intake, ahead, unsettled, .. }, queue_state, now) =
            (&mut sessions[id], &mut queues[queue], *now);
        let (hand_over, acts_on_fetch) = (intake.hand_over, intake.acts_on_fetch);
        let is_counted = entry.may_be_delivered(entry.deliveries, self.try_limit);
        let entry = Entry { deliveries: entry.deliveries + 1, ..entry };
        let (lease_id, ticket) = leases.open(queue, entry, Some(id), Stage::Ahead);
        (*ahead, *unsettled) = (*ahead + 1, *unsettled + 1);
        if !is_counted {
            leases[lease_id].count -= 1;
            return self.stop_deliveries(lease_id, self.consumer_of(id).site);
        }
        queue_state.deliveries += 1;
        if WATCHED {
            self.tell_delivery(lease_id, self.consumer_of(id).site, now + hand_over);
        }
        self.state.timers.after(now, hand_over, move || Timer::HandOver(id, lease_id, ticket));
        if acts_on_fetch {
            std::hint::cold_path();
            self.act_on_fetch(id, lease_id);
        }
    }

    #[inline(never)]
    fn act_on_fetch(&mut self, session: SessionId, id: LeaseId) {
        let Intake { breaker, claims_on_fetch, .. } = self.state.sessions[session].intake;
        if let Some(breaker) = breaker {
            self.state.breakers[breaker].note_fetch(id);
        }
        if !claims_on_fetch {
            return;
        }
        let plan = self.consumer_of(session);
        match (plan.ack, plan.lock) {
            (Ack::OnReceipt(rule), _) => self.remove(id, rule),
            (_, Some(length)) if !plan.renews_lock => self.lock(id, length),
            _ => {}
        }
    }
}
