//! One queue mechanism, and the settings by which brokers and connectors differ.

use super::*;
use crate::engine::errors::{Error, Kind, TypePattern};
use crate::expr::Expr;
use crate::scenario::world::Broker;
use std::rc::Rc;

/// The rules of one kind of broker.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub broker: Broker,
    /// An expired message moves to the dead-letter queue, as opposed to being deleted.
    pub dead_letters_expired: bool,
    /// Expiry is noticed by a sweep at this interval; 0 for on time.
    pub expiry_sweep: Time,
    pub dead_letters_transient: bool,
    /// Whether a message that returns with a lost consumer can thereby reach the delivery limit.
    pub limit_counts_losses: bool,
    /// What a crashed consumer held stays locked, as opposed to returning at once.
    pub locks_outlive_consumer: bool,
    /// A returned message joins the back of the queue, as opposed to keeping its place.
    pub returns_to_back: bool,
    /// A dead letter's lifetime counts from its original send.
    pub ages_from_first_send: bool,
    /// A sender's lifetime counts only in a queue that has one of its own.
    pub needs_own_ttl: bool,
}

#[derive(Debug)]
pub struct QueuePlan {
    pub profile: Profile,
    pub max_deliveries: Option<u32>,
    /// The element that sets the limit, unless the broker does.
    pub limit_site: Option<SiteId>,
    pub dead_letter: Option<QueueId>,
    pub ttl: Option<Time>,
    pub delivery_delay: Time,
    pub hand_over: Time,
    /// The wait before a failed message can be delivered again.
    pub back_off: Option<BackOff>,
    pub fifo: bool,
    pub capacity: Option<u64>,
    /// What it holds is lost in a crash of the application.
    pub is_transient: bool,
    /// A topic subscription that exists only while its consumer is connected.
    pub is_temporary: bool,
    /// Holds what is published to computed names that are no known queue's.
    pub is_stand_in: bool,
    pub requires_eligibility: bool,
    pub counts_deliveries: bool,
    /// The fate of a message that lies here; `Pending` if a flow consumes the queue.
    pub rest: Fate,
    /// Those that are pushed messages, in turn.
    pub sessions: Vec<SessionId>,
    pub pollers: Vec<ConsumerId>,
    /// Its one such session, if room in that is all that a message needs to be fetched.
    pub only_session: Option<SessionId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BackOff {
    pub first: Time,
    /// Each later wait if there is no multiplier; with one, what takes the place of a wait beyond `max`.
    pub later: Time,
    pub multiplier: Option<f64>,
    pub max: Option<Time>,
}

impl BackOff {
    /// The wait after this many failed deliveries.
    pub fn wait(&self, failures: u32) -> Time {
        let Some(multiplier) = self.multiplier else {
            return if failures <= 1 { self.first } else { self.later };
        };
        let wait = (self.first as f64 * libm::pow(multiplier, failures.saturating_sub(1).into())) as Time;
        self.max.filter(|&max| failures > 1 && wait > max).map_or(wait, |max| max.max(self.later))
    }
}

#[derive(Clone, Debug)]
pub struct Subscription {
    pub pattern: String,
    pub queue: QueueId,
    pub broker: Broker,
}

impl Subscription {
    /// `*` matches one level, `ab*` a level with that prefix, and a final `>` one or more levels.
    pub fn matches(&self, topic: &str) -> bool {
        let separator = match self.broker {
            Broker::Solace => '/',
            Broker::Activemq => '.',
            _ => return self.pattern == topic,
        };
        let (mut patterns, mut levels) = (self.pattern.split(separator).peekable(), topic.split(separator));
        while let Some(pattern) = patterns.next() {
            let Some(level) = levels.next() else { return false };
            if pattern == ">" && patterns.peek().is_none() {
                return true;
            }
            if !pattern.strip_suffix('*').map_or(pattern == level, |prefix| level.starts_with(prefix)) {
                return false;
            }
        }
        levels.next().is_none()
    }
}

#[derive(Clone, Debug)]
pub enum Destination {
    Queue(QueueId),
    /// With the queues that subscribe. If there are none, `elsewhere` assumes subscribers that the world leaves out.
    Topic {
        topic: TopicId,
        queues: Vec<QueueId>,
        elsewhere: bool,
    },
}

impl Destination {
    pub fn place(&self) -> Place {
        match self {
            Self::Queue(queue) => Place::Queue(*queue),
            Self::Topic { topic, .. } => Place::Topic(*topic),
        }
    }
}

/// Whose attributes a delivered message has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    AnypointMq,
    Jms,
    Amqp,
    Sqs,
    Solace,
    Vm,
}

impl Connector {
    pub(super) const ALL: [Self; 6] = [Self::AnypointMq, Self::Jms, Self::Amqp, Self::Sqs, Self::Solace, Self::Vm];
}

#[derive(Debug)]
pub struct ConsumerPlan {
    pub flow: FlowId,
    pub site: SiteId,
    pub queue: QueueId,
    pub service: ServiceId,
    pub link: Option<LinkId>,
    pub replica: u32,
    /// How text that it receives is read.
    pub media_type: Option<String>,
    pub connector: Connector,
    pub sessions: Vec<SessionId>,
    pub window: Window,
    /// How many messages one session runs at a time.
    pub width: u32,
    pub ack: Ack,
    /// What a failure that leaves the flow does to an unsettled message.
    pub on_failure: Option<Settlement>,
    pub transaction: Option<Begin>,
    pub lock: Option<Time>,
    /// Whether a lock is renewed while its message waits in the buffer.
    pub renews_lock: bool,
    /// JMS: an acknowledgement or recover covers the whole session.
    pub is_cumulative: bool,
    /// JMS: the client redelivers by itself, and whether its session takes nothing else meanwhile.
    pub redelivery: Option<(BackOff, bool)>,
    pub breaker: Option<BreakerId>,
    /// Logged when the connector's own acknowledgement fails.
    pub ack_error: Kind,
    /// What the flow answers a sender that waits; `None` if it does not.
    pub reply: Option<Expr>,
    /// VM: the sender hears of a failure too.
    pub replies_with_errors: bool,
    /// Mule 3: a request-response VM endpoint, which is called and answers, so that its queue holds no messages.
    pub is_called: bool,
    pub intake: Intake,
}

/// What the settings of a consumer, its queue and its flow come to at each stage of a delivery.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intake {
    pub queue: QueueId,
    pub flow: FlowId,
    pub entry: Address,
    pub site: SiteId,
    pub guard: GuardId,
    pub is_synchronous: bool,
    pub replica: u32,
    /// Whether its flow has no other session.
    pub is_alone: bool,
    pub breaker: Option<BreakerId>,
    pub width: u32,
    pub most_ahead: u32,
    pub most_unsettled: u32,
    pub hand_over: Time,
    /// Whether it fetches only what its flow has a place for.
    pub takes_free_places: bool,
    /// Whether a breaker, a lock or an acknowledgement has a part in a fetch.
    pub acts_on_fetch: bool,
    /// Whether one of the last two has.
    pub claims_on_fetch: bool,
    /// Whether the client looks at a message before it lets a flow have it.
    pub may_refuse: bool,
    pub lock_on_start: Option<Time>,
    /// Whether the flow sees more of a message than its payload as it was sent.
    pub shows_more: bool,
    /// Whether a flow's start takes more than handing it the payload.
    pub acts_on_start: bool,
    /// Whether an outage can keep it from settling a message that it holds.
    pub can_be_cut_off: bool,
    /// Whether a flow's success deletes its message, and nothing but a breaker cares.
    pub only_deletes: bool,
    /// Whether an acknowledgement settles no other message, and makes way for none.
    pub ack_only_deletes: bool,
    /// Whether a flow's failure returns its message at once to a queue that no other session has, and nothing else cares.
    pub only_returns: bool,
    pub most_deliveries: u32,
    /// What sets that limit, or else the source.
    pub limit_site: SiteId,
}

/// How far a session fetches ahead.
#[derive(Debug)]
pub enum Window {
    /// So many messages that have not started.
    Buffer(u32),
    /// So many that are not settled.
    Unsettled(u32),
    /// Only what can start at once.
    FreePlaces,
    Poll {
        schedule: Schedule,
        size: u32,
    },
    /// A poll that waits for a message, and a pause before the next.
    LongPoll {
        pause: Time,
        size: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ack {
    /// As the broker hands the message over.
    OnReceipt(Rule),
    /// As the flow starts.
    OnStart(Rule),
    OnSuccess,
    Manual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Settlement {
    Ack,
    Nack,
    Reject,
    Recover,
    /// RabbitMQ closes the connection on a recover without requeue.
    Disconnect,
}

#[derive(Debug)]
pub struct BreakerPlan {
    pub threshold: u32,
    pub timeout: Time,
    /// Empty for all.
    pub types: Vec<TypePattern>,
    pub consumers: Vec<ConsumerId>,
}

#[derive(Debug)]
pub struct Publish {
    pub service: ServiceId,
    pub to: Target,
    pub body: Expr,
    /// Raised on a null body.
    pub null_body: Option<Rc<Error>>,
    /// Raised if no queue subscribes.
    pub unrouted: Option<Rc<Error>>,
    /// `None` in Mule 3, which sends the outbound properties.
    pub properties: Option<Expr>,
    /// What the sender sets of the connector's own headers, by the names that a receiver sees.
    pub headers: Vec<(Key, Expr)>,
    /// How a receiver is to read a body that is text.
    pub media_type: Option<String>,
    /// Where a listener is to send its answer.
    pub reply_queue: Option<QueueId>,
    pub id: Option<Expr>,
    pub correlation: Option<Expr>,
    pub group: Option<Expr>,
    /// SQS: a computed name is a URL, whose last segment names the queue.
    pub names_by_url: bool,
    /// The `JMSXDeliveryCount` that the sender writes.
    pub count: Option<Expr>,
    /// Each with its unit.
    pub ttl: Option<(Expr, Time)>,
    pub delay: Option<(Expr, Time)>,
    pub persistent: bool,
    pub joins: bool,
    /// Anypoint MQ: the result is the body sent and its id.
    pub replaces_message: bool,
    pub expects_reply: bool,
    /// VM: how long to wait for room, and what to raise then.
    pub when_full: Option<(Time, Rc<Error>)>,
}

#[derive(Debug)]
pub enum Target {
    Fixed(Destination),
    /// A queue that nobody names or consumes is kept in `stand_in`, or raises `unknown`.
    Named {
        name: Expr,
        is_topic: bool,
        stand_in: QueueId,
        unknown: Option<Rc<Error>>,
    },
}

#[derive(Debug)]
pub struct AwaitReply {
    pub timeout: Option<Time>,
    /// `None` if the flow then ends in silence.
    pub timed_out: Option<Rc<Error>>,
    /// Raised if the consuming flow failed.
    pub failed: Kind,
}

#[derive(Debug)]
pub struct Consume {
    pub queue: QueueId,
    pub connector: Connector,
    pub media_type: Option<String>,
    pub manual: bool,
    pub lock: Option<Time>,
    pub joins: bool,
    /// `None` for ever.
    pub wait: Option<Time>,
    /// `None` for an empty result.
    pub empty: Option<Rc<Error>>,
}

#[derive(Debug)]
pub struct Settle {
    pub service: ServiceId,
    /// `None` for the message that the task holds.
    pub token: Option<Expr>,
    pub settlement: Settlement,
    /// SQS: sets the lock to end so long from now, in place of settling.
    pub lock: Option<(Expr, Time)>,
    pub null_token: Rc<Error>,
    /// `None` if a token that is used up is ignored.
    pub stale_token: Option<Rc<Error>>,
    /// Raised while a broker that is reached over HTTP is down.
    pub unreachable: Option<Rc<Error>>,
}
