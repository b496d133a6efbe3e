//! What an expression can see of the message, and how variables are named.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::error::Outcome;
use super::value::number;
use super::weave::Block;
use super::{Expr, Key, Value};

/// A variable's name, interned when the expression is compiled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Symbol(pub u32);

/// What the expressions of one application share: variable names, numbered from zero in order of first use, and the
/// files that scripts may import.
#[derive(Clone, Default, Debug)]
pub struct Symbols {
    names: Vec<Key>,
    by_name: BTreeMap<Key, Symbol>,
    read: BTreeSet<Symbol>,
    pub(super) are_all_read: bool,
    /// The attributes that are selected by name, and whether any expression may see others.
    attributes_read: BTreeSet<Key>,
    are_all_attributes_read: bool,
    pub(super) resources: BTreeMap<Key, Key>,
    /// Each module that was asked for, or `None` if it cannot be read.
    pub(super) modules: BTreeMap<Key, Option<Rc<Block>>>,
    /// The expressions of each language by their text. Clones share them, and add no more.
    pub(super) compiled: Rc<[BTreeMap<Key, Expr>; 2]>,
}

impl Symbols {
    /// Offers a file on the class path, such as `modules/Orders.dwl`, to `import` and `readUrl`.
    pub fn add_resource(&mut self, path: &str, text: &str) {
        self.resources.insert(path.into(), text.into());
    }

    /// The symbol of a variable that may be read.
    pub fn intern(&mut self, name: &str) -> Symbol {
        let symbol = self.declare(name);
        self.read.insert(symbol);
        symbol
    }

    pub fn is_read(&self, symbol: Symbol) -> bool {
        self.are_all_read || self.read.contains(&symbol)
    }

    /// Notes a use of the attributes: of one that it names, or else of them all.
    pub(super) fn read_attribute(&mut self, name: Option<&str>) {
        match name {
            Some(name) => _ = self.attributes_read.insert(name.into()),
            None => self.are_all_attributes_read = true,
        }
    }

    /// `None` stands for all.
    pub(crate) fn attributes_read(&self) -> Option<Vec<Key>> {
        (!self.are_all_attributes_read).then(|| self.attributes_read.iter().cloned().collect())
    }

    /// The symbol of a variable that is only set here.
    pub fn declare(&mut self, name: &str) -> Symbol {
        self.find(name).unwrap_or_else(|| {
            let (symbol, name) = (Symbol(self.names.len() as u32), Key::from(name));
            self.names.push(name.clone());
            self.by_name.insert(name, symbol);
            symbol
        })
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.by_name.get(name).copied()
    }

    pub fn name(&self, symbol: Symbol) -> &Key {
        &self.names[symbol.0 as usize]
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

/// A part of the message that is built only when an expression asks for it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Binding {
    /// Every variable, as an object.
    Variables,
    SessionVariables,
    /// Mule 4's `attributes`, or Mule 3's inbound properties.
    Attributes,
    OutboundProperties,
    /// Mule 4's `error`, or Mule 3's `exception`.
    Error,
    CorrelationId,
    MessageId,
    /// Null where Mule 3 does not offer it, which makes `flow.name` throw.
    FlowName,
}

/// A set of bindings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bindings(u8);

impl Bindings {
    pub fn add(&mut self, which: Binding) {
        self.0 |= 1 << which as u8;
    }

    pub fn add_all(&mut self, other: Bindings) {
        self.0 |= other.0;
    }

    pub fn contains(self, which: Binding) -> bool {
        self.0 & (1 << which as u8) != 0
    }
}

/// The message and its surroundings, as one step sees them.
pub trait Context {
    fn payload(&self) -> &Value;
    fn variable(&self, symbol: Symbol) -> Option<&Value>;
    fn binding(&self, which: Binding) -> Value;
    /// The same, if it need not be built.
    fn at_hand(&self, _which: Binding) -> Option<&Value> {
        None
    }
    /// A configuration property, for `p()`.
    fn property(&self, name: &str) -> Option<Value>;
    /// Nanoseconds since 2027-01-01T00:00:00Z.
    fn now(&self) -> u64;
    /// A fresh draw, for `uuid()` and `random()`.
    fn random(&self) -> u64;
    /// What a flow makes of a payload, for `lookup()`.
    fn lookup(&self, _flow: &Value, _payload: &Value) -> Value {
        Value::Unknown
    }
}

/// What a MEL statement assigns to.
#[derive(Clone, PartialEq, Debug)]
pub enum Target {
    Payload,
    Variable(Symbol),
    SessionVariable(Key),
    OutboundProperty(Key),
}

/// A version 4 UUID made of two draws.
pub fn uuid(context: &dyn Context) -> Value {
    let (high, low) = (context.random() & !0xf000 | 0x4000, context.random() >> 2 | 1 << 63);
    let digits = format!("{high:016x}{low:016x}");
    Value::text([0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-"))
}

/// A number from zero up to one.
pub fn fraction(context: &dyn Context) -> Outcome {
    number::from_float((context.random() >> 11) as f64 / (1_u64 << 53) as f64)
}

/// A context that knows nothing and notes whether it was asked, to find out if an expression is constant.
#[derive(Default)]
pub struct Probe(Cell<bool>);

impl Probe {
    pub fn was_read(&self) -> bool {
        self.0.get()
    }

    fn answer<T>(&self, answer: T) -> T {
        self.0.set(true);
        answer
    }
}

impl Context for Probe {
    fn payload(&self) -> &Value {
        self.answer(&Value::Unknown)
    }

    fn variable(&self, _: Symbol) -> Option<&Value> {
        self.answer(Some(&Value::Unknown))
    }

    fn binding(&self, _: Binding) -> Value {
        self.answer(Value::Unknown)
    }

    fn property(&self, _: &str) -> Option<Value> {
        self.answer(None)
    }

    fn now(&self) -> u64 {
        self.answer(0)
    }

    fn random(&self) -> u64 {
        self.answer(0)
    }
}
