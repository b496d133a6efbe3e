//! A thread of work: one message on its way through the flows, with the scopes that it is inside.

use super::batch::BatchRun;
use super::message::Message;
use super::routers::{Gather, Iteration};
use super::transaction::Transaction;
use crate::engine::allocation::fill;
use crate::engine::calls::CallEnd;
use crate::engine::errors::Failure;
use crate::engine::random::mix;
use crate::engine::timers::Timer;
use crate::engine::*;
use crate::expr::Key;
use std::hint::cold_path;

#[derive(Clone, Debug, Default)]
pub struct Task {
    pub id: TaskId,
    pub serial: u64,
    pub record: RecordId,
    pub number: u64,
    /// The id that its sender gave, if any.
    pub correlation: Option<Key>,
    pub origin: Origin,
    /// The flow in which it started, and whether it takes up one of that flow's places.
    pub root: FlowId,
    pub has_place: bool,
    /// It is a delivery whose sender waits for no reply.
    pub needs_no_reply: bool,
    /// The flow that is running; a sub-flow counts as its caller.
    pub flow: FlowId,
    pub next: Address,
    pub site: SiteId,
    /// Changes whenever the task is woken, which makes its other timers stale.
    ticket: u32,
    pub resume: Resume,
    /// How its last call ends.
    pub call: CallEnd,
    pub message: Message,
    pub frames: Vec<Frame>,
    /// The messages that open scopes have kept, innermost last.
    pub kept: Vec<Message>,
    pub transaction: Option<Box<Transaction>>,
    pub gather: Option<Box<Gather>>,
    pub batch: Option<Box<BatchRun>>,
    /// Messages that `consume` took.
    pub taken: Vec<LeaseId>,
    /// Flows and sub-flows entered and not left.
    pub depth: u32,
    /// Failed attempts to connect, and resends, within the present call.
    pub reconnects: u32,
    /// Failed attempts of the present call, if it has its own retry.
    pub failures: u32,
    /// Retries, items and calls of flows so far.
    pub laps: u32,
    /// Deliveries that led here, through all queues, and those before the present queue.
    pub tries: u32,
    pub hops: u32,
    /// Tell one step's writes apart: by the references that led to it, and by the items of loops.
    pub path: u32,
    pub item: u32,
    /// The replica whose consumer started it; requests take turns.
    pub replica: Option<u32>,
    /// Mule 3: whether callers wait for private flows, and whether the source is transacted.
    pub synchronous: bool,
    pub transacted: bool,
    /// The success status of the operation that APIkit routed it to.
    pub api_status: u16,
    /// The number of the request whose reply it expects, or 0.
    pub request: u64,
    /// The write of the step whose request it answers.
    pub asked_write: Option<u64>,
    /// The serial number of the task whose variables it shares, which may be its own, or 0.
    pub sharing: u64,
    pub account: Account,
    pub spare_attributes: broker::SpareAttributes,
}

impl Task {
    #[inline(always)]
    pub fn waiter(&self) -> Waiter {
        Waiter(self.id, self.ticket)
    }

    #[inline]
    pub fn line(&self) -> u64 {
        u64::from(self.item) << 32 | u64::from(self.path)
    }

    /// The key under which the present step's write is counted.
    #[inline]
    pub fn write_key(&self) -> u64 {
        (self.line() ^ u64::from(self.site.0) << 17 ^ 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// The address of the instruction that is running.
    #[inline]
    pub fn here(&self) -> Address {
        Address(self.next.0 - 1)
    }

    #[inline(always)]
    pub fn pop_frame(&mut self) {
        match self.frames.last() {
            // Most frames own nothing, and this spares them the call that would find that out.
            Some(Frame::Guard { .. } | Frame::Retry { .. }) => std::mem::forget(self.frames.pop()),
            _ => drop(self.frames.pop()),
        }
    }

    /// Closes the flow that it started in, if nothing else is open.
    #[inline(always)]
    pub fn leave_last_scope(&mut self) -> bool {
        let is_last = self.transaction.is_none() && matches!(self.frames[..], [Frame::Guard { .. }]);
        if is_last {
            std::mem::forget(self.frames.pop());
        }
        is_last
    }

    #[inline(never)]
    pub fn keep(&mut self) {
        self.kept.push(self.message.clone());
    }

    pub fn take_kept(&mut self) -> Message {
        self.kept.pop().unwrap_or_default()
    }

    pub fn last_kept(&self) -> Message {
        self.kept.last().cloned().unwrap_or_default()
    }
}

/// Makes an item's or a path's key from the one around it.
pub fn descend(outer: u32, step: impl Into<u64>) -> u32 {
    mix(u64::from(outer) << 32, step.into()) as u32
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    Request(Asker),
    /// A request whose normal response could not be built, or that will get none.
    Misanswered(Asker),
    Unanswered(Asker),
    #[default]
    Tick,
    Delivery(SessionId, LeaseId),
    Route {
        parent: TaskId,
        index: u32,
    },
    /// Nobody waits for it. It may take up a place of the `async` at this address.
    Side(Option<Address>),
}

/// What a waiting task does when it is woken.
#[derive(Clone, Debug, Default)]
#[repr(u8)]
pub enum Resume {
    #[default]
    Go,
    /// Runs the same instruction again.
    Again,
    Fail(Failure),
    /// Its call ends.
    Call,
    /// Its call has ended in this failure.
    FailCall(Failure),
    /// Has been given a place in this flow.
    Enter(FlowId),
    /// Has reached the listener of the flow that it is to start in.
    Knock,
    Gathered,
    /// Nothing came in time.
    Deadline,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub enum Frame {
    Call(Caller),
    /// `undone` is the length of the account's list on entry.
    Guard {
        guard: GuardId,
        undone: u32,
    },
    Handler {
        guard: GuardId,
        undone: u32,
        index: u32,
        failure: Failure,
    },
    Keep(Address),
    /// `last` is the wait before the present attempt.
    Retry {
        at: Address,
        undone: u32,
        failures: u32,
        retries: u32,
        wait: Time,
        last: Time,
    },
    Breaker {
        at: Address,
        entered: Time,
    },
    Alternatives {
        at: Address,
        undone: u32,
        route: u32,
    },
    Loop(Box<Iteration>),
    Policy {
        at: Address,
        key: u64,
    },
    /// A batch step's work on one record.
    Record,
}

/// What a task takes up again when a called flow returns.
#[derive(Clone, Copy, Debug)]
pub struct Caller {
    pub callee: FlowId,
    pub flow: FlowId,
    pub back: Address,
    pub path: u32,
    pub synchronous: bool,
}

/// What the task has left undone, from which its message's fate follows.
#[derive(Clone, Debug, Default)]
pub struct Account {
    pub undone: Vec<Undone>,
    /// The flow that it started in did not reach its end.
    pub unfinished: bool,
    /// A handler has put the message in a queue since the last error.
    pub is_kept: bool,
    /// It was started from within a handler.
    pub in_handler: bool,
    /// The last handler that went on as if all were well.
    pub swallowed: Option<Cause>,
}

/// A write that failed or was skipped.
#[derive(Clone, Copy, Debug)]
pub struct Undone {
    /// `None` if it was skipped.
    pub write: Option<u64>,
    pub service: ServiceId,
    pub site: SiteId,
    pub rule: Rule,
}

/// A task that waits, as long as nothing else has woken it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waiter(pub TaskId, pub u32);

/// Every task. One that has ended keeps its number and its memory for the next.
#[derive(Clone, Debug, Default)]
pub struct Tasks {
    /// `None` while the task runs, and once it has ended.
    slots: Vec<Option<Box<Task>>>,
    #[expect(clippy::vec_box, reason = "a task moves between here, its slot and the interpreter")]
    free: Vec<Box<Task>>,
    started: u64,
}

impl Tasks {
    #[inline(always)]
    pub fn reuse(&mut self) -> Option<Box<Task>> {
        let mut task = self.free.pop()?;
        self.started += 1;
        (task.serial, task.ticket) = (self.started, task.ticket.wrapping_add(1));
        Some(task)
    }

    #[inline(always)]
    pub fn has_spare(&self) -> bool {
        !self.free.is_empty()
    }

    pub fn add_spare(&mut self) {
        self.free.push(Box::new(Task { id: TaskId::from(self.slots.len()), ..Task::default() }));
        self.slots.push(None);
    }

    #[inline(always)]
    pub fn take(&mut self, id: TaskId) -> Option<Box<Task>> {
        let mut task = self.borrow(id)?;
        task.ticket = task.ticket.wrapping_add(1);
        Some(task)
    }

    /// Takes a task that will go on waiting as before once it is put back.
    #[inline(always)]
    pub fn borrow(&mut self, id: TaskId) -> Option<Box<Task>> {
        self.slots[id].take()
    }

    /// Takes a task, unless something else has woken it.
    #[inline(always)]
    pub fn wake(&mut self, waiter: Waiter) -> Option<Box<Task>> {
        if self.still_waits(waiter) { self.take(waiter.0) } else { None }
    }

    #[inline(always)]
    pub fn put(&mut self, task: Box<Task>) {
        let id = task.id;
        fill(&mut self.slots[id], Some(task));
    }

    /// Blanks a task whose scopes are all closed. Its payload stays until the next replaces it.
    #[cfg_attr(not(compact), inline(always))]
    pub fn recycle(&mut self, mut task: Box<Task>) {
        let Task { message, account, .. } = &mut *task;
        message.attributes.clear();
        message.variables.clear();
        if message.error.is_some() || message.legacy.is_some() {
            cold_path();
            (message.error, message.legacy) = (None, None);
        }
        account.undone.clear();
        (account.unfinished, account.is_kept, account.in_handler, account.swallowed) = (false, false, false, None);
        (task.request, task.has_place, task.needs_no_reply, task.transacted) = (0, false, false, false);
        if task.correlation.is_some() {
            cold_path();
            task.correlation = None;
        }
        (task.depth, task.reconnects, task.failures, task.laps) = Default::default();
        (task.tries, task.hops, task.item, task.path) = Default::default();
        self.free.push(task);
    }

    #[inline(always)]
    pub fn still_waits(&self, Waiter(id, ticket): Waiter) -> bool {
        self.slots[id].as_ref().is_some_and(|task| task.ticket == ticket)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Task> {
        self.slots.iter().filter_map(|slot| slot.as_deref())
    }

    pub fn is_awaited_route(&self, id: TaskId, serial: u32) -> bool {
        let task = self.slots[id].as_ref();
        task.is_some_and(|task| task.serial as u32 == serial && matches!(task.origin, Origin::Route { .. }))
    }

    pub fn capacity(&self) -> usize {
        self.slots.len()
    }
}

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    /// A blank task, to be [`put`](Tasks::put) back.
    #[inline(always)]
    pub(in crate::engine) fn new_task(&mut self) -> Box<Task> {
        self.make_room_for_task();
        self.state.tasks.reuse().unwrap_or_else(|| unknown_id())
    }

    #[inline(always)]
    pub(in crate::engine) fn make_room_for_task(&mut self) {
        if !self.state.tasks.has_spare() {
            self.add_task();
        }
    }

    /// Puts a task in line to run at this instant.
    #[inline(always)]
    pub(in crate::engine) fn launch(&mut self, task: Box<Task>) {
        self.state.ready.push_back(task.id);
        self.state.tasks.put(task);
        self.state.timers.close_gate();
    }

    /// Wakes a task, unless something else already has.
    pub(in crate::engine) fn wake(&mut self, waiter: Waiter, prepare: impl FnOnce(&mut Self, &mut Task)) -> bool {
        let Some(mut task) = self.state.tasks.wake(waiter) else { return false };
        prepare(self, &mut task);
        self.launch(task);
        true
    }

    /// Wakes the running task after a wait whose length recurs.
    #[cfg_attr(not(compact), inline(always))]
    pub(in crate::engine) fn sleep(&mut self, task: &Task, wait: Time) {
        self.state.timers.after(self.state.now, wait, || Timer::Wake(task.id, task.ticket));
    }

    pub(in crate::engine) fn sleep_until(&mut self, task: &Task, due: Time) {
        self.state.timers.at(self.state.now, due, Timer::Wake(task.id, task.ticket));
    }

    /// Makes the running task wait for something else to wake it, at most for `timeout`.
    pub(in crate::engine) fn park(&mut self, task: &mut Task, timeout: Option<Time>) -> Waiter {
        self.tell_of(task, |_| Happening::Waiting { site: task.site });
        task.resume = Resume::Deadline;
        if let Some(timeout) = timeout {
            self.sleep_until(task, self.state.now.saturating_add(timeout));
        }
        task.waiter()
    }

    /// A task that starts at `next` with a copy of `parent`'s message.
    pub(in crate::engine) fn branch(&mut self, parent: &Task, origin: Origin, next: Address) -> Box<Task> {
        let mut task = self.new_task();
        (task.record, task.number, task.origin, task.next) = (parent.record, parent.number, origin, next);
        (task.root, task.flow, task.site, task.depth) = (parent.flow, parent.flow, parent.site, parent.depth);
        (task.tries, task.hops, task.item, task.path) = (parent.tries, parent.hops, parent.item, parent.path);
        (task.laps, task.synchronous, task.transacted) = (parent.laps, parent.synchronous, parent.transacted);
        (task.replica, task.correlation) = (parent.replica, parent.correlation.clone());
        task.account.in_handler = parent.is_handling();
        task.message = parent.message.clone();
        self.hold(task.record);
        self.tell_of(&task, |this| Happening::TaskStarted {
            flow: task.flow,
            site: task.site,
            parent: Some(parent.serial),
            copy: None,
            delivery: 0,
            state: this.contents(&task),
        });
        task
    }
}
