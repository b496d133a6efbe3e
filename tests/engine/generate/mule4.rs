use super::{Source, Source::*, Writer};

pub const SOURCES: &[Source] =
    &[None, Http, AnypointMq, AnypointMq, ActiveMq, Solace, SolaceConnector, RabbitMq, Sqs, Vm];

pub fn application(writer: &mut Writer) -> String {
    let again =
        writer.dice.pick(&["", "<reconnect count='3' frequency='700'/>", "<reconnect-forever frequency='900'/>"]);
    let again = format!("<reconnection>{again}</reconnection>");
    let (limit, kind) = (writer.dice.pick(&[0, 2, 5]), writer.dice.pick(&["TRANSIENT", "PERSISTENT"]));
    let url = writer.dice.pick(&["tcp://broker.example:61616", "failover:(tcp://broker.example:61616)"]);
    let queues: String = (0..4).map(|it| format!("<vm:queue queueName='q{it}' queueType='{kind}'/>")).collect();
    let mut body = format!(
        "<jms:config name='amq'><jms:active-mq-connection>{again}<jms:factory-configuration brokerUrl='{url}'
           maxRedelivery='{limit}'/></jms:active-mq-connection></jms:config>
         <jms:config name='sol'><jms:generic-connection>{again}</jms:generic-connection></jms:config>
         <solace:config name='pubsub'><solace:connection brokerHost='tcp://solace.example'>{again}</solace:connection></solace:config>
         <amqp:config name='rabbit'><amqp:connection host='rabbit.example'>{again}</amqp:connection></amqp:config>
         <sqs:config name='aws'><sqs:basic-connection region='us-east-1'/></sqs:config>
         <vm:config name='vm'><vm:queues>{queues}</vm:queues></vm:config>\n"
    );
    for flow in 0..writer.sources.len() {
        writer.flow = flow;
        let width = writer.dice.pick(&["", "maxConcurrency='1'", "maxConcurrency='3'"]);
        let (source, settle) = source(writer);
        let (steps, handlers) = (steps(writer, 3), handlers(writer, 2));
        body += &format!("<flow name='f{flow}' {width}>{source}{steps}{settle}{handlers}</flow>\n");
    }
    body
}

/// The source, and the step that settles its message where the flow has to.
fn source(writer: &mut Writer) -> (String, &'static str) {
    let (dice, flow) = (&mut writer.dice, writer.flow);
    let policy = dice.pick(&["", "", "<redelivery-policy maxRedeliveryCount='1'/>"]);
    let consumers = format!("numberOfConsumers='{}'", 1 + dice.below(3));
    let (name, attributes, inside, modes): (_, _, _, &[(&str, &str)]) = match writer.sources[flow] {
        None => return (String::new(), ""),
        Http => return (format!("<http:listener config-ref='in' path='/f{flow}'/>"), ""),
        AnypointMq => (
            "anypoint-mq:subscriber",
            format!("config-ref='mq' destination='q{flow}'"),
            dice.pick(&[
                "",
                "<anypoint-mq:subscriber-type><anypoint-mq:polling/></anypoint-mq:subscriber-type>",
                "<anypoint-mq:circuit-breaker errorsThreshold='2' tripTimeout='3' tripTimeoutUnit='SECONDS'/>",
            ]),
            &[
                ("", ""),
                ("acknowledgementMode='IMMEDIATE'", ""),
                ("acknowledgementMode='MANUAL'", "<anypoint-mq:ack config-ref='mq' ackToken='#[vars.token]'/>"),
                ("acknowledgementMode='MANUAL'", "<anypoint-mq:nack config-ref='mq' ackToken='#[vars.token]'/>"),
            ],
        ),
        source @ (ActiveMq | Solace) => (
            "jms:listener",
            format!("config-ref='{}' destination='q{flow}' {consumers}", if source == Solace { "sol" } else { "amq" }),
            policy,
            &[
                ("", ""),
                ("ackMode='IMMEDIATE'", ""),
                ("transactionalAction='ALWAYS_BEGIN'", ""),
                ("ackMode='MANUAL'", "<jms:ack ackId='#[vars.token]'/>"),
                ("ackMode='MANUAL'", "<jms:recover-session ackId='#[vars.token]'/>"),
            ],
        ),
        SolaceConnector => (
            "solace:queue-listener",
            format!("config-ref='pubsub' address='q{flow}'"),
            "",
            &[("", ""), ("ackMode='AUTOMATIC_ON_FLOW_COMPLETION'", ""), ("ackMode='MANUAL_CLIENT'", "")],
        ),
        RabbitMq => (
            "amqp:listener",
            format!("config-ref='rabbit' queueName='q{flow}' {consumers}"),
            policy,
            &[
                ("ackMode='AUTO'", ""),
                ("ackMode='IMMEDIATE'", ""),
                ("ackMode='MANUAL'", "<amqp:ack ackId='#[vars.token]'/>"),
                ("ackMode='MANUAL'", "<amqp:reject ackId='#[vars.token]'/>"),
            ],
        ),
        Sqs => (
            "sqs:receivemessages",
            format!("config-ref='aws' queueUrl='https://sqs.example.com/1/q{flow}'"),
            "",
            &[("", ""), ("preserveMessages='true'", "")],
        ),
        Vm => (
            "vm:listener",
            format!("config-ref='vm' queueName='q{flow}' {consumers}"),
            policy,
            &[("", ""), ("transactionalAction='ALWAYS_BEGIN'", "")],
        ),
    };
    let (mode, settle) = dice.pick(modes);
    let keep = "<set-variable variableName='token' value='#[attributes.ackToken default attributes.ackId]'/>";
    (format!("<{name} {attributes} {mode}>{inside}</{name}>{keep}"), settle)
}

fn steps(writer: &mut Writer, depth: u32) -> String {
    writer.several(3, |writer| writer.padding.to_owned() + &step(writer, depth))
}

fn handlers(writer: &mut Writer, depth: u32) -> String {
    if writer.dice.one_in(3) {
        return String::new();
    }
    let mut handler = |kind: &str| {
        let name = writer.dice.pick(&["on-error-continue", "on-error-propagate"]);
        let keep = writer.dice.pick(&["", "<anypoint-mq:publish config-ref='mq' destination='parking'/>"]);
        match writer.dice.below(6) {
            0 | 1 => String::new(),
            2 => format!("<{name} {kind}><logger message='#[error.description]'/></{name}>"),
            _ => format!("<{name} {kind}>{}{keep}</{name}>", steps(writer, depth / 2)),
        }
    };
    format!("<error-handler>{}{}</error-handler>", handler("type='CONNECTIVITY'"), handler(""))
}

fn step(writer: &mut Writer, depth: u32) -> String {
    if depth == 0 || !writer.dice.one_in(3) {
        return operation(writer);
    }
    let (inner, other) = (steps(writer, depth - 1), steps(writer, depth - 1));
    let routes = format!("<route>{inner}</route><route>{other}</route>");
    match writer.dice.below(12) {
        0 | 1 => format!("<try>{inner}{}</try>", handlers(writer, depth - 1)),
        2 => format!("<try transactionalAction='BEGIN_OR_JOIN'>{inner}{}</try>", handlers(writer, depth - 1)),
        3 => {
            let remedy = ["", "<mulligan:back-off jitter='FULL'/>", "<mulligan:retry-budget tokens='2'/>"];
            crate::support::retry(2, 300, &(writer.dice.pick(&remedy).to_owned() + &inner))
        }
        4 => format!("<choice><when expression='#[vars.v == 1]'>{inner}</when><otherwise>{other}</otherwise></choice>"),
        5 => format!("<foreach collection='#[[1, 2]]'>{inner}</foreach>"),
        6 => format!("<parallel-foreach collection='#[[1, 2, 3]]' maxConcurrency='2'>{inner}</parallel-foreach>"),
        7 => format!("<scatter-gather timeout='{}'>{routes}</scatter-gather>", writer.dice.pick(&[150, 60_000])),
        8 => format!("<first-successful>{routes}</first-successful>"),
        9 => format!("<round-robin>{routes}</round-robin>"),
        10 => format!("<async>{inner}</async>"),
        _ => format!(
            "<mulligan:circuit-breaker slidingWindowSize='3' waitDurationInOpenState='2000'>{inner}</mulligan:circuit-breaker>"
        ),
    }
}

fn operation(writer: &mut Writer) -> String {
    let plain = [
        "<http:request config-ref='crm' method='POST' path='/' responseTimeout='1000'/>",
        "<http:request config-ref='crm' method='PUT' path='/'/>",
        "<http:request config-ref='erp' method='GET' path='/'/>",
        "<db:insert config-ref='db'><db:sql>insert</db:sql></db:insert>",
        "<set-variable variableName='v' value='#[1]'/>",
        "<choice><when expression='#[vars.v == 1]'><raise-error type='APP:BOOM'/></when></choice>",
        "<anypoint-mq:consume config-ref='mq' destination='errors' pollingTime='500'/>",
    ];
    writer.operation(publish, &plain)
}

fn publish(source: Source, queue: &str) -> String {
    match source {
        None | Http => "<anypoint-mq:publish config-ref='mq' destination='errors'/>".to_owned(),
        AnypointMq => format!("<anypoint-mq:publish config-ref='mq' destination='{queue}'/>"),
        ActiveMq => format!("<jms:publish config-ref='amq' destination='{queue}'/>"),
        Solace => format!("<jms:publish config-ref='sol' destination='{queue}'/>"),
        SolaceConnector => format!("<solace:publish config-ref='pubsub' address='{queue}' destinationType='QUEUE'/>"),
        RabbitMq => format!("<amqp:publish config-ref='rabbit' exchangeName='to-{queue}'/>"),
        Sqs => format!("<sqs:send-message config-ref='aws' queueUrl='https://sqs.example.com/1/{queue}'/>"),
        Vm => format!("<vm:publish config-ref='vm' queueName='{queue}'/>"),
    }
}
