//! Times the engine on differently shaped work, each as a ratio to the reference workload in the same run, and checks
//! that ten times the work takes about ten times as long. A word as an argument picks the shapes that it names.

use mulligan::analysis;
use mulligan::engine::Run;
use mulligan::mule::lower;
use mulligan::mule::project::{self, Files};
use mulligan::scenario::{Scenario, World};
use serde_json::{Value, json};
use std::time::Instant;

// As in the command.
#[cfg(unix)]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const MESSAGES: u64 = 180_000;
const ROUNDS: usize = 15;
const SCHEMA: &str = "http://www.mulesoft.org/schema/mule";
const CONFIGS: &str = "<anypoint-mq:config name='mq'/><http:request-config name='crm'/>";
const REFERENCE: &str = include_str!("compare/reference.xml");
const POST: &str = "<http:request config-ref='crm' method='POST' path='/'/>";

fn open(xml: &str, world: &Value) -> Scenario {
    let files = Files::new(vec!["app.xml".into()], |_, _| Ok(Some(xml.into()))).expect("it is one small file");
    let world = World::from_json("world.json", &world.to_string()).expect("the world is valid");
    project::open(files, Some(world)).expect("the application opens").scenario
}

fn application(body: &str, world: &Value) -> Scenario {
    let declared = ["anypoint-mq", "http", "vm"].map(|it| format!("xmlns:{it}='{SCHEMA}/{it}'")).join(" ");
    open(&format!("<mule xmlns='{SCHEMA}/core' {declared}>{CONFIGS}{body}</mule>"), world)
}

fn consumer(queue: &str, settings: &str, steps: &str) -> String {
    let source =
        format!("<anypoint-mq:subscriber config-ref='mq' destination='{queue}'>{settings}</anypoint-mq:subscriber>");
    format!("<flow name='{queue}' maxConcurrency='16'>{source}{steps}</flow>")
}

fn reference_world(messages: u64) -> Value {
    let mut world: Value = serde_json::from_str(include_str!("compare/reference.world.json")).expect("it is JSON");
    world["traffic"][0]["count"] = messages.into();
    world["until"] = "24h".into();
    world
}

fn reference(messages: u64) -> Scenario {
    open(REFERENCE, &reference_world(messages))
}

/// The reference's world at 50 messages a second, with an hour's outage in place of its fault.
fn outages() -> Vec<(&'static str, Scenario)> {
    let outage = |on: &str, kind: &str| {
        let mut world = reference_world(MESSAGES);
        world["traffic"][0]["every"] = "20ms".into();
        world["faults"] = json!([{ "on": on, "kind": kind, "from": "1s", "until": "1h" }]);
        world
    };
    let (down, mut busy) = (outage("crm", "down"), outage("crm", "status"));
    busy["faults"][0]["status"] = 503.into();
    let breaker = "<anypoint-mq:circuit-breaker errorsThreshold='5' tripTimeout='60000'/>";
    let example = include_str!("../examples/circuit-breaker/circuit-breaker.xml").replace("erp", "crm");
    let handlers = "<logger message='Sent'/><error-handler><on-error-continue type='HTTP:BAD_REQUEST'/>
        <on-error-propagate><logger message='#[error.description]'/></on-error-propagate></error-handler>";
    let (lone, handled) = (consumer("orders", "", POST), consumer("orders", "", &[POST, handlers].concat()));
    vec![
        ("outage of the application", application(&lone, &outage("app", "crash"))),
        ("outage behind a breaker", application(&consumer("orders", breaker, POST), &down)),
        ("outage in the breaker example", open(&example, &down)),
        ("outage, dead-lettered", application(&lone, &down)),
        ("outage, through handlers", application(&handled, &down)),
        ("outage of 503s, through handlers", application(&handled, &busy)),
        ("outage, with retries", open(REFERENCE, &down)),
    ]
}

fn shapes() -> Vec<(&'static str, Scenario)> {
    let traffic =
        |to: &str, name: &str| json!([{ to: name, "count": MESSAGES, "every": "20ms", "payload": { "id": 7 } }]);
    let steady = json!({ "traffic": traffic("queue", "a") });
    let subscribed = json!({ "topics": ["all"] });
    let fan_out =
        json!({ "traffic": traffic("topic", "all"), "queues": { "a": subscribed, "b": subscribed, "c": subscribed } });
    let scatter = format!("<scatter-gather>{}</scatter-gather>", format!("<route>{POST}</route>").repeat(3));
    let expressions = "<set-payload value='#[{id: payload.id, lines: [1, 2, 3] map ($ * payload.id)}]'/>
        <choice><when expression='#[sum(payload.lines) > 10]'><logger message='Order #[payload.id]'/></when></choice>";
    let transacted = format!(
        "<flow name='a'><vm:inbound-endpoint path='a'><vm:transaction action='ALWAYS_BEGIN'/></vm:inbound-endpoint>
         <vm:outbound-endpoint path='b'/>{POST}<rollback-exception-strategy/></flow><flow name='b'><vm:inbound-endpoint path='b'/></flow>"
    );
    let flaky = json!({ "traffic": traffic("queue", "a"), "faults": [{ "on": "crm", "kind": "status", "status": 503, "rate": 0.3 }] });
    vec![
        (
            "topic with three consumers",
            application(&["a", "b", "c"].map(|it| consumer(it, "", POST)).concat(), &fan_out),
        ),
        ("scatter-gather of three", application(&consumer("a", "", &scatter), &steady)),
        ("transform, choice and logger", application(&consumer("a", "", expressions), &steady)),
        ("Mule 3 transaction, two flows", application(&transacted, &flaky)),
    ]
}

/// So many flows, each with its queue and `count` messages, and so many faults.
fn wide(flows: usize, count: usize, faults: usize) -> Scenario {
    let body: String = (0..flows).map(|flow| consumer(&format!("q{flow}"), "", POST)).collect();
    let traffic = (0..flows).map(|flow| json!({ "queue": format!("q{flow}"), "count": count, "every": "100ms" }));
    let fault = |nth| json!({ "on": "crm", "kind": "status", "status": 503, "from": format!("{}s", 10 * nth), "until": format!("{}s", 10 * nth + 1) });
    application(
        &body,
        &json!({ "traffic": traffic.collect::<Vec<_>>(), "faults": (0..faults).map(fault).collect::<Vec<_>>() }),
    )
}

/// The best time of each. They take turns, so that a machine whose speed drifts treats them alike.
fn best<T>(contenders: [T; 2], work: impl Fn(&T)) -> [f64; 2] {
    let mut times = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (contender, time) in contenders.iter().zip(&mut times) {
            let start = Instant::now();
            work(contender);
            *time = time.min(start.elapsed().as_secs_f64());
        }
    }
    times
}

fn lower_and_run(scenario: &Scenario) {
    let mut run = Run::new(lower(scenario).runnable().expect("Mule would deploy it"), 1);
    run.finish(None);
    assert_eq!(run.totals().pending, 0);
}

/// Prints how the time grows from size 1 to size 10: from the XML to the report, and for the run alone.
fn scale(name: &str, open: impl Fn(usize) -> Scenario) {
    let whole = best([1, 10], |&size| drop(analysis::report(&open(size), false).expect("it runs")));
    let [whole, run] = [whole, best([1, 10].map(&open), lower_and_run)].map(|[small, large]| large / small);
    println!("ten times the {name:18}{whole:6.2} times as long; {run:.2} without reading and reporting");
}

fn main() {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    for (name, scenario) in
        outages().into_iter().chain(shapes()).filter(|it| wanted.as_ref().is_none_or(|word| it.0.contains(word)))
    {
        let [usual, own] = best([reference(MESSAGES), scenario], lower_and_run);
        println!(
            "{name:34}{:6.2} times the reference's {:.0} ns a message",
            own / usual,
            usual * 1e9 / MESSAGES as f64
        );
    }
    if wanted.is_some() {
        return;
    }
    scale("messages", |size| reference(size as u64 * MESSAGES));
    scale("flows and queues", |size| wide(size * 200, 100, 0));
    scale("faults", |size| wide(1, 100_000, size * 100));
}
