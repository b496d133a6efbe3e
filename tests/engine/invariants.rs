//! What holds for every run. `MULLIGAN_SEEDS=0..100000` tries more applications than the usual few hundred.

use crate::generate::{Dice, Generated};
use crate::support::start;
use mulligan::analysis::Report;
use mulligan::engine::*;
use mulligan::scenario::Scenario;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Timers after which a run is judged as it stands, since some applications multiply their messages for ever.
const BUDGET: u64 = 3000;

fn for_each_application(usual: u64, check: impl Fn(u64, &Scenario)) {
    for_each_altered(usual, |_| {}, check);
}

fn for_each_altered(usual: u64, alter: impl Fn(&mut Generated), check: impl Fn(u64, &Scenario)) {
    let seeds = std::env::var("MULLIGAN_SEEDS").map_or(0..usual, |range| {
        let (from, to) = range.split_once("..").unwrap();
        from.parse().unwrap()..to.parse().unwrap()
    });
    for seed in seeds {
        let mut generated = Generated::new(seed, "");
        alter(&mut generated);
        let holds = catch_unwind(AssertUnwindSafe(|| check(seed, &generated.scenario()))).is_ok();
        assert!(holds, "seed {seed}\n{}\n{}", generated.body, generated.world);
    }
}

fn outcome(scenario: &Scenario) -> Report {
    let mut run = start(scenario);
    run.advance(Time::MAX, BUDGET, None);
    Report::new(&run, None)
}

/// A second account of a run, kept from its events alone.
#[derive(Default)]
struct Audit {
    now: Time,
    fates: BTreeMap<u64, Fate>,
    /// The queue and the message of each stored copy, and the message of each running task.
    copies: BTreeMap<u64, (QueueId, u64)>,
    tasks: BTreeMap<u64, u64>,
    troubled: BTreeSet<u64>,
}

impl Observer for Audit {
    fn observe(&mut self, Event { at, message, task, what }: Event) {
        assert!(at >= std::mem::replace(&mut self.now, at), "time went back");
        match what {
            Happening::Sent { .. } => assert_eq!(self.fates.insert(message, Fate::Pending), None),
            Happening::Fated { from, to, .. } => assert_eq!(self.fates.insert(message, to), Some(from)),
            Happening::Enqueued { queue, copy, .. } => assert_eq!(self.copies.insert(copy, (queue, message)), None),
            Happening::Removed { queue, copy, .. } => assert_eq!(self.copies.remove(&copy), Some((queue, message))),
            Happening::Delivered { queue, copy, .. } => assert_eq!(self.copies.get(&copy), Some(&(queue, message))),
            Happening::TaskStarted { .. } => assert_eq!(self.tasks.insert(task, message), None),
            Happening::TaskEnded { .. } => assert_eq!(self.tasks.remove(&task), Some(message)),
            Happening::Raised { .. } | Happening::Decided { .. } => drop(self.troubled.insert(message)),
            _ => {}
        }
    }
}

impl Audit {
    fn check_totals(&self, totals: Totals) {
        assert_eq!(Fate::ALL.map(|fate| totals.count(fate)).iter().sum::<u64>(), totals.sent);
        for fate in Fate::ALL {
            assert_eq!(self.fates.values().filter(|&&it| it == fate).count() as u64, totals.count(fate), "{fate:?}");
        }
    }

    fn check_queues(&self, run: &Run) {
        for queue in (0..run.program().outline.queues.len()).map(QueueId::from) {
            let told: BTreeMap<_, _> =
                self.copies.iter().filter(|it| it.1.0 == queue).map(|it| (*it.0, it.1.1)).collect();
            assert_eq!(run.queue_contents(queue).map(|it| (it.copy, it.message)).collect::<BTreeMap<_, _>>(), told);
            assert_eq!(run.queue_depth(queue), told.len() as u64);
        }
    }

    /// Long after the last message was sent, each is where its fate says.
    fn check_whereabouts(&self, run: &Run) {
        let stored: BTreeSet<u64> = self.copies.values().map(|copy| copy.1).collect();
        let running: BTreeSet<u64> = self.tasks.values().copied().collect();
        let first_pending = self.fates.iter().find(|it| *it.1 == Fate::Pending).map(|it| *it.0);
        assert_eq!(run.tallies().find(|it| it.fate == Fate::Pending).map(|it| it.example), first_pending);
        for (message, fate) in &self.fates {
            match fate {
                Fate::Pending if run.stop() == Some(Stop::Until) && self.now < 5 * 60 * SECOND => {
                    assert!(stored.contains(message) || running.contains(message), "message {message} is nowhere")
                }
                Fate::Pending => {}
                Fate::DeadLettered | Fate::Parked => {
                    assert!(stored.contains(message), "message {message} is not stored")
                }
                _ => assert!(!running.contains(message), "message {message} is {fate:?} and still runs"),
            }
        }
    }
}

#[test]
fn no_message_is_unaccounted_for() {
    for_each_application(400, |_, scenario| {
        let (mut run, mut audit) = (start(scenario), Audit::default());
        run.advance(Time::MAX, BUDGET, Some(&mut audit));
        audit.check_totals(run.totals());
        audit.check_queues(&run);
        audit.check_whereabouts(&run);
        if audit.troubled.is_empty() && scenario.world.faults.is_empty() {
            let is_swallowed = |tally: Tally| tally.cause.rule == Rule::Swallowed;
            assert!(!run.tallies().any(is_swallowed), "an error was swallowed, though none was raised");
        }
    });
}

/// Past a few hundred, a queue keeps its messages in another form.
#[test]
fn no_message_is_unaccounted_for_in_a_deep_queue() {
    let crowd = |generated: &mut Generated| {
        let streams = generated.world["traffic"].as_array_mut().unwrap();
        for stream in streams.iter_mut().filter(|stream| stream.get("queue").is_some()) {
            (stream["count"], stream["every"]) = (900.into(), "2ms".into());
        }
    };
    for_each_altered(60, crowd, |_, scenario| {
        let (mut watched, mut unwatched, mut audit) = (start(scenario), start(scenario), Audit::default());
        for _ in 0..4 {
            watched.advance(Time::MAX, BUDGET, Some(&mut audit));
            unwatched.advance(Time::MAX, BUDGET, None);
            audit.check_totals(watched.totals());
            audit.check_queues(&watched);
            audit.check_whereabouts(&watched);
            assert_eq!(Report::new(&watched, None), Report::new(&unwatched, None));
        }
    });
}

#[test]
fn the_same_seed_gives_the_same_report_also_after_saving() {
    for_each_application(60, |_, scenario| {
        let saved = Scenario::from_json("saved.json", &scenario.to_json()).unwrap();
        assert_eq!(outcome(scenario), outcome(&saved));
    });
}

/// Whether it asks what messages carry, which makes a run build all of that.
struct Curious(bool);

impl Observer for Curious {
    fn observe(&mut self, _: Event) {}

    fn wants_contents(&self, _: u64) -> bool {
        self.0
    }
}

#[test]
fn slices_snapshots_and_observers_change_nothing() {
    for_each_application(120, |seed, scenario| {
        let (mut run, mut dice, mut left) = (start(scenario), Dice::new(seed), BUDGET);
        while left > 0 && run.stop().is_none() {
            let slice = left.min(1 + dice.below(60) as u64);
            left -= slice;
            // The original runs ahead, so whatever it shares with its snapshot would show.
            let mut snapshot = run.clone();
            run.advance(Time::MAX, 2 * slice, None);
            snapshot.advance(Time::MAX, slice, Some(&mut Curious(dice.one_in(2))));
            run = snapshot;
        }
        assert_eq!(Report::new(&run, None), outcome(scenario));
    });
}

#[test]
fn adding_loggers_changes_no_fate() {
    let fates = |scenario: &Scenario| {
        let mut audit = Audit::default();
        start(scenario).advance(Time::MAX, BUDGET, Some(&mut audit));
        audit.fates
    };
    for_each_application(120, |seed, scenario| {
        assert_eq!(fates(scenario), fates(&Generated::new(seed, "<logger message='here'/>").scenario()));
    });
}

#[test]
fn the_generator_reaches_every_fate_and_broker() {
    let (mut fates, mut brokers) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..200 {
        let mut run = start(&Generated::new(seed, "").scenario());
        run.advance(Time::MAX, BUDGET, None);
        fates.extend(run.tallies().map(|tally| tally.fate));
        brokers.extend(run.program().outline.queues.iter().map(|queue| format!("{:?}", queue.broker)));
    }
    assert_eq!((fates.len(), brokers.len()), (Fate::ALL.len(), 6), "{fates:?} {brokers:?}");
}

/// The browser tests run these in the page, and compare the reports with the command line's.
#[test]
fn samples_for_the_page_end_soon() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("generated");
    std::fs::create_dir_all(&folder).unwrap();
    let scenarios = (0..30).map(|seed| (seed, Generated::new(seed, "").scenario()));
    let ended = scenarios.filter(|(_, scenario)| outcome(scenario).stopped.reason != "running");
    let written = ended.map(|(seed, it)| std::fs::write(folder.join(format!("{seed}.json")), it.to_json()).unwrap());
    assert!(written.count() >= 15);
}

#[test]
fn flows_that_a_run_does_not_need_can_be_left_empty() {
    let compared = std::cell::Cell::new(0);
    for_each_application(200, |_, scenario| {
        let mut whole = start(scenario);
        whole.advance(Time::MAX, BUDGET, None);
        let (pruner, flows) = (mulligan::mule::Pruner::of(scenario), whole.program().outline.flows.len());
        let needed = pruner.needed_by((0..flows).map(FlowId::from).filter(|&flow| whole.flow_runs(flow) > 0));
        // A fault on a step that was left out is refused.
        let Ok(program) = pruner.lower(scenario, &needed).runnable() else { return };
        let mut pruned = Run::new(program, scenario.world.seed);
        pruned.advance(Time::MAX, BUDGET, None);
        assert_eq!((pruned.totals(), pruned.now()), (whole.totals(), whole.now()));
        compared.update(|count| count + usize::from(needed.len() < flows));
    });
    assert!(compared.get() > 0);
}
