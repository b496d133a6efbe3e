//! A message to evaluate against.

use std::cell::Cell;

use mulligan::expr::{Binding, Context, EvalError, Expr, Language, Symbol, Symbols, Value};
use serde_json::Value as Json;

#[derive(Default)]
pub struct Message {
    pub payload: Value,
    pub variables: Value,
    pub attributes: Value,
    pub error: Value,
    pub flow_name: Value,
    pub symbols: Symbols,
    draws: Cell<u64>,
}

impl Message {
    /// Takes `payload`, `vars`, `attributes` and `error`.
    pub fn new(parts: &Json) -> Message {
        let [payload, variables, attributes, error] =
            ["payload", "vars", "attributes", "error"].map(|part| Value::from_json(&parts[part]));
        Message { payload, variables, attributes, error, ..Message::default() }
    }

    pub fn script(&mut self, text: &str) -> Result<Value, EvalError> {
        Expr::script(text, &mut self.symbols).eval(self)
    }

    pub fn template(&mut self, text: &str, language: Language) -> Result<Value, EvalError> {
        Expr::template(text, language, &mut self.symbols).eval(self)
    }
}

impl Context for Message {
    fn payload(&self) -> &Value {
        &self.payload
    }

    fn variable(&self, symbol: Symbol) -> Option<&Value> {
        self.variables.get(self.symbols.name(symbol))
    }

    fn binding(&self, which: Binding) -> Value {
        match which {
            Binding::Variables => self.variables.clone(),
            Binding::Attributes => self.attributes.clone(),
            Binding::Error => self.error.clone(),
            Binding::FlowName => self.flow_name.clone(),
            Binding::CorrelationId | Binding::MessageId => Value::text("m-1"),
            Binding::SessionVariables | Binding::OutboundProperties => Value::Null,
        }
    }

    fn at_hand(&self, which: Binding) -> Option<&Value> {
        match which {
            Binding::Attributes => Some(&self.attributes),
            Binding::Error => Some(&self.error),
            _ => None,
        }
    }

    fn property(&self, name: &str) -> Option<Value> {
        (name == "retry.max").then(|| Value::text("3"))
    }

    fn now(&self) -> u64 {
        90_500_000_000
    }

    fn random(&self) -> u64 {
        self.draws.set(self.draws.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
        self.draws.get()
    }
}
