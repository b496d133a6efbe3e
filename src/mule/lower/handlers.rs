//! Error handling's place in the program, and Mule 4's handlers.

use super::*;
use crate::engine::errors::TypePattern;
use crate::engine::plan::{Effect, Handler};
use crate::expr::{Expr, Value};
use crate::mule::catalogue::{Role, role};

/// A longer chain of references is a cycle.
pub const MOST_REFERENCES: usize = 20;

impl<'a> Lowering<'a> {
    pub(super) fn lower_deferred(&mut self) {
        // Those that nothing uses are checked too, as Mule checks them.
        let unused = self.application.globals().filter(|global| role(global, None, self.dialect).is_handling());
        for global in unused.collect::<Vec<_>>() {
            if self.is_mule3() { drop(self.strategies(global, 0)) } else { drop(self.handlers_in(global, 0)) }
        }
        while let Some(deferred) = self.deferred.pop() {
            match deferred {
                Deferred::Handlers(guard, own) if self.is_mule3() => self.fill_strategies(guard, own),
                Deferred::Handlers(guard, own) => self.fill_handlers(guard, own),
                Deferred::DeadLetter(at, endpoint) => {
                    let start = Some(self.next_address());
                    self.lower_step(endpoint);
                    self.emit(Op::Finish);
                    match &mut self.program.code[at].op {
                        Op::Retry(retry) => retry.dead_letter = start,
                        Op::Redelivery(policy) => policy.dead_letter = start,
                        _ => {}
                    }
                }
            }
        }
    }

    pub(super) fn default_handling(&mut self) -> Option<&'a Element> {
        let (attribute, what) = if self.is_mule3() {
            ("defaultExceptionStrategy-ref", "exception strategy")
        } else {
            ("defaultErrorHandler-ref", "error handler")
        };
        self.referred(self.configuration?, attribute, what)
    }

    fn fill_handlers(&mut self, guard: GuardId, own: Option<&'a Element>) {
        let Some(container) = own.or_else(|| self.default_handling()) else { return };
        self.program.guards[guard].handlers = self.handlers_in(container, 0);
        self.program.guards[guard].is_shared = own.is_none_or(|own| own.attribute("ref").is_some());
    }

    fn handlers_in(&mut self, element: &'a Element, depth: usize) -> Vec<Handler> {
        if depth > MOST_REFERENCES {
            self.refuse(element, "ref", "error handlers refer to each other in a circle".into());
            return Vec::new();
        }
        match element.kind() {
            "error-handler" | "on-error" if element.attribute("ref").is_some() => self
                .referred(element, "ref", "error handler")
                .map(|global| self.handlers_in(global, depth + 1))
                .unwrap_or_default(),
            "error-handler" => {
                let children: Vec<&Element> = element
                    .elements()
                    .filter(|child| role(child, Some(element), self.dialect) == Role::Handler)
                    .collect();
                let mut handlers = Vec::new();
                for (index, child) in children.iter().enumerate() {
                    let own = self.handlers_in(child, depth + 1);
                    if index + 1 < children.len() && own.iter().any(|it| it.types.is_empty() && it.when.is_none()) {
                        self.refuse(child, "type", "only the last handler may go without a type or a when".into());
                    }
                    handlers.extend(own);
                }
                handlers
            }
            "on-error-continue" | "on-error-propagate" => vec![self.cached(element, Self::handler)],
            kind => {
                self.refuse(element, "", format!("{kind} is not an error handler"));
                Vec::new()
            }
        }
    }

    /// A shared handler's steps are lowered once.
    pub(super) fn cached(&mut self, element: &'a Element, lower: fn(&mut Self, &'a Element) -> Handler) -> Handler {
        self.handlers.get(element.id.as_str()).cloned().unwrap_or_else(|| {
            let handler = lower(self, element);
            self.handlers.insert(&element.id, handler.clone());
            handler
        })
    }

    fn handler(&mut self, element: &'a Element) -> Handler {
        let effect = if element.kind() == "on-error-continue" { Effect::Continue } else { Effect::Propagate };
        let types = self.type_patterns(element, "type");
        let is_of_source = |it: &TypePattern| matches!(it, TypePattern::Type(id) if self.program.types.is_under(*id, self.program.errors.source));
        if effect == Effect::Continue && types.iter().any(is_of_source) {
            let message = format!(
                "on-error-continue cannot take a source's own errors ({})",
                self.text(element, "type").unwrap_or_default()
            );
            self.refuse(element, "type", message);
        }
        Handler { types, ..self.plain_handler(element, effect, |_| {}) }
    }

    /// `prelude` emits what runs before the handler's steps.
    pub(super) fn plain_handler(
        &mut self,
        element: &'a Element,
        effect: Effect,
        prelude: impl FnOnce(&mut Self),
    ) -> Handler {
        self.forget_traces();
        let when = self.condition(element, "when", false);
        let logs = self.condition(element, "logException", true);
        let logs = logs.unwrap_or_else(|| self.condition_of(element, Expr::constant(Value::Bool(true)), true));
        let (site, body) = self.handler_body(element, prelude);
        Handler {
            site,
            types: Vec::new(),
            classes: Vec::new(),
            when,
            logs,
            body,
            effect,
            exceeded: None,
            is_limited: false,
            only_logs: false,
        }
    }

    pub(super) fn handler_body(&mut self, element: &'a Element, prelude: impl FnOnce(&mut Self)) -> (SiteId, Address) {
        let body = self.next_address();
        self.site = self.site_of(element);
        prelude(self);
        self.lower_block(element);
        self.emit(Op::Leave);
        (self.site, body)
    }
}
