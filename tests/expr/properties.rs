//! Seeded properties of the parsers and the shortcuts.

use mulligan::expr::{Language, Value};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use crate::message::Message;

const TOKENS: &str = r#"payload vars flowVars exception . .. .? , : ; :: ( ) [ ] { } ' " \ $ $$ | / ? ! - + ++ -- == = -> --- #[ @ ~ é 0
    1.5 'a' a null if else as is default map reduce match case update do var fun import when otherwise not sizeOf String"#;

fn token_soup() -> impl Strategy<Value = String> {
    let token = (select(TOKENS.split_whitespace().collect::<Vec<_>>()), select(vec!["", " "]));
    prop::collection::vec(token.prop_map(|(token, gap)| format!("{token}{gap}")), 0..12)
        .prop_map(|tokens| tokens.concat())
}

fn json() -> impl Strategy<Value = Json> {
    let text = || {
        prop::collection::vec(select(vec!['a', '1', ' ', '"', '\\', '\n', ']', '#', '[', 'é', '😀']), 0..5)
            .prop_map(String::from_iter)
    };
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        (-3_i64..4).prop_map(Json::from),
        any::<i64>().prop_map(Json::from),
        (-999..999).prop_map(|whole| Json::from(f64::from(whole) + 0.25)),
        text().prop_map(Json::from),
    ];
    leaf.prop_recursive(3, 16, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(|entries| entries.into_iter().collect()),
        ]
    })
}

/// A sum of products, with the value that the usual precedence gives it.
fn arithmetic() -> impl Strategy<Value = (String, i64)> {
    prop::collection::vec((any::<bool>(), prop::collection::vec(0_i64..20, 1..4)), 1..6).prop_map(|terms| {
        terms.iter().fold(("0".to_owned(), 0), |(text, total), (adds, factors)| {
            let (spelled, product) =
                (factors.iter().map(i64::to_string).collect::<Vec<_>>().join(" * "), factors.iter().product::<i64>());
            if *adds {
                (format!("{text} + {spelled}"), total + product)
            } else {
                (format!("{text} - {spelled}"), total - product)
            }
        })
    })
}

proptest! {
    #![proptest_config(Config { cases: 1_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_the_same_outcome_twice(text in token_soup()) {
        let outcomes = || {
            let mut message = Message::new(&json!({"payload": {"a": [1, "é"]}, "vars": {"a": 2}}));
            [
                message.script(&text),
                message.script(&format!("%dw 1.0\n---\n{text}")),
                message.template(&text, Language::DataWeave),
                message.template(&format!("#[{text}]"), Language::Mel),
            ]
        };
        prop_assert_eq!(outcomes(), outcomes());
    }

    #[test]
    fn json_is_a_literal_for_itself(json in json()) {
        let value = Value::from_json(&json);
        prop_assert_eq!(&value.to_json(), &json);
        prop_assert_eq!(Message::default().template(&format!("#[{json:#}]"), Language::DataWeave), Ok(value));
    }

    #[test]
    fn reading_undoes_writing(payload in json()) {
        let mut message = Message::new(&json!({"payload": payload}));
        let reread = message.script("read(write(payload, 'application/json'), 'application/json')").unwrap();
        prop_assert_eq!(reread.fingerprint(), message.payload.fingerprint());
        prop_assert_eq!(reread, message.payload);
    }

    #[test]
    fn both_languages_follow_the_usual_precedence((text, total) in arithmetic()) {
        for language in [Language::DataWeave, Language::Mel] {
            prop_assert_eq!(Message::default().template(&format!("#[{text}]"), language), Ok(Value::Int(total)));
        }
    }

    #[test]
    fn a_shortcut_agrees_with_the_interpreter(
        value in json(),
        tail in select(vec!["", ".a", " == 1", " != 'a'", " < 'a'", " >= 2", " + 1", " * 3", " / 2", " / 0"]),
    ) {
        let object = json!({"a": value});
        let mut message = Message::new(&json!({"payload": object, "attributes": object, "error": object}));
        let roots = [
            (Language::Mel, "payload", "[payload].get(0)"),
            (Language::DataWeave, "payload", "[payload][0]"),
            (Language::DataWeave, "attributes", "[attributes][0]"),
            (Language::DataWeave, "error", "[error][0]"),
        ];
        for (language, short, long) in roots {
            let mut outcome = |root| message.template(&format!("#[{root}.a{tail}]"), language).ok();
            prop_assert_eq!(outcome(short), outcome(long));
        }
    }
}
