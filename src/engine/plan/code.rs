//! The instructions that flows of both dialects are compiled to.

use super::*;
use crate::engine::errors::{Error, Kind, TypePattern};
use crate::expr::{Checker, Expr, Key, Risk, Symbol};
use crate::scenario::ApiOperation;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

#[derive(Debug)]
pub struct Instruction {
    pub op: Op,
    /// The address after its own.
    pub next: Address,
    pub site: SiteId,
    /// The first instruction of its step, which observers are told about.
    pub announces: bool,
    /// If only an observer can see what it does, what could make it fail; otherwise `Any`.
    pub(crate) risk: Risk,
    /// The first write from here to the end of its flow, once an error has skipped it.
    pub(crate) write_ahead: OnceCell<Option<(Address, ServiceId)>>,
}

impl Instruction {
    pub fn new(at: Address, op: Op, site: SiteId, announces: bool) -> Self {
        Self { op, next: Address(at.0 + 1), site, announces, risk: Risk::Any, write_ahead: OnceCell::new() }
    }
}

/// Every program starts with this instruction, which is `Op::Return`.
pub const END: Address = Address(0);

#[derive(Debug)]
#[repr(u8)]
pub enum Op {
    Nothing,
    Log(Expr),
    SetPayload(Expr),
    SetVariable(Symbol, Expr),
    /// The same, for a variable that no expression reads, and only an observer can see.
    SetUnread(Symbol, Expr),
    /// Evaluates every value before it sets any.
    Assign(Vec<(Slot, Expr)>),
    /// MEL statements.
    Execute(Expr),
    RemoveVariable(Symbol),
    /// Copies inbound properties to outbound ones, or removes outbound ones, by a pattern with `*`.
    CopyProperties(Key),
    RemoveProperties(Key),
    /// Mule 3's JSON transformers; raises this error on text that is not JSON.
    ParseJson(Rc<Error>),
    /// Gives a payload that is text this media type.
    ReadAs(String),
    /// Precedes a Mule 3 transform, with the media type that it gives its input.
    ReadInput(Option<String>),
    /// Makes a structured payload print as Java does, or as JSON.
    PrintAsJava(bool),
    Jump(Address),
    /// Jumps unless the condition holds.
    Unless(Box<Condition>, Address),
    RoundRobin(Vec<Address>),
    Raise(Kind, Expr),
    Fail(Rc<Error>),
    Validate(Box<Validation>),
    /// Faults that take the next step's place.
    Inject(Vec<(FaultId, Rc<Error>)>),
    CrashPoint(FaultId),

    Invoke(Callee),
    Route(Box<ApiRouter>),
    /// Sets the routed operation's success status, unless the flow has set one.
    DefaultStatus(Slot),
    /// Mule 3: clears the payload of a flow that a router has called, unless the flow has set a status.
    DropBody,
    /// Ends a flow, sub-flow, route or side task.
    Return,
    /// Mule 3: ends the flow without an error, as a filter does.
    Halt,
    /// Mule 3: ends the flow with the message as it is.
    Finish,
    /// Opens a scope with handlers, which `Leave` closes.
    Enter(GuardId),
    Leave,
    Begin(Begin),
    /// Keeps the message for the `Restore` at this address.
    Keep(Keeping, Address),
    /// Brings the kept message back, with these values taken from the present one.
    Restore(Vec<(Slot, Expr)>),
    /// Mule 3: turns the message into what the far end of an endpoint receives.
    Transmit,
    /// Opens a scope that `Retried` closes.
    Retry(Box<Retry>),
    Retried,
    Breaker(Box<WindowedBreaker>),
    LeaveBreaker,
    /// Opens `first-successful`; each route ends in `Succeeded`.
    Alternatives(Box<Alternatives>),
    Succeeded,
    /// Opens a loop that `NextItem` closes.
    Loop(Box<Foreach>),
    NextItem,
    /// Mule 3: waits for every part of a split.
    Aggregate,
    Scatter(Box<Scatter>),
    Fork(Box<Fork>),
    Batch(Box<Batch>),
    /// Ends a batch step's or aggregator's work on what it was given.
    NextRecord,

    /// Mule 3: goes to the checks of the one of a flow's sources that the message came from.
    Sources(Vec<Inlet>),
    /// Counts the run under a redelivery policy.
    Redelivery(Box<RedeliveryPolicy>),
    /// Raises this error if the broker has delivered the message more often than this.
    LimitDeliveries(u32, Rc<Error>),
    Store(Box<StoreStep>),

    Call(Box<Call>),
    Publish(Box<Publish>),
    /// Waits for the answer to the `Publish` before it.
    AwaitReply(Box<AwaitReply>),
    Consume(Box<Consume>),
    Settle(Box<Settle>),
}

/// One source of a `composite-source`.
#[derive(Debug)]
pub struct Inlet {
    pub site: SiteId,
    pub checks: Address,
    pub is_synchronous: bool,
    /// It is a request-response VM endpoint.
    pub is_called: bool,
}

/// A part of the message that a step can set.
#[derive(Clone, Debug)]
pub enum Slot {
    Payload,
    Attributes,
    Variable(Symbol),
    Session(Key),
    Outbound(Key),
    /// Evaluated for its errors only.
    Nowhere,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub test: Expr,
    /// If there are any, `test` sees their values as a list in `payload`.
    pub inputs: Vec<Expr>,
    pub site: SiteId,
    /// The answer where the value is unknown, and whether the world gave it.
    pub fallback: bool,
    pub pinned: bool,
}

#[derive(Debug)]
pub enum Wording {
    Own(Expr),
    /// Sees the condition's inputs as its test does, and gives a text in which `{0}` and so on stand for them.
    Default(Expr),
}

#[derive(Debug)]
pub enum Validation {
    /// With its error and that error's description.
    Check(Condition, Kind, Wording),
    /// `all` and `any`: the error that gathers the failures, and how many it takes.
    Group(Vec<Member>, Kind, usize),
}

/// A validator within `all` or `any`.
#[derive(Debug)]
pub struct Member {
    pub site: SiteId,
    pub faults: Vec<(FaultId, Rc<Error>)>,
    pub validation: Validation,
    /// The type of the failures that its group gathers. Any other ends the group at once.
    pub gathered: TypeId,
}

#[derive(Debug)]
pub enum Callee {
    Flow(FlowId),
    /// Mule 3: through the flow's request-response endpoint.
    Endpoint(FlowId),
    /// With the flows that it is likely to name.
    Named(Expr, Vec<FlowId>),
}

#[derive(Debug)]
pub struct ApiRouter {
    pub routes: Vec<ApiRoute>,
    pub not_found: Kind,
    pub method_not_allowed: Kind,
    pub unsupported_media_type: Kind,
    pub not_acceptable: Kind,
    /// For a path parameter, a query parameter and a header.
    pub bad_parameter: [Kind; 3],
    pub bad_body: Kind,
    pub not_implemented: Kind,
    /// Set before the routed flow runs.
    pub defaults: Vec<(Slot, Value)>,
    /// `None` if the world takes every value to be valid.
    pub checker: Option<Checker>,
    /// The text that stands in for a parameter's value where the world's data is unknown.
    pub stand_in: Option<&'static str>,
}

#[derive(Debug)]
pub struct ApiRoute {
    pub method: String,
    /// A segment in braces is a parameter.
    pub segments: Vec<String>,
    pub media_types: Vec<String>,
    pub flow: Option<FlowId>,
    pub status: u16,
    /// What the specification asks of a request.
    pub terms: ApiOperation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Begin {
    Always,
    OrJoin,
    /// Mule 3: commits the open transaction and begins none.
    CommitOpen,
    AlwaysXa,
    OrJoinXa,
}

/// What becomes of a failure between `Keep` and `Restore`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeping {
    /// It passes, with the message as it was at the failure.
    Target,
    /// It passes, with the kept message.
    Enricher,
    /// The caller goes on with the failed message, and its own variables.
    Endpoint,
    /// If the message is asynchronous, the flow's strategy gets it on the side.
    Dispatch,
    /// It becomes the failure of the expression that looked the flow up, with the kept message.
    Lookup,
}

/// The handlers of a flow or scope.
#[derive(Debug, Default)]
pub struct Guard {
    pub site: SiteId,
    pub handlers: Vec<Handler>,
    /// The end of the guarded steps.
    pub end: Address,
    /// Where work goes on after a handler has continued.
    pub resume: Address,
    pub is_flow: bool,
    /// A top-level Mule 4 handler, which rolls back before its steps whoever owns the transaction.
    pub is_shared: bool,
    /// Whether an error that nothing matches passes without Mule 3's default strategy.
    pub is_transparent: bool,
    /// Whether any handler has a `when`.
    pub has_conditions: bool,
    /// If none has, the last error and the handler that took it. In an outage message after message meets the same one.
    pub last_choice: RefCell<Option<(Rc<Error>, Option<usize>)>>,
}

#[derive(Clone, Debug)]
pub struct Handler {
    pub site: SiteId,
    /// Empty for any.
    pub types: Vec<TypePattern>,
    /// Mule 3: empty for any.
    pub classes: Vec<String>,
    pub when: Option<Condition>,
    pub logs: Condition,
    /// Ends in `Op::Leave`.
    pub body: Address,
    pub effect: Effect,
    /// A rollback strategy's `on-redelivery-attempts-exceeded`, and whether it has a limit.
    pub exceeded: Option<(SiteId, Address)>,
    pub is_limited: bool,
    /// To a run that nobody watches it is as good as no handler, unless there is a transaction.
    pub only_logs: bool,
}

impl Handler {
    #[inline]
    pub fn always_logs(&self) -> bool {
        matches!(self.logs.test.as_constant(), Some(Value::Bool(true)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Continue,
    Propagate,
    /// Mule 3's `default-exception-strategy`, which commits if the root cause matches this pattern.
    Legacy(Option<String>),
}

#[derive(Debug)]
pub struct Mapping {
    pub from: TypeId,
    pub to: TypeId,
}

#[derive(Debug)]
pub struct Retry {
    pub retries: Expr,
    /// In milliseconds.
    pub wait: Expr,
    pub failure: Failing,
    /// Mule 3's asynchronous scope: variables carry on, and exhaustion has no cause.
    pub is_background: bool,
    pub dead_letter: Option<Address>,
    /// Just past the scope.
    pub end: Address,
    pub remedies: Option<Box<Remedies>>,
    /// The retries and the wait, if they are the same for every message.
    pub fixed: Option<(u32, Time)>,
}

impl Retry {
    pub fn limits(retries: u64, millis: u64) -> (u32, Time) {
        (retries.min(u32::MAX.into()) as u32, millis.saturating_mul(MILLISECOND))
    }

    pub fn fixed_limits(retries: &Expr, millis: &Expr) -> Option<(u32, Time)> {
        let (&Value::Int(retries), &Value::Int(millis)) = (retries.as_constant()?, millis.as_constant()?) else {
            return None;
        };
        Some(Self::limits(retries.max(0) as u64, millis.max(0) as u64))
    }
}

/// What makes a normal result count as a failure.
#[derive(Debug)]
pub enum Failing {
    Never,
    /// Mule 3's default: the result has `exception` set.
    HasError,
    When(Condition),
}

#[derive(Debug)]
pub struct Alternatives {
    pub routes: Vec<Address>,
    pub end: Address,
    pub failure: Failing,
    /// Raised in place of the last route's error.
    pub exhausted: Option<Rc<Error>>,
}

#[derive(Debug)]
pub struct Foreach {
    pub collection: Expr,
    pub batch_size: usize,
    pub counter: Option<Symbol>,
    pub root: Option<Symbol>,
    /// A Mule 3 splitter, whose result is that of its parts.
    pub splits: bool,
    pub end: Address,
}

#[derive(Debug)]
pub struct Scatter {
    /// Each ends in `Op::Return`.
    pub routes: Vec<Address>,
    /// For `parallel-foreach`, which runs its one route for each item.
    pub collection: Option<Expr>,
    pub width: usize,
    pub timeout: Option<Time>,
    pub end: Address,
    /// Each route's number, as its result is named.
    pub numbers: Vec<Key>,
}

/// Starts the instructions that follow as a side task, and goes on at `end`.
#[derive(Debug, Default)]
pub struct Fork {
    pub end: Address,
    /// `None` for that of the flow that is running.
    pub width: Option<u32>,
    /// `None` for the handlers of the flow that is running.
    pub guard: Option<GuardId>,
    /// Raised if there is a transaction.
    pub in_transaction: Option<Rc<Error>>,
    pub shares_variables: bool,
}

/// The job starts at the `Op::NextRecord` that follows.
#[derive(Debug)]
pub struct Batch {
    pub collection: Expr,
    pub end: Address,
    /// Logs a failure of `on_complete`.
    pub guard: GuardId,
    pub steps: Vec<BatchStep>,
    pub block_size: usize,
    pub max_failed: Option<usize>,
    pub on_complete: Address,
}

#[derive(Debug)]
pub struct BatchStep {
    pub accepts_sound: bool,
    pub accepts_failed: bool,
    pub accepts: Option<Condition>,
    pub body: Address,
    /// How many records it gathers, and its steps.
    pub aggregator: Option<(usize, Address)>,
}

#[derive(Debug)]
pub struct RedeliveryPolicy {
    pub store: StoreId,
    pub max: u32,
    /// `None` for the payload's hash.
    pub key: Option<Expr>,
    /// Mule 3: takes the message in place of an error.
    pub dead_letter: Option<Address>,
}

#[derive(Debug)]
pub struct StorePlan {
    pub persistent: bool,
    pub ttl: Option<Time>,
    pub max_entries: Option<usize>,
    pub sweep: Time,
}

#[derive(Debug)]
pub struct StoreStep {
    pub store: StoreId,
    pub key: Expr,
    pub action: StoreAction,
    pub missing: Kind,
    pub present: Kind,
    pub invalid_key: Kind,
    pub null_value: Kind,
}

#[derive(Debug)]
pub enum StoreAction {
    Put { value: Expr, fail_if_present: bool, fail_on_null: bool },
    Get { default: Option<Expr> },
    Contains,
    Remove,
    Clear,
    All,
    Keys,
}
