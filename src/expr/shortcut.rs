//! The commonest expressions, such as `payload.id == 2`, answered without an interpreter or an allocation.

use std::cmp::Ordering;

use super::value::number::Arithmetic;
use super::{Binding, Context, Key, Risk, Symbol, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    #[inline]
    pub fn holds(self, ordering: Ordering) -> bool {
        match self {
            Comparison::Equal => ordering.is_eq(),
            Comparison::NotEqual => ordering.is_ne(),
            Comparison::Less => ordering.is_lt(),
            Comparison::AtMost => ordering.is_le(),
            Comparison::Greater => ordering.is_gt(),
            Comparison::AtLeast => ordering.is_ge(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Root {
    Payload,
    Variable(Symbol),
    Binding(Binding),
}

/// What is done with the selected value.
#[derive(Clone, Debug)]
pub enum Tail {
    Nothing,
    CompareNumber(Comparison, i64),
    CompareText(Comparison, Key),
    Calculate(Arithmetic, i64),
}

impl Tail {
    pub fn compare(comparison: Comparison, right: &Value) -> Option<Tail> {
        match right {
            Value::Int(number) => Some(Tail::CompareNumber(comparison, *number)),
            Value::Text(text) => Some(Tail::CompareText(comparison, text.clone())),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Shortcut {
    root: Root,
    keys: Vec<Key>,
    fallback: Option<Value>,
    tail: Tail,
}

impl Shortcut {
    pub fn new(root: Root) -> Shortcut {
        Shortcut { root, keys: Vec::new(), fallback: None, tail: Tail::Nothing }
    }

    pub fn select(mut self, key: &Key) -> Option<Shortcut> {
        self.keys.push(key.clone());
        (self.fallback.is_none() && matches!(self.tail, Tail::Nothing)).then_some(self)
    }

    pub fn or_else(self, fallback: &Value) -> Option<Shortcut> {
        (self.fallback.is_none() && matches!(self.tail, Tail::Nothing))
            .then(|| Shortcut { fallback: Some(fallback.clone()), ..self })
    }

    pub fn end(self, tail: Tail) -> Option<Shortcut> {
        matches!(self.tail, Tail::Nothing).then(|| Shortcut { tail, ..self })
    }

    #[inline(always)]
    fn root<'c>(&self, context: &'c (impl Context + ?Sized)) -> Option<&'c Value> {
        match self.root {
            Root::Payload => Some(context.payload()),
            Root::Variable(symbol) => Some(context.variable(symbol).unwrap_or(&Value::Null)),
            Root::Binding(which) => context.at_hand(which),
        }
    }

    /// An error, and its type, are objects unless they are null.
    pub fn risk(&self) -> Risk {
        match (&self.tail, &self.keys[..], self.root) {
            (Tail::Nothing, [], _) | (Tail::Nothing, [_], Root::Binding(Binding::Error)) => Risk::None,
            (Tail::Nothing, [first, _], Root::Binding(Binding::Error)) if &**first == "errorType" => Risk::None,
            (Tail::Nothing, [_], Root::Payload) => Risk::PayloadIsNoObject,
            _ => Risk::Any,
        }
    }

    /// An object can be asked for any key.
    #[inline(always)]
    pub fn cannot_fail(&self, context: &impl Context) -> bool {
        let is_object = || matches!(self.root(context), Some(Value::Object(_)));
        self.risk() == Risk::None || matches!((&self.tail, &self.keys[..]), (Tail::Nothing, [_])) && is_object()
    }

    /// Gives `None` for anything unusual, on which the languages differ.
    #[inline(always)]
    pub fn take(&self, context: &(impl Context + ?Sized)) -> Option<Value> {
        let mut value = self.root(context)?;
        for key in &self.keys {
            value = value.get(key)?;
            // An error may hold a reply that is made up, or cannot be read.
            if matches!(self.root, Root::Binding(_)) && (value.is_stand_in() || value.special().is_some()) {
                return None;
            }
        }
        if let (Value::Null, Some(fallback)) = (value, &self.fallback) {
            value = fallback;
        }
        match (&self.tail, value) {
            (Tail::Nothing, Value::Int(number)) => Some(Value::Int(*number)),
            (Tail::Nothing, Value::Name(_)) => None,
            (Tail::Nothing, _) => Some(value.clone()),
            (Tail::CompareNumber(comparison, right), Value::Int(left)) => {
                Some(Value::Bool(comparison.holds(left.cmp(right))))
            }
            (Tail::CompareText(comparison, right), Value::Text(left)) => {
                Some(Value::Bool(comparison.holds(left.cmp(right))))
            }
            (Tail::Calculate(arithmetic, right), Value::Int(left)) => {
                arithmetic.on_whole(*left, *right).map(Value::Int)
            }
            _ => None,
        }
    }
}
