//! What can follow from what: which flows write, and which queues only error handling fills.

use super::*;
use crate::engine::plan::{Callee, Destination, Source, Target};

impl Op {
    pub(super) fn callees(&self) -> Vec<FlowId> {
        match self {
            Self::Invoke(Callee::Flow(flow) | Callee::Endpoint(flow)) => vec![*flow],
            Self::Invoke(Callee::Named(_, flows)) => flows.clone(),
            Self::Route(router) => router.routes.iter().filter_map(|route| route.flow).collect(),
            _ => Vec::new(),
        }
    }

    fn fills(&self) -> &[QueueId] {
        let Self::Publish(publish) = self else { return &[] };
        match &publish.to {
            Target::Fixed(destination) => destination.queues(),
            Target::Named { stand_in, .. } => std::slice::from_ref(stand_in),
        }
    }
}

impl Destination {
    pub(super) fn queues(&self) -> &[QueueId] {
        match self {
            Self::Queue(queue) => std::slice::from_ref(queue),
            Self::Topic { queues, .. } => queues,
        }
    }
}

impl Lowering<'_> {
    pub(super) fn normal_path(&self, flow: FlowId) -> impl Iterator<Item = &Op> {
        self.regions[flow].clone().map(|at| &self.program.code[Address(at)].op)
    }

    /// Gives each flow the first service that it, or a flow that it calls, writes to.
    pub(super) fn mark_writes(&mut self) {
        let mut callers = vec![Vec::new(); self.program.flows.len()];
        let mut open: Vec<FlowId> = (0..callers.len()).map(FlowId::from).collect();
        for &flow in &open {
            self.normal_path(flow).flat_map(Op::callees).for_each(|callee| callers[callee].push(flow));
        }
        while let Some(flow) = open.pop() {
            if self.program.flows[flow].writes.is_none()
                && let Some((_, service)) = self.program.write_ahead(self.program.flows[flow].entry)
            {
                self.program.flows[flow].writes = Some(service);
                open.append(&mut callers[flow]);
            }
        }
    }

    /// The queues that any step publishes to.
    pub(super) fn published_queues(&self) -> BTreeSet<QueueId> {
        self.program.code.iter().flat_map(|instruction| instruction.op.fills()).copied().collect()
    }

    /// The queues that a message can reach without an error, from these and from every listener and scheduler.
    pub(super) fn normal_queues(&self, entrances: impl IntoIterator<Item = QueueId>) -> BTreeSet<QueueId> {
        let program = &self.program;
        let called: BTreeSet<FlowId> = program.code.iter().flat_map(|instruction| instruction.op.callees()).collect();
        let is_entrance = |&flow: &FlowId| {
            !matches!(program.flows[flow].source, Source::Consumer(_))
                && (program.outline.flows[flow].source.is_some() || !called.contains(&flow))
        };
        let mut consumers = vec![Vec::new(); program.outline.queues.len()];
        program.consumers.iter().for_each(|consumer| consumers[consumer.queue].push(consumer.flow));
        let mut open_flows: Vec<FlowId> = (0..program.flows.len()).map(FlowId::from).filter(is_entrance).collect();
        let mut open_queues: Vec<QueueId> = entrances.into_iter().collect();
        let (mut flows, mut queues) = (BTreeSet::new(), BTreeSet::new());
        loop {
            if let Some(queue) = open_queues.pop() {
                queues.insert(queue);
                open_flows.append(&mut consumers[queue]);
            } else if let Some(flow) = open_flows.pop() {
                for op in self.normal_path(flow).filter(|_| !flows.contains(&flow)) {
                    open_flows.extend(op.callees());
                    open_queues.extend(op.fills());
                }
                flows.insert(flow);
            } else {
                return queues;
            }
        }
    }
}
