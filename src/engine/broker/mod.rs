//! One queue mechanism for every broker.
//!
//! A stored copy of a message is an [`Entry`]. It waits in its queue's backlog until a consumer's session fetches
//! it, and is then a [`Lease`](lease::Lease) until it is acknowledged or given back. Every entry and every lease
//! holds its message's record in the ledger, or rests on it.

mod attributes;
mod backlog;
mod breaker;
mod consumer;
mod dead_letter;
mod delivery;
mod disconnect;
mod expiry;
mod finish;
mod lease;
mod loops;
mod operations;
mod queue;
mod series;
mod settle;

pub(super) use attributes::{Shown, SpareAttributes};
pub(super) use breaker::Breaker;
pub(super) use consumer::{Consumer, Session};
pub(super) use lease::Leases;
pub(super) use operations::Sending;
pub(super) use queue::Queue;

use super::flow::Part;
use super::*;
use crate::expr::{Key, Value};
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    /// `None` for the default payload, which is made when it is read.
    payload: Option<Value>,
    envelope: Option<Rc<Envelope>>,
    record: RecordId,
    /// As the broker counts them.
    deliveries: u32,
    copy: u64,
    /// Until it is enqueued: 0 if its lifetime starts then, and else one more than when it did.
    expires: Time,
}

/// What a message carries beside its payload. Plain traffic has none.
#[derive(Clone, Debug, Default)]
pub struct Envelope {
    properties: Value,
    /// What the sender set of the connector's own headers.
    headers: Value,
    is_transient: bool,
    id: Option<Key>,
    correlation: Option<Key>,
    /// Stands for the id where the sender gave none; 0 for traffic.
    serial: u64,
    group: u64,
    ttl: Option<Time>,
    delay: Option<Time>,
    /// The `JMSXDeliveryCount` that the sender wrote.
    count: Option<i64>,
    /// The number of the request that it is, or 0.
    reply_to: u64,
    reply_queue: Option<QueueId>,
    /// The name that it was sent to, if that is not its queue's.
    address: Option<Key>,
    /// The queue that dead-lettered it, or from which its publisher had it.
    origin: Option<QueueId>,
    /// Deliveries in earlier queues.
    tries: u32,
    item: u32,
    part: Option<Part>,
    session: Value,
}

impl Envelope {
    pub fn of_traffic(properties: Value, is_transient: bool) -> Self {
        Self { properties, is_transient, ..Self::default() }
    }
}

impl Entry {
    /// For passing it to a function that is not inlined. Built anew there, it can stay in registers on the other paths.
    #[inline(always)]
    fn moved(self) -> Self {
        Self { payload: self.payload, envelope: self.envelope, ..self }
    }

    /// [`Clone::clone`], inline.
    #[inline(always)]
    fn share(&self) -> Self {
        Self { payload: self.payload.as_ref().map(Value::share), envelope: self.envelope.clone(), ..*self }
    }

    /// [`drop`], inline.
    #[inline(always)]
    fn discard(self) {
        if let Some(mut payload) = self.payload {
            payload.clear();
            std::mem::forget(payload);
        }
    }

    fn envelope_mut(&mut self) -> &mut Envelope {
        Rc::make_mut(self.envelope.get_or_insert_default())
    }

    #[inline]
    fn read<T: Default>(&self, field: impl FnOnce(&Envelope) -> T) -> T {
        self.envelope.as_deref().map(field).unwrap_or_default()
    }

    /// Whether its message, with `count` deliveries from this queue, has had fewer than `limit` in all.
    #[inline(always)]
    fn may_be_delivered(&self, count: u32, limit: u32) -> bool {
        self.read(|it| it.tries) + count < limit
    }

    fn payload(&self, message: u64) -> Value {
        match &self.payload {
            Some(payload) => payload.clone(),
            None => traffic::numbered_payload(message),
        }
    }

    #[inline(always)]
    fn copy_payload(&self, message: u64, to: &mut Value) {
        match &self.payload {
            Some(payload) => to.assign_from(payload),
            None => *to = traffic::numbered_payload(message),
        }
    }

    fn header(&self, name: &str) -> Option<Value> {
        self.envelope.as_ref()?.headers.get(name).cloned()
    }

    /// The exchange and the routing key that it was sent with; by default, straight to its queue.
    fn amqp_route(&self, queue: Value) -> (Value, Value) {
        (self.header("exchange").unwrap_or_else(|| Value::text("")), self.header("routingKey").unwrap_or(queue))
    }

    fn properties(&self) -> Value {
        self.read(|envelope| envelope.properties.clone())
    }
}

/// A message in a queue.
#[derive(Clone, Debug)]
pub struct Stored {
    pub message: u64,
    pub copy: u64,
    pub payload: Value,
    pub properties: Value,
    pub deliveries: u32,
    /// A consumer has it, and has not settled it.
    pub held: bool,
    /// The name that it was sent to, if that is not its queue's.
    pub address: Option<Key>,
}
