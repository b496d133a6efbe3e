//! What happens to an error: it leaves scope after scope until one of them takes it.

use super::task::{Frame, Origin, Resume, Task};
use super::{Control, Step};
use crate::engine::errors::{Error, Failure, Kind};
use crate::engine::plan::{END, Effect, Guard, Handler, Keeping, Op};
use crate::engine::*;
use crate::expr::{Value, class_matches};
use std::rc::Rc;

impl Task {
    #[inline(always)]
    pub fn enter_guard(&mut self, guard: GuardId) {
        self.frames.push(Frame::Guard { guard, undone: self.mark() });
    }
}

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    /// Applies the step's `error-mapping` to an error that it has just raised.
    #[cfg_attr(not(compact), inline(always))]
    pub(in crate::engine) fn raise(&mut self, task: &mut Task, mut failure: Failure) -> Failure {
        if failure.mark_raised() {
            return failure;
        }
        if !self.program.mappings.is_empty() {
            std::hint::cold_path();
            failure = self.map_error(failure);
        }
        if failure.error.is_limit {
            self.stop(Stop::Limit(Limit::Expression));
        }
        task.reconnects = 0;
        if task.account.is_kept {
            std::hint::cold_path();
            task.account.is_kept = task.is_handling();
        }
        let fault = self.blame(None);
        self.tell_of(task, |_| Happening::Raised { site: failure.site(), error: failure.error.view.clone(), fault });
        failure
    }

    #[inline(never)]
    pub(super) fn map_error(&self, mut failure: Failure) -> Failure {
        let types = &self.program.types;
        let mut mappings = self.program.mappings.get(&failure.site()).into_iter().flatten();
        if let Some(mapping) = mappings.find(|mapping| types.is_under(failure.error.kind, mapping.from))
            && let Kind::Type(kind, name) = types.kind(mapping.to)
        {
            let error = Rc::make_mut(&mut failure.error);
            (error.kind, error.view.name, error.seen) = (kind, name, Default::default());
        }
        failure
    }

    /// Lets the task's scopes deal with a failure.
    #[inline(never)]
    pub(in crate::engine) fn meet(&mut self, task: &mut Task, failure: Failure) -> Control {
        let failure = self.raise(task, failure);
        self.meet_raised(task, failure)
    }

    #[cfg_attr(not(compact), inline(always))]
    pub(in crate::engine) fn meet_raised(&mut self, task: &mut Task, mut failure: Failure) -> Control {
        while !task.frames.is_empty() {
            if self.try_again(task) {
                return Control::Wait;
            }
            match self.unwind_frame(task, failure) {
                Ok(control) => return control,
                Err(passed_on) => failure = passed_on,
            }
        }
        self.unhandled = Some(failure);
        Control::End
    }

    /// The innermost scope has no attempt left for the failure.
    #[inline(always)]
    fn unwind_frame(&mut self, task: &mut Task, failure: Failure) -> Step {
        match task.frames.last() {
            Some(&Frame::Guard { guard, undone }) => self.handle(task, guard, undone, failure),
            _ => self.unwind_rarer(task, failure),
        }
    }

    #[inline(never)]
    fn unwind_rarer(&mut self, task: &mut Task, failure: Failure) -> Step {
        match task.frames.last() {
            Some(Frame::Retry { .. }) => return self.exhaust_retries(task, failure),
            Some(Frame::Handler { .. }) => return self.fail_handler(task, failure),
            Some(Frame::Alternatives { .. }) => return self.fail_alternative(task, failure),
            Some(Frame::Breaker { .. }) => {
                self.leave_breaker(task, Some(&failure));
                return Err(failure);
            }
            Some(Frame::Record) => return Ok(self.end_record(task, Some(failure))),
            Some(&Frame::Keep(at)) => return self.fail_kept(task, at, failure),
            Some(&Frame::Policy { at, key }) => self.count_failure(at, key, &failure),
            Some(Frame::Call(caller)) if self.program.flows[caller.callee].guard.is_none() => {
                self.skip_ahead(task, None)
            }
            _ => {}
        }
        self.drop_frame(task);
        Err(failure)
    }

    /// Leaves the innermost scope without a result.
    pub(in crate::engine) fn drop_frame(&mut self, task: &mut Task) {
        match task.frames.pop() {
            Some(Frame::Call(caller)) => self.return_to(task, caller),
            Some(Frame::Policy { at, key }) => self.unlock_key(at, key),
            Some(Frame::Loop(iteration)) => self.abandon_loop(task, &iteration),
            Some(Frame::Keep(_) | Frame::Retry { .. } | Frame::Alternatives { .. }) => drop(task.kept.pop()),
            Some(Frame::Guard { .. } | Frame::Handler { .. } | Frame::Breaker { .. } | Frame::Record) | None => {}
        }
    }

    fn fail_kept(&mut self, task: &mut Task, at: Address, failure: Failure) -> Step {
        task.frames.pop();
        let kept = task.take_kept();
        let Op::Keep(keeping, restore) = self.program.code[at].op else { return Err(failure) };
        match keeping {
            Keeping::Enricher => task.message = kept,
            Keeping::Endpoint => {
                task.message = task.message.answering(kept);
                task.message.error = Some(failure);
                task.account.swallowed = Some(Cause::at(Rule::Swallowed, self.program.code[at].site));
                task.next = Address(restore.0 + 1);
                return Ok(Control::Next);
            }
            Keeping::Dispatch if !task.synchronous && !failure.error.view.name.ends_with("LifecycleException") => {
                let mut side = self.branch(task, Origin::Side(None), END);
                side.account.undone.extend(task.account.undone.pop());
                side.frames.extend(self.program.flows[task.flow].guard.map(|guard| Frame::Guard { guard, undone: 0 }));
                side.resume = Resume::Fail(failure);
                self.launch(side);
                task.next = Address(restore.0 + 1);
                return Ok(Control::Next);
            }
            Keeping::Lookup => {
                task.message = kept;
                return Err(self.fail_lookup(task, at, &failure));
            }
            Keeping::Target | Keeping::Dispatch => {}
        }
        Err(failure)
    }

    /// Lets the first matching handler of the innermost scope take the error.
    #[inline(always)]
    fn handle(&mut self, task: &mut Task, id: GuardId, undone: u32, failure: Failure) -> Step {
        let guard = &self.program.guards[id];
        self.skip_ahead(task, (!guard.is_flow).then_some(guard.end));
        task.account.unfinished |= task.frames.len() == 1 && guard.is_flow && !task.account.is_kept;
        task.next = guard.resume;
        task.message.error = Some(failure.clone());
        let index = match self.choose_handler(task, guard, &failure) {
            Ok(Some(index)) if WATCHED || !guard.handlers[index].only_logs || task.transaction.is_some() => index,
            Ok(chosen) => {
                chosen.inspect(|_| task.site = guard.site);
                return self.pass_unhandled(task, guard, failure);
            }
            Err(broken) => return self.fail_condition(task, guard, broken),
        };
        self.enter_handler(task, (id, index), undone, failure);
        Ok(Control::Next)
    }

    #[inline(never)]
    fn enter_handler(&mut self, task: &mut Task, (id, index): (GuardId, usize), undone: u32, mut failure: Failure) {
        let program = self.program;
        let guard = &program.guards[id];
        let handler = &guard.handlers[index];
        if (program.is_mule3() || !failure.is_logged())
            && (handler.always_logs() || self.holds(task, &handler.logs).unwrap_or(true))
        {
            self.log_error(task, &mut failure);
        }
        let exceeded = handler.exceeded.filter(|_| failure.error.is_exhaustion);
        let (site, body) = exceeded.unwrap_or((handler.site, handler.body));
        let rule = self.rule_of(handler, &failure);
        self.tell_of(task, |_| Happening::HandlerEntered { owner: guard.site, site: Some(site), rule });
        match (rule, &handler.effect) {
            (Rule::RolledBack, _) => self.roll_back(task, rule),
            (Rule::DefaultStrategy, Effect::Legacy(commits)) => {
                if !commits.as_ref().is_some_and(|pattern| class_matches(pattern, &failure.error.view.name)) {
                    self.roll_back(task, rule);
                }
                let exception = program.error_value(&failure);
                task.message.payload =
                    Value::object([("payload", task.message.payload.clone()), ("exception", exception)]);
            }
            (Rule::Propagated, _)
                if task.owns_transaction() && !failure.error.is_exhaustion && (guard.is_shared || !guard.is_flow) =>
            {
                self.roll_back(task, Rule::RollbackBeforeHandler);
            }
            _ => {}
        }
        task.pop_frame();
        task.frames.push(Frame::Handler { guard: id, undone, index: index as u32, failure });
        task.next = body;
    }

    fn rule_of(&self, handler: &Handler, failure: &Failure) -> Rule {
        match (&handler.effect, self.program.is_mule3()) {
            (Effect::Continue, false) => Rule::Continued,
            (Effect::Propagate, false) => Rule::Propagated,
            (Effect::Continue, true) => Rule::Caught,
            (Effect::Propagate, true) if failure.error.is_exhaustion => Rule::AttemptsExceeded,
            (Effect::Propagate, true) => Rule::RolledBack,
            (Effect::Legacy(_), _) => Rule::DefaultStrategy,
        }
    }

    #[inline(always)]
    fn choose_handler(&mut self, task: &mut Task, guard: &Guard, failure: &Failure) -> Result<Option<usize>, Failure> {
        let Some(last) = guard.handlers.last() else { return Ok(None) };
        if !WATCHED
            && let Some((error, chosen)) = &*guard.last_choice.borrow()
            && Rc::ptr_eq(error, &failure.error)
        {
            task.site = chosen.map_or(last, |index| &guard.handlers[index]).site;
            return Ok(*chosen);
        }
        let chosen = self.ask_handlers(task, guard, failure)?;
        if !WATCHED && !guard.has_conditions {
            guard.last_choice.replace(Some((failure.error.clone(), chosen)));
        }
        Ok(chosen)
    }

    #[inline(never)]
    fn ask_handlers(&mut self, task: &mut Task, guard: &Guard, failure: &Failure) -> Result<Option<usize>, Failure> {
        for (index, handler) in guard.handlers.iter().enumerate() {
            task.site = handler.site;
            if handler.is_limited && failure.error.is_exhaustion {
                return Ok(Some(index));
            }
            let verdict = match &handler.when {
                _ if !self.takes_type(handler, &failure.error) => Err((Rule::TypeDiffers, None)),
                None => Ok(()),
                Some(when) => match self.holds(task, when) {
                    Ok(true) => Ok(()),
                    Ok(false) => Err((Rule::ConditionFalse, None)),
                    Err(broken) => Err((Rule::ConditionFailed, Some(broken))),
                },
            };
            let Err((rule, broken)) = verdict else { return Ok(Some(index)) };
            self.tell_of(task, |_| Happening::HandlerPassed { site: handler.site, rule });
            broken.map_or(Ok(()), Err)?;
        }
        Ok(None)
    }

    fn takes_type(&self, handler: &Handler, error: &Error) -> bool {
        if let Some(exception) = &error.exception {
            return handler.classes.is_empty() || handler.classes.iter().any(|class| exception.caused_by(class));
        }
        let (types, runtime) = (&self.program.types, &self.program.errors);
        let is_hidden = handler.effect == Effect::Continue && types.is_under(error.kind, runtime.source);
        let kinds = || std::iter::once(error.kind).chain(error.suppressed.iter().map(|it| it.error.kind));
        let is_listed = handler.types.iter().any(|pattern| kinds().any(|kind| types.matches(pattern, kind)));
        types.is_under(error.kind, runtime.any) && !is_hidden && (handler.types.is_empty() || is_listed)
    }

    #[inline(always)]
    fn pass_unhandled(&mut self, task: &mut Task, guard: &Guard, mut failure: Failure) -> Step {
        let is_mule3 = self.program.is_mule3();
        let rule = if is_mule3 { Rule::DefaultStrategy } else { Rule::NoHandler };
        self.tell_of(task, |_| Happening::HandlerEntered { owner: guard.site, site: None, rule });
        if !is_mule3 {
            if !failure.is_logged() {
                self.log_error(task, &mut failure);
            }
            return self.propagate(task, failure, Rule::FailureRollsBack);
        }
        if !guard.is_transparent {
            self.log_error(task, &mut failure);
            self.roll_back(task, rule);
            task.message.payload = Value::Null;
        }
        self.fail_scope(task, failure, Rule::FailureRollsBack)
    }

    #[cold]
    fn fail_condition(&mut self, task: &mut Task, guard: &Guard, broken: Failure) -> Step {
        let broken = self.raise(task, broken);
        if !self.program.is_mule3() {
            return self.fail_scope(task, broken, Rule::ConditionFailed);
        }
        self.tell_of(task, |_| Happening::HandlerEntered { owner: guard.site, site: None, rule: Rule::WhenThrew });
        if task.frames.len() == 1 {
            self.tell_of(task, |_| Happening::ErrorLogged { flow: None, error: broken.error.view.clone() });
            if let Origin::Request(asker) = task.origin {
                task.origin = Origin::Unanswered(asker);
            }
        }
        self.fail_scope(task, broken, Rule::WhenThrew)
    }

    fn fail_handler(&mut self, task: &mut Task, mut failure: Failure) -> Step {
        if !self.program.is_mule3() {
            if !failure.is_logged() {
                self.log_error(task, &mut failure);
            }
            return self.fail_scope(task, failure, Rule::FailureRollsBack);
        }
        if let Some(Frame::Handler { guard, index, failure: first, .. }) = task.frames.last() {
            let handler = &self.program.guards[*guard].handlers[*index as usize];
            if self.rule_of(handler, first) == Rule::AttemptsExceeded {
                failure = first.clone();
            }
        }
        self.log_error(task, &mut failure);
        let site = task.site;
        self.tell_of(task, |_| Happening::Decided { site, rule: Rule::StrategyFailed });
        let step = self.leave_scope(task);
        task.account.swallowed = Some(Cause::at(Rule::StrategyFailed, site));
        step
    }

    /// Closes a scope whose steps, or whose handler's, have all run.
    pub(super) fn leave_scope(&mut self, task: &mut Task) -> Step {
        if let Some(Frame::Handler { guard, index, failure, .. }) = task.frames.last() {
            let (guard, failure) = (&self.program.guards[*guard], failure.clone());
            let handler = &guard.handlers[*index as usize];
            task.next = guard.resume;
            let rule = self.rule_of(handler, &failure);
            match rule {
                Rule::Continued | Rule::Caught => {
                    task.account.swallowed = Some(Cause::at(Rule::Swallowed, handler.site))
                }
                Rule::AttemptsExceeded => task.account.swallowed = Some(Cause::at(rule, handler.site)),
                Rule::DefaultStrategy => {
                    task.message.payload = Value::Null;
                    task.message.error = Some(failure.clone());
                    return self.close_scope(task, Rule::SuccessCommits).and(Err(failure));
                }
                _ => {
                    task.message.error = Some(failure.clone());
                    task.site = guard.site;
                    return self.propagate(task, failure, Rule::RollbackAfterHandler);
                }
            }
            task.message.error = None;
        }
        self.close_scope(task, Rule::SuccessCommits).map(|()| Control::Next)
    }

    /// Fails the innermost scope with the error that it met.
    #[inline(always)]
    fn propagate(&mut self, task: &mut Task, failure: Failure, rule: Rule) -> Step {
        if failure.error.is_exhaustion && !self.program.is_mule3() {
            self.close_scope(task, Rule::ExhaustionCommits).and(Err(failure))
        } else {
            self.fail_scope(task, failure, rule)
        }
    }

    #[cfg_attr(not(compact), inline(always))]
    fn fail_scope(&mut self, task: &mut Task, failure: Failure, rule: Rule) -> Step {
        if task.owns_transaction() {
            self.roll_back(task, rule);
        }
        task.pop_frame();
        Err(failure)
    }

    #[inline(always)]
    pub(super) fn close_scope(&mut self, task: &mut Task, rule: Rule) -> Result<(), Failure> {
        let committed = if task.owns_transaction() { self.commit(task, rule) } else { Ok(()) };
        task.pop_frame();
        committed
    }

    pub(in crate::engine) fn log_error(&mut self, task: &Task, failure: &mut Failure) {
        failure.mark_logged();
        self.tell_of(task, |_| Happening::ErrorLogged { flow: Some(task.flow), error: failure.error.view.clone() });
    }
}
