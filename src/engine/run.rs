//! A run as its users see it: advance it, clone it, and read where it stands.

use super::random::mix;
use super::weather::Weather;
use super::*;
use std::ops::Range;
use std::rc::Rc;

/// A program played with one seed. A clone is a snapshot, and shares deep queues with the original.
#[derive(Clone, Debug)]
pub struct Run {
    program: Rc<Program>,
    weather: Rc<Weather>,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The budget is used up.
    Paused,
    /// Everything up to the given time has happened.
    Reached,
    Ended,
}

impl Run {
    pub fn new(program: Rc<Program>, seed: u64) -> Self {
        let luck = mix(seed, 0);
        let weather = Rc::new(Weather::new(&program, luck));
        Self { state: State::new(&program, &weather, luck), weather, program }
    }

    /// Handles at most `budget` timers and arrivals that are due at or before `until`.
    /// How a run is cut into slices, and who watches, changes nothing in it.
    // Inline, so that a program that always watches, or never does, links one kind of machine.
    #[inline(always)]
    pub fn advance(&mut self, until: Time, budget: u64, observer: Option<&mut dyn Observer>) -> Progress {
        match observer {
            Some(observer) => self.drive::<true>(until, budget, observer),
            // Where size counts for more than speed, one kind serves for both.
            None if cfg!(compact) => self.drive::<true>(until, budget, &mut |_| {}),
            None => self.drive::<false>(until, budget, &mut |_| {}),
        }
    }

    fn drive<const WATCHED: bool>(&mut self, until: Time, budget: u64, observer: &mut dyn Observer) -> Progress {
        let state = std::mem::take(&mut self.state);
        let mut machine = Machine::<WATCHED>::new(&self.program, &self.weather, state, observer);
        let progress = machine.advance(until, budget);
        self.state = machine.state;
        progress
    }

    /// Runs to the end.
    #[inline(always)]
    pub fn finish(&mut self, observer: Option<&mut dyn Observer>) {
        self.advance(Time::MAX, u64::MAX, observer);
    }

    pub fn program(&self) -> &Rc<Program> {
        &self.program
    }

    /// The time of the last thing that happened.
    pub fn now(&self) -> Time {
        self.state.now
    }

    /// An estimate from 0 to 1.
    pub fn progress(&self) -> f64 {
        if self.state.stop.is_some() {
            return 1.0;
        }
        let (totals, planned) = (self.totals(), self.program.traffic.iter().map(|it| it.count as f64).sum::<f64>());
        let by_messages = (2 * totals.sent - totals.pending) as f64 / (2.0 * planned.max(totals.sent as f64 + 1.0));
        let by_time = self.program.until.map_or(0.0, |until| self.state.now as f64 / until.max(1) as f64);
        if planned > 0.0 { by_messages.max(by_time) } else { by_time }
    }

    pub fn stop(&self) -> Option<Stop> {
        self.state.stop
    }

    /// Whether the application has started, and no start has failed.
    pub fn started(&self) -> bool {
        self.state.application.has_started()
    }

    pub fn totals(&self) -> Totals {
        self.state.ledger.totals()
    }

    /// The fates by cause.
    pub fn tallies(&self) -> impl Iterator<Item = Tally> + '_ {
        self.state.ledger.tallies(self.state.queues.iter().flat_map(broker::Queue::records_put_away))
    }

    /// From sending to completion, of completed messages.
    pub fn latencies(&self) -> &Latencies {
        &self.state.ledger.latencies
    }

    pub fn flow_runs(&self, flow: FlowId) -> u64 {
        self.state.flows[flow].runs
    }

    /// The most messages that were pending at once.
    pub fn peak_backlog(&self) -> u64 {
        self.state.ledger.gauge.peak
    }

    /// From the end of the last fault until no more messages were pending than before the first.
    pub fn recovery(&self) -> Option<Time> {
        self.state.ledger.gauge.recovery()
    }

    /// When a fault is in force: once, unless it recurs.
    pub fn fault_spells(&self, fault: FaultId) -> &[Range<Time>] {
        self.weather.spells(fault)
    }

    /// When the service is back, if it is down at that moment. Outages that overlap or touch are one.
    pub fn outage_end(&self, service: ServiceId, at: Time) -> Option<Time> {
        self.weather.outage_at(service, at).map(|outage| outage.until)
    }

    pub fn service(&self, service: ServiceId) -> ServiceCounts {
        self.state.services[service].counts
    }

    /// Unacknowledged messages included.
    pub fn queue_depth(&self, queue: QueueId) -> u64 {
        self.state.queues[queue].depth
    }

    pub fn queue_deliveries(&self, queue: QueueId) -> u64 {
        self.state.queues[queue].deliveries
    }

    /// Oldest first.
    pub fn queue_contents(&self, queue: QueueId) -> impl Iterator<Item = Stored> + '_ {
        self.state.queue_contents(queue)
    }

    /// The loops that the run has met, and those that still hold a message.
    pub fn loops(&self) -> Vec<Loop> {
        let mut loops = self.state.loops.clone();
        for found in self.state.redelivery_loops(&self.program) {
            if !loops.iter().any(|known| known.queue == found.queue || known.message == found.message) {
                loops.push(found);
            }
        }
        loops
    }

    /// Those of the outline, and the decisions that the run has made on unknown values.
    pub fn assumptions(&self) -> Vec<Assumption> {
        let outline = &self.program.outline;
        let guessed = self.state.guesses.iter().map(|&(site, guess)| {
            let site = &outline.sites[site];
            let text = match guess {
                Guess::Condition(answer) => {
                    format!("The condition cannot be evaluated, and was taken as {answer}. Pin it under \"{}\" in the world's answers.", site.node)
                }
                Guess::Zero => "A number cannot be evaluated, and was taken as 0.".into(),
                Guess::OneItem => "The collection cannot be evaluated, and was taken to have one item.".into(),
                Guess::Skipped => "The flow's name cannot be evaluated, so the reference was skipped.".into(),
                Guess::KeyOfMessage => "The key cannot be evaluated, and was taken to be different for each message.".into(),
            };
            site.assumption(AssumptionKind::Decision, &site.label, text)
        });
        outline.assumptions.iter().cloned().chain(guessed).collect()
    }

    /// About what a clone of a watched run costs, apart from the chunks that it shares.
    pub fn snapshot_bytes(&self) -> usize {
        const TASK_BYTES: usize = size_of::<flow::Task>() + 256;
        let state = &self.state;
        let queues: usize = state.queues.iter().map(broker::Queue::snapshot_bytes).sum();
        let moving = state.tasks.capacity() * TASK_BYTES + state.leases.snapshot_bytes() + state.timers.count() * 32;
        size_of::<State>() + queues + moving + state.ledger.snapshot_bytes()
    }
}
