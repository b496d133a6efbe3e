//! A fetched message from the end of its hand-over to the start of its task.

use super::lease::{Leases, Stage};
use super::*;
use crate::engine::flow::{Effect, Frame, Origin, Task};
use crate::engine::plan::{Ack, ConsumerPlan};
use std::hint::cold_path;

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    /// A hand-over ends at `due`, unless the lease has moved on.
    #[cfg_attr(not(compact), inline(always))]
    pub(in crate::engine) fn arrive(
        &mut self,
        id: SessionId,
        lease: LeaseId,
        ticket: u32,
        due: Time,
    ) -> Option<Box<Task>> {
        if self.state.leases[lease].ticket != ticket {
            return None;
        }
        self.state.now = due;
        let session = &self.state.sessions[id];
        if session.buffer.is_empty()
            && self.can_start(id)
            && !self.is_refused_by_client(id, lease)
            && self.state.tasks.has_spare()
        {
            let queue = session.intake.queue;
            let task = self.start_delivery(id, lease);
            self.dispatch(queue);
            self.act_for(task.serial);
            return Some(task);
        }
        cold_path();
        self.state.sessions[id].buffer.push_back(lease);
        if self.can_start(id) {
            self.pump(id);
        }
        None
    }

    #[inline(always)]
    pub(in crate::engine) fn pump_all(&mut self, consumer: ConsumerId) {
        self.program.consumers[consumer].sessions.iter().for_each(|&session| self.pump(session));
    }

    #[inline(always)]
    fn can_start(&self, id: SessionId) -> bool {
        let session = &self.state.sessions[id];
        session.blocked == 0 && session.running < session.intake.width && !self.is_full(session.intake.flow)
    }

    /// Starts what a session can, and refills its buffer.
    #[inline(never)]
    pub(super) fn pump(&mut self, id: SessionId) {
        self.pump_inline(id, Self::launch);
    }

    /// The same when a task has ended. Gives the first that it starts, if that is the next to run.
    #[inline(never)]
    pub(super) fn pump_on(&mut self, id: SessionId) -> Option<Box<Task>> {
        let mut next = None;
        self.pump_inline(id, |this, task| match next {
            None if this.state.ready.is_empty() => next = Some(task),
            _ => this.launch(task),
        });
        if let Some(task) = next.take_if(|_| self.state.stop.is_some()) {
            self.launch(task);
        }
        next
    }

    #[inline(always)]
    fn pump_inline(&mut self, id: SessionId, mut start: impl FnMut(&mut Self, Box<Task>)) {
        while self.can_start(id)
            && let Some(lease) = self.state.sessions[id].buffer.pop_front()
        {
            if self.is_refused_by_client(id, lease) {
                self.refuse_as_client(id, lease);
            } else {
                self.make_room_for_task();
                let task = self.start_delivery(id, lease);
                start(self, task);
            }
        }
        let queue = self.state.sessions[id].intake.queue;
        if self.state.queues[queue].has_waiting() {
            self.hand_out(queue, &self.program.queues[queue]);
        }
    }

    /// There must be a spare task.
    #[cfg_attr(not(compact), inline(always))]
    fn start_delivery(&mut self, session_id: SessionId, id: LeaseId) -> Box<Task> {
        let State { sessions, flows, leases: Leases { slots, sweep, .. }, tasks, ledger, now, .. } = &mut self.state;
        let Session { intake, ahead, running, .. } = &mut sessions[session_id];
        let flow = &mut flows[intake.flow];
        let (Some(lease), Some(mut task)) = (slots.get_mut(id.0), tasks.reuse()) else { unknown_id() };
        (*ahead, *running) = (*ahead - 1, *running + 1);
        (flow.running, flow.runs) = (flow.running + 1, flow.runs + 1);
        (task.root, task.flow, task.next, task.site) = (intake.flow, intake.flow, intake.entry, intake.site);
        (task.origin, task.replica) = (Origin::Delivery(session_id, id), Some(intake.replica));
        (task.record, task.tries, task.synchronous) = (lease.entry.record, lease.count, intake.is_synchronous);
        lease.stage = Stage::Running;
        task.number = ledger.number(lease.entry.record);
        lease.entry.copy_payload(task.number, &mut task.message.payload);
        let guard = intake.guard;
        let untimed_lock = intake.lock_on_start.filter(|&length| !sweep.lock(lease, *now, length));
        if untimed_lock.is_none() && !WATCHED && !intake.acts_on_start && lease.entry.envelope.is_none() {
            task.needs_no_reply = true;
        } else {
            cold_path();
            if let Some(length) = untimed_lock {
                self.time_lock(id, length);
            }
            self.complete_start(&mut task, session_id, id);
        }
        task.frames.push(Frame::Guard { guard, undone: 0 });
        task
    }

    #[inline(never)]
    fn complete_start(&mut self, task: &mut Task, session: SessionId, id: LeaseId) {
        let plan = self.consumer_of(session);
        if WATCHED || plan.intake.shows_more || self.state.leases[id].entry.envelope.is_some() {
            self.unpack(task, id, plan.connector, plan.ack == Ack::Manual, &plan.media_type);
        }
        let lease = &self.state.leases[id];
        if let Some(envelope) = &lease.entry.envelope {
            (task.hops, task.item, task.tries) = (envelope.tries, envelope.item, task.tries + envelope.tries);
            task.correlation = envelope.correlation.clone();
        }
        task.needs_no_reply = !lease.entry.read(|it| it.reply_to != 0 || it.reply_queue.is_some());
        self.tell_start(task, Some(lease.entry.copy), lease.count);
        if plan.intake.acts_on_start {
            self.act_on_start(task, plan, id);
        }
    }

    fn act_on_start(&mut self, task: &mut Task, plan: &ConsumerPlan, id: LeaseId) {
        let lease = &mut self.state.leases[id];
        lease.epoch = plan.breaker.map_or(0, |breaker| self.state.breakers[breaker].epoch);
        let ticket = lease.ticket;
        match (plan.transaction, plan.ack, lease.session) {
            (Some(begin), ..) => {
                task.transacted = self.begin_transaction(task, begin).is_ok();
                task.enlist(plan.service, self.state.now);
                task.defer(Effect::Receive(id, ticket));
            }
            (_, Ack::OnStart(rule), _) if self.is_unsettled(id, ticket) => self.remove(id, rule),
            (_, Ack::Manual, Some(session)) if plan.redelivery.is_some() => {
                let (session, leases) = (&mut self.state.sessions[session], &self.state.leases);
                if session.handed.len() > 2 * session.unsettled as usize {
                    session.handed.retain(|&(lease, ticket)| leases.is_current(lease, ticket));
                }
                session.handed.push((id, ticket));
            }
            _ => {}
        }
    }
}
