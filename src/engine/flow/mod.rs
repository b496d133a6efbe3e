//! The interpreter: runs a task's instructions until it must wait.

mod account;
mod apikit;
mod batch;
mod handlers;
mod invoke;
mod message;
mod redelivery;
mod remedies;
mod retry;
mod routers;
mod sharing;
mod stores;
mod task;
mod transaction;
mod validators;

pub(crate) use message::correlation_id;
pub(super) use message::{Message, Part};
pub(super) use remedies::{Spending, Window};
pub(super) use sharing::Shared;
pub(super) use stores::Stores;
pub(super) use task::{Frame, Origin, Resume, Task, Tasks, Waiter, descend};
pub(super) use transaction::Effect;

use super::allocation::fill;
use super::errors::Failure;
use super::plan::{Op, Retry, Slot};
use super::*;
use crate::expr::{Expr, Value};
use std::hint::cold_path;

/// Where a task stands after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Control {
    Next,
    Wait,
    End,
}

pub(super) type Step = Result<Control, Failure>;

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    /// Runs a task that has been woken, or was ready.
    #[inline(always)]
    pub(super) fn resume(&mut self, task: &mut Task) -> Control {
        self.take_up(task);
        if let Resume::Go = task.resume { Control::Next } else { self.resume_rarer(task) }
    }

    #[inline(always)]
    pub(super) fn resume_answered(&mut self, task: &mut Task, fault: u32) -> Control {
        self.take_up(task);
        fill(&mut task.resume, Resume::Go);
        self.end_answered(task, fault)
    }

    #[inline(always)]
    fn take_up(&mut self, task: &mut Task) {
        self.act_for(task.serial);
        if task.sharing != 0 {
            cold_path();
            self.take_up_variables(task);
        }
    }

    /// Runs a task on from where it stands, and puts it away. Gives the next to run, if its end has started that.
    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn carry_on(&mut self, mut task: Box<Task>, mut control: Control) -> Option<Box<Task>> {
        if control == Control::Next {
            control = self.interpret(&mut task);
        }
        if task.sharing != 0 {
            cold_path();
            self.put_back_variables(&mut task, control == Control::End);
        }
        let next = if control == Control::Wait {
            self.state.tasks.put(task);
            None
        } else {
            self.finish(task)
        };
        self.act_for(0);
        next
    }

    /// The steps of nearly every run; the rest are out of line, to keep this loop small.
    #[inline(always)]
    fn interpret(&mut self, task: &mut Task) -> Control {
        let code = &self.program.code;
        loop {
            let (mut at, safe_risk) = (task.next, task.message.safe_risk());
            while !WATCHED && code[at].risk <= safe_risk {
                at.0 += 1;
            }
            let instruction = &code[at];
            (task.next, task.site) = (instruction.next, instruction.site);
            if WATCHED && instruction.announces {
                self.tell_of(task, |this| Happening::Step { site: task.site, state: this.contents(task) });
            }
            let control = match &instruction.op {
                Op::Call(call) => self.call(task, call),
                Op::Return if task.leave_last_scope() => Control::End,
                op => self.perform(task, op),
            };
            if control != Control::Next {
                return control;
            }
        }
    }

    #[inline(never)]
    pub(super) fn conclude(&mut self, task: &mut Task, step: Step) -> Control {
        step.unwrap_or_else(|failure| self.meet(task, failure))
    }

    #[inline(never)]
    fn resume_rarer(&mut self, task: &mut Task) -> Control {
        let step = match std::mem::take(&mut task.resume) {
            Resume::Go => Ok(Control::Next),
            Resume::Call => return self.end_call(task),
            Resume::Again => return self.perform(task, &self.program.code[task.here()].op),
            Resume::Fail(failure) => Err(failure),
            Resume::FailCall(failure) => return self.fail_attempt(task, self.call_of(task), failure, true),
            Resume::Enter(flow) => Ok(self.enter_admitted(task, flow)),
            Resume::Knock => Ok(self.knock(task)),
            Resume::Gathered => self.join_routes(task).inspect(|_| self.check_payload(task)),
            Resume::Deadline => self.miss_deadline(task),
        };
        self.conclude(task, step)
    }

    #[inline(never)]
    fn perform(&mut self, task: &mut Task, op: &Op) -> Control {
        match self.try_to_perform(task, op) {
            Ok(control) => control,
            failed => self.conclude(task, failed),
        }
    }

    #[inline(always)]
    fn try_to_perform(&mut self, task: &mut Task, op: &Op) -> Step {
        match op {
            Op::Nothing => {}
            Op::SetUnread(_, expr) if !WATCHED && self.cannot_fail(task, expr) => {}
            Op::SetVariable(symbol, expr) | Op::SetUnread(symbol, expr) => {
                let value = self.eval_inline(task, expr)?;
                task.message.variables.place_of(*symbol).assign(value);
            }
            Op::Jump(to) => task.next = *to,
            Op::Call(call) => return Ok(self.call_again(task, call)),
            Op::Retry(retry) if let Some(limits) = retry.fixed => task.begin_retry(limits),
            Op::Retry(retry) => {
                let limits = Retry::limits(self.eval_count(task, &retry.retries)?, self.eval_count(task, &retry.wait)?);
                task.begin_retry(limits);
            }
            Op::Retried => return self.end_retry(task),
            Op::Return => return self.leave_flow(task),
            Op::Log(expr) => {
                let value = match self.can_log(task, expr) {
                    true if !WATCHED => return Ok(Control::Next),
                    // Only its length can be at fault, which must not matter to a watched run alone.
                    true => self.eval(task, expr).unwrap_or(Value::Unknown),
                    false => self.eval(task, expr)?,
                };
                let (flow, site) = (task.flow, task.site);
                self.tell_of(task, |_| Happening::Logged { flow, site, text: value.render() });
            }
            Op::SetPayload(expr) => task.message.payload = self.eval(task, expr)?,
            Op::Assign(assignments) => {
                if let [(slot, expr)] = &assignments[..] {
                    let value = self.eval(task, expr)?;
                    task.message.set(slot, value);
                } else {
                    self.eval_all(task, assignments)?
                        .into_iter()
                        .for_each(|(slot, value)| task.message.set(slot, value));
                }
            }
            Op::Execute(statements) => self.execute(task, statements)?,
            Op::RemoveVariable(symbol) => task.message.variables.remove(*symbol),
            Op::CopyProperties(pattern) => {
                let inbound = task.message.attributes.clone();
                for (name, value) in inbound.entries().unwrap_or_default().iter().filter(|it| fits(pattern, &it.0)) {
                    task.message.set(&Slot::Outbound(name.clone()), value.clone());
                }
            }
            Op::RemoveProperties(pattern) => {
                let outbound = task.message.outbound().entries().unwrap_or_default().iter();
                task.message.legacy_mut().outbound =
                    Value::object(outbound.filter(|it| !fits(pattern, &it.0)).cloned());
            }
            Op::ParseJson(error) => {
                if let Some(text) = task.message.payload.as_str() {
                    let json = serde_json::from_str(text).map_err(|_| Failure::new(error, task.site))?;
                    task.message.payload = Value::from_json(&json);
                }
            }
            Op::ReadAs(media_type) => task.message.give_type(media_type, self.program.is_mule3()),
            Op::ReadInput(media_type) => task.message.read_input(media_type.as_deref()),
            Op::PrintAsJava(is_java) => {
                task.message.payload = std::mem::take(&mut task.message.payload).printing_as_java(*is_java)
            }
            Op::Unless(condition, otherwise) => {
                if !self.holds(task, condition)? {
                    task.next = *otherwise;
                }
            }
            Op::RoundRobin(routes) => {
                let turn = self.state.memory.turns.entry(task.here()).or_default();
                task.next = routes[*turn];
                *turn = (*turn + 1) % routes.len();
            }
            Op::Raise(kind, description) => {
                return Err(self.program.errors.raised(kind, &self.eval_text(task, description)?).at(task.site));
            }
            Op::Fail(error) => return Err(Failure::new(error, task.site)),
            Op::Validate(validation) => self.validate(task, validation)?.map_or(Ok(()), Err)?,
            Op::Inject(faults) => return self.inject(task, faults),
            Op::CrashPoint(fault) => return Ok(self.crash_point(task, *fault)),

            Op::Invoke(callee) => return self.invoke(task, callee),
            Op::Route(router) => return self.route_request(task, router),
            Op::DefaultStatus(slot) => self.default_status(task, slot),
            Op::DropBody => self.drop_body(task),
            Op::Halt => return self.halt(task),
            Op::Finish => return self.finish_early(task),
            Op::Enter(guard) => task.enter_guard(*guard),
            Op::Leave => return self.leave_scope(task),
            Op::Begin(begin) => self.begin_transaction(task, *begin)?,
            Op::Keep(..) => {
                task.frames.push(Frame::Keep(task.here()));
                task.keep();
            }
            Op::Restore(assignments) => self.restore(task, assignments)?,
            Op::Transmit => task.message = task.message.transmitted(),
            Op::Breaker(breaker) => return self.enter_breaker(task, breaker),
            Op::LeaveBreaker => self.leave_breaker(task, None),
            Op::Alternatives(alternatives) => self.begin_alternatives(task, alternatives),
            Op::Succeeded => return self.end_alternative(task),
            Op::Loop(plan) => return self.begin_loop(task, plan),
            Op::NextItem => return self.next_item(task, true),
            Op::Aggregate => return self.aggregate(task),
            Op::Scatter(scatter) => return self.scatter(task, scatter),
            Op::Fork(fork) => self.fork(task, fork)?,
            Op::Batch(batch) => return self.begin_batch(task, batch),
            Op::NextRecord => return Ok(self.end_record(task, None)),

            Op::Sources(inlets) => self.pick_inlet(task, inlets),
            Op::Redelivery(policy) => return self.count_redelivery(task, policy),
            Op::LimitDeliveries(limit, error) => self.limit_deliveries(task, *limit, error)?,
            Op::Store(step) => self.use_store(task, step)?,

            Op::Publish(publish) => return self.publish(task, publish),
            Op::AwaitReply(plan) => return Ok(self.await_reply(task, plan)),
            Op::Consume(consume) => return self.consume(task, consume),
            Op::Settle(settle) => self.settle_by_token(task, settle)?,
        }
        Ok(Control::Next)
    }

    fn eval_all<'p>(&self, task: &Task, assignments: &'p [(Slot, Expr)]) -> Result<Vec<(&'p Slot, Value)>, Failure> {
        assignments.iter().map(|(slot, expr)| Ok((slot, self.eval(task, expr)?))).collect()
    }
}

/// Whether a property's name fits a pattern that may start or end with `*`.
fn fits(pattern: &str, name: &str) -> bool {
    let (name, core) = (name.to_lowercase(), pattern.trim_matches('*').to_lowercase());
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => name.contains(&core),
        (true, false) => name.ends_with(&core),
        (false, true) => name.starts_with(&core),
        (false, false) => name == core,
    }
}
