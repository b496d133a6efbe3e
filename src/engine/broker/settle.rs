//! How a lease ends: acknowledged, given back, or redelivered by the client.

use super::lease::{Lease, Stage, Standing};
use super::*;
use crate::engine::errors::Error;
use crate::engine::flow::Task;
use crate::engine::plan::{Ack, ConsumerPlan, Settlement};
use crate::engine::timers::Timer;

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    /// Whether the consumer can reach its broker to settle a message.
    #[inline(always)]
    pub(super) fn can_settle(&self, plan: &ConsumerPlan) -> bool {
        !plan.intake.can_be_cut_off || self.weather.down_by(plan.service, self.state.now).is_none()
    }

    /// What the connector does by itself when a flow ends.
    #[inline(never)]
    pub(super) fn settle_at_end(&mut self, task: &Task, plan: &ConsumerPlan, id: LeaseId, has_failed: bool) {
        let acks = !has_failed && plan.ack == Ack::OnSuccess;
        if !self.state.leases[id].is_unsettled() {
            if acks && plan.lock.is_some() && plan.transaction.is_none() {
                self.note_late_ack(task, plan, id);
            }
            return;
        }
        match if has_failed { plan.on_failure } else { acks.then_some(Settlement::Ack) } {
            None => {}
            Some(_) if !self.can_settle(plan) => {
                self.log_unsettled(task, plan, "The broker could not be reached to settle the message")
            }
            Some(Settlement::Ack) => self.remove(id, Rule::Acknowledged),
            Some(settlement) => self.settle(id, settlement),
        }
    }

    #[cold]
    fn note_late_ack(&mut self, task: &Task, plan: &ConsumerPlan, id: LeaseId) {
        if self.state.leases[id].standing == Standing::Returned {
            self.tell_of(task, |_| Happening::Decided { site: plan.site, rule: Rule::LateAcknowledgement });
            self.log_unsettled(task, plan, "The message's lock ended before it was acknowledged");
        }
    }

    #[cold]
    fn log_unsettled(&mut self, task: &Task, plan: &ConsumerPlan, text: &str) {
        self.log_error(task, &mut Error::new(&plan.ack_error, text).at(plan.site));
    }

    #[inline(always)]
    pub(super) fn ack_only_deletes(&self, id: LeaseId) -> bool {
        self.state.leases[id].session.is_some_and(|session| self.state.sessions[session].intake.ack_only_deletes)
    }

    /// The lease must be unsettled.
    pub(in crate::engine) fn settle(&mut self, id: LeaseId, settlement: Settlement) {
        let (queue, session) = (self.state.leases[id].queue, self.state.leases[id].session);
        let plan = session.map(|session| self.consumer_of(session));
        match (settlement, plan) {
            (Settlement::Ack, Some(plan)) if plan.is_cumulative => {
                for lease in self.take_handed(id) {
                    self.remove(lease, if lease == id { Rule::Acknowledged } else { Rule::SessionAcknowledged });
                }
            }
            (Settlement::Ack, _) => self.remove(id, Rule::Acknowledged),
            (Settlement::Recover, Some(plan)) if plan.redelivery.is_some() => self.recover(id, plan),
            (Settlement::Disconnect, Some(&ConsumerPlan { link: Some(link), .. })) => self.lose_link(link, None),
            (Settlement::Reject, _) => {
                let (site, entry) = (plan.map(|plan| plan.site), self.detach(id));
                self.give_up(queue, entry, Cause { site, ..Cause::of(Rule::Rejected) });
            }
            _ => self.give_back(id, self.rule_of_nack(queue)),
        }
        self.dispatch(queue);
    }

    #[inline(always)]
    pub(super) fn rule_of_nack(&self, queue: QueueId) -> Rule {
        if self.program.queues[queue].profile.returns_to_back { Rule::VmRolledBack } else { Rule::Nacked }
    }

    pub(in crate::engine) fn return_rolled_back(&mut self, id: LeaseId) {
        let plan = self.state.leases[id].session.map(|session| self.consumer_of(session));
        if let Some(settlement) = plan.map_or(Some(Settlement::Nack), |plan| plan.on_failure) {
            self.settle(id, settlement);
        }
    }

    /// This lease, and whatever else its session has handed to flows and not settled.
    fn take_handed(&mut self, id: LeaseId) -> Vec<LeaseId> {
        let handed =
            self.state.leases[id].session.map(|session| std::mem::take(&mut self.state.sessions[session].handed));
        let unsettled = handed.into_iter().flatten().filter(|&(lease, ticket)| self.is_unsettled(lease, ticket));
        let mut leases: Vec<LeaseId> = unsettled.map(|(lease, _)| lease).collect();
        if leases.is_empty() {
            leases.push(id);
        }
        leases
    }

    /// Returns the lease as it now is.
    #[cfg_attr(not(compact), inline(always))]
    fn set_standing(&mut self, id: LeaseId, standing: Standing) -> &Lease {
        let lease = &mut self.state.leases[id];
        lease.standing = standing;
        if let Some(session) = lease.session {
            self.state.sessions[session].unsettled -= 1;
        }
        let queue = &mut self.state.queues[lease.queue];
        if !queue.groups.is_empty() {
            queue.leave_group(lease.entry.read(|it| it.group));
        }
        lease
    }

    /// Deletes a leased copy from its queue.
    pub(super) fn remove(&mut self, id: LeaseId, rule: Rule) {
        self.remove_inline(id, rule);
        if self.state.leases[id].stage == Stage::Idle {
            self.let_go(id, self.state.leases[id].verdict);
        }
    }

    /// The same, for a copy that the application has not finished with.
    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn remove_inline(&mut self, id: LeaseId, rule: Rule) {
        let &Lease { queue, entry: Entry { record, copy, .. }, .. } = self.set_standing(id, Standing::Consumed(rule));
        self.count_removal(queue, record, copy, rule, None);
    }

    /// The application has finished with a lease. `verdict` is why its message is lost if it has been deleted.
    #[inline(never)]
    pub(in crate::engine) fn let_go(&mut self, id: LeaseId, verdict: Option<Cause>) {
        self.let_go_inline(id, verdict);
    }

    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn let_go_inline(&mut self, id: LeaseId, verdict: Option<Cause>) {
        let lease = &mut self.state.leases[id];
        if lease.standing == Standing::Unsettled {
            (lease.stage, lease.verdict) = (Stage::Idle, verdict);
            return;
        }
        let (queue, is_consumed) = (lease.queue, lease.standing != Standing::Returned);
        let record = lease.entry.record;
        self.state.leases.discard(id);
        if let Some(cause) = verdict.filter(|_| is_consumed) {
            self.lose(record, cause.in_queue(queue));
        }
        self.release(record);
    }

    /// Ends a task's use of the messages that it consumed along the way.
    pub(in crate::engine) fn return_taken(&mut self, task: &mut Task, ending: Option<Cause>) {
        task.account.unfinished |= ending.is_some() && !task.account.is_kept;
        for lease in std::mem::take(&mut task.taken) {
            let loss = self.loss(task, true, ending);
            self.let_go(lease, loss);
        }
    }

    /// Takes the copy away from an unsettled lease, with a hold on its record. A flow that has the message runs on.
    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn detach(&mut self, id: LeaseId) -> Entry {
        self.set_standing(id, Standing::Returned);
        if self.state.leases[id].stage == Stage::Idle {
            return self.state.leases.close(id);
        }
        let entry = self.state.leases[id].entry.share();
        self.hold(entry.record);
        entry
    }

    /// Returns a leased copy to its queue, or gives up on it at the limit.
    pub(super) fn give_back(&mut self, id: LeaseId, rule: Rule) {
        self.give_back_inline(id, rule);
    }

    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn give_back_inline(&mut self, id: LeaseId, rule: Rule) {
        let Lease { queue, session, entry: Entry { deliveries, .. }, .. } = self.state.leases[id];
        let (plan, now) = (&self.program.queues[queue], self.state.now);
        let is_failure = !matches!(rule, Rule::ConnectionLost | Rule::BufferReturned);
        if (is_failure || plan.profile.limit_counts_losses) && plan.max_deliveries.is_some_and(|max| deliveries >= max)
        {
            let site = session.map(|session| self.state.sessions[session].intake.limit_site).or(plan.limit_site);
            let entry = self.detach(id);
            return self.give_up_inline(queue, entry, Cause { site, ..Cause::of(Rule::DeliveryLimit) });
        }
        let wait = plan.back_off.filter(|_| is_failure).map_or(0, |back_off| back_off.wait(deliveries));
        let entry = self.detach(id);
        self.tell_about(entry.record, |_| Happening::Returned {
            queue,
            copy: entry.copy,
            rule,
            due: now.saturating_add(wait),
        });
        let cause = || Cause::of(Rule::Published).in_queue(queue);
        match wait {
            0 if entry.expires > now => self.offer(queue, plan, entry, cause),
            0 => self.shelve(queue, entry.moved(), cause()),
            _ => self.hide(queue, entry.moved(), wait, cause()),
        }
    }

    /// The JMS client keeps the session's unacknowledged messages, and delivers them again or gives up on them all.
    fn recover(&mut self, id: LeaseId, plan: &ConsumerPlan) {
        let (Some(session), Some((back_off, blocks))) = (self.state.leases[id].session, plan.redelivery) else {
            return;
        };
        let (queue, queue_plan, now) = (plan.queue, &self.program.queues[plan.queue], self.state.now);
        let leases = self.take_handed(id);
        let failures = leases.last().map_or(1, |&newest| self.state.leases[newest].count);
        for old in leases {
            let count = self.state.leases[old].count;
            let mut entry = self.detach(old);
            if queue_plan.max_deliveries.is_some_and(|max| failures >= max) {
                entry.deliveries = count;
                self.give_up_as_client(plan, entry);
                continue;
            }
            let wait = back_off.wait(failures);
            self.tell_about(entry.record, |_| Happening::Returned {
                queue,
                copy: entry.copy,
                rule: Rule::Recovered,
                due: now.saturating_add(wait),
            });
            if queue_plan.profile.limit_counts_losses {
                entry.deliveries = count + 1;
            }
            if queue_plan.fifo {
                self.state.queues[queue].rejoin_group(entry.read(|it| it.group));
            }
            let (lease, ticket) = self.open_lease(queue, entry, Some(session), Stage::Resting);
            self.state.leases[lease].count = count;
            let session = &mut self.state.sessions[session];
            (session.unsettled, session.blocked) = (session.unsettled + 1, session.blocked + u32::from(blocks));
            self.state.timers.after(now, wait, || Timer::Redeliver(lease, ticket));
        }
    }

    pub(in crate::engine) fn redeliver(&mut self, lease: LeaseId) {
        let Some(id) = self.state.leases[lease].session else { return };
        let plan = self.consumer_of(id);
        let is_alive = self.state.leases[lease].entry.expires > self.state.now;
        if is_alive && !self.count_delivery(lease, plan.site) {
            return;
        }
        let session = &mut self.state.sessions[id];
        if is_alive {
            let place = if session.blocked > 0 { session.redelivered } else { session.buffer.len() };
            session.buffer.insert(place, lease);
            (session.ahead, session.redelivered) = (session.ahead + 1, session.redelivered + 1);
        }
        session.blocked = session.blocked.saturating_sub(1);
        if session.blocked == 0 {
            session.redelivered = 0;
        }
        self.state.leases[lease].stage = if is_alive { Stage::Ahead } else { Stage::Idle };
        if !is_alive {
            let entry = self.detach(lease);
            self.expire(plan.queue, entry);
        }
        self.pump(id);
    }

    fn give_up_as_client(&mut self, plan: &ConsumerPlan, entry: Entry) {
        let queue = &self.program.queues[plan.queue];
        let rule = if queue.profile.limit_counts_losses { Rule::DeliveryLimit } else { Rule::ClientLimit };
        self.give_up(plan.queue, entry, Cause::at(rule, plan.intake.limit_site));
    }

    /// ActiveMQ's client checks a message's age before it runs it, and in a transaction its count too.
    #[inline(always)]
    pub(super) fn is_refused_by_client(&self, session: SessionId, id: LeaseId) -> bool {
        self.state.sessions[session].intake.may_refuse && {
            let (lease, plan) = (&self.state.leases[id], self.consumer_of(session));
            let limit = plan.transaction.and(self.program.queues[plan.queue].max_deliveries);
            (lease.entry.expires <= self.state.now || limit.is_some_and(|max| lease.count > max))
                && lease.is_unsettled()
        }
    }

    #[cold]
    pub(super) fn refuse_as_client(&mut self, session: SessionId, id: LeaseId) {
        self.state.leases[id].stage = Stage::Idle;
        let (plan, entry) = (self.consumer_of(session), self.detach(id));
        if entry.expires <= self.state.now {
            self.expire(plan.queue, entry)
        } else {
            self.give_up_as_client(plan, entry)
        }
        self.state.sessions[session].ahead -= 1;
    }
}
