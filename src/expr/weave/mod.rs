//! DataWeave 2, and DataWeave 1.0 as Mule 3 applications use it.

mod call;
mod cases;
mod library;
mod machine;
mod operators;
mod parser;
mod select;
mod syntax;
mod types;

pub use call::Closure;
pub use syntax::Block;

use super::context::Bindings;
use super::error::{Budget, Failure, Outcome, Stop, settle};
use super::scanner::Parsed;
use super::shortcut::{Root, Shortcut, Tail};
use super::value::read::{self, Media, Options};
use super::value::{Format, write};
use super::{Context, Key, Symbols, Value};
use machine::{Machine, OUTERMOST};
use operators::Operator;
use syntax::{Meaning, Node, Selector, Step};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    One,
    Two,
}

/// A compiled script.
#[derive(Debug)]
pub struct Script {
    version: Version,
    body: Node,
    /// The `output` directive and its properties.
    output: Option<(Media, Value)>,
    reads_payload: bool,
    pub reads: Bindings,
    /// The first thing for which DataWeave itself would refuse the script.
    mistake: Option<String>,
    /// Whether DataWeave's checks before running may refuse it, even for a part that is not reached.
    is_doubtful: bool,
    pub looks_up: bool,
    /// The first thing that the script uses and Mulligan does not model.
    pub gap: Option<Key>,
}

impl Script {
    /// `version` holds unless the header names another.
    pub fn compile(text: &str, version: Version, symbols: &mut Symbols) -> Parsed<Script> {
        parser::script(text, version, symbols)
    }

    pub fn run(&self, context: &dyn Context, budget: Budget) -> Outcome {
        if let Some(mistake) = &self.mistake {
            return Err(Failure::Execution.because(mistake));
        }
        // Whatever its format, made-up data that is only passed on stays what it is.
        if matches!(&self.body, Node::Name(name) if matches!(name.meaning.get(), Some(Meaning::Payload)))
            && context.payload().is_stand_in()
        {
            return Ok(context.payload().clone());
        }
        match Machine::new(context, budget).eval(&self.body, OUTERMOST).and_then(|result| self.write(result, context)) {
            // Version 1.0 has overloads and coercions of its own, so only a null argument is sure to fail.
            Err(Stop::Error(error)) if self.version == Version::One && error.failure() == Failure::Mismatch => {
                Ok(Value::Unknown)
            }
            Ok(_) if self.is_doubtful => Ok(Value::Unknown),
            outcome => settle(outcome),
        }
    }

    fn write(&self, result: Value, context: &dyn Context) -> Outcome {
        let Some((media, properties)) = &self.output else {
            // Mule writes JSON where the script reads a JSON payload, and else leaves Java objects.
            return Ok(match result {
                _ if result.has_function() => Value::Unknown,
                Value::Name(text) => Value::Text(text),
                _ if self.body.as_constant().is_some() || is_fresh(&result) => {
                    let input = self.reads_payload.then(|| context.payload().format()).flatten();
                    result.formatted(if matches!(input, None | Some(Format::Java)) {
                        Format::Java
                    } else {
                        Format::IndentedJson
                    })
                }
                _ => result,
            });
        };
        let options = Options(properties);
        match media {
            Media::Json | Media::Java | Media::Weave if !result.has_function() => write::model(result, *media, options),
            Media::Other => result.as_str().map(Value::text).ok_or(Stop::Unknown),
            _ => {
                // The next step reads the document afresh, so that numbers in XML or CSV are text.
                let text = write::write(&result, *media, options)?;
                let header =
                    ["header", "separator"].map(|name| properties.get(name).map(|value| (name, value.clone())));
                let reread = read::read(&text, *media, Options(&Value::object(header.into_iter().flatten())));
                Ok(reread.map_err(|_| Stop::Unknown)?.formatted(Format::Written(text.into())))
            }
        }
    }

    /// The same script as a path and at most one operation, if it is that simple.
    pub fn shortcut(&self) -> Option<Shortcut> {
        let (head, steps) = match &self.body {
            Node::Chain(head, steps) => (&**head, &steps[..]),
            head => (head, &[][..]),
        };
        let mut shortcut = Shortcut::new(match head {
            _ if self.output.is_some() => return None,
            Node::Variable(symbol) => Root::Variable(*symbol),
            Node::Name(name) => match name.meaning.get()? {
                Meaning::Payload => Root::Payload,
                Meaning::Binding(which) if self.version == Version::Two && !self.is_doubtful => Root::Binding(*which),
                _ => return None,
            },
            _ => return None,
        });
        for step in steps {
            shortcut = match step {
                Step::Select(Selector::One(Node::Constant(Value::Text(key)))) => shortcut.select(key)?,
                Step::Default(Node::Constant(fallback)) if fallback.format().is_none() => shortcut.or_else(fallback)?,
                Step::Binary(Operator::Compare(comparison), Node::Constant(right)) => {
                    shortcut.end(Tail::compare(*comparison, right)?)?
                }
                Step::Binary(Operator::Arithmetic(arithmetic), Node::Constant(Value::Int(right))) => {
                    shortcut.end(Tail::Calculate(*arithmetic, *right))?
                }
                _ => return None,
            };
        }
        Some(shortcut)
    }
}

/// Whether the script built this list or object, rather than finding it in the message.
fn is_fresh(value: &Value) -> bool {
    match value {
        Value::List(list) => std::rc::Rc::strong_count(list) == 1,
        Value::Object(object) => std::rc::Rc::strong_count(object) == 1,
        _ => false,
    }
}
