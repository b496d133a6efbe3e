//! What follows from a whole program, worked out once so that no message has to.

use super::services::FEW_FAULTS;
use super::*;
use crate::expr::{Expr, Risk};
use crate::scenario::world::{Broker, Latency};

impl Program {
    /// Lowering's last step.
    pub(crate) fn derive(&mut self) {
        let takes_attributes_whole = self.code.iter().any(|instruction| match &instruction.op {
            Op::Scatter(_) => !self.is_mule3,
            Op::Loop(plan) => plan.root.is_some_and(|root| self.symbols.is_read(root)),
            Op::CopyProperties(_) => true,
            _ => false,
        });
        let read = self.symbols.attributes_read().filter(|_| !takes_attributes_whole);
        self.reads_attributes = read.as_ref().is_none_or(|read| !read.is_empty());
        self.attributes_shown = Connector::ALL.map(|it| broker::Shown::of(it, self.is_mule3, read.as_deref()));
        let mut only_returns = false;
        for instruction in self.code.iter_mut().rev() {
            match &mut instruction.op {
                Op::Call(call) => {
                    call.course =
                        Course { is_last: only_returns, ..Course::of(call, &self.services[call.service], &self.faults) }
                }
                Op::Scatter(plan) => plan.numbers = (0..plan.routes.len()).map(|it| it.to_string().into()).collect(),
                Op::SetVariable(symbol, expr) if !self.symbols.is_read(*symbol) => {
                    instruction.op = Op::SetUnread(*symbol, expr.clone());
                }
                _ => {}
            }
            instruction.risk = match &instruction.op {
                Op::Nothing => Risk::None,
                Op::SetUnread(_, expr) => expr.risk(),
                Op::Log(message) => message.parts().iter().map(Expr::risk).max().unwrap_or(Risk::None),
                _ => Risk::Any,
            };
            only_returns = matches!(instruction.op, Op::Return) || only_returns && instruction.risk == Risk::None;
        }
        for guard in self.guards.iter_mut() {
            guard.has_conditions = guard.handlers.iter().any(|handler| handler.when.is_some());
            for handler in &mut guard.handlers {
                handler.only_logs = !self.is_mule3 && handler.propagates_unseen(&self.code);
            }
        }
        for traffic in &mut self.traffic {
            traffic.routine = Routine::of(traffic);
        }
        for id in (0..self.consumers.len()).map(ConsumerId::from) {
            self.consumers[id].intake = Intake::of(&self.consumers[id], self);
        }
        for queue in self.queues.iter_mut().filter(|queue| !queue.fifo) {
            if let [only] = queue.sessions[..] {
                let intake = &self.consumers[self.sessions[only]].intake;
                queue.only_session = Some(only).filter(|_| intake.breaker.is_none() && !intake.takes_free_places);
            }
        }
    }
}

impl Handler {
    /// Whether it passes its error on after steps that only an observer can see.
    fn propagates_unseen(&self, code: &[Instruction]) -> bool {
        let first_seen = code[self.body.0 as usize..].iter().find(|instruction| instruction.risk != Risk::None);
        self.effect == Effect::Propagate
            && self.always_logs()
            && first_seen.is_some_and(|it| matches!(it.op, Op::Leave))
    }
}

impl Routine {
    fn of(plan: &TrafficPlan) -> Self {
        let (gap, steady) = match (&plan.arrivals, plan.burst) {
            (&Arrivals::Every(gap @ ..=NEVER), 1) => (gap, plan.count.saturating_sub(1)),
            _ => (0, 0),
        };
        let queue = match plan.to {
            Entrance::Broker(Destination::Queue(queue), None) if plan.poison.is_none() && !plan.stands_in => {
                Some(queue)
            }
            _ => None,
        };
        Self { gap, steady, queue }
    }
}

impl Course {
    fn of(call: &Call, service: &ServicePlan, faults: &[FaultPlan]) -> Self {
        let is_bare = |fault: &CallFault| !fault.answer.is_unreachable && !faults[fault.id.0 as usize].has_conditions();
        let is_plain = !service.is_loaded()
            && call.hindrances.is_empty()
            && call.faults.len() <= FEW_FAULTS
            && call.faults.iter().all(is_bare)
            && call.served.is_none()
            && call.computed.as_ref().is_none_or(|it| it.timeout.is_none())
            && call.link.is_none()
            && !call.connects;
        Self {
            plain_latency: match call.latency {
                Latency::Fixed(latency) if is_plain && (1..=call.timeout.min(NEVER)).contains(&latency.0) => latency.0,
                _ => NEVER,
            },
            count_key: service.is_random.then_some(service.salt),
            has_preparation: !call.parameters.is_empty() || call.computed.is_some() || call.enlists != Enlists::Never,
            is_last: false,
            has_keys: call.keys.iter().any(Option::is_some),
            fault_bounds: if call.faults.len() > FEW_FAULTS { bounds_of(&call.faults) } else { Vec::new() },
        }
    }
}

fn bounds_of(faults: &[CallFault]) -> Vec<(Time, Time)> {
    let mut bounds: Vec<_> = faults.iter().map(|it| (it.chance.from, it.chance.until)).collect();
    let (mut over, mut begins) = (0, NEVER);
    for (_, until) in &mut bounds {
        over = over.max(*until);
        *until = over;
    }
    for (from, _) in bounds.iter_mut().rev() {
        begins = begins.min(*from);
        *from = begins;
    }
    bounds
}

impl Intake {
    fn of(plan: &ConsumerPlan, program: &Program) -> Self {
        let (queue, flow) = (&program.queues[plan.queue], &program.flows[plan.flow]);
        let (most_ahead, most_unsettled) = match plan.window {
            Window::Buffer(size) => (size, u32::MAX),
            Window::Unsettled(size) => (u32::MAX, size),
            _ => (u32::MAX, u32::MAX),
        };
        let is_gone_on_receipt = matches!(plan.ack, Ack::OnReceipt(_));
        let can_be_cut_off = plan.link.is_none() && !program.services[plan.service].downs.is_empty();
        let shows_more = program.reads_attributes() || plan.media_type.is_some();
        let is_automatic = plan.ack == Ack::OnSuccess && plan.transaction.is_none();
        let claims_on_fetch = is_gone_on_receipt || plan.lock.is_some() && !plan.renews_lock;
        let acts_on_fetch = claims_on_fetch || plan.breaker.is_some();
        let takes_free_places = matches!(plan.window, Window::FreePlaces);
        let waits_for_acks = queue.fifo || most_unsettled < u32::MAX;
        let is_alone = flow.consumers.len() == 1 && plan.sessions.len() == 1;
        Self {
            queue: plan.queue,
            flow: plan.flow,
            entry: flow.source_entry,
            site: flow.source_site,
            guard: flow.guard.unwrap_or_default(),
            is_synchronous: flow.source_is_synchronous,
            replica: plan.replica,
            is_alone,
            breaker: plan.breaker,
            width: plan.width,
            most_ahead,
            most_unsettled,
            hand_over: queue.hand_over,
            takes_free_places,
            acts_on_fetch,
            claims_on_fetch,
            may_refuse: plan.redelivery.is_some() && queue.profile.broker == Broker::Activemq,
            lock_on_start: plan.lock.filter(|_| plan.renews_lock).map(|length| length.min(NEVER)),
            shows_more,
            acts_on_start: !is_automatic || shows_more || plan.breaker.is_some(),
            can_be_cut_off,
            only_deletes: is_automatic && !can_be_cut_off && !queue.fifo && queue.capacity.is_none(),
            ack_only_deletes: !plan.is_cumulative && !waits_for_acks,
            only_returns: plan.on_failure == Some(Settlement::Nack)
                && is_alone
                && queue.sessions == plan.sessions
                && queue.pollers.is_empty()
                && !(can_be_cut_off || acts_on_fetch || takes_free_places || waits_for_acks)
                && queue.back_off.is_none(),
            most_deliveries: queue.max_deliveries.unwrap_or(u32::MAX),
            limit_site: queue.limit_site.unwrap_or(plan.site),
        }
    }
}
