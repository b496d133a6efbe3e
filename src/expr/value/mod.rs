//! The values that messages carry and expressions produce.

mod key;
pub mod number;
pub mod number_format;
pub mod pattern;
pub mod read;
pub mod text;
pub mod time;
pub mod time_format;
pub mod write;

use std::ops::Deref;
use std::rc::Rc;

use bigdecimal::{BigDecimal, ToPrimitive};

use super::Exception;
use super::error::{EvalError, Failure, Outcome, Stop};
use super::weave::Closure;
pub use key::Key;

/// The largest value an expression may build, in bytes of text plus [`ITEM_WEIGHT`] for each item.
pub const MAX_WEIGHT: usize = 32 << 20;
pub const ITEM_WEIGHT: usize = 16;
const MAX_DEPTH: u16 = 200;

/// A payload, a variable or the result of an expression. Cloning shares the content.
#[derive(Debug, Default)]
// A tag as wide as the content lets a value move as two words.
#[repr(u64)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    /// The result of something that is not modelled.
    Unknown,
    Text(Key),
    /// An object's key, which DataWeave tells apart from a string.
    Name(Key),
    /// A fraction without trailing zeros, or a whole number that is too long or is spelled with an exponent.
    Decimal(Rc<BigDecimal>),
    List(Rc<Collection<Value>>),
    Object(Rc<Collection<(Key, Value)>>),
    Special(Rc<Special>),
}

const _: () = assert!(size_of::<Value>() == 16);

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Null, Value::Null) | (Value::Unknown, Value::Unknown) => true,
            (Value::Bool(left), Value::Bool(right)) => left == right,
            (Value::Int(left), Value::Int(right)) => left == right,
            (Value::Text(left), Value::Text(right)) | (Value::Name(left), Value::Name(right)) => left == right,
            (Value::Decimal(left), Value::Decimal(right)) => left == right,
            (Value::Int(whole), spelled @ Value::Decimal(_)) | (spelled @ Value::Decimal(_), Value::Int(whole)) => {
                number::whole(spelled) == Some(*whole)
            }
            (Value::List(left), Value::List(right)) => left == right && self.is_range() == other.is_range(),
            (Value::Object(left), Value::Object(right)) => left == right,
            (Value::Special(left), Value::Special(right)) => left == right,
            _ => false,
        }
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Value {
        self.copy()
    }
}

/// The rarer kinds of value, kept behind one pointer.
#[derive(Debug, PartialEq)]
pub enum Special {
    Moment(time::Moment),
    Period(time::Period),
    Regex(pattern::Pattern),
    Binary(Vec<u8>),
    /// A DataWeave type or a Java class, by name.
    Type(Key),
    Function(Closure),
    Exception(Rc<Exception>),
    /// Text that its media type cannot read, and why. It can be passed on, but DataWeave cannot use it.
    Unreadable(Key, EvalError),
}

/// Where a list or an object comes from, which decides how it is printed.
#[derive(Clone, Debug, Default)]
pub enum Format {
    /// JSON without spaces, as traffic and services send it.
    #[default]
    Json,
    IndentedJson,
    /// DataWeave's `indent=false`, which keeps a space after each colon.
    UnindentedJson,
    Java,
    /// The text that the value was read from.
    Written(Key),
    /// Read from XML, without its attributes and namespaces.
    Stripped,
    /// DataWeave's `1 to 3`, which is no array until it is coerced to one.
    Range,
    /// Made up in place of data that the world does not give. It prints as JSON, but only its own keys are known.
    StandIn,
}

/// The items of a list or an object, with facts that would be slow to find again.
#[derive(Clone, Debug)]
pub struct Collection<T> {
    items: Vec<T>,
    measure: Measure,
    format: Format,
    ignores_case: bool,
}

impl<T> Deref for Collection<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T: PartialEq> PartialEq for Collection<T> {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl Collection<(Key, Value)> {
    // Unoptimised, its locals would swell each frame of the interpreter's recursion.
    #[cfg_attr(not(any(compact, debug_assertions)), inline(always))]
    pub fn is_key(&self, own: &str, wanted: &str) -> bool {
        // Most keys are too short to be worth the call that `==` makes.
        let is_equal = || match (own.as_bytes().split_first_chunk::<8>(), wanted.as_bytes().split_first_chunk::<8>()) {
            (Some(own), Some(wanted)) => own.0 == wanted.0 && own.1.iter().zip(wanted.1).all(|(a, b)| a == b),
            _ => own.bytes().zip(wanted.bytes()).all(|(a, b)| a == b),
        };
        own.len() == wanted.len() && (is_equal() || self.ignores_case && own.eq_ignore_ascii_case(wanted))
    }

    #[inline]
    pub fn position(&self, key: &str) -> Option<usize> {
        self.iter().position(|(own, _)| self.is_key(own, key))
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Measure {
    weight: u32,
    depth: u16,
    unknown: bool,
    function: bool,
}

impl Measure {
    #[inline]
    fn including(self, key_length: usize, item: &Value) -> Measure {
        let item = item.measure();
        Measure {
            weight: self.weight.saturating_add(item.weight).saturating_add((key_length + ITEM_WEIGHT) as u32),
            depth: self.depth.max(item.depth + 1),
            unknown: self.unknown || item.unknown,
            function: self.function || item.function,
        }
    }

    fn of_entries(entries: &[(Key, Value)]) -> Measure {
        entries.iter().fold(Measure::default(), |measure, (key, item)| measure.including(key.len(), item))
    }

    /// Wraps `items`, unless they are far past what an expression may build. This keeps every walk of a value
    /// bounded, whoever nests it.
    fn collect<T>(self, items: Vec<T>) -> Option<Rc<Collection<T>>> {
        self.is_bounded()
            .then(|| Rc::new(Collection { items, measure: self, format: Format::Json, ignores_case: false }))
    }

    fn is_bounded(self) -> bool {
        self.depth <= 2 * MAX_DEPTH && self.weight as usize <= 32 * MAX_WEIGHT
    }
}

/// Refuses to build something of this size.
#[inline]
pub fn check_weight(weight: usize) -> Outcome<()> {
    if weight > MAX_WEIGHT { Err(Failure::Limit.because("The value is larger than 32 MB")) } else { Ok(()) }
}

impl From<Special> for Value {
    fn from(special: Special) -> Value {
        Value::Special(Rc::new(special))
    }
}

impl Value {
    pub fn text(text: impl Into<String>) -> Value {
        Value::Text(text.into().into())
    }

    pub fn list(items: Vec<Value>) -> Value {
        let measure = items.iter().fold(Measure::default(), |measure, item| measure.including(0, item));
        measure.collect(items).map_or(Value::Unknown, Value::List)
    }

    pub fn object<K: Into<Key>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
        Value::from_entries(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    pub(crate) fn from_entries(entries: Vec<(Key, Value)>) -> Value {
        Measure::of_entries(&entries).collect(entries).map_or(Value::Unknown, Value::Object)
    }

    /// Gives each key of an object the value for its place, unless a clone would see that. Returns whether it did.
    #[inline(always)]
    pub(crate) fn refill(&mut self, mut value_at: impl FnMut(usize) -> Value) -> bool {
        let Value::Object(object) = self else { return false };
        let Some(Collection { items, measure, .. }) = Rc::get_mut(object) else { return false };
        let mut is_reshaped = false;
        for (place, (_, item)) in items.iter_mut().enumerate() {
            let value = value_at(place);
            // A number for a number leaves the measure as it is.
            if let (Value::Int(old), Value::Int(new)) = (&mut *item, &value) {
                *old = *new;
                std::mem::forget(value);
            } else {
                (*item, is_reshaped) = (value, true);
            }
        }
        if is_reshaped {
            *measure = Measure::of_entries(items);
        }
        measure.is_bounded()
    }

    /// Whether the two are clones of one object, list or text.
    #[inline(always)]
    pub(crate) fn is_shared_with(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Object(own), Value::Object(other)) => Rc::ptr_eq(own, other),
            (Value::List(own), Value::List(other)) => Rc::ptr_eq(own, other),
            (Value::Text(own), Value::Text(other)) => std::ptr::eq::<str>(&**own, &**other),
            _ => false,
        }
    }

    pub fn exception(exception: Exception) -> Value {
        Special::Exception(Rc::new(exception)).into()
    }

    /// Makes this object's keys match in any letter case, as header names do.
    pub fn ignoring_case(mut self) -> Value {
        if let Value::Object(object) = &mut self {
            Rc::make_mut(object).ignores_case = true;
        }
        self
    }

    /// Makes a list or an object print as Java does, or as JSON. One that knows more of its origin stays as it is.
    pub fn printing_as_java(self, is_java: bool) -> Value {
        match self.format() {
            Some(Format::Java) if !is_java => self.formatted(Format::Json),
            Some(Format::Json | Format::IndentedJson | Format::UnindentedJson) if is_java => {
                self.formatted(Format::Java)
            }
            _ => self,
        }
    }

    pub(super) fn formatted(mut self, format: Format) -> Value {
        match &mut self {
            Value::List(list) => Rc::make_mut(list).format = format,
            Value::Object(object) => Rc::make_mut(object).format = format,
            _ => {}
        }
        self
    }

    #[inline]
    pub(super) fn format(&self) -> Option<&Format> {
        match self {
            Value::List(list) => Some(&list.format),
            Value::Object(object) => Some(&object.format),
            _ => None,
        }
    }

    /// Marks this list or object as made up, so that whatever an expression does not find in it is unknown.
    pub fn standing_in(self) -> Value {
        self.formatted(Format::StandIn)
    }

    #[inline]
    pub fn is_stand_in(&self) -> bool {
        matches!(self.format(), Some(Format::StandIn))
    }

    /// The value as it may be used whole.
    #[inline]
    pub(crate) fn usable(&self) -> Value {
        match self.special() {
            Some(Special::Unreadable(text, _)) => Value::Text(text.clone()),
            _ if self.is_stand_in() => Value::Unknown,
            _ => self.clone(),
        }
    }

    /// A payload or a variable as DataWeave reads it.
    #[inline]
    pub(super) fn parsed(&self) -> Outcome {
        match self.special() {
            Some(Special::Unreadable(_, why)) => Err(Stop::Error(why.clone())),
            _ => Ok(self.usable()),
        }
    }

    pub(super) fn is_range(&self) -> bool {
        matches!(self.format(), Some(Format::Range))
    }

    pub fn as_str(&self) -> Option<&str> {
        match (self, self.special()) {
            (Value::Text(text) | Value::Name(text), _) | (_, Some(Special::Unreadable(text, _))) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        if let Value::List(items) = self { Some(items) } else { None }
    }

    pub fn entries(&self) -> Option<&[(Key, Value)]> {
        if let Value::Object(entries) = self { Some(entries) } else { None }
    }

    pub(super) fn as_exception(&self) -> Option<&Rc<Exception>> {
        if let Special::Exception(exception) = self.special()? { Some(exception) } else { None }
    }

    pub(super) fn special(&self) -> Option<&Special> {
        if let Value::Special(special) = self { Some(special) } else { None }
    }

    #[inline(always)]
    fn copy(&self) -> Value {
        match self {
            Value::Null => Value::Null,
            Value::Bool(holds) => Value::Bool(*holds),
            Value::Int(number) => Value::Int(*number),
            Value::Unknown => Value::Unknown,
            Value::Text(text) => Value::Text(text.clone()),
            Value::Name(name) => Value::Name(name.clone()),
            Value::Decimal(number) => Value::Decimal(number.clone()),
            Value::List(list) => Value::List(list.clone()),
            Value::Object(object) => Value::Object(object.clone()),
            Value::Special(special) => Value::Special(special.clone()),
        }
    }

    /// [`Clone::clone`], with the commonest kind first. The rest are inline too: a call would return its value through
    /// memory, where WebAssembly's narrow pointer stalls the wide load that follows.
    #[inline(always)]
    pub(crate) fn share(&self) -> Value {
        if let Value::Object(object) = self {
            return Value::Object(object.clone());
        }
        std::hint::cold_path();
        self.copy()
    }

    /// Makes this null, with the commonest kinds inline.
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        if let Value::Object(_) = self {
            let object = match std::mem::take(self) {
                Value::Object(object) => object,
                other => return std::mem::forget(other),
            };
            drop(object);
        } else if !matches!(self, Value::Null) {
            std::hint::cold_path();
            *self = Value::Null;
        }
    }

    /// `=`, in which a number moves as two words: one wide load would have to wait for the narrow stores that made it.
    #[inline(always)]
    pub(crate) fn assign(&mut self, value: Value) {
        self.clear();
        let value = std::mem::ManuallyDrop::new(value);
        std::mem::forget(match *value {
            Value::Int(number) => std::mem::replace(self, Value::Int(number)),
            _ => std::mem::replace(self, std::mem::ManuallyDrop::into_inner(value)),
        });
    }

    #[inline(always)]
    pub(crate) fn assign_from(&mut self, source: &Value) {
        #[inline(never)]
        fn clone_from(value: &mut Value, source: &Value) {
            *value = source.clone();
        }
        let Value::Object(other) = source else {
            std::hint::cold_path();
            return if let Value::Null = source { self.clear() } else { clone_from(self, source) };
        };
        if let Value::Object(own) = self {
            if !Rc::ptr_eq(own, other) {
                *own = other.clone();
            }
        } else {
            self.clear();
            std::mem::forget(std::mem::replace(self, Value::Object(other.clone())));
        }
    }

    /// The first value that an object has under `key`.
    #[inline(always)]
    pub fn get(&self, key: &str) -> Option<&Value> {
        let Value::Object(object) = self else { return None };
        for (own, value) in object.iter() {
            if object.is_key(own, key) {
                return Some(value);
            }
        }
        None
    }

    /// This object with `key` set. Anything that is no object counts as an empty one.
    pub fn with(&self, key: impl Into<Key>, value: Value) -> Value {
        let key = key.into();
        let Value::Object(object) = self else { return Value::from_entries(vec![(key, value)]) };
        let mut entries = object.to_vec();
        match object.position(&key) {
            Some(index) => entries[index].1 = value,
            None => entries.push((key, value)),
        }
        let changed = Value::from_entries(entries);
        let changed = if matches!(object.format, Format::Java) { changed.formatted(Format::Java) } else { changed };
        if object.ignores_case { changed.ignoring_case() } else { changed }
    }

    /// The whole part of a number, or of text that spells one.
    pub fn to_i64(&self) -> Option<i64> {
        match self {
            Value::Int(number) => Some(*number),
            Value::Decimal(number) => number.with_scale(0).to_i64(),
            other => number::parse(other.as_str()?.trim())?.to_i64(),
        }
    }

    /// The value as a logger or a text template prints it.
    pub fn render(&self) -> String {
        write::render(self)
    }

    /// A hash of the content that is the same on every platform.
    pub fn fingerprint(&self) -> u64 {
        let mix = |hash: u64, part: u64| (hash ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        let text = |seed: u64, text: &str| text.bytes().fold(seed, |hash, byte| mix(hash, byte.into()));
        if let Some(number) = number::whole(self) {
            return mix(1, number as u64);
        }
        match self {
            Value::Text(content) => text(2, content),
            Value::List(items) => items.iter().fold(3, |hash, item| mix(hash, item.fingerprint())),
            Value::Object(entries) => {
                entries.iter().fold(4, |hash, (key, item)| mix(text(hash, key), item.fingerprint()))
            }
            other => match other.special() {
                Some(Special::Moment(moment)) => mix(5, moment.nanoseconds() as u64),
                _ => text(6, &write::render(other)),
            },
        }
    }

    /// Whether this value or any part of it is unknown.
    pub fn has_unknown(&self) -> bool {
        self.measure().unknown
    }

    pub(super) fn has_function(&self) -> bool {
        self.measure().function
    }

    pub(super) fn weight(&self) -> usize {
        self.measure().weight as usize
    }

    /// Stops unless every part of the value is known.
    pub(super) fn known(&self) -> Outcome<&Value> {
        if self.has_unknown() { Err(Stop::Unknown) } else { Ok(self) }
    }

    #[inline]
    pub fn is_too_large(&self) -> bool {
        self.weight() > MAX_WEIGHT
    }

    pub(super) fn within_limits(self) -> Outcome {
        let measure = self.measure();
        check_weight(measure.weight as usize)?;
        if measure.depth > MAX_DEPTH { Err(Failure::Limit.because("The value nests too deeply")) } else { Ok(self) }
    }

    #[inline]
    fn measure(&self) -> Measure {
        let weighing = |weight: usize| Measure { weight: weight as u32, ..Measure::default() };
        match self {
            Value::Null | Value::Bool(_) | Value::Int(_) => Measure::default(),
            Value::Unknown => Measure { unknown: true, ..Measure::default() },
            Value::Text(text) | Value::Name(text) => weighing(text.len()),
            Value::Decimal(number) => weighing(number::weight(number)),
            Value::List(list) => list.measure,
            Value::Object(object) => object.measure,
            Value::Special(special) => match &**special {
                Special::Binary(bytes) => weighing(bytes.len()),
                Special::Unreadable(text, _) => weighing(text.len()),
                Special::Regex(pattern) => weighing(pattern.source.len()),
                other => Measure { function: matches!(other, Special::Function(_)), ..weighing(64) },
            },
        }
    }
}
