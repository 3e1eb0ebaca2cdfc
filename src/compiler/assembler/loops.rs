//! Loops of all kinds.

use super::control::{Completion, TargetKind};
use super::pattern::Mode;
use super::*;
use crate::compiler::scope::shape::{Target, bare};
use crate::compiler::scope::{BindingKind, ScopeKind, Storage};
use swc_common::Spanned;
use swc_ecma_ast::{
    DoWhileStmt, Expr, ForHead, ForInStmt, ForOfStmt, ForStmt, Stmt, VarDeclOrExpr,
};

/// How deep a loop's test may be and still be written twice.
const DEEPEST_COPIED_TEST: u32 = 4;

impl Assembler<'_> {
    fn loop_body(&mut self, body: &Stmt, labels: Vec<Atom>) {
        let next = self.new_label();
        self.with_target(TargetKind::Continue, labels, next, |this| this.statement(body));
        self.bind(next);
    }

    fn loop_test(&mut self, test: &Expr, when: bool, to: Label) {
        self.at(test.span());
        self.stop_here();
        self.branch(test, when, to);
    }

    /// `while` and `for`. The test comes last, so that each round takes one jump.
    pub(super) fn repeat(
        &mut self,
        test: Option<&Expr>,
        body: &Stmt,
        labels: Vec<Atom>,
        update: impl FnOnce(&mut Self),
    ) {
        self.breakable(|this, end| {
            let (top, bottom) = (this.new_label(), this.new_label());
            match test {
                Some(test) if !is_small(test, DEEPEST_COPIED_TEST) => {
                    this.current.code.jump_over(top, bottom);
                }
                _ => {
                    test.inspect(|test| this.loop_test(test, false, end));
                    this.bind(top);
                }
            }
            this.loop_body(body, labels);
            update(this);
            this.bind(bottom);
            match test {
                Some(test) => this.loop_test(test, true, top),
                None => {
                    this.stop_here();
                    this.jump(top);
                }
            }
        });
    }

    pub(super) fn do_while(&mut self, statement: &DoWhileStmt, labels: Vec<Atom>) {
        self.breakable(|this, _| {
            let top = this.new_label();
            this.bind(top);
            this.loop_body(&statement.body, labels);
            this.loop_test(&statement.test, true, top);
        });
    }

    pub(super) fn for_statement(&mut self, statement: &ForStmt, labels: Vec<Atom>) {
        let key = parse::initialized_key(&self.source.text, statement);
        self.scoped(statement, ScopeKind::Loop, |this| {
            match &statement.init {
                Some(VarDeclOrExpr::VarDecl(it)) => {
                    match parse::loop_disposal(&this.source.text, it) {
                        Some(protocol) => {
                            let kinds = vec![protocol == Protocol::Async; it.decls.len()];
                            return this.disposing(kinds, |this| {
                                this.using(&it.decls);
                                this.for_rounds(statement, labels);
                            });
                        }
                        None => this.variables(it),
                    }
                }
                Some(VarDeclOrExpr::Expr(expression)) => this.effect(expression),
                None => {}
            }
            match key.zip(statement.test.as_deref()) {
                Some((key, object)) => {
                    let head = ForHead::Pat(key.clone().into());
                    this.for_keys(&head, object, &statement.body, labels);
                }
                None => this.for_rounds(statement, labels),
            }
        });
    }

    fn for_rounds(&mut self, statement: &ForStmt, labels: Vec<Atom>) {
        let scope = self.scopes.scope_of(statement, ScopeKind::Loop);
        self.copy_loop_variables(scope);
        self.repeat(statement.test.as_deref(), &statement.body, labels, |this| {
            this.copy_loop_variables(scope);
            if let Some(update) = &statement.update {
                this.at(update.span());
                this.stop_here();
                this.effect(update);
            }
        });
    }

    fn copy_loop_variables(&mut self, scope: Option<ScopeId>) {
        let scopes = self.scopes;
        for binding in scope.into_iter().flat_map(|scope| scopes.declared(scope)) {
            if scopes[binding].storage == Storage::Cell && scopes[binding].kind == BindingKind::Let
            {
                self.emit(CopyCell { local: self.slot(binding) });
            }
        }
    }

    /// Enters the scope of a loop's head and evaluates its subject, for `assemble` to take.
    fn for_each(
        &mut self,
        head: &ForHead,
        subject: &Expr,
        assemble: impl FnOnce(&mut Self, Label),
    ) {
        self.scoped(head, ScopeKind::Loop, |this| {
            // Sloppy code may write `for (var name = value in object)`.
            if let ForHead::VarDecl(declaration) = head
                && declaration.decls.iter().any(|declarator| declarator.init.is_some())
            {
                this.variables(declaration);
            }
            this.expression(subject);
            this.at(subject.span());
            this.with_locals(|this| this.breakable(assemble));
        });
    }

    /// Binds one value and runs the body: [value] -> []
    fn round(&mut self, head: &ForHead, body: &Stmt, labels: Vec<Atom>) {
        if self.scopes.scope_of(head, ScopeKind::Loop).is_some() {
            self.renew_scope();
        }
        self.at(head.span());
        self.stop_here();
        match head {
            ForHead::Pat(pattern) => self.assign_top(Target::of_pattern(pattern), Mode::Assign),
            ForHead::VarDecl(it) => {
                for declarator in it.decls.iter().take(1) {
                    self.assign_top(Target::of_pattern(&declarator.name), Mode::of(it.kind));
                }
            }
            ForHead::UsingDecl(using) => {
                return self.with_locals(|this| {
                    let value = this.stash();
                    this.disposing(vec![using.is_await], |this| {
                        this.get(value);
                        using.decls.iter().take(1).for_each(|it| this.acquire(&it.name));
                        this.loop_body(body, labels);
                    });
                });
            }
        }
        self.loop_body(body, labels);
    }

    pub(super) fn for_in(&mut self, statement: &ForInStmt, labels: Vec<Atom>) {
        self.for_keys(&statement.left, &statement.right, &statement.body, labels);
    }

    fn for_keys(&mut self, head: &ForHead, object: &Expr, body: &Stmt, labels: Vec<Atom>) {
        self.for_each(head, object, |this, _| {
            let (state, top, done) = (this.new_pair(), this.new_label(), this.new_label());
            this.emit(OpenKeys { state });
            this.bind(top);
            this.emit(StepKeys { state, done });
            this.round(head, body, labels);
            this.jump(top);
            this.bind(done);
            this.emit(Pop);
        });
    }

    pub(super) fn for_of(&mut self, statement: &ForOfStmt, labels: Vec<Atom>) {
        if statement.is_await {
            return self.for_await(statement, labels);
        }
        self.for_each(&statement.left, &statement.right, |this, _| {
            let (state, top, done) = (this.new_pair(), this.new_label(), this.new_label());
            this.emit(OpenIterator { state });
            this.closing(state, |this| {
                this.bind(top);
                this.emit(StepIterator { state, done });
                this.round(&statement.left, &statement.body, labels);
                this.jump(top);
            });
            this.bind(done);
            this.emit(Pop);
        });
    }

    fn for_await(&mut self, statement: &ForOfStmt, labels: Vec<Atom>) {
        self.for_each(&statement.left, &statement.right, |this, end| {
            this.emit(GetIterator { protocol: Protocol::Async });
            let (next, iterator, top) = (this.stash(), this.stash(), this.new_label());
            this.bind(top);
            this.get(next);
            this.get(iterator);
            this.emit_all([Call { arguments: Count(0) }, Await, CheckIteratorResult]);
            let value = this.stash();
            this.get(value);
            this.get_property("done");
            this.emit(JumpIf { to: end });
            this.get(value);
            this.get_property("value");
            this.emit(StoreLocal { local: value });
            let round = |this: &mut Self| {
                this.get(value);
                this.round(&statement.left, &statement.body, labels);
                this.jump(top);
            };
            this.with_finally(round, |this, completion| {
                this.at(statement.right.span());
                this.close_after(iterator, completion);
            });
        });
    }

    /// An exception that is on its way wins over any from closing the iterator.
    fn close_after(&mut self, iterator: LocalIndex, completion: Completion) {
        self.catching(
            HandlerKind::Cleanup,
            |this| this.close_iterator_object(iterator),
            |this| {
                let ignore = this.new_label();
                this.jump_if_equal(completion.kind, Completion::THROW, true, ignore);
                this.emit(Throw);
                this.bind(ignore);
                this.emit(Pop);
            },
        );
    }
}

/// Whether the expression is short and has no function, scope or template in it.
fn is_small(expression: &Expr, depth: u32) -> bool {
    let is_small_part = |part: &Expr| depth > 0 && is_small(part, depth - 1);
    match bare(expression) {
        Expr::Ident(_) | Expr::This(_) | Expr::Lit(_) => true,
        Expr::Unary(unary) => is_small_part(&unary.arg),
        Expr::Update(update) => is_small_part(&update.arg),
        Expr::Bin(binary) => is_small_part(&binary.left) && is_small_part(&binary.right),
        Expr::Member(member) => {
            is_small_part(&member.obj)
                && member.prop.as_computed().is_none_or(|key| is_small_part(&key.expr))
        }
        _ => false,
    }
}
