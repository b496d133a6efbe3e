//! The steps that use a broker: publish, consume, acknowledge, and ask and await a reply.

use super::attributes::{REPLY_ADDRESS, message_id};
use super::lease::Stage;
use super::*;
use crate::engine::allocation::fields;
use crate::engine::errors::{Error, Failure};
use crate::engine::flow::{Control, Effect, Message, Origin, Resume, Step, Task};
use crate::engine::plan::{AwaitReply, Consume, ConsumerPlan, Destination, Op, Publish, Settle, Settlement, Target};
use crate::engine::random::mix;
use crate::expr::Expr;

/// A publish that has been accepted, and may wait for a commit.
#[derive(Clone, Debug)]
pub struct Sending {
    pub service: ServiceId,
    pub site: SiteId,
    pub write: u64,
    route: Route,
    payload: Value,
    envelope: Envelope,
}

#[derive(Clone, Debug)]
enum Route {
    To(Destination),
    /// A topic whose name was computed.
    Subscribers(Vec<QueueId>),
    Reply(u64),
}

impl<'a, const WATCHED: bool> Machine<'a, WATCHED> {
    pub(in crate::engine) fn publish(&mut self, task: &mut Task, plan: &Publish) -> Step {
        let prepared = self.prepare_sending(task, plan);
        let sending = prepared.inspect_err(|_| task.miss_write(plan.service, Rule::Swallowed))?;
        if let (Route::To(Destination::Queue(queue)), Some((timeout, _))) = (&sending.route, &plan.when_full)
            && self.program.queues[*queue].capacity.is_some_and(|capacity| self.state.queues[*queue].depth >= capacity)
        {
            let waiter = self.park(task, Some(*timeout));
            self.state.queues[*queue].senders.push_back(waiter);
            return Ok(Control::Wait);
        }
        if plan.replaces_message {
            let id = message_id(task.number, Some(&sending.envelope));
            (task.message.payload, task.message.attributes) = (sending.payload.clone(), fields([("messageId", id)]));
        }
        task.keep_message();
        let effect = Effect::Send(Box::new(sending));
        if let Some(effect) = if plan.joins { task.defer(effect) } else { Some(effect) } {
            self.apply(task.record, effect);
        }
        Ok(Control::Next)
    }

    fn prepare_sending(&mut self, task: &mut Task, plan: &Publish) -> Result<Sending, Failure> {
        let fail =
            |error: &Option<Rc<Error>>| error.as_ref().map_or(Ok(()), |error| Err(Failure::new(error, task.site)));
        let payload = self.eval(task, &plan.body)?;
        if payload == Value::Null {
            fail(&plan.null_body)?;
        }
        let payload = plan.media_type.iter().fold(payload, |payload, media_type| payload.typed_as(media_type));
        let (route, address) = self.route(task, plan)?;
        if matches!(&route, Route::To(Destination::Topic { queues, elsewhere: false, .. }) | Route::Subscribers(queues) if queues.is_empty())
        {
            fail(&plan.unrouted)?;
        }
        let value = |expr: &Option<Expr>| expr.as_ref().map(|expr| self.eval(task, expr)).transpose();
        let known = |expr| Ok(value(expr)?.filter(|value| !matches!(value, Value::Null | Value::Unknown)));
        let span = |span: &Option<(Expr, Time)>| -> Result<Option<Time>, Failure> {
            let Some((count, unit)) = span else { return Ok(None) };
            Ok(self
                .eval(task, count)?
                .to_i64()
                .filter(|&count| count > 0)
                .map(|count| (count as u64).saturating_mul(*unit)))
        };
        let headers = plan.headers.iter().map(|(name, expr)| Ok((name.clone(), self.eval(task, expr)?)));
        let headers = headers.collect::<Result<Vec<_>, Failure>>()?;
        let envelope = Envelope {
            headers: if headers.is_empty() { Value::Null } else { Value::object(headers) },
            reply_queue: plan.reply_queue,
            properties: value(&plan.properties)?.unwrap_or_else(|| task.message.outbound().clone()),
            is_transient: !plan.persistent,
            id: known(&plan.id)?.map(|id| id.render().into()),
            correlation: known(&plan.correlation)?.map(|id| id.render().into()).or(task.correlation.clone()),
            group: known(&plan.group)?.map_or(0, |group| group.fingerprint()),
            ttl: span(&plan.ttl)?,
            delay: span(&plan.delay)?,
            count: known(&plan.count)?.and_then(|count| count.to_i64()),
            address,
            origin: if let Origin::Delivery(_, lease) = task.origin {
                Some(self.state.leases[lease].queue)
            } else {
                None
            },
            tries: task.tries,
            item: task.item,
            part: task.message.part(),
            session: task.message.legacy.as_ref().map(|legacy| legacy.session.clone()).unwrap_or_default(),
            ..Envelope::default()
        };
        let serial = self.state.next_serial();
        if plan.expects_reply && task.request == 0 {
            task.request = serial;
        }
        let envelope = Envelope { serial, reply_to: if plan.expects_reply { task.request } else { 0 }, ..envelope };
        // Going round a loop of queues repeats no write.
        let write = mix(task.write_key(), task.hops.into());
        Ok(Sending { service: plan.service, site: task.site, write, route, payload, envelope })
    }

    fn route(&self, task: &Task, plan: &Publish) -> Result<(Route, Option<Key>), Failure> {
        let program = self.program;
        let (name, is_topic, stand_in, unknown) = match &plan.to {
            Target::Fixed(destination) => return Ok((Route::To(destination.clone()), None)),
            Target::Named { name, is_topic, stand_in, unknown } => {
                (self.eval(task, name)?, *is_topic, *stand_in, unknown)
            }
        };
        let is_known = name != Value::Unknown;
        let name = name.get("destination").unwrap_or(&name).render();
        let name = if plan.names_by_url { name.rsplit('/').next().unwrap_or_default() } else { &name };
        let subscribers: Vec<QueueId> =
            program.subscriptions.iter().filter(|it| it.matches(name)).map(|it| it.queue).collect();
        let route = if let Some(request) = name.strip_prefix(REPLY_ADDRESS).and_then(|number| number.parse().ok()) {
            Route::Reply(request)
        } else if let Some(&queue) = program.queues_by_name.get(name).filter(|_| !is_topic) {
            return Ok((Route::To(Destination::Queue(queue)), None));
        } else if !subscribers.is_empty() || is_topic && is_known && !program.subscriptions.is_empty() {
            Route::Subscribers(subscribers)
        } else if let Some(error) = unknown.as_ref().filter(|_| is_known) {
            return Err(Failure::new(error, task.site));
        } else {
            Route::To(Destination::Queue(stand_in))
        };
        Ok((route, is_known.then(|| name.into())))
    }

    pub(in crate::engine) fn send(&mut self, record: RecordId, sending: Sending) {
        let Sending { service, site, write, route, payload, envelope } = sending;
        self.commit_call(record, service, site, Some(write));
        match route {
            Route::Reply(request) => self.reply(request, Ok(Message { payload, ..Message::default() })),
            Route::To(destination) => {
                self.hold(record);
                self.distribute(record, &destination, Some(payload), Some(Rc::new(envelope)), Place::Site(site));
            }
            Route::Subscribers(queues) => {
                self.hold(record);
                let entry =
                    Entry { payload: Some(payload), envelope: Some(Rc::new(envelope)), record, ..Entry::default() };
                self.fan_out(entry, Place::Site(site), &queues, false, Cause::at(Rule::Published, site));
            }
        }
    }

    pub(in crate::engine) fn await_reply(&mut self, task: &mut Task, plan: &AwaitReply) -> Control {
        let waiter = self.park(task, plan.timeout);
        self.state.memory.requests.insert(task.request, waiter);
        Control::Wait
    }

    /// A listener answers a sender that waits.
    pub(super) fn answer_sender(
        &mut self,
        task: &mut Task,
        plan: &ConsumerPlan,
        lease: LeaseId,
        failure: Option<&Failure>,
    ) {
        let (request, queue) = self.state.leases[lease].entry.read(|it| (it.reply_to, it.reply_queue));
        let Some(body) = &plan.reply else { return };
        match failure.map_or_else(|| self.eval(task, body), |failure| Err(failure.clone())) {
            Ok(payload) if let Some(queue) = queue => {
                self.hold(task.record);
                self.distribute(task.record, &Destination::Queue(queue), Some(payload), None, Place::Site(plan.site));
            }
            Ok(payload) => self.reply(request, Ok(Message { payload, ..task.message.transmitted() })),
            Err(failure) if plan.replies_with_errors => {
                // The sender is told, so the message is not lost here.
                task.account = Default::default();
                self.reply(request, Err(failure));
            }
            Err(_) => {}
        }
    }

    fn reply(&mut self, request: u64, mut reply: Result<Message, Failure>) {
        let Some(&waiter) = self.state.memory.requests.get(&request) else { return };
        if let Ok(message) = &mut reply
            && let Some(part) = message.part()
        {
            let Some(whole) = self.state.memory.collect(part, message.payload.clone()) else { return };
            (message.payload, message.legacy_mut().part) = (whole, None);
        }
        self.state.memory.requests.remove(&request);
        self.wake(waiter, |this, task| {
            task.request = 0;
            task.resume = match (reply, &this.program.code[task.here()].op) {
                (Err(failure), Op::AwaitReply(plan)) => {
                    let view = &failure.error.view;
                    Resume::Fail(
                        Error::new(&plan.failed, &format!("{}: {}", view.name, view.description)).at(task.site),
                    )
                }
                (reply, _) => {
                    let reply = reply.unwrap_or_default();
                    (task.message.payload, task.message.attributes) = (reply.payload, reply.attributes);
                    Resume::Go
                }
            };
        });
    }

    /// What a waiting step does when nothing came in time.
    pub(in crate::engine) fn miss_deadline(&mut self, task: &mut Task) -> Step {
        let error = match &self.program.code[task.here()].op {
            Op::AwaitReply(plan) => {
                self.state.memory.requests.remove(&std::mem::take(&mut task.request));
                let Some(error) = &plan.timed_out else { return self.halt(task) };
                Some(error)
            }
            Op::Publish(plan) => {
                task.miss_write(plan.service, Rule::Swallowed);
                plan.when_full.as_ref().map(|it| &it.1)
            }
            Op::Consume(plan) => plan.empty.as_ref(),
            _ => None,
        };
        if let Some(error) = error {
            return Err(Failure::new(error, task.site));
        }
        (task.message.payload, task.message.attributes) = (Value::Null, Value::Null);
        Ok(Control::Next)
    }

    pub(in crate::engine) fn consume(&mut self, task: &mut Task, plan: &Consume) -> Step {
        self.state.queues[plan.queue].batch += 1;
        if let Some(entry) = self.take_next(plan.queue) {
            self.take(task, plan, entry);
            return Ok(if self.count_lap(task) { Control::Next } else { Control::Wait });
        }
        if plan.wait == Some(0) {
            return self.miss_deadline(task);
        }
        let waiter = self.park(task, plan.wait);
        let (takers, tasks) = (&mut self.state.queues[plan.queue].takers, &self.state.tasks);
        while takers.pop_front_if(|taker| !tasks.still_waits(*taker)).is_some() {}
        takers.push_back(waiter);
        Ok(Control::Wait)
    }

    #[inline(never)]
    pub(super) fn serve_takers(&mut self, queue: QueueId) {
        while let Some(&taker) = self.state.queues[queue].takers.front() {
            if self.state.tasks.still_waits(taker) {
                self.state.queues[queue].batch += 1;
                let Some(entry) = self.take_next(queue) else { return };
                self.state.queues[queue].takers.pop_front();
                self.wake(taker, |this, task| {
                    task.resume = Resume::Go;
                    if let Op::Consume(plan) = &this.program.code[task.here()].op {
                        this.take(task, plan, entry);
                    }
                });
            } else {
                self.state.queues[queue].takers.pop_front();
            }
        }
    }

    fn take(&mut self, task: &mut Task, plan: &Consume, entry: Entry) {
        let (lease, ticket) = self.open_lease(plan.queue, entry, None, Stage::Running);
        self.state.leases[lease].entry.deliveries += 1;
        self.count_delivery(lease, task.site);
        task.taken.push(lease);
        task.tries = task.tries.max(self.state.leases[lease].entry.read(|it| it.tries) + 1);
        let entry = &self.state.leases[lease].entry;
        entry.copy_payload(self.state.ledger.number(entry.record), &mut task.message.payload);
        task.message.attributes = Value::Null;
        self.unpack(task, lease, plan.connector, plan.manual, &plan.media_type);
        if plan.joins && task.defer(Effect::Receive(lease, ticket)).is_none() {
            return;
        }
        match plan.lock {
            _ if !plan.manual => self.remove(lease, Rule::AcknowledgedOnReceipt),
            Some(length) => self.lock(lease, length),
            None => {}
        }
    }

    pub(in crate::engine) fn settle_by_token(&mut self, task: &mut Task, plan: &Settle) -> Result<(), Failure> {
        let fail = |error| Err(Failure::new(error, task.site));
        let own = || {
            let delivered = if let Origin::Delivery(_, lease) = task.origin { Some(lease) } else { None };
            task.taken.last().copied().or(delivered).map(|lease| (lease, self.state.leases[lease].ticket))
        };
        let token = match &plan.token {
            None => own(),
            Some(token) => match self.eval_inline(task, token)? {
                Value::Int(token) => Some(Leases::read_token(token)),
                Value::Unknown => own(),
                Value::Null => return fail(&plan.null_token),
                token => token.get("ackToken").unwrap_or(&token).to_i64().map(Leases::read_token),
            },
        };
        if let Some(error) =
            plan.unreachable.as_ref().filter(|_| self.weather.down_by(plan.service, self.state.now).is_some())
        {
            return fail(error);
        }
        let Some((lease, _)) = token.filter(|&(lease, ticket)| self.is_unsettled(lease, ticket)) else {
            return plan.stale_token.as_ref().map_or(Ok(()), fail);
        };
        match &plan.lock {
            Some((count, unit)) => {
                let length = self.eval_count(task, count)?.saturating_mul(*unit);
                self.state.leases[lease].lock_ends = Some(self.state.now.saturating_add(length));
                self.set_lock_timer(lease);
            }
            None if plan.settlement == Settlement::Ack && self.ack_only_deletes(lease) => {
                self.remove(lease, Rule::Acknowledged)
            }
            None => self.settle(lease, plan.settlement),
        }
        Ok(())
    }
}
