//! The loop that moves a run's clock from timer to timer, and knows when nothing is left to happen.

use super::flow::{Control, Task, Waiter};
use super::limits::TIMERS;
use super::timers::{LATEST, Next, Timer, Turn};
use super::*;
use std::ops::ControlFlow::{self, Break, Continue};

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    pub fn advance(&mut self, until: Time, budget: u64) -> Progress {
        let end = self.program.until.unwrap_or(DAY).min(LATEST);
        let allowed = budget.min(TIMERS - self.state.fired);
        self.budget = allowed as i64;
        let horizon = Turn::first_at(end.min(until.saturating_add(1)));
        if WATCHED {
            self.fire_watched(horizon)
        } else {
            self.fire_unwatched(horizon)
        }
        self.state.fired += allowed - self.budget as u64;
        let due = self.next_turn().due();
        if self.state.stop.is_some() {
            Progress::Ended
        } else if due >= end {
            self.reach_end(end, until)
        } else if due > until {
            Progress::Reached
        } else if self.state.fired < TIMERS {
            Progress::Paused
        } else {
            self.stop(Stop::Limit(Limit::Events));
            Progress::Ended
        }
    }

    #[inline(always)]
    fn next_turn(&self) -> Turn {
        self.state.timers.next().min(self.state.arrivals.next())
    }

    #[inline(never)]
    fn fire_watched(&mut self, horizon: Turn) {
        self.fire_until(horizon);
    }

    /// The build finds it by this name, to add branch hints for the browser.
    #[inline(never)]
    fn fire_unwatched(&mut self, horizon: Turn) {
        self.fire_until(horizon);
    }

    /// Fires timers and arrivals while the budget lasts.
    #[inline(always)]
    fn fire_until(&mut self, horizon: Turn) {
        self.state.timers.close_gate();
        loop {
            self.budget -= 1;
            if self.budget < 0 {
                std::hint::cold_path();
                self.state.timers.close_gate();
            }
            let traffic = self.state.arrivals.next();
            let mut woken = match self.state.timers.pop_usual(traffic) {
                Next::Timer(turn, &Timer::Answer(task, ticket, fault)) => {
                    let Some(mut task) = self.end_sleep(Waiter(task, ticket), turn.due()) else { continue };
                    let control = self.resume_answered(&mut task, fault);
                    self.carry_on(task, control)
                }
                Next::Timer(turn, &Timer::Wake(task, ticket)) => self.end_sleep(Waiter(task, ticket), turn.due()),
                Next::Timer(turn, &Timer::HandOver(session, lease, ticket)) => {
                    let Some(task) = self.arrive(session, lease, ticket, turn.due()) else { continue };
                    self.carry_on(task, Control::Next)
                }
                Next::Timer(turn, &timer) => self.fire(timer, turn.due()),
                Next::Traffic => {
                    self.send_next(traffic.due());
                    continue;
                }
                Next::Gate => match self.pass_gate(horizon) {
                    Continue(task) => task,
                    Break(()) => return,
                },
            };
            while let Some(mut task) = woken {
                let control = self.resume(&mut task);
                woken = self.carry_on(task, control);
            }
        }
    }

    /// Does the next thing that is not a usual lane's timer or traffic, if one comes first, and gives the task to run.
    /// Only a timer counts against the budget.
    #[inline(never)]
    fn pass_gate(&mut self, horizon: Turn) -> ControlFlow<(), Option<Box<Task>>> {
        self.budget += 1;
        if self.state.stop.is_some() {
            return Break(());
        }
        if let Some(task) = self.state.ready.pop_front() {
            if self.state.ready.is_empty() {
                self.state.timers.open_gate(horizon);
            }
            return Continue(self.state.tasks.take(task));
        }
        let turn = self.next_turn();
        if turn >= horizon || self.budget == 0 {
            return Break(());
        }
        let is_timer = turn != self.state.arrivals.next();
        let timer = if is_timer { self.state.timers.pop(turn) } else { None };
        self.state.timers.open_gate(horizon);
        self.budget -= i64::from(is_timer);
        Continue(timer.and_then(|timer| self.fire(timer, turn.due())))
    }

    #[cold]
    fn reach_end(&mut self, end: Time, until: Time) -> Progress {
        if self.program.until.is_none() && !self.has_work() {
            self.stop(Stop::Settled);
        } else if until < end {
            return Progress::Reached;
        } else {
            self.state.now = end;
            self.stop(if self.program.until.is_some() { Stop::Until } else { Stop::Day });
        }
        Progress::Ended
    }

    #[inline(always)]
    fn end_sleep(&mut self, waiter: Waiter, due: Time) -> Option<Box<Task>> {
        let task = self.state.tasks.wake(waiter)?;
        self.state.now = due;
        Some(task)
    }

    /// Returns the task that the timer wakes or starts, which runs before any that is ready.
    #[inline(never)]
    fn fire(&mut self, timer: Timer, due: Time) -> Option<Box<Task>> {
        match timer {
            Timer::Wake(task, ticket) | Timer::Answer(task, ticket, _) => {
                return self.end_sleep(Waiter(task, ticket), due);
            }
            Timer::HandOver(session, lease, ticket) => return self.arrive(session, lease, ticket, due),
            _ => self.fire_rarer(timer, due),
        }
        None
    }

    #[inline(never)]
    fn fire_rarer(&mut self, timer: Timer, due: Time) {
        if self.is_stale(timer) {
            return;
        }
        match timer {
            Timer::LockSweep => return self.sweep_locks(),
            Timer::Expiry(_) | Timer::OutageBegins(_) | Timer::Crash(_)
                if self.program.until.is_none() && !self.is_work(timer) && !self.has_work() =>
            {
                return self.stop(Stop::Settled);
            }
            Timer::Expiry(queue) if !self.has_expired(queue, due) => return,
            _ => self.state.now = due,
        }
        match timer {
            Timer::Wake(..) | Timer::Answer(..) | Timer::HandOver(..) | Timer::LockSweep => {}
            Timer::RouteDeadline(route, _) => self.time_out_route(route),
            Timer::LateCommit(call) => self.commit_late(call),
            Timer::CallerTimeout(caller, _) => self.time_out_caller(caller),
            Timer::Ask(caller) => self.ask(caller),
            Timer::Redeliver(lease, _) => self.redeliver(lease),
            Timer::Reveal(lease, _) => self.reveal(lease),
            Timer::LockEnd(lease, _) => self.end_lock(lease),
            Timer::Expiry(queue) => self.expire_due(queue),
            Timer::Poll(consumer) => self.poll(consumer),
            Timer::HalfOpen(breaker, _) => self.half_open(breaker),
            Timer::Tick(flow, _) => self.tick(flow),
            Timer::Connect(link, _) => self.connect(link),
            Timer::OutageBegins(service) => self.begin_outage(service),
            Timer::OutageEnds(service) => self.end_outage(service),
            Timer::Crash(fault) => self.crash(fault),
            Timer::Start => self.start(),
            Timer::Act(action) => self.act(self.program.actions[action as usize].1),
        }
    }

    fn is_stale(&self, timer: Timer) -> bool {
        let state = &self.state;
        match timer {
            Timer::Wake(task, ticket) | Timer::Answer(task, ticket, _) => {
                !state.tasks.still_waits(Waiter(task, ticket))
            }
            Timer::RouteDeadline(route, serial) => !state.tasks.is_awaited_route(route, serial),
            Timer::HandOver(_, lease, ticket) | Timer::Redeliver(lease, ticket) | Timer::Reveal(lease, ticket) => {
                !state.leases.is_current(lease, ticket)
            }
            Timer::CallerTimeout(caller, attempt) => state.callers.get(&caller).is_none_or(|it| it.attempt != attempt),
            Timer::LockEnd(lease, ticket) => !self.is_unsettled(lease, ticket),
            Timer::HalfOpen(breaker, epoch) => state.breakers[breaker].epoch != epoch,
            Timer::Tick(_, epoch) | Timer::Connect(_, epoch) => state.application.epoch != epoch,
            _ => false,
        }
    }

    /// Whether anything but the expiry of stored messages is left to happen.
    fn has_work(&self) -> bool {
        self.state.arrivals.next().due() < NEVER || self.state.timers.iter().any(|timer| self.is_work(timer))
    }

    fn is_work(&self, timer: Timer) -> bool {
        match timer {
            Timer::LockSweep => self.state.leases.has_locks(),
            Timer::Expiry(queue) => self.expiry_feeds_a_flow(queue),
            // A fault that comes and goes for ever matters only to messages that are still there.
            Timer::OutageBegins(service) | Timer::OutageEnds(service)
                if self.program.services[service].downs.iter().any(|&it| self.program.faults[it].recurs.is_some()) =>
            {
                self.state.ledger.totals().pending > 0
            }
            Timer::Crash(fault) if self.program.faults[fault].recurs.is_some() => false,
            _ => !self.is_stale(timer),
        }
    }
}
