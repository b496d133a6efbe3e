//! A compiled scenario: everything that does not change during a run, with names turned into indices.

mod brokers;
mod code;
mod derive;
mod remedies;
mod services;
mod sources;

pub use brokers::*;
pub use code::*;
pub use remedies::*;
pub use services::*;
pub use sources::*;

use super::errors::{ErrorTypes, RuntimeErrors};
use super::*;
use crate::expr::{Key, Symbols, Value};
use crate::scenario::Dialect;
use crate::scenario::world::Check;
use std::collections::BTreeMap;

/// An application in its world, ready to run with any seed. Each list is indexed by its kind of id.
#[derive(Debug, Default)]
pub struct Program {
    pub outline: Outline,
    pub symbols: Symbols,
    is_mule3: bool,
    pub(crate) code: Vec<Instruction>,
    pub(crate) guards: Vec<Guard>,
    /// The `error-mapping`s of the sites that have any.
    pub(crate) mappings: BTreeMap<SiteId, Vec<Mapping>>,
    pub(crate) flows: Vec<FlowPlan>,
    pub(crate) flows_by_name: BTreeMap<String, FlowId>,
    pub(crate) services: Vec<ServicePlan>,
    pub(crate) links: Vec<LinkPlan>,
    pub(crate) queues: Vec<QueuePlan>,
    pub(crate) queues_by_name: BTreeMap<String, QueueId>,
    pub(crate) subscriptions: Vec<Subscription>,
    pub(crate) consumers: Vec<ConsumerPlan>,
    /// The consumer that each session belongs to.
    pub(crate) sessions: Vec<ConsumerId>,
    pub(crate) breakers: Vec<BreakerPlan>,
    pub(crate) stores: Vec<StorePlan>,
    pub(crate) traffic: Vec<TrafficPlan>,
    pub(crate) faults: Vec<FaultPlan>,
    pub(crate) actions: Vec<(Time, Operation)>,
    pub(crate) ports: Vec<PortClash>,
    pub(crate) types: ErrorTypes,
    pub(crate) errors: RuntimeErrors,
    pub(crate) properties: BTreeMap<String, Value>,
    /// Whether a property that is not listed is null, as opposed to unknown.
    pub(crate) has_all_properties: bool,
    reads_attributes: bool,
    /// By connector, the attributes of a delivery that some expression may read.
    pub(super) attributes_shown: [broker::Shown; Connector::ALL.len()],
    pub(crate) transaction_timeout: Time,
    pub(crate) replicas: u32,
    pub(crate) until: Option<Time>,
    pub(crate) checks: Vec<Check>,
}

impl Program {
    pub(crate) fn new(dialect: Dialect) -> Self {
        Self { is_mule3: dialect == Dialect::Mule3, ..Self::default() }
    }

    /// Whether any expression may read a message's attributes.
    pub(crate) fn reads_attributes(&self) -> bool {
        self.reads_attributes
    }

    #[inline]
    pub(crate) fn is_mule3(&self) -> bool {
        self.is_mule3
    }
}
