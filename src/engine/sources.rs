//! Where tasks come from, and what their sources make of the result.

use super::errors::{Error, Failure};
use super::flow::{Control, Origin, Resume, Task};
use super::plan::{Listener, Response, Source};
use super::timers::Timer;
use super::*;
use crate::expr::{Value, is_subclass};

/// How often a scheduler ticks in a world without `until`.
const TICKS: u32 = 10;

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    #[inline(always)]
    pub(super) fn tell_start(&mut self, task: &Task, copy: Option<u64>, delivery: u32) {
        let (flow, site) = (task.flow, task.site);
        self.tell_of(task, |this| Happening::TaskStarted {
            flow,
            site,
            parent: None,
            copy,
            delivery,
            state: this.contents(task),
        });
    }

    /// Takes over a hold on the record.
    pub(super) fn request(&mut self, record: RecordId, flow: FlowId, payload: Value, attributes: &Value, asker: Asker) {
        if self.turns_away(record, flow, asker) {
            return self.release(record);
        }
        self.start_flow(record, flow, Origin::Request(asker), payload, attributes.clone());
    }

    /// A step's request arrives.
    pub(super) fn knock(&mut self, task: &mut Task) -> Control {
        let Origin::Request(asker) = task.origin else { return Control::End };
        if self.turns_away(task.record, task.root, asker) {
            task.origin = Origin::Side(None);
            return Control::End;
        }
        let flow = task.root;
        self.tell_of(task, |_| Happening::FlowEntered { flow });
        self.enter_or_wait(task, flow)
    }

    fn turns_away(&mut self, record: RecordId, flow: FlowId, asker: Asker) -> bool {
        let plan = &self.program.flows[flow];
        let site = plan.source_site;
        if !self.state.application.is_up() || self.state.flows[flow].is_paused {
            self.answer(
                record,
                asker,
                None,
                Cause { fault: self.state.application.fault, ..Cause::at(Rule::NotListening, site) },
            );
            return true;
        }
        let is_refused =
            self.is_full(flow) && matches!(&plan.source, Source::Listener(listener) if listener.refuses_when_full);
        if is_refused {
            self.tell_about(record, |_| Happening::Decided { site, rule: Rule::BackPressure });
            self.tell_about(record, |_| Happening::Replied { flow, status: 503, body: Value::Null });
            self.answer(record, asker, Some((503, Value::Null)), Cause::at(Rule::BackPressure, site));
        }
        is_refused
    }

    fn start_flow(&mut self, record: RecordId, flow: FlowId, origin: Origin, payload: Value, attributes: Value) {
        let mut task = self.new_task();
        let plan = &self.program.flows[flow];
        (task.record, task.number, task.root, task.flow) = (record, self.state.ledger.number(record), flow, flow);
        (task.site, task.synchronous) = (plan.source_site, plan.source_is_synchronous);
        if let Some(Value::Text(id)) = attributes.get("headers").and_then(|headers| headers.get("x-correlation-id")) {
            task.correlation = Some(id.clone());
        }
        (task.origin, task.replica, task.message.payload, task.message.attributes) =
            (origin, None, payload, attributes);
        self.tell_start(&task, None, 0);
        match self.enter_or_wait(&mut task, flow) {
            Control::Wait => self.state.tasks.put(task),
            _ => self.launch(task),
        }
    }

    /// Sets the timer for a scheduler's first tick at or after `from`.
    pub(super) fn schedule_tick(&mut self, flow: FlowId, from: Time) {
        let Source::Scheduler { schedule, .. } = &self.program.flows[flow].source else { return };
        let application = &self.state.application;
        if let Some(due) = schedule.next(application.started_at, from)
            && (self.program.until.is_some() || self.state.flows[flow].ticks < TICKS)
        {
            self.state.timers.at(self.state.now, due, Timer::Tick(flow, application.epoch));
        }
    }

    pub(super) fn tick(&mut self, flow: FlowId) {
        let plan = &self.program.flows[flow];
        self.state.flows[flow].ticks += 1;
        self.schedule_tick(flow, self.state.now + 1);
        let is_busy =
            self.state.flows[flow].running > 0 && matches!(plan.source, Source::Scheduler { overlaps: false, .. });
        if self.state.flows[flow].is_paused {
            return;
        }
        if is_busy || self.is_full(flow) {
            return self.announce(Happening::Decided { site: plan.source_site, rule: Rule::BackPressure });
        }
        let record = self.open_message(None, Place::Site(plan.source_site));
        self.start_flow(record, flow, Origin::Tick, Value::Null, Value::Null);
    }

    /// Ends a task whose scopes are all closed. May give one that takes its place, to run before any other.
    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn finish(&mut self, task: Box<Task>) -> Option<Box<Task>> {
        match task.origin {
            Origin::Delivery(session, lease) if self.unhandled.is_none() => {
                return match self.finish_routinely::<true>(task, session, lease) {
                    Ok(next) => next,
                    Err(task) => self.finish_success(task, session, lease),
                };
            }
            Origin::Delivery(session, lease) => {
                std::hint::cold_path();
                self.finish_failure(task, session, lease)
            }
            _ => {
                std::hint::cold_path();
                self.finish_other(task)
            }
        }
        None
    }

    #[inline(never)]
    fn finish_other(&mut self, mut task: Box<Task>) {
        let failure = self.unhandled.take();
        let ending = |rule| failure.as_ref().map(|failure| Cause::at(rule, failure.site()));
        let lost = |cause| (Fate::Lost, cause);
        let verdict = match task.origin {
            Origin::Request(asker) | Origin::Misanswered(asker) => match self.respond(&mut task, failure.as_ref()) {
                Ok(reply) => {
                    let loss = self.loss(&task, false, ending(Rule::Swallowed)).filter(|_| reply.0 < 400);
                    let cause = ending(Rule::CallerTold).unwrap_or(Cause::at(Rule::CallerTold, self.last_word(&task)));
                    self.close_write(&mut task, reply.0 < 400);
                    self.answer(task.record, asker, Some(reply), cause);
                    loss.map(lost)
                }
                Err(unbuilt) => return self.fail_response(task, asker, unbuilt),
            },
            // Only a caller with no timeout is never the wiser.
            Origin::Unanswered(asker) => ending(Rule::WhenThrew).filter(|_| asker == Asker::Patient).map(lost),
            Origin::Tick => self
                .loss(&task, false, ending(Rule::TickFailed))
                .map(lost)
                .or(ending(Rule::TickFailed).map(|it| (Fate::Failed, it))),
            Origin::Side(place) => {
                place.inspect(|&at| self.free_side_place(at));
                self.loss(&task, false, ending(Rule::SideFailure)).map(lost)
            }
            Origin::Route { .. } => {
                let result = failure.clone().map_or_else(|| Ok(std::mem::take(&mut task.message)), Err);
                self.report_route(&mut task, result);
                None
            }
            Origin::Delivery(..) => unreachable!("its consumer finishes it"),
        };
        self.tell_of(&task, |_| Happening::TaskEnded { failed: failure.is_some() });
        self.return_taken(&mut task, ending(Rule::AcknowledgedOnReceipt));
        self.close_write(&mut task, false);
        match verdict {
            Some((Fate::Lost, cause)) => self.lose(task.record, cause),
            Some((fate, cause)) => self.state.ledger.mark(task.record, fate, cause),
            None => {}
        }
        self.release(task.record);
        if task.has_place {
            self.free_place(task.root);
        }
        self.state.tasks.recycle(task);
    }

    /// What chose the status of a flow that succeeded: its last handler, or else its listener.
    fn last_word(&self, task: &Task) -> SiteId {
        task.account.swallowed.and_then(|cause| cause.site).unwrap_or(self.program.flows[task.root].source_site)
    }

    /// The status and the body for the caller.
    fn respond(&mut self, task: &mut Task, failure: Option<&Failure>) -> Result<(u16, Value), Failure> {
        let plan = &self.program.flows[task.root];
        let Source::Listener(listener) = &plan.source else {
            return Ok((if failure.is_some() { 500 } else { 200 }, Value::Null));
        };
        task.site = plan.source_site;
        let (status, body) = match failure {
            None => self.build(task, &listener.success, 200, task.message.payload.clone())?,
            Some(failure) => self.build_failure(task, listener, failure),
        };
        self.tell_of(task, |_| Happening::Replied { flow: task.root, status, body: body.clone() });
        Ok((status, body))
    }

    fn build_failure(&mut self, task: &mut Task, listener: &Listener, failure: &Failure) -> (u16, Value) {
        const BY_CLASS: [(&str, u16); 4] = [
            ("org.mule.api.routing.filter.FilterUnacceptedException", 406),
            ("org.mule.api.routing.RoutePathNotFoundException", 406),
            ("org.mule.api.security.UnauthorisedException", 401),
            ("org.mule.api.security.SecurityException", 403),
        ];
        let class = failure.error.exception.as_ref().map_or("", |exception| &exception.class);
        let status = BY_CLASS.iter().find(|known| is_subclass(class, known.0)).map_or(500, |known| known.1);
        task.message.error = Some(failure.clone());
        self.build(task, &listener.failure, status, Value::text(&*failure.error.view.description)).unwrap_or_else(
            |unbuilt| {
                self.tell_of(task, |_| Happening::ErrorLogged { flow: None, error: unbuilt.error.view.clone() });
                (500, Value::Null)
            },
        )
    }

    fn build(&self, task: &Task, response: &Response, status: u16, body: Value) -> Result<(u16, Value), Failure> {
        let eval = |expr: &Option<_>| expr.as_ref().map(|expr| self.eval(task, expr)).transpose();
        eval(&response.headers)?;
        let given = eval(&response.status)?.filter(|status| *status != Value::Null);
        let status = match given.as_ref().or(task.message.outbound().get("http.status")) {
            None | Some(Value::Null | Value::Unknown) => status,
            Some(given) => given
                .to_i64()
                .and_then(|it| u16::try_from(it).ok())
                .ok_or_else(|| self.wrong_type(task, given, "Number"))?,
        };
        Ok((status, eval(&response.body)?.unwrap_or(body)))
    }

    /// The flow's handler gets the error of a response that could not be built.
    fn fail_response(&mut self, mut task: Box<Task>, asker: Asker, unbuilt: Failure) {
        let error = Error::new(&self.program.errors.response, &unbuilt.error.view.description);
        task.resume = Resume::Fail(error.at(task.site));
        if std::mem::replace(&mut task.origin, Origin::Misanswered(asker)) == Origin::Request(asker) {
            self.program.flows[task.root].guard.inspect(|&guard| task.enter_guard(guard));
        }
        task.next = plan::END;
        self.launch(task);
    }
}
