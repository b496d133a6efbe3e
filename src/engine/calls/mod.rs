//! Calls to services. How a call ends is settled when it starts, so it costs one timer.

mod attempts;
mod chain;
mod computed;
mod ending;
mod open_writes;
mod service;

pub(super) use ending::{Commit, LateCall};
pub(super) use open_writes::OpenWrite;
pub(super) use service::Service;
pub use service::ServiceCounts;

use super::allocation::fill;
use super::errors::Failure;
use super::flow::{Control, Resume, Step, Task, Waiter};
use super::plan::{Call, Hindrance};
use super::random::Draw;
use super::timers::Timer;
use super::*;
use crate::scenario::world::Latency;
use service::{Arrival, Rejection};
use std::hint::{cold_path, select_unpredictable};

#[derive(Clone, Copy, Debug, Default)]
pub struct CallEnd {
    started: Time,
    /// When the service is done with the call, whoever waits for it; `NEVER` if it will not get that far.
    finishes: Time,
    /// The place in the call's list of the fault that gives the answer, or `NO_FAULT`.
    fault: u32,
    ending: Ending,
    joins: bool,
}

const NO_FAULT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Ending {
    #[default]
    Answered,
    Rejected(Rejection),
    TimedOut,
    CutOff,
}

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn call(&mut self, task: &mut Task, call: &Call) -> Control {
        if call.course.has_preparation {
            cold_path();
            if let Some(control) = self.prepare_call(task, call) {
                return control;
            }
        }
        let (now, latency) = (self.state.now, call.course.plain_latency);
        let service = &mut self.state.services[call.service];
        if now + latency >= service.smooth_until {
            cold_path();
            return self.call_in_full(task, call, false);
        }
        service.counts.calls += 1;
        self.tell_of(task, |_| Happening::CallStarted { site: task.site, service: call.service });
        let fault = self.draw_fault(task, call);
        task.call = CallEnd { started: now, finishes: now + latency, fault, ending: Ending::Answered, joins: false };
        fill(&mut task.resume, Resume::Call);
        let Waiter(id, ticket) = task.waiter();
        self.state.timers.after(now, latency, || Timer::Answer(id, ticket, fault));
        Control::Wait
    }

    /// The first fault whose chance comes up. No processor can foresee a draw, so nothing branches on it.
    #[inline(always)]
    fn draw_fault(&mut self, task: &Task, call: &Call) -> u32 {
        let State { ledger, now, luck, .. } = &mut self.state;
        let (record, mut first) = (ledger.record_mut(task.record), NO_FAULT);
        let nth = call.course.count_key.map_or(0, |key| record.count(key));
        for fault in call.faults.iter().rev() {
            if fault.chance.is_open(*now) {
                let is_hit = fault.chance.comes_up(*luck, task.number, nth);
                first = select_unpredictable(is_hit, fault.index, first);
                record.meet_if(is_hit, fault.id);
            }
        }
        first
    }

    /// Starts a call that something may keep from taking its usual time.
    #[inline(never)]
    fn call_in_full(&mut self, task: &mut Task, call: &Call, joins: bool) -> Control {
        let now = self.state.now;
        self.state.services[call.service].counts.calls += 1;
        self.tell_of(task, |_| Happening::CallStarted { site: task.site, service: call.service });
        task.call = CallEnd { started: now, finishes: NEVER, fault: NO_FAULT, ending: Ending::Answered, joins };
        let outage = self.state.services[call.service].next_outage(self.weather, call.service, now);
        let down = outage.filter(|outage| outage.from <= now).map(|outage| outage.fault);
        if down.is_some() || call.link.is_some_and(|link| !self.state.links[link].is_up()) {
            return self.refuse_call(task, call, down);
        }
        self.reach_service(task, call, outage.map_or(NEVER, |outage| outage.from))
    }

    /// Goes on with a call to a service that is up until `outage`.
    #[inline(never)]
    fn reach_service(&mut self, task: &mut Task, call: &Call, outage: Time) -> Control {
        let now = self.state.now;
        let nth = call.course.count_key.map_or(0, |key| self.state.ledger.count(task.record, key));
        match call.faults_at(now).iter().find(|fault| self.hits(task, fault.id, nth)) {
            Some(fault) if fault.answer.is_unreachable => return self.refuse_call(task, call, Some(fault.id)),
            Some(fault) => task.call.fault = fault.index,
            None => {}
        }
        self.schedule_call(task, call, nth, outage)
    }

    #[inline(never)]
    pub(super) fn call_again(&mut self, task: &mut Task, call: &Call) -> Control {
        self.call(task, call)
    }

    /// Evaluates the call's parameters and joins the transaction. Says what becomes of the task, unless it is left to make a call
    /// like any other.
    #[inline(never)]
    fn prepare_call(&mut self, task: &mut Task, call: &Call) -> Option<Control> {
        let mut doubtful = call.parameters.iter().filter(|parameter| !self.cannot_fail(task, parameter));
        match doubtful
            .try_for_each(|parameter| self.eval(task, parameter).map(drop))
            .and_then(|()| self.check_uri_parameters(task, call))
            .and_then(|()| task.joins(call))
        {
            Ok(joins) => joins.then(|| self.call_in_full(task, call, true)),
            Err(failure) => Some(self.fail_attempt(task, call, failure, true)),
        }
    }

    /// When the call reaches the service, and its latency there.
    fn hinder(&mut self, task: &Task, call: &Call, nth: u32) -> (Time, Latency) {
        let now = self.state.now;
        match call.hindrances.iter().find(|(fault, _)| self.hits(task, *fault, nth)) {
            Some(&(_, Hindrance::Slow(latency))) => (now, latency),
            Some(&(fault, Hindrance::Stall)) => (self.weather.spell_end(fault, now).unwrap_or(now), call.latency),
            None => (now, call.latency),
        }
    }

    /// `outage` is when the service next goes down.
    #[inline(always)]
    fn schedule_call(&mut self, task: &mut Task, call: &Call, nth: u32, outage: Time) -> Control {
        let (plan, now) = (&self.program.services[call.service], self.state.now);
        if task.call.joins {
            task.enlist(call.service, now);
        }
        let service = &mut self.state.services[call.service];
        service.smooth_until = outage;
        if std::mem::take(&mut service.is_disconnected) || call.connects {
            self.announce(Happening::Connection { service: call.service, change: ConnectionChange::Connected });
        }
        let (at, latency) = self.hinder(task, call, nth);
        let work = match latency {
            Latency::Fixed(span) => span.0,
            _ => Draw::new(self.state.luck, plan.salt, task.number, nth).latency(latency),
        };
        if let Some(served) = call.served.as_ref().filter(|_| task.call.fault == NO_FAULT) {
            let step = self.ask_flow(task, call, served, at.saturating_add(work));
            return step.unwrap_or_else(|failure| self.fail_attempt(task, call, failure, false));
        }
        let (deadline, end) = (now.saturating_add(self.timeout_of(task, call)), &mut task.call);
        let finished = self.state.services[call.service]
            .admit(plan, &Arrival { at, work, deadline, outage })
            .unwrap_or_else(|rejection| {
                end.ending = Ending::Rejected(rejection);
                at
            });
        let commits = end.ending == Ending::Answered && end.fault == NO_FAULT && finished <= outage;
        end.finishes = if commits { finished } else { NEVER };
        let endings = [(finished, end.ending), (outage, Ending::CutOff), (deadline, Ending::TimedOut)];
        let due;
        (due, end.ending) = endings.into_iter().min_by_key(|ending| ending.0).unwrap_or(endings[0]);
        if due == now {
            return self.end_call(task);
        }
        task.resume = Resume::Call;
        if due == deadline || matches!(latency, Latency::Fixed(span) if now + span.0 == due) {
            self.sleep(task, due - now);
        } else {
            self.sleep_until(task, due);
        }
        Control::Wait
    }

    #[cfg_attr(not(compact), inline(always))]
    fn refuse_call(&mut self, task: &mut Task, call: &Call, fault: Option<FaultId>) -> Control {
        let (service, now) = (call.service, self.state.now);
        fault.inspect(|&fault| self.state.ledger.met_fault(task.record, fault));
        self.tell_end(task, service, CallOutcome::Unreachable, fault);
        let may_retry = task.reconnects < call.reconnection.retries && !task.holds_connection(service);
        let retry = may_retry.then(|| now.saturating_add(call.reconnection.wait(task.reconnects)));
        if call.connects || call.reconnection.retries > 0 {
            let state = &mut self.state.services[service];
            (state.is_disconnected, state.smooth_until) = (true, 0);
            self.tell_of(task, |_| Happening::Connection { service, change: ConnectionChange::Refused { retry } });
        }
        let Some(due) = retry else {
            let failure = self.failure_of(task, call, &call.refused, fault);
            return self.fail_attempt_inline(task, call, failure, true);
        };
        self.await_reconnection(task, call, due)
    }

    #[inline(never)]
    fn await_reconnection(&mut self, task: &mut Task, call: &Call, due: Time) -> Control {
        let site = task.site;
        task.reconnects += 1;
        if task.reconnects >= self.try_limit {
            self.stop_loop(Loop { kind: LoopKind::Reconnection, site: Some(site), queue: None, message: task.number });
        }
        let (attempt, of) = (task.reconnects, call.reconnection.retries.checked_add(1));
        self.tell_of(task, |_| Happening::RetryWait { site, attempt, of, due });
        task.resume = Resume::Again;
        self.sleep_until(task, due);
        Control::Wait
    }
}
