//! The message that a task carries, and how expressions see it.

use super::Task;
use crate::engine::allocation::{fields, unshare};
use crate::engine::errors::{Error, Failure, Kind};
use crate::engine::plan::{Condition, Program, Slot};
use crate::engine::random::{mix, salt};
use crate::engine::*;
use crate::expr::{Binding, Context, EvalError, Expr, Key, Language, Risk, Symbol, Value};
use std::cell::Cell;
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub struct Message {
    pub payload: Value,
    /// In Mule 3, the inbound properties.
    pub attributes: Value,
    pub variables: Variables,
    pub error: Option<Failure>,
    pub legacy: Option<Rc<Legacy>>,
}

const WEAVE_1_EXCEPTION: &str = "com.mulesoft.weave.mule.exception.WeaveExecutionException";

/// What only a Mule 3 message has.
#[derive(Clone, Debug, Default)]
pub struct Legacy {
    pub outbound: Value,
    pub session: Value,
    pub part: Option<Part>,
    /// What its payload was last said to be.
    pub media_type: Option<Key>,
}

/// Marks a message as one part of a split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub group: u64,
    pub size: usize,
}

impl Message {
    pub fn legacy_mut(&mut self) -> &mut Legacy {
        Rc::make_mut(self.legacy.get_or_insert_default())
    }

    /// Mule 4 reads text by its type from here on. In Mule 3 only DataWeave does, and to the rest it stays text.
    pub fn give_type(&mut self, media_type: &str, is_mule3: bool) {
        if is_mule3 {
            self.legacy_mut().media_type = Some(media_type.into());
        } else {
            self.payload = std::mem::take(&mut self.payload).typed_as(media_type);
        }
    }

    /// Mule 3: reads text as a transform does, by that transform's own type or else by the message's.
    pub(super) fn read_input(&mut self, own_type: Option<&str>) {
        let given = || self.legacy.as_ref()?.media_type.as_deref();
        if let Some(media_type) = own_type.or_else(given).or_else(|| self.attributes.get("content-type")?.as_str()) {
            self.payload = std::mem::take(&mut self.payload).typed_as(media_type);
        }
    }

    pub fn outbound(&self) -> &Value {
        self.legacy.as_ref().map_or(&Value::Null, |legacy| &legacy.outbound)
    }

    /// The greatest risk that cannot come true for it.
    #[inline(always)]
    pub(super) fn safe_risk(&self) -> Risk {
        if matches!(self.payload, Value::Object(_)) { Risk::PayloadIsNoObject } else { Risk::None }
    }

    pub fn part(&self) -> Option<Part> {
        self.legacy.as_ref()?.part
    }

    pub fn set(&mut self, slot: &Slot, value: Value) {
        match slot {
            Slot::Payload => self.payload = value,
            Slot::Attributes => self.attributes = value,
            Slot::Variable(symbol) => self.variables.set(*symbol, value),
            Slot::Session(name) => {
                let legacy = self.legacy_mut();
                legacy.session = legacy.session.with(name.clone(), value);
            }
            Slot::Outbound(name) => {
                let legacy = self.legacy_mut();
                legacy.outbound = legacy.outbound.with(name.clone(), value);
            }
            Slot::Nowhere => {}
        }
    }

    /// Payload and attributes, as a router lists them.
    pub fn to_value(&self) -> Value {
        fields([("payload", self.payload.clone()), ("attributes", self.attributes.clone())])
    }

    #[inline(never)]
    fn contents(&self) -> Contents {
        Contents {
            payload: self.payload.clone(),
            attributes: self.attributes.clone(),
            variables: self.variables.entries().to_vec(),
            error: self.error.as_ref().map(|failure| failure.error.view.clone()),
        }
    }
}

/// Shared until changed, so that a scope can keep them for nothing.
#[derive(Clone, Debug, Default)]
pub struct Variables(Option<Rc<Vec<(Symbol, Value)>>>);

impl Variables {
    #[inline]
    pub fn entries(&self) -> &[(Symbol, Value)] {
        self.0.as_ref().map_or(&[], |entries| entries)
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> Option<&Value> {
        self.entries().iter().find(|entry| entry.0 == symbol).map(|entry| &entry.1)
    }

    #[inline]
    pub fn set(&mut self, symbol: Symbol, value: Value) {
        *self.place_of(symbol) = value;
    }

    /// Adds the variable if it is missing.
    #[inline]
    pub fn place_of(&mut self, symbol: Symbol) -> &mut Value {
        let entries = unshare(self.0.get_or_insert_default());
        match entries.iter().position(|entry| entry.0 == symbol) {
            Some(index) => &mut entries[index].1,
            None => &mut entries.push_mut((symbol, Value::Null)).1,
        }
    }

    pub fn remove(&mut self, symbol: Symbol) {
        if let Some(entries) = &mut self.0 {
            Rc::make_mut(entries).retain(|entry| entry.0 != symbol);
        }
    }

    /// Keeps the memory for the next message, unless it is shared.
    #[inline(always)]
    pub fn clear(&mut self) {
        #[inline(never)]
        fn clear(variables: &mut Variables) {
            match variables.0.as_mut().and_then(Rc::get_mut) {
                Some(entries) => entries.clear(),
                None => variables.0 = None,
            }
        }
        if self.0.is_some() {
            std::hint::cold_path();
            clear(self);
        }
    }
}

/// What an expression can see.
struct View<'a> {
    program: &'a Program,
    state: &'a State,
    task: &'a Task,
    payload: &'a Value,
    draws: Cell<u64>,
}

impl Context for View<'_> {
    #[inline]
    fn payload(&self) -> &Value {
        self.payload
    }

    #[inline]
    fn variable(&self, symbol: Symbol) -> Option<&Value> {
        self.task.message.variables.get(symbol)
    }

    fn binding(&self, which: Binding) -> Value {
        let (program, message) = (self.program, &self.task.message);
        let table = |value: Option<&Value>| match value {
            None | Some(Value::Null) => Value::object::<&str>([]),
            Some(value) => value.clone(),
        };
        match which {
            Binding::Variables => {
                let entries = message.variables.entries().iter();
                Value::object(entries.map(|(symbol, value)| (program.symbols.name(*symbol).clone(), value.clone())))
            }
            Binding::SessionVariables => table(message.legacy.as_ref().map(|legacy| &legacy.session)),
            Binding::OutboundProperties => table(Some(message.outbound())).ignoring_case(),
            Binding::Attributes if program.is_mule3() => table(Some(&message.attributes)),
            Binding::Attributes => message.attributes.clone(),
            Binding::Error => message.error.as_ref().map(|failure| program.error_value(failure)).unwrap_or_default(),
            Binding::CorrelationId if let Some(id) = &self.task.correlation => Value::Text(id.clone()),
            Binding::CorrelationId | Binding::MessageId => Value::text(correlation_id(self.task.number)),
            Binding::FlowName => {
                let kind = &program.outline.sites[self.task.site].kind;
                let is_offered = !program.is_mule3() || kind == "logger" || kind.ends_with("-strategy");
                if is_offered { Value::text(&program.outline.flows[self.task.flow].name) } else { Value::Null }
            }
        }
    }

    #[inline(always)]
    fn at_hand(&self, which: Binding) -> Option<&Value> {
        match which {
            Binding::Attributes if !self.program.is_mule3() => Some(&self.task.message.attributes),
            Binding::Error => self.program.shared_error_value(self.task.message.error.as_ref()?),
            _ => None,
        }
    }

    fn property(&self, name: &str) -> Option<Value> {
        self.program.properties.get(name).cloned().or(self.program.has_all_properties.then_some(Value::Null))
    }

    fn now(&self) -> u64 {
        self.state.now
    }

    fn random(&self) -> u64 {
        let site = salt(&self.program.outline.sites[self.task.site].node);
        let draw = self.draws.replace(self.draws.get() + 1);
        let words = [site, self.task.number, self.task.tries.into(), self.task.laps.into(), self.task.line(), draw];
        words.into_iter().fold(self.state.luck, mix)
    }
}

/// Shaped like the UUID that Mule would make.
pub fn correlation_id(message: u64) -> String {
    const ZERO: &str = "00000000-0000-4000-8000-000000000000";
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(message);
    [&ZERO[..ZERO.len() - digits.len().min(12)], digits].concat()
}

impl Program {
    pub(crate) fn language(&self) -> Language {
        if self.is_mule3() { Language::Mel } else { Language::DataWeave }
    }

    pub(crate) fn error_value(&self, failure: &Failure) -> Value {
        self.shared_error_value(failure).map_or_else(|| self.build_error_value(failure), Value::clone)
    }

    /// `None` if its error was first read as that of another step.
    #[inline(never)]
    fn shared_error_value<'f>(&self, failure: &'f Failure) -> Option<&'f Value> {
        let (site, value) = failure.error.seen.get_or_init(|| (failure.site(), self.build_error_value(failure)));
        (*site == failure.site()).then_some(value)
    }

    fn build_error_value(&self, failure: &Failure) -> Value {
        failure.to_value(&self.types, &|site| {
            let site = &self.outline.sites[site];
            let flow = site.flow.map_or("", |flow| &self.outline.flows[flow].name);
            format!("{flow}/processors @ {}:{} ({})", site.file, site.line, site.label)
        })
    }
}

impl<const WATCHED: bool> Machine<'_, WATCHED> {
    #[inline(always)]
    fn view<'v>(&'v self, task: &'v Task, payload: &'v Value) -> View<'v> {
        View { program: self.program, state: &self.state, task, payload, draws: Cell::new(0) }
    }

    #[inline]
    pub(in crate::engine) fn eval(&self, task: &Task, expr: &Expr) -> Result<Value, Failure> {
        self.eval_on(task, expr, &task.message.payload)
    }

    #[inline]
    pub(in crate::engine) fn eval_on(&self, task: &Task, expr: &Expr, payload: &Value) -> Result<Value, Failure> {
        let view = self.view(task, payload);
        expr.eval(&view).map_err(|error| self.expression_failure(task, &error))
    }

    /// [`eval`](Self::eval), for the few places that every message passes.
    #[inline(always)]
    pub(in crate::engine) fn eval_inline(&self, task: &Task, expr: &Expr) -> Result<Value, Failure> {
        let view = self.view(task, &task.message.payload);
        expr.eval_quickly(&view).map_or_else(|| self.eval(task, expr), Ok)
    }

    #[inline(always)]
    pub(in crate::engine) fn cannot_fail(&self, task: &Task, expr: &Expr) -> bool {
        expr.cannot_fail(&self.view(task, &task.message.payload))
    }

    /// Whether it is plain to see that no part of a logger's message gives an error.
    pub(super) fn can_log(&self, task: &Task, message: &Expr) -> bool {
        message.parts().iter().all(|part| self.cannot_fail(task, part))
    }

    /// Runs MEL statements.
    pub(super) fn execute(&self, task: &mut Task, expr: &Expr) -> Result<(), Failure> {
        use crate::expr::Target;
        let view = self.view(task, &task.message.payload);
        for (target, value) in expr.effects(&view).map_err(|error| self.expression_failure(task, &error))? {
            let slot = match target {
                Target::Payload => Slot::Payload,
                Target::Variable(symbol) => Slot::Variable(symbol),
                Target::SessionVariable(name) => Slot::Session(name),
                Target::OutboundProperty(name) => Slot::Outbound(name),
            };
            task.message.set(&slot, value);
        }
        Ok(())
    }

    #[cold]
    pub(super) fn expression_failure(&self, task: &Task, error: &EvalError) -> Failure {
        let text = error.to_string();
        let kind = &self.program.errors.expression;
        let raised = match error.language() {
            _ if !self.program.is_mule3() => Error::new(kind, &text),
            Some(Language::DataWeave) => Error::new(&Kind::classes(&[WEAVE_1_EXCEPTION]), &text),
            _ => Error::caused(kind, &text, Some(&Error::bare(error.class(), &text))),
        };
        Error { is_limit: error.is_limit(), ..raised }.at(task.site)
    }

    pub(in crate::engine) fn eval_text(&self, task: &Task, expr: &Expr) -> Result<String, Failure> {
        Ok(self.eval(task, expr)?.render())
    }

    /// A whole number from 0; an unknown one counts as 0.
    pub(in crate::engine) fn eval_count(&mut self, task: &Task, expr: &Expr) -> Result<u64, Failure> {
        let value = self.eval(task, expr)?;
        match value.to_i64() {
            Some(count) => Ok(count.max(0) as u64),
            None if value == Value::Unknown => {
                self.assume(task.site, Guess::Zero);
                Ok(0)
            }
            None => Err(self.wrong_type(task, &value, "Number")),
        }
    }

    pub(in crate::engine) fn wrong_type(&self, task: &Task, value: &Value, wanted: &str) -> Failure {
        let text = format!("Cannot coerce {} to {wanted}", value.to_json());
        Error::new(&self.program.errors.expression, &text).at(task.site)
    }

    pub(super) fn inputs_of(&self, task: &Task, condition: &Condition) -> Result<Vec<Value>, Failure> {
        condition.inputs.iter().map(|it| self.eval(task, it).map(|value| value.usable())).collect()
    }

    pub(in crate::engine) fn holds(&mut self, task: &Task, condition: &Condition) -> Result<bool, Failure> {
        let value = if condition.inputs.is_empty() {
            self.eval(task, &condition.test)?
        } else {
            self.eval_on(task, &condition.test, &Value::list(self.inputs_of(task, condition)?))?
        };
        match value {
            Value::Bool(holds) => Ok(holds),
            Value::Null => Ok(false),
            Value::Unknown => {
                if !condition.pinned {
                    self.assume(condition.site, Guess::Condition(condition.fallback));
                }
                Ok(condition.fallback)
            }
            other => match other.as_str().map(|text| text.trim().to_ascii_lowercase().parse()) {
                Some(Ok(holds)) => Ok(holds),
                _ if self.program.is_mule3() => Ok(false),
                _ => Err(self.wrong_type(task, &other, "Boolean")),
            },
        }
    }

    #[inline(always)]
    pub(in crate::engine) fn contents(&self, task: &Task) -> Contents {
        if self.wants_contents(task.number) { task.message.contents() } else { Contents::default() }
    }
}
