//! Work that the engine spares itself changes no result.

use crate::support::*;
use mulligan::engine::{Run, Stored};
use serde_json::{Value, json};

fn one_request(payload: Value) -> Value {
    json!({ "traffic": [{ "flow": "main", "payload": payload }] })
}

fn contents<'a>(run: &'a Run, name: &str) -> impl Iterator<Item = Stored> + use<'a> {
    run.queue_contents(run.program().outline.queues.iter().position(|queue| queue.name == name).unwrap().into())
}

#[test]
fn a_value_that_nobody_reads_can_still_fail() {
    for step in ["<set-variable variableName='unread' value='#[payload.id]'/>", "<logger message='Got #[payload.id]'/>"]
    {
        assert_eq!(finished(&flow(LISTEN, step), one_request(json!({ "id": 1 }))).totals().completed, 1);
        assert_eq!(finished(&flow(LISTEN, step), one_request(json!("text"))).totals().failed, 1, "{step}");
    }
}

#[test]
fn a_variable_is_set_however_it_is_read() {
    for reading in ["vars.n", "vars['n']", "vars['' ++ payload.name]", "(vars pluck $)[0]"] {
        let steps = format!(
            r##"<set-variable variableName="n" value="#[payload.id]"/>
            <choice><when expression="#[{reading} == 7]"><raise-error type="APP:SEEN"/></when></choice>"##
        );
        let run = finished(&flow(LISTEN, &steps), one_request(json!({ "id": 7, "name": "n" })));
        assert_eq!(run.totals().failed, 1, "{reading}");
    }
}

#[test]
fn each_of_many_faults_strikes_in_its_own_time() {
    let spans = [(8, 9), (1, 2), (30, 40), (3, 12), (20, 21), (5, 6), (25, 26)];
    let fault = |(from, until)| json!({ "on": "crm", "kind": "error", "from": format!("{from}s"), "until": format!("{until}s") });
    let world = json!({ "traffic": [{ "flow": "main", "count": 50, "every": "1s" }], "faults": spans.map(fault) });
    let struck = (0..50).filter(|second| spans.iter().any(|(from, until)| (from..until).contains(&second)));
    assert_eq!(finished(&flow(LISTEN, POST), world).totals().failed, struck.count() as u64);
}

#[test]
fn streams_of_any_pace_send_in_order_of_time_and_then_as_listed() {
    let paces = [300, 100, 100, 70, 300];
    let stream = |(index, pace)| json!({ "flow": "main", "count": 20, "every": format!("{pace}ms"), "payload": index });
    let world = json!({ "traffic": paces.iter().enumerate().map(stream).collect::<Vec<_>>() });
    let mut sends: Vec<_> = (0..100).map(|nth| (nth % 20 * paces[nth / 20], (nth / 20).to_string())).collect();
    sends.sort();
    let report = detailed(4, &flow(LISTEN, "<logger message='#[payload]'/>"), world);
    assert!(logs(&report).into_iter().eq(sends.iter().map(|send| &send.1)));
}

#[test]
fn a_delivery_has_its_attributes_however_they_are_read() {
    let world = json!({ "traffic": [{ "queue": "orders", "payload": [1] }] });
    let each = r##"<foreach rootMessageVariableName="whole"><logger message="#[vars.whole.attributes.deliveryCount]"/></foreach>"##;
    let readings = [
        "attributes.deliveryCount",
        "attributes['delivery' ++ 'Count']",
        "attributes.other default message.'attributes'.deliveryCount",
        "do { var all = message --- attributes.other default all['attri' ++ 'butes'].deliveryCount }",
    ];
    let steps = readings.map(|reading| format!(r##"<logger message="#[{reading}]"/>"##));
    for step in steps.iter().map(String::as_str).chain([each]) {
        assert_eq!(logs(&detailed(4, &flow(SUBSCRIBE, step), world.clone())), ["1"], "{step}");
    }
    let source = r#"<jms:inbound-endpoint queue="orders"/>"#;
    for reading in [".JMSXDeliveryCount", "['JMSXDeliveryCount']", ".get('JMSXDeliveryCount')"] {
        let step = format!(r##"<logger message="#[message.inboundProperties{reading}]"/>"##);
        assert_eq!(logs(&detailed(3, &flow(source, &step), world.clone())), ["1"], "{reading}");
    }
}

#[test]
fn attributes_that_a_message_keeps_are_not_those_of_a_later_delivery() {
    let keep = r##"<anypoint-mq:publish config-ref="mq" destination="kept"><anypoint-mq:body>#[attributes]</anypoint-mq:body></anypoint-mq:publish>"##;
    let world = json!({ "queues": { "orders": { "max_deliveries": 3, "dead_letter": "dead" } }, "traffic": [{ "queue": "orders" }] });
    let run = finished(&flow(SUBSCRIBE, &format!("{keep}<raise-error type='APP:AGAIN'/>")), world);
    let counts = contents(&run, "kept").map(|stored| stored.payload.to_json()["deliveryCount"].clone());
    assert_eq!(counts.collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn dead_letters_that_overtake_each_other_keep_their_numbers() {
    let world = json!({
        "services": { "crm": { "latency": { "exponential": "50ms" } } },
        "queues": { "orders": { "max_deliveries": 1, "dead_letter": "dead" } },
        "traffic": [{ "queue": "orders", "count": 2000, "every": "10ms", "payload": [1] }],
        "faults": [{ "on": "crm", "kind": "status", "status": 503 }],
    });
    let run = finished(&flow(SUBSCRIBE, POST), world);
    let mut messages: Vec<u64> = contents(&run, "dead").map(|stored| stored.message).collect();
    assert!(!messages.is_sorted());
    messages.sort_unstable();
    assert!(messages.into_iter().eq(1..=2000));
}

#[test]
fn a_handler_is_chosen_anew_when_the_error_or_a_condition_differs() {
    let fault =
        |error, from, until| json!({ "on": "crm", "kind": "error", "error": error, "from": from, "until": until });
    let faults =
        [fault("HTTP:TIMEOUT", "0s", "3s"), fault("HTTP:NOT_FOUND", "3s", "5s"), fault("HTTP:TIMEOUT", "5s", "9s")];
    let world = json!({ "traffic": [{ "flow": "main", "count": 9, "every": "1s" }], "faults": faults });
    for (choice, continued) in [("type='HTTP:NOT_FOUND'", 2), ("when='#[payload.id > 5]'", 4)] {
        let handlers = format!("<error-handler><on-error-continue {choice}/><on-error-propagate/></error-handler>");
        let totals = finished(&flow(LISTEN, &format!("{POST}{handlers}")), world.clone()).totals();
        assert_eq!(totals.failed, 9 - continued, "{choice}");
    }
}

#[test]
fn a_handler_that_only_logs_can_still_fail() {
    for (reading, error) in [("error.errorType.identifier", "APP:FIRST"), ("error.description.part", "MULE:EXPRESSION")]
    {
        let logs = format!("<on-error-propagate><logger message='#[{reading}]'/></on-error-propagate>");
        let scope =
            format!("<try><raise-error type='APP:FIRST' description='no'/><error-handler>{logs}</error-handler></try>");
        let body = flow(LISTEN, &format!("{scope}<error-handler><on-error-continue type='{error}'/></error-handler>"));
        assert_eq!(finished(&body, one_request(json!(1))).totals().completed, 1, "{reading}");
    }
}

#[test]
fn a_flow_whose_scope_uses_a_queue_when_it_fails_is_never_left_out() {
    let consume = "<on-error-continue><anypoint-mq:consume config-ref='mq' destination='later'/></on-error-continue>";
    let body = flow(LISTEN, "<anypoint-mq:publish config-ref='mq' destination='later'/>")
        + &format!("<flow name='other'><try>{POST}<error-handler>{consume}</error-handler></try></flow>")
        + &format!("<flow name='idle'>{POST}</flow>");
    let pruner = mulligan::mule::Pruner::of(&try_open(4, &body, &one_request(json!(1))).unwrap());
    assert!(pruner.needed_by([]).iter().map(|flow| flow.0).eq([0, 1]));
}
