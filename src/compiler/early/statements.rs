//! Statements and declarations: where each may stand, and what jumps may reach.

use super::expressions::bare_in_operator;
use super::patterns::{Binding, Calls};
use super::scopes::ScopeKind;
use super::{Check, Checker, Rules, fail, forbid};
use crate::base::prefetch::prefetch_beyond;
use crate::bytecode::Protocol;
use crate::compiler::parse::{initialized_key, loop_disposal, messages, scan};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

const LEXICAL_ALONE: &str = "Lexical declaration cannot appear in a single-statement context";

const INITIALIZED: &str = "loop variable declaration may not have an initializer.";

/// Where a statement stands, which decides what it may declare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In a block, a function or a module: anything.
    Block,
    /// At the top of a script: anything but `using`.
    Script,
    /// Directly in a `case`: anything but `using`.
    Case,
    /// After a label in one of those: `var`, and a plain function in sloppy code.
    Labelled,
    /// A branch of an `if`: the same, with the function in a scope of its own.
    Branch,
    /// The body of a loop or a `with`: only `var`.
    Body,
}

impl Place {
    fn is_list(self) -> bool {
        matches!(self, Self::Block | Self::Script | Self::Case)
    }
}

pub struct Label<'a> {
    name: &'a str,
    is_loop: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Stmt], place: Place) -> Check {
        statements.iter().try_for_each(|statement| self.statement(statement, place))
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt, place: Place) -> Check {
        self.guard_stack(|| statement.span())?;
        prefetch_beyond(statement);
        match statement {
            Stmt::Empty(_) | Stmt::Debugger(_) => Ok(()),
            Stmt::Expr(statement) => self.expression_statement(statement, place),
            Stmt::Decl(declaration) => self.declaration(declaration, place),
            Stmt::Block(block) => self.block(block),
            Stmt::If(statement) => self.if_chain(statement),
            Stmt::Switch(switch) => self.switch(switch),
            Stmt::Try(statement) => self.try_statement(statement),
            Stmt::Throw(throw) => self.expression(&throw.arg),
            Stmt::Labeled(labelled) => self.labelled(labelled, place),
            Stmt::Break(jump) => self.break_statement(jump),
            Stmt::Continue(jump) => self.continue_statement(jump),
            Stmt::Return(statement) => {
                self.require(Rules::RETURN, statement.span, "Illegal return statement")?;
                self.optional_expression(statement.arg.as_deref())
            }
            Stmt::With(with) => {
                let message = "Strict mode code may not include a with statement";
                forbid(self.is_strict(), with.span, message)?;
                self.expression(&with.obj)?;
                self.statement(&with.body, Place::Body)
            }
            Stmt::While(WhileStmt { test, body, .. })
            | Stmt::DoWhile(DoWhileStmt { test, body, .. }) => {
                self.expression(test)?;
                self.loop_body(body)
            }
            Stmt::For(head) => self.scoped(ScopeKind::Block, |this| this.for_loop(head)),
            Stmt::ForIn(head) => self.each_loop(&head.left, &head.right, &head.body, "for-in"),
            Stmt::ForOf(head) => {
                if head.is_await {
                    self.require(Rules::ASYNC, head.span, messages::AWAIT)?;
                }
                if head.left.is_pat() && self.after_let(head.left.span()).is_some() {
                    let message = "The left-hand side of a for-of loop may not be 'let'";
                    return fail(head.left.span(), message);
                }
                self.each_loop(&head.left, &head.right, &head.body, "for-of")
            }
        }
    }

    fn expression_statement(&mut self, statement: &'a ExprStmt, place: Place) -> Check {
        if !place.is_list() {
            let is_pattern = self.after_let(statement.span).is_some_and(|it| it.starts_with('['));
            forbid(is_pattern, statement.span, LEXICAL_ALONE)?;
        }
        self.terminated(statement.span)?;
        self.expression(&statement.expr)
    }

    /// What follows `let`, if that is the first word in `span`.
    fn after_let(&self, span: Span) -> Option<&'a str> {
        let rest = scan::from(self.text, span.lo).strip_prefix("let")?;
        let next = scan::skip_trivia(rest);
        (next.len() < rest.len() || next.starts_with(['.', '['])).then_some(next)
    }

    fn block(&mut self, block: &'a BlockStmt) -> Check {
        self.scoped(ScopeKind::Block, |this| this.statements(&block.stmts, Place::Block))
    }

    fn if_chain(&mut self, mut statement: &'a IfStmt) -> Check {
        loop {
            self.expression(&statement.test)?;
            self.statement(&statement.cons, Place::Branch)?;
            match statement.alt.as_deref() {
                Some(Stmt::If(next)) => statement = next,
                Some(last) => return self.statement(last, Place::Branch),
                None => return Ok(()),
            }
        }
    }

    fn switch(&mut self, switch: &'a SwitchStmt) -> Check {
        self.expression(&switch.discriminant)?;
        self.with_rules(self.rules | Rules::BREAK, |this| {
            this.scoped(ScopeKind::Block, |this| {
                switch.cases.iter().try_for_each(|case| {
                    this.optional_expression(case.test.as_deref())?;
                    this.statements(&case.cons, Place::Case)
                })
            })
        })
    }

    fn try_statement(&mut self, statement: &'a TryStmt) -> Check {
        self.block(&statement.block)?;
        if let Some(handler) = &statement.handler {
            let (kind, pattern) = match &handler.param {
                Some(Pat::Ident(name)) => {
                    self.writable_name(name)?;
                    (ScopeKind::Catch(&name.id.sym), None)
                }
                pattern => (ScopeKind::Block, pattern.as_ref()),
            };
            self.scoped(kind, |this| {
                pattern.map_or(Ok(()), |pattern| this.pattern(pattern, Binding::CatchPattern))?;
                this.scopes.resolve_uses();
                this.statements(&handler.body.stmts, Place::Block)
            })?;
        }
        statement.finalizer.as_ref().map_or(Ok(()), |block| self.block(block))
    }

    fn labelled(&mut self, labelled: &'a LabeledStmt, place: Place) -> Check {
        let name = labelled.label.sym.as_str();
        self.identifier(&labelled.label)?;
        if self.labels.iter().any(|label| label.name == name) {
            return fail(labelled.label.span, format!("Label '{name}' has already been declared"));
        }
        let mut target = &*labelled.body;
        while let Stmt::Labeled(inner) = target {
            target = &inner.body;
        }
        let is_loop = matches!(
            target,
            Stmt::While(_) | Stmt::DoWhile(_) | Stmt::For(_) | Stmt::ForIn(_) | Stmt::ForOf(_)
        );
        self.labels.push(Label { name, is_loop });
        let is_alone = matches!(place, Place::Branch | Place::Body);
        self.statement(&labelled.body, if is_alone { Place::Body } else { Place::Labelled })?;
        self.labels.pop();
        Ok(())
    }

    fn find_label(&self, name: &Ident) -> Check<&Label<'a>> {
        match self.labels.iter().rfind(|label| name.sym == label.name) {
            Some(label) => Ok(label),
            None => fail(name.span, format!("Undefined label '{}'", name.sym)),
        }
    }

    fn break_statement(&self, jump: &BreakStmt) -> Check {
        match &jump.label {
            Some(name) => self.find_label(name).map(|_| ()),
            None => self.require(Rules::BREAK, jump.span, "Illegal break statement"),
        }
    }

    fn continue_statement(&self, jump: &ContinueStmt) -> Check {
        let reason = match &jump.label {
            _ if !self.rules.contains(Rules::CONTINUE) => {
                "no surrounding iteration statement".into()
            }
            Some(name) if !self.find_label(name)?.is_loop => {
                format!("'{}' does not denote an iteration statement", name.sym)
            }
            _ => return Ok(()),
        };
        fail(jump.span, format!("Illegal continue statement: {reason}"))
    }

    fn loop_body(&mut self, body: &'a Stmt) -> Check {
        let rules = self.rules | Rules::BREAK | Rules::CONTINUE;
        self.with_rules(rules, |this| this.statement(body, Place::Body))
    }

    fn for_loop(&mut self, head: &'a ForStmt) -> Check {
        let key = initialized_key(self.text, head);
        if let Some(key) = key {
            forbid(
                self.is_strict() || head.test.is_none(),
                key.span,
                &format!("for-in {INITIALIZED}"),
            )?;
        }
        match &head.init {
            Some(VarDeclOrExpr::VarDecl(declaration)) => {
                match loop_disposal(self.text, declaration) {
                    Some(protocol) => {
                        let is_await = protocol == Protocol::Async;
                        self.resources(&declaration.decls, is_await, declaration.span)?;
                    }
                    None => self.variables(declaration)?,
                }
                let mut values = declaration.decls.iter().filter_map(|item| item.init.as_deref());
                values.try_for_each(refuse_bare_in)?;
            }
            Some(VarDeclOrExpr::Expr(expression)) => {
                self.expression(expression)?;
                refuse_bare_in(expression)?;
            }
            None => {}
        }
        if let Some(test) = &head.test {
            // swc takes the second semicolon to be optional.
            let (end, follower) = (test.span().hi, if key.is_some() { ')' } else { ';' });
            if !scan::skip_trivia(scan::from(self.text, end)).starts_with(follower) {
                return self.unexpected(end);
            }
            self.expression(test)?;
        }
        self.optional_expression(head.update.as_deref())?;
        self.loop_body(&head.body)
    }

    fn each_loop(
        &mut self,
        left: &'a ForHead,
        right: &'a Expr,
        body: &'a Stmt,
        kind: &str,
    ) -> Check {
        self.scoped(ScopeKind::Block, |this| {
            this.each_head(left, kind)?;
            this.expression(right)?;
            this.loop_body(body)
        })
    }

    fn each_head(&mut self, head: &'a ForHead, kind: &str) -> Check {
        match head {
            ForHead::Pat(pattern) => match &**pattern {
                Pat::Expr(target) => {
                    self.target(target, Calls::Tolerated, "Invalid left-hand side in for-loop")
                }
                Pat::Assign(target) => fail(target.span, "Invalid left-hand side in for-loop"),
                pattern => self.pattern(pattern, Binding::Assignment),
            },
            ForHead::UsingDecl(using) => self.resources(&using.decls, using.is_await, using.span),
            ForHead::VarDecl(declaration) => {
                // https://tc39.es/ecma262/#sec-initializers-in-forin-statement-heads
                let is_legacy =
                    kind == "for-in" && declaration.kind == VarDeclKind::Var && !self.is_strict();
                for declarator in &declaration.decls {
                    if declarator.init.is_some() && !(is_legacy && declarator.name.is_ident()) {
                        return fail(declarator.span, format!("{kind} {INITIALIZED}"));
                    }
                }
                self.variables(declaration)
            }
        }
    }

    pub(super) fn declaration(&mut self, declaration: &'a Decl, place: Place) -> Check {
        match declaration {
            Decl::Var(variables) if place.is_list() || variables.kind == VarDeclKind::Var => {
                self.variables(variables)
            }
            Decl::Fn(function) if place.is_list() => {
                self.function_declaration(&function.ident, &function.function)
            }
            Decl::Fn(function) => self.lone_function(function, place),
            Decl::Class(class) if place.is_list() => {
                self.class(Some(&class.ident), &class.class)?;
                self.bind(&class.ident, Binding::Lexical)
            }
            Decl::Class(class) => self.unexpected(class.class.span.lo),
            Decl::Using(using) if place == Place::Block => {
                self.resources(&using.decls, using.is_await, using.span)
            }
            Decl::Using(using) if place.is_list() => fail(
                using.span,
                "using declarations are not allowed at the top level of a script or directly in a case",
            ),
            Decl::Var(_) | Decl::Using(_) => fail(declaration.span(), LEXICAL_ALONE),
            _ => self.unexpected(declaration.span().lo),
        }
    }

    /// <https://tc39.es/ecma262/#sec-functiondeclarations-in-ifstatement-statement-clauses>
    fn lone_function(&mut self, declaration: &'a FnDecl, place: Place) -> Check {
        let FnDecl { ident, function, .. } = declaration;
        let message = if function.is_async {
            "Async functions can only be declared at the top level or inside a block."
        } else if function.is_generator {
            "Generators can only be declared at the top level or inside a block."
        } else if self.is_strict() {
            "In strict mode code, functions can only be declared at top level or inside a block."
        } else if place == Place::Labelled {
            return self.function_declaration(ident, function);
        } else if place == Place::Branch {
            return self
                .scoped(ScopeKind::Block, |this| this.function_declaration(ident, function));
        } else {
            "In non-strict mode code, functions can only be declared at top level, inside a block, \
             or as the body of an if statement."
        };
        fail(function.span, message)
    }

    fn variables(&mut self, declaration: &'a VarDecl) -> Check {
        let is_var = declaration.kind == VarDeclKind::Var;
        self.declarators(
            &declaration.decls,
            if is_var { Binding::Variable } else { Binding::Lexical },
        )
    }

    fn resources(&mut self, declarators: &'a [VarDeclarator], is_await: bool, span: Span) -> Check {
        if is_await {
            self.require(Rules::ASYNC, span, messages::AWAIT)?;
        }
        if let Some(pattern) = declarators.iter().find(|declarator| !declarator.name.is_ident()) {
            return fail(pattern.span, messages::USING_PATTERN);
        }
        self.declarators(declarators, Binding::Lexical)
    }

    fn declarators(&mut self, declarators: &'a [VarDeclarator], binding: Binding) -> Check {
        declarators.iter().try_for_each(|declarator| {
            self.pattern(&declarator.name, binding)?;
            self.optional_expression(declarator.init.as_deref())
        })
    }
}

fn refuse_bare_in(expression: &Expr) -> Check {
    bare_in_operator(expression).map_or(Ok(()), |found| fail(found.span, "Unexpected token 'in'"))
}
