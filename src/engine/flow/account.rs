//! Keeps account of the writes that a task has made and missed, and tells from it whether a message is lost.

use super::task::{Account, Frame, Task, Undone};
use crate::engine::ledger::Ledger;
use crate::engine::plan::{Callee, Op, Program, Purpose};
use crate::engine::*;

impl Account {
    /// Whether nothing in it can make its message lost.
    #[inline(always)]
    pub fn is_clear(&self) -> bool {
        self.undone.is_empty() && !self.unfinished
    }

    /// What is undone, and has not been written by another attempt.
    pub fn missing<'a>(&'a self, record: RecordId, ledger: &'a Ledger) -> impl Iterator<Item = &'a Undone> {
        self.undone.iter().filter(move |undone| undone.write.is_none_or(|key| !ledger.has_committed(record, key)))
    }
}

impl Task {
    #[inline(never)]
    pub fn is_handling(&self) -> bool {
        self.handled_from().is_some()
    }

    /// Where the account's entries begin that the running handlers can make good.
    #[inline]
    fn handled_from(&self) -> Option<usize> {
        let outermost = self.frames.iter().find_map(|frame| match frame {
            Frame::Handler { undone, .. } => Some(*undone as usize),
            _ => None,
        });
        if self.account.in_handler { Some(0) } else { outermost }
    }

    #[inline]
    pub fn mark(&self) -> u32 {
        self.account.undone.len() as u32
    }

    /// A handler that has put the message in a queue loses nothing by a later failure, such as that of an alert.
    #[cfg_attr(not(compact), inline(always))]
    pub fn miss_write(&mut self, service: ServiceId, rule: Rule) {
        if self.account.is_kept && self.is_handling() {
            return;
        }
        let write = Some(self.write_key());
        self.account.undone.push(Undone { write, service, site: self.site, rule });
    }

    /// A handler that writes to the same service makes up for what was missed.
    #[inline(always)]
    pub fn make_write(&mut self, service: ServiceId) {
        if !self.account.undone.is_empty() {
            std::hint::cold_path();
            self.make_up(service);
        }
    }

    #[inline(never)]
    fn make_up(&mut self, service: ServiceId) {
        if let Some(from) = self.handled_from() {
            let (before, mut index) = (self.account.undone.len(), 0);
            self.account.undone.retain(|undone| {
                index += 1;
                index <= from || undone.service != service
            });
            let after = self.account.undone.len();
            self.account.unfinished &= after == before || after > from;
        }
    }

    /// A handler that puts the message in a queue has not lost it.
    pub fn keep_message(&mut self) {
        if let Some(from) = self.handled_from() {
            self.account.undone.truncate(from);
            (self.account.unfinished, self.account.is_kept) = (false, true);
        }
    }

    /// Takes over a route's account.
    pub fn absorb(&mut self, route: &mut Account) {
        if route.in_handler && route.is_kept {
            self.keep_message();
        }
        self.account.undone.append(&mut route.undone);
        self.account.swallowed = route.swallowed.or(self.account.swallowed);
    }
}

impl Program {
    /// The first write that can follow from an address, up to the end of its flow.
    #[inline(never)]
    pub(crate) fn write_ahead(&self, mut at: Address) -> Option<(Address, ServiceId)> {
        let mut routes_end = at;
        loop {
            let (here, instruction) = (at, self.code.get(at.0 as usize)?);
            at.0 += 1;
            let service = match &instruction.op {
                Op::Call(call) if call.purpose == Purpose::Write => Some(call.service),
                Op::Publish(publish) => Some(publish.service),
                Op::Invoke(Callee::Flow(flow) | Callee::Endpoint(flow)) => self.flows[*flow].writes,
                Op::Scatter(scatter) => {
                    routes_end = routes_end.max(scatter.end);
                    None
                }
                Op::Fork(fork) => {
                    routes_end = routes_end.max(fork.end);
                    None
                }
                Op::Unless(_, otherwise) => {
                    routes_end = routes_end.max(*otherwise);
                    None
                }
                Op::Jump(to) if at > routes_end => {
                    at = at.max(*to);
                    None
                }
                Op::Return if at > routes_end => return None,
                _ => None,
            };
            if let Some(service) = service {
                return Some((here, service));
            }
        }
    }
}

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    /// Notes that an error makes the task skip the rest of a scope or flow.
    #[cfg_attr(not(compact), inline(always))]
    pub(in crate::engine) fn skip_ahead(&self, task: &mut Task, end: Option<Address>) {
        let (program, next) = (self.program, task.next);
        if let Some(instruction) = program.code.get(next.0 as usize)
            && let Some((at, service)) = *instruction.write_ahead.get_or_init(|| program.write_ahead(next))
            && end.is_none_or(|end| at < end)
            && !task.account.is_kept
        {
            let site = program.code[at].site;
            task.account.undone.push(Undone { write: None, service, site, rule: Rule::Swallowed });
        }
    }

    /// Why the task's work is undone, if it is. `ending` is the cause for a task that did not succeed.
    pub(in crate::engine) fn loss(&mut self, task: &Task, was_queued: bool, ending: Option<Cause>) -> Option<Cause> {
        let account = &task.account;
        let is_unfinished = was_queued && account.unfinished;
        let Some(undone) = account.missing(task.record, &self.state.ledger).next() else {
            return ending.or(account.swallowed).filter(|_| is_unfinished);
        };
        let swallowed = account.swallowed.filter(|_| undone.rule == Rule::Swallowed);
        let cause = ending.or(swallowed).unwrap_or(Cause::at(undone.rule, undone.site));
        if !is_unfinished {
            self.doubt_loss(task, cause);
        }
        Some(cause)
    }
}
