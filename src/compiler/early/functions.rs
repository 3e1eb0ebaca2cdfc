//! Functions of every form: their parameters, their directives, and the rules inside them.

use super::outliner::Closing;
use super::patterns::Binding;
use super::scopes::ScopeKind;
use super::statements::Place;
use super::{Check, Checker, Rules, fail};
use swc_common::Span;
use swc_ecma_ast::*;

#[derive(Clone, Copy)]
pub enum Form {
    /// Written with the `function` keyword.
    Ordinary,
    Method,
}

impl<'a> Checker<'a> {
    pub(super) fn function_declaration(
        &mut self,
        name: &'a Ident,
        function: &'a Function,
    ) -> Check {
        // An overload's signature declares nothing.
        let Some(body) = &function.body else { return Ok(()) };
        let is_plain = !function.is_async && !function.is_generator;
        let binding = if self.scopes.hoists_functions() {
            Binding::Variable
        } else {
            Binding::BlockFunction { is_repeatable: is_plain && !self.is_strict() }
        };
        self.with_rules(self.rules | strictness(&body.stmts), |this| this.bind(name, binding))?;
        self.function(function, Form::Ordinary)
    }

    pub(super) fn function_expression(&mut self, expression: &'a FnExpr) -> Check {
        let function = &*expression.function;
        let Some(body) = &function.body else { return self.unexpected(function.span.hi) };
        if let Some(name) = &expression.ident {
            let rules = self.rules_inside(function, Form::Ordinary) | strictness(&body.stmts);
            self.with_rules(rules, |this| this.writable_name(name))?;
        }
        self.with_own_name(expression.ident.as_ref(), |this| {
            this.function(function, Form::Ordinary)
        })
    }

    /// The name of a function or class expression clashes with nothing, but it hides outer ones.
    pub(super) fn with_own_name(
        &mut self,
        name: Option<&Ident>,
        check: impl FnOnce(&mut Self) -> Check,
    ) -> Check {
        let Some(name) = name.filter(|_| self.scopes.outliner.is_on()) else { return check(self) };
        self.scoped(ScopeKind::Block, |this| {
            this.scopes.declare_lexical(&name.sym, false);
            check(this)
        })
    }

    pub(super) fn function(&mut self, function: &'a Function, form: Form) -> Check {
        self.decorators(&function.decorators)?;
        function.params.iter().try_for_each(|parameter| self.decorators(&parameter.decorators))?;
        let Some(body) = &function.body else { return Ok(()) };
        let parameters = function.params.iter().map(|parameter| &parameter.pat);
        self.callable(
            self.rules_inside(function, form),
            parameters,
            &body.stmts,
            Some(body.span),
            form,
        )
    }

    fn rules_inside(&self, function: &Function, form: Form) -> Rules {
        let mut rules = (self.rules & Rules::STRICT) | Rules::NEW_TARGET;
        rules.set(Rules::ASYNC, function.is_async);
        rules.set(Rules::GENERATOR, function.is_generator);
        rules.set(Rules::SUPER_PROPERTY, matches!(form, Form::Method));
        rules
    }

    /// Without `braces` it is never deferred.
    pub(super) fn callable(
        &mut self,
        rules: Rules,
        parameters: impl Iterator<Item = &'a Pat> + Clone,
        body: &'a [Stmt],
        braces: Option<Span>,
        form: Form,
    ) -> Check {
        let rules = rules | strictness(body) | Rules::RETURN;
        let is_strict = rules.contains(Rules::STRICT);
        self.outlined(rules, Closing { is_arrow: false, is_strict, body: braces }, |this| {
            this.parameters(parameters, body, matches!(form, Form::Ordinary), this.rules)?;
            this.statements(body, Place::Block)
        })
    }

    pub(super) fn arrow(&mut self, arrow: &'a ArrowExpr) -> Check {
        let (statements, body) = match &*arrow.body {
            ArrowFunctionBody::FunctionBody(body) => (body.stmts.as_slice(), Some(body.span)),
            ArrowFunctionBody::Expr(_) => (&[][..], None),
        };
        let inherited = Rules::STRICT
            | Rules::NO_ARGUMENTS
            | Rules::NEW_TARGET
            | Rules::SUPER_PROPERTY
            | Rules::SUPER_CALL;
        let mut rules = (self.rules & inherited) | strictness(statements) | Rules::RETURN;
        rules.set(Rules::ASYNC, arrow.is_async);
        // The words reserved around an arrow are reserved in its parameters too.
        let reserving = self.rules & (Rules::ASYNC | Rules::GENERATOR | Rules::STATIC_BLOCK);
        let is_strict = rules.contains(Rules::STRICT);
        self.outlined(rules, Closing { is_arrow: true, is_strict, body }, |this| {
            this.parameters(arrow.params.iter(), statements, false, rules | reserving)?;
            this.statements(statements, Place::Block)?;
            this.optional_expression(arrow.body.as_expr().map(|body| &**body))
        })
    }

    fn outlined(
        &mut self,
        rules: Rules,
        closing: Closing,
        check: impl FnOnce(&mut Self) -> Check,
    ) -> Check {
        let opening = self.scopes.open_function();
        self.inside_function(rules, check)?;
        self.scopes.close_function(opening, closing);
        Ok(())
    }

    /// Runs `check` with a new scope for `var`, and with no labels in reach.
    pub(super) fn inside_function(
        &mut self,
        rules: Rules,
        check: impl FnOnce(&mut Self) -> Check,
    ) -> Check {
        let labels = std::mem::take(&mut self.labels);
        self.with_rules(rules, |this| this.scoped(ScopeKind::Function, check))?;
        self.labels = labels;
        Ok(())
    }

    fn parameters(
        &mut self,
        mut parameters: impl Iterator<Item = &'a Pat> + Clone,
        body: &[Stmt],
        is_ordinary: bool,
        rules: Rules,
    ) -> Check {
        let is_simple = parameters.clone().all(Pat::is_ident);
        if !is_simple && let Some(directive) = use_strict(body) {
            let message =
                "Illegal 'use strict' directive in function with non-simple parameter list";
            return fail(directive, message);
        }
        let is_repeatable = is_ordinary && is_simple && !self.is_strict();
        let binding = Binding::Parameter { is_repeatable };
        self.with_rules(rules | Rules::PARAMETERS, |this| {
            parameters.try_for_each(|parameter| this.pattern(parameter, binding))
        })?;
        self.scopes.resolve_uses();
        Ok(())
    }
}

/// The `"use strict"` among the directives that open a body.
pub fn use_strict(body: &[Stmt]) -> Option<Span> {
    let mut directives = body.iter().map_while(|first| first.as_expr()?.expr.as_lit()?.as_str());
    let is_use_strict = |directive: &&Str| {
        matches!(directive.raw.as_deref(), Some("'use strict'" | "\"use strict\""))
    };
    directives.find(is_use_strict).map(|directive| directive.span)
}

fn strictness(body: &[Stmt]) -> Rules {
    if use_strict(body).is_some() { Rules::STRICT } else { Rules::empty() }
}
