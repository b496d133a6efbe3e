//! A service under load: its servers, its line, its rate limit, and the order of what it commits.

use crate::engine::plan::ServicePlan;
use crate::engine::weather::{Outage, Weather};
use crate::engine::*;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

/// What a service has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ServiceCounts {
    pub calls: u64,
    pub committed: u64,
    /// Calls whose caller saw anything but a normal answer.
    pub failures: u64,
    /// Calls that had to wait for a server, and their waits together.
    pub waited: u64,
    pub wait: Time,
}

#[derive(Clone, Debug, Default)]
pub struct Service {
    pub counts: ServiceCounts,
    /// When each busy server is free again.
    busy_until: BinaryHeap<Reverse<Time>>,
    /// When each waiting call starts, if the line is bounded.
    line: VecDeque<Time>,
    /// When the rate limit's allowance is whole again.
    allowance_whole: Time,
    /// By ordering key, the latest message that has committed.
    latest: BTreeMap<u64, u64>,
    /// It is connected, and no outage starts before this.
    pub smooth_until: Time,
    /// The outage that was last under way or next. Time only moves on, so it is that until it ends.
    outage: Option<Outage>,
    /// Its last call was refused, so the next must connect.
    pub is_disconnected: bool,
    /// Listeners share a connection, so their attempts at one instant are one.
    pub last_attempt: Option<Time>,
}

/// Why a service turns a call away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    Throttled,
    Overloaded,
}

pub struct Arrival {
    pub at: Time,
    pub work: Time,
    /// When its caller gives up, and when an outage empties the line.
    pub deadline: Time,
    pub outage: Time,
}

impl Service {
    #[inline(always)]
    pub fn next_outage(&mut self, weather: &Weather, id: ServiceId, now: Time) -> Option<Outage> {
        if self.outage.is_none_or(|outage| outage.until <= now) {
            self.outage = weather.next_outage(id, now).copied();
        }
        self.outage
    }

    /// When the call is finished: `NEVER` if the service skips it. Calls are served in order, so that is known now.
    pub fn admit(&mut self, plan: &ServicePlan, call: &Arrival) -> Result<Time, Rejection> {
        if let Some(gap) = plan.rate_gap {
            // A second's worth of calls may come at once.
            let whole = self.allowance_whole.max(call.at) + gap;
            if whole - call.at > SECOND.max(gap) {
                return Err(Rejection::Throttled);
            }
            self.allowance_whole = whole;
        }
        let Some(capacity) = plan.capacity else { return Ok(call.at.saturating_add(call.work)) };
        let first_free =
            self.busy_until.peek().filter(|_| self.busy_until.len() >= capacity as usize).map(|free| free.0);
        let start = first_free.map_or(call.at, |free| free.max(call.at));
        if let Some(backlog) = plan.backlog.filter(|_| start > call.at) {
            while self.line.pop_front_if(|starts| *starts <= call.at).is_some() {}
            if self.line.len() >= backlog as usize {
                return Err(Rejection::Overloaded);
            }
            self.line.push_back(start.min(call.outage));
        }
        let end = start.saturating_add(call.work);
        if plan.skips_abandoned && end > call.deadline {
            return Ok(NEVER);
        }
        first_free.inspect(|_| _ = self.busy_until.pop());
        self.busy_until.push(Reverse(end.min(call.outage)));
        self.counts.waited += u64::from(start > call.at);
        self.counts.wait = self.counts.wait.saturating_add(start - call.at);
        Ok(end)
    }

    /// Notes a commit, and returns whether a later message with the same key was there first.
    pub fn is_overtaken(&mut self, key: u64, message: u64) -> bool {
        let latest = self.latest.entry(key).or_default();
        *latest = message.max(*latest);
        message < *latest
    }
}
