//! The end of a delivery's task: what becomes of its lease, and who gets its place.

use super::lease::{Stage, Standing};
use super::*;
use crate::engine::errors::Failure;
use crate::engine::flow::Task;
use crate::engine::plan::{Ack, ConsumerPlan, Settlement};
use crate::engine::timers::Timer;
use std::hint::cold_path;

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    /// Ends a delivery whose flow has succeeded, if all that follows is that its place is freed. It either `DELETES` the
    /// message, or finds that done. Gives what [`pump_on`](Self::pump_on) does, or the task back if there is more to do.
    #[inline(always)]
    pub(in crate::engine) fn finish_routinely<const DELETES: bool>(
        &mut self,
        task: Box<Task>,
        session_id: SessionId,
        id: LeaseId,
    ) -> Result<Option<Box<Task>>, Box<Task>> {
        let State { sessions, queues, flows, leases, breakers, stored, .. } = &mut self.state;
        let (session, lease) = (&mut sessions[session_id], &leases[id]);
        let (queue, flow) = (&mut queues[session.intake.queue], &mut flows[session.intake.flow]);
        let is_calm = |breaker: BreakerId| breakers[breaker].is_at_rest();
        let stands_so = match lease.standing {
            Standing::Unsettled => DELETES && session.intake.only_deletes,
            standing => !DELETES && standing != Standing::Returned,
        };
        let is_routine = stands_so
            && session.intake.breaker.is_none_or(is_calm)
            && session.is_open
            && task.needs_no_reply
            && task.taken.is_empty()
            && task.account.is_clear();
        if !is_routine {
            cold_path();
            return Err(task);
        }
        let is_awaited = flow.running >= flow.places || !session.buffer.is_empty() || queue.has_waiting();
        if DELETES {
            (*stored, queue.depth, session.unsettled) = (*stored - 1, queue.depth - 1, session.unsettled - 1);
        }
        let is_passed_on = is_awaited && !(session.intake.is_alone && flow.waiting.is_empty());
        if !is_passed_on {
            (session.running, flow.running) = (session.running - 1, flow.running - 1);
        }
        let (queue, copy) = (session.intake.queue, lease.entry.copy);
        leases.discard(id);
        self.tell_of(&task, |_| Happening::TaskEnded { failed: false });
        if DELETES {
            self.tell_of(&task, |_| Happening::Removed { queue, copy, rule: Rule::Acknowledged, to: None });
        }
        self.release(task.record);
        self.state.tasks.recycle(task);
        if is_awaited {
            cold_path();
            if !is_passed_on {
                return Ok(self.pump_on(session_id));
            }
            self.leave_session(session_id);
        }
        Ok(None)
    }

    #[inline(never)]
    pub(in crate::engine) fn finish_success(
        &mut self,
        task: Box<Task>,
        session: SessionId,
        id: LeaseId,
    ) -> Option<Box<Task>> {
        self.finish_routinely::<false>(task, session, id).unwrap_or_else(|task| {
            self.finish_delivery(task, session, id);
            None
        })
    }

    #[inline(never)]
    pub(in crate::engine) fn finish_failure(&mut self, task: Box<Task>, session: SessionId, id: LeaseId) {
        if !WATCHED && task.needs_no_reply && task.taken.is_empty() && self.return_routinely(session, id) {
            self.unhandled = None;
            self.state.tasks.recycle(task)
        } else {
            self.finish_delivery(task, session, id)
        }
    }

    /// Ends a failed delivery that nothing else waits for, if its copy can only come straight back or be given up on.
    #[inline(always)]
    fn return_routinely(&mut self, session_id: SessionId, id: LeaseId) -> bool {
        let State { sessions, queues, flows, leases, timers, now, .. } = &mut self.state;
        let (Session { intake, is_open, buffer, ahead, unsettled, running, .. }, lease) =
            (&mut sessions[session_id], &leases[id]);
        let (queue, flow) = (&mut queues[intake.queue], &mut flows[intake.flow]);
        let is_routine = intake.only_returns
            && *is_open
            && lease.standing == Standing::Unsettled
            && flow.running < flow.places
            && buffer.is_empty()
            && queue.is_clear();
        let (entry, is_last) = (&lease.entry, lease.entry.deliveries >= intake.most_deliveries);
        let goes_on = is_last
            || *ahead < intake.most_ahead
                && entry.expires > *now
                && entry.may_be_delivered(entry.deliveries, self.try_limit);
        if !is_routine || !goes_on {
            return false;
        }
        (*running, flow.running) = (*running - 1, flow.running - 1);
        if is_last {
            *unsettled -= 1;
            let (queue, cause) = (intake.queue, Cause::at(Rule::DeliveryLimit, intake.limit_site));
            let entry = leases.close(id);
            self.give_up_inline(queue, entry, cause);
            self.dispatch(queue);
        } else {
            (*ahead, queue.deliveries) = (*ahead + 1, queue.deliveries + 1);
            let ticket = leases.reopen(id);
            timers.after(*now, intake.hand_over, move || Timer::HandOver(session_id, id, ticket));
        }
        true
    }

    #[inline(never)]
    fn finish_delivery(&mut self, mut ended: Box<Task>, session: SessionId, id: LeaseId) {
        let unhandled = self.unhandled.take();
        let (task, failure) = (&mut *ended, unhandled.as_ref());
        self.tell_of(task, |_| Happening::TaskEnded { failed: failure.is_some() });
        let plan = self.consumer_of(session);
        if let Some(breaker) = plan.breaker {
            self.judge(breaker, id, failure);
        }
        if !task.needs_no_reply {
            self.answer_sender(task, plan, id, failure);
        }
        let is_open = self.state.leases[id].standing == Standing::Unsettled && self.can_settle(plan);
        if is_open && failure.is_some() && plan.on_failure == Some(Settlement::Nack) && task.taken.is_empty() {
            // Nothing can be lost, so the lease's copy and its hold go back as they are.
            self.state.leases[id].stage = Stage::Idle;
            self.give_back_inline(id, self.rule_of_nack(plan.queue));
            self.dispatch(plan.queue);
        } else {
            self.settle_and_let_go(task, plan, id, failure, is_open);
        }
        self.leave_session_inline(session);
        self.state.tasks.recycle(ended);
    }

    /// `is_open` if the lease is unsettled and its broker can be reached.
    #[inline(always)]
    fn settle_and_let_go(
        &mut self,
        task: &mut Task,
        plan: &ConsumerPlan,
        id: LeaseId,
        failure: Option<&Failure>,
        is_open: bool,
    ) {
        if is_open && failure.is_none() && plan.ack == Ack::OnSuccess {
            self.remove_inline(id, Rule::Acknowledged);
        } else {
            self.settle_at_end(task, plan, id, failure.is_some());
        }
        let is_blameless =
            failure.is_none() && task.account.is_clear() || self.state.leases[id].standing == Standing::Returned;
        if is_blameless && task.taken.is_empty() {
            self.let_go_inline(id, None);
        } else {
            self.let_go_with_loss(task, id, failure);
        }
    }

    /// Gives the place of a task that has ended to whoever waits for it.
    #[inline(never)]
    fn leave_session(&mut self, id: SessionId) {
        self.leave_session_inline(id);
    }

    #[cfg_attr(not(compact), inline(always))]
    fn leave_session_inline(&mut self, id: SessionId) {
        let session = &mut self.state.sessions[id];
        session.running -= 1;
        let (flow, queue, is_open, is_empty) =
            (session.intake.flow, session.intake.queue, session.is_open, session.buffer.is_empty());
        let is_pumped = self.free_place(flow);
        if !is_open && let Some(link) = self.consumer_of(id).link {
            self.reconnect_if_drained(link);
        } else if !is_pumped {
            if is_open && is_empty { self.dispatch(queue) } else { self.pump(id) }
        }
    }

    #[inline(never)]
    fn let_go_with_loss(&mut self, task: &mut Task, id: LeaseId, failure: Option<&Failure>) {
        let rule = match self.state.leases[id].standing {
            Standing::Consumed(Rule::Acknowledged) if failure.is_some_and(|it| it.error.is_exhaustion) => {
                Rule::ExhaustionCommits
            }
            Standing::Consumed(rule) => rule,
            _ => Rule::SessionAcknowledged,
        };
        let ending = failure.map(|failure| Cause::at(rule, failure.site()));
        if !task.taken.is_empty() {
            self.return_taken(task, ending);
        }
        let loss = self.loss(task, true, ending);
        self.let_go(id, loss);
    }
}
