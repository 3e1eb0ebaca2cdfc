//! Early errors: the rules beyond the grammar, and the parts of the grammar that swc is lax about.
//!
//! One walk over the tree finds them all, so later passes may assume a valid program.
//!
//! <https://tc39.es/ecma262/#early-error>

mod classes;
mod expressions;
mod functions;
mod literals;
mod modules;
mod outliner;
mod patterns;
mod scopes;
mod statements;

use super::error::SyntaxError;
use super::outline::{Deferral, Needs, Outlines};
use super::parse::{COMMON_JS_PARAMETERS, Goal, location, messages, scan};
use crate::base::stack::StackLimit;
use classes::{PrivateNames, PrivateUse};
use scopes::{ScopeKind, Scopes};
use statements::{Label, Place};
use swc_common::{BytePos, Span};
use swc_ecma_ast::Program;

/// The error is boxed so that success, which is nearly every result, fits in a register.
type Check<T = ()> = Result<T, Box<SyntaxError>>;

bitflags::bitflags! {
    /// What holds at a point in the program.
    #[derive(Clone, Copy)]
    struct Rules: u16 {
        const STRICT = 1;
        const GENERATOR = 1 << 1;
        /// `await` is an operator.
        const ASYNC = 1 << 2;
        /// `await` is neither an operator nor a name.
        const STATIC_BLOCK = 1 << 3;
        const PARAMETERS = 1 << 4;
        const NO_ARGUMENTS = 1 << 5;
        const NEW_TARGET = 1 << 6;
        const SUPER_PROPERTY = 1 << 7;
        const SUPER_CALL = 1 << 8;
        const RETURN = 1 << 9;
        const BREAK = 1 << 10;
        const CONTINUE = 1 << 11;
    }
}

struct Checker<'a> {
    text: &'a str,
    stack: StackLimit,
    is_module: bool,
    rules: Rules,
    scopes: Scopes<'a>,
    /// The labels around this point in the current function.
    labels: Vec<Label<'a>>,
    /// The private names of each enclosing class, outermost first.
    classes: Vec<PrivateNames<'a>>,
}

/// Also outlines the functions that are to be deferred, if there are any.
pub fn check(
    text: &str,
    program: &Program,
    goal: &Goal,
    deferral: Deferral,
    stack: StackLimit,
) -> Result<Option<Outlines>, SyntaxError> {
    let mut checker = Checker {
        text,
        stack,
        is_module: program.is_module(),
        rules: top_level_rules(goal),
        scopes: Scopes::default(),
        labels: Vec::new(),
        classes: Vec::new(),
    };
    if deferral.looks_inside(text.len()) {
        checker.scopes.start_outlining(deferral, text.len());
    }
    checker.program(program, goal).map_err(|error| *error)?;
    Ok(checker.scopes.into_outlines())
}

fn top_level_rules(goal: &Goal) -> Rules {
    match goal {
        Goal::Script => Rules::empty(),
        Goal::Module => Rules::STRICT | Rules::ASYNC,
        Goal::CommonJs => Rules::RETURN | Rules::NEW_TARGET,
        Goal::Repl | Goal::TypeScript => Rules::ASYNC,
        Goal::Eval(context) => {
            let mut rules = Rules::empty();
            rules.set(Rules::STRICT, context.strict);
            rules.set(Rules::NEW_TARGET, context.allow_new_target);
            rules.set(Rules::SUPER_PROPERTY, context.allow_super_property);
            rules.set(Rules::SUPER_CALL, context.allow_super_call);
            rules.set(Rules::NO_ARGUMENTS, context.in_class_field);
            rules
        }
    }
}

impl<'a> Checker<'a> {
    fn program(&mut self, program: &'a Program, goal: &'a Goal) -> Check {
        let script = match program {
            Program::Module(module) => return self.module(module),
            Program::Script(script) => script,
        };
        if functions::use_strict(&script.body).is_some() {
            self.rules |= Rules::STRICT;
        }
        if let Goal::Eval(context) = goal {
            let names = context.private_names.iter().map(|name| name.trim_start_matches('#'));
            self.classes.push(names.map(|name| (name, PrivateUse::Whole)).collect());
        }
        self.scoped(ScopeKind::Function, |this| {
            if !matches!(goal, Goal::CommonJs) {
                return this.statements(&script.body, Place::Script);
            }
            for name in COMMON_JS_PARAMETERS {
                this.scopes.declare_parameter(&name.into());
            }
            this.statements(&script.body, Place::Block)
        })
    }

    fn need(&mut self, need: Needs) {
        self.scopes.outliner.needs |= need;
    }

    fn is_strict(&self) -> bool {
        self.rules.contains(Rules::STRICT)
    }

    fn with_rules(&mut self, rules: Rules, check: impl FnOnce(&mut Self) -> Check) -> Check {
        let outer = std::mem::replace(&mut self.rules, rules);
        check(self)?;
        self.rules = outer;
        Ok(())
    }

    fn scoped(&mut self, kind: ScopeKind<'a>, check: impl FnOnce(&mut Self) -> Check) -> Check {
        let outer = self.scopes.enter(kind);
        check(self)?;
        self.scopes.leave(outer);
        Ok(())
    }

    /// Fails with `message` unless `rule` holds here.
    fn require(&self, rule: Rules, span: Span, message: &str) -> Check {
        forbid(!self.rules.contains(rule), span, message)
    }

    #[inline]
    fn guard_stack(&self, span: impl FnOnce() -> Span) -> Check {
        if self.stack.is_reached() {
            return Err(Box::new(SyntaxError::too_deep(location(span()))));
        }
        Ok(())
    }

    /// Checks that a semicolon ends `span` or may be inserted there. swc forgets to in a few places.
    fn terminated(&self, span: Span) -> Check {
        let has_semicolon = scan::from(self.text, span.hi - BytePos(1)).starts_with(';');
        if has_semicolon || scan::allows_inserted_semicolon(scan::from(self.text, span.hi)) {
            return Ok(());
        }
        self.unexpected(span.hi)
    }

    /// Fails on the first token at or after `position`.
    #[cold]
    fn unexpected<T>(&self, position: BytePos) -> Check<T> {
        Err(Box::new(messages::unexpected_token(self.text, position)))
    }
}

#[cold]
fn fail<T>(span: Span, message: impl Into<String>) -> Check<T> {
    Err(Box::new(SyntaxError::new(message, location(span))))
}

#[inline]
fn forbid(is_wrong: bool, span: Span, message: &str) -> Check {
    if is_wrong { fail(span, message) } else { Ok(()) }
}
