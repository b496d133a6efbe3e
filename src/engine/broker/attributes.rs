//! A delivered message as each connector shows it to a flow.

use super::*;
use crate::engine::allocation::{fields, key};
use crate::engine::flow::{Task, correlation_id};
use crate::engine::plan::Connector;
use crate::scenario::world::Broker;
use std::cell::OnceCell;

/// A publish to a name with this prefix, then a request's number, answers that request.
pub const REPLY_ADDRESS: &str = "temporary-reply-";

/// One delivery, from which attributes are built as far as somebody reads them.
struct Delivery<'a> {
    program: &'a Program,
    state: &'a State,
    id: LeaseId,
    entry: &'a Entry,
    message: u64,
    is_manual: bool,
    message_id: OnceCell<Value>,
}

type Build = fn(&Delivery) -> Value;
type Field = (&'static str, Build);

const ANYPOINT_MQ: &[Field] = &[
    ("ackToken", |it| it.token()),
    ("destination", |it| it.destination()),
    ("messageId", |it| it.message_id()),
    ("deliveryCount", |it| Value::Int(it.count())),
    ("properties", |it| it.properties()),
    ("headers", |it| {
        fields([("messageId", it.message_id()), ("deliveryCount", Value::Int(it.count())), ("lockId", it.token())])
    }),
    ("contentType", |_| Value::Text(key("application/json"))),
];
const JMS: &[Field] =
    &[("ackId", |it| it.token()), ("headers", |it| it.jms_headers()), ("properties", |it| it.jms_properties())];
const AMQP: &[Field] = &[
    ("ackId", |it| it.token()),
    ("headers", |it| it.amqp_headers()),
    ("envelope", |it| {
        let (exchange, routing_key) = it.entry.amqp_route(it.destination());
        let tag = Value::Int(it.state.leases[it.id].ticket.into());
        fields([
            ("redeliver", it.redelivered()),
            ("deliveryTag", tag),
            ("exchange", exchange),
            ("routingKey", routing_key),
        ])
    }),
    ("properties", |it| {
        let mode = Value::Text(key(if it.entry.read(|it| it.is_transient) { "TRANSIENT" } else { "PERSISTENT" }));
        fields([
            ("messageId", it.message_id()),
            ("correlationId", it.correlation()),
            ("deliveryMode", mode),
            ("expiration", it.entry.header("expiration").unwrap_or_default()),
            ("priority", it.entry.header("priority").unwrap_or_default()),
            ("replyTo", it.reply_to()),
        ])
    }),
];
const SQS: &[Field] = &[
    ("sqs.message.receipt.handle", |it| it.state.leases.token(it.id)),
    ("sqs.message.id", |it| it.message_id()),
    ("ApproximateReceiveCount", |it| Value::text(it.count().to_string())),
    ("messageAttributes", |it| it.properties()),
];
const SOLACE: &[Field] = &[
    ("messageReferenceId", |it| it.token()),
    ("messageId", |it| it.message_id()),
    ("correlationId", |it| it.correlation()),
    ("destination", |it| it.destination()),
    ("redelivered", |it| it.redelivered()),
    ("deliveryCount", |it| Value::Int(it.count())),
    ("replyTo", |it| it.reply_to()),
    ("userProperties", |it| it.properties()),
];
const VM: &[Field] = &[("queueName", |it| it.destination()), ("correlationId", |it| it.correlation())];

/// The inbound properties that Mule 3 adds to the sender's.
const MULE_3_JMS: &[Field] = &[
    ("JMSMessageID", |it| it.message_id()),
    ("JMSCorrelationID", |it| it.correlation()),
    ("JMSRedelivered", |it| it.redelivered()),
    ("JMSXDeliveryCount", |it| Value::Int(it.jms_count())),
    ("JMSDestination", |it| it.destination()),
    ("JMSPriority", |_| Value::Int(4)),
];
const MULE_3_ANYPOINT_MQ: &[Field] =
    &[("messageId", |it| it.message_id()), ("deliveryCount", |it| Value::Int(it.count()))];

/// The attributes that a connector's deliveries are given.
#[derive(Debug, Default)]
pub struct Shown(Vec<(Key, Build)>);

impl Shown {
    /// Those of `read` that the connector offers, or with `None` all that it does.
    pub fn of(connector: Connector, is_mule3: bool, read: Option<&[Key]>) -> Self {
        let offered = match (connector, is_mule3) {
            (Connector::AnypointMq, false) => ANYPOINT_MQ,
            (Connector::AnypointMq, true) => MULE_3_ANYPOINT_MQ,
            (Connector::Jms, false) => JMS,
            (Connector::Jms, true) => MULE_3_JMS,
            (Connector::Amqp, false) => AMQP,
            (Connector::Sqs, _) => SQS,
            (Connector::Solace, _) => SOLACE,
            (Connector::Vm, false) => VM,
            (Connector::Amqp | Connector::Vm, true) => &[],
        };
        let wanted = offered.iter().filter_map(|&(name, build)| match read {
            Some(read) => read.iter().find(|key| key.eq_ignore_ascii_case(name)).map(|key| (key.clone(), build)),
            None => Some((key(name), build)),
        });
        Self(wanted.collect())
    }

    /// `own` are the sender's properties, where they are attributes too.
    #[inline(never)]
    fn build(&self, delivery: &Delivery, own: &Value) -> Value {
        let own = own.entries().unwrap_or_default().iter().cloned();
        let entries = own.chain(self.0.iter().map(|(key, build)| (key.clone(), build(delivery))));
        Value::from_entries(entries.collect()).ignoring_case()
    }
}

/// The attributes that a task was last given, whose memory can serve for its next delivery from that connector.
#[derive(Clone, Debug, Default)]
pub struct SpareAttributes(Option<Connector>, Value);

impl Delivery<'_> {
    fn count(&self) -> i64 {
        self.state.leases[self.id].count.into()
    }

    fn queue(&self) -> QueueId {
        self.state.leases[self.id].queue
    }

    fn redelivered(&self) -> Value {
        Value::Bool(self.count() > 1)
    }

    fn token(&self) -> Value {
        if self.is_manual { self.state.leases.token(self.id) } else { Value::Null }
    }

    fn destination(&self) -> Value {
        Value::text(&self.program.outline.queues[self.queue()].name)
    }

    fn correlation(&self) -> Value {
        self.entry
            .read(|it| it.correlation.clone())
            .map_or_else(|| Value::text(correlation_id(self.message)), Value::Text)
    }

    fn message_id(&self) -> Value {
        self.message_id.get_or_init(|| message_id(self.message, self.entry.envelope.as_deref())).clone()
    }

    fn reply_to(&self) -> Value {
        match self.entry.read(|it| (it.reply_to, it.reply_queue)) {
            (_, Some(queue)) => Value::text(&self.program.outline.queues[queue].name),
            (0, _) => Value::Null,
            (request, _) => Value::text(format!("{REPLY_ADDRESS}{request}")),
        }
    }

    fn properties(&self) -> Value {
        Value::object(self.entry.properties().entries().unwrap_or_default().iter().cloned())
    }

    /// Solace shows a sender's own count on the first delivery, and then only 2.
    fn jms_count(&self) -> i64 {
        let plan = &self.program.queues[self.queue()];
        match self.count() {
            count if plan.profile.broker != Broker::Solace => count,
            1 => self.entry.read(|it| it.count).unwrap_or(1),
            count if plan.counts_deliveries => count,
            _ => 2,
        }
    }

    fn jms_headers(&self) -> Value {
        let destination = |name| fields([("destination", name), ("destinationType", Value::Text(key("QUEUE")))]);
        fields([
            ("messageId", self.message_id()),
            ("JMSMessageID", self.message_id()),
            ("correlationId", self.correlation()),
            ("JMSCorrelationID", self.correlation()),
            ("redelivered", self.redelivered()),
            ("JMSRedelivered", self.redelivered()),
            ("destination", destination(self.destination())),
            ("deliveryMode", Value::Int(if self.entry.read(|it| it.is_transient) { 1 } else { 2 })),
            ("expiration", if self.entry.expires < NEVER { epoch_millis(self.entry.expires) } else { Value::Int(0) }),
            ("priority", Value::Int(self.entry.header("priority").and_then(|it| it.to_i64()).unwrap_or(4))),
            ("timestamp", epoch_millis(self.state.ledger.sent_at(self.entry.record))),
            ("replyTo", Some(self.reply_to()).filter(|to| *to != Value::Null).map(destination).unwrap_or_default()),
            ("type", self.entry.header("jmsType").unwrap_or_default()),
        ])
    }

    fn jms_properties(&self) -> Value {
        let (all, count) = (self.properties(), Value::Int(self.jms_count()));
        let part = |is_jms| {
            Value::object(
                all.entries().unwrap_or_default().iter().filter(|it| it.0.starts_with("JMS") == is_jms).cloned(),
            )
        };
        fields([
            ("userProperties", part(false)),
            ("jmsProperties", part(true)),
            ("jmsxProperties", fields([("jmsxDeliveryCount", count.clone())])),
            ("all", all.with("JMSXDeliveryCount", count)),
        ])
    }

    /// Only a quorum queue counts, from the second delivery on.
    fn amqp_headers(&self) -> Value {
        let is_counted = self.count() > 1 && self.program.queues[self.queue()].max_deliveries.is_some();
        if is_counted {
            self.properties().with("x-delivery-count", Value::Int(self.count() - 1))
        } else {
            self.properties()
        }
    }
}

pub fn epoch_millis(time: Time) -> Value {
    Value::Int((EPOCH_SECONDS * 1000 + time / MILLISECOND) as i64)
}

/// The id that the sender gave, or else the broker's.
pub fn message_id(message: u64, envelope: Option<&Envelope>) -> Value {
    if let Some(id) = envelope.and_then(|it| it.id.clone()) {
        return Value::Text(id);
    }
    let (mut digits, mut more_digits) = (itoa::Buffer::new(), itoa::Buffer::new());
    let serial = envelope.map_or(0, |it| it.serial);
    Value::text(["ID:mulligan-", digits.format(message), ":", more_digits.format(serial)].concat())
}

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    /// Completes the task's message, which has the payload of this leased copy.
    #[cfg_attr(not(compact), inline(always))]
    pub(super) fn unpack(
        &self,
        task: &mut Task,
        id: LeaseId,
        connector: Connector,
        is_manual: bool,
        media_type: &Option<String>,
    ) {
        let entry = &self.state.leases[id].entry;
        let message = if entry.record == task.record { task.number } else { self.state.ledger.number(entry.record) };
        let is_traffic = || entry.read(|it| it.serial) == 0;
        match media_type {
            Some(media_type) if is_traffic() && !self.program.is_mule3() => {
                task.message.payload = std::mem::take(&mut task.message.payload).received_as(media_type);
            }
            Some(media_type) => task.message.give_type(media_type, self.program.is_mule3()),
            None => {}
        }
        if self.program.reads_attributes() || self.wants_contents(message) {
            let (program, state, message_id) = (self.program, &self.state, OnceCell::new());
            let delivery = Delivery { program, state, id, entry, message, is_manual, message_id };
            self.give_attributes(task, &delivery, connector);
        }
        if let Some(envelope) = entry.envelope.as_ref().filter(|it| it.part.is_some() || it.session != Value::Null) {
            let legacy = task.message.legacy_mut();
            (legacy.part, legacy.session) = (envelope.part, envelope.session.clone());
        }
    }

    #[inline(always)]
    fn give_attributes(&self, task: &mut Task, delivery: &Delivery, connector: Connector) {
        let (is_mule3, shown) = (self.program.is_mule3(), &self.program.attributes_shown[connector as usize]);
        let own = delivery.entry.envelope.as_ref().filter(|_| is_mule3).map(|it| &it.properties);
        let (attributes, spare) = (&mut task.message.attributes, &mut task.spare_attributes);
        if self.wants_contents(delivery.message) {
            *attributes = Shown::of(connector, is_mule3, None).build(delivery, own.unwrap_or(&Value::Null));
        } else if let Some(own) = own {
            *attributes = shown.build(delivery, own);
        } else {
            if spare.0 != Some(connector) || !spare.1.refill(|place| shown.0[place].1(delivery)) {
                *spare = SpareAttributes(Some(connector), shown.build(delivery, &Value::Null));
            }
            attributes.assign_from(&spare.1);
        }
    }
}
