//! Statements, other than loops and declarations.

use super::control::{Exit, TargetKind};
use super::pattern::Mode;
use super::*;
use crate::compiler::scope::shape::Target;
use crate::compiler::scope::{ScopeKind, hidden};
use swc_common::Spanned;
use swc_ecma_ast::{CatchClause, IfStmt, LabeledStmt, ReturnStmt, Stmt, SwitchStmt, TryStmt};

/// With fewer cases than this, comparing is as quick as a table.
const FEWEST_TABLE_CASES: usize = 4;
/// The most entries that a table may have for each case.
const TABLE_SPARSENESS: usize = 8;

impl Assembler<'_> {
    /// The statements of a scope that has been entered.
    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        self.with_resources(statements.iter(), |this| {
            statements.iter().for_each(|statement| this.statement(statement));
        });
    }

    fn block(&mut self, statements: &[Stmt]) {
        self.scoped(statements, ScopeKind::Block, |this| {
            this.hoist_functions(statements);
            this.statements(statements);
        });
    }

    pub(super) fn statement(&mut self, statement: &Stmt) {
        self.labeled_statement(statement, Vec::new());
    }

    fn labeled_statement(&mut self, statement: &Stmt, labels: Vec<Atom>) {
        if self.must_stop() {
            return;
        }
        self.at(statement.span());
        if is_a_stop(statement) {
            self.stop_here();
        }
        if has_own_completion(statement) {
            self.reset_completion();
        }
        match statement {
            Stmt::Expr(statement) => match self.current.completion {
                Some(local) => {
                    self.expression(&statement.expr);
                    self.emit(StoreLocal { local });
                }
                None => self.effect(&statement.expr),
            },
            Stmt::Decl(declaration) => self.declaration(declaration),
            Stmt::Block(block) => self.block(&block.stmts),
            Stmt::If(statement) => self.if_statement(statement),
            Stmt::Return(statement) => self.return_statement(statement),
            Stmt::Throw(statement) => {
                self.expression(&statement.arg);
                self.at(statement.span);
                self.emit(Throw);
            }
            Stmt::Break(statement) => match &statement.label {
                Some(label) => self.jump_out(TargetKind::LabeledBreak, Some(&label.sym)),
                None => self.jump_out(TargetKind::Break, None),
            },
            Stmt::Continue(statement) => {
                self.jump_out(TargetKind::Continue, statement.label.as_ref().map(|it| &it.sym));
            }
            Stmt::Labeled(statement) => self.labeled(statement),
            Stmt::While(it) => self.repeat(Some(&it.test), &it.body, labels, |_| {}),
            Stmt::DoWhile(statement) => self.do_while(statement, labels),
            Stmt::For(statement) => self.for_statement(statement, labels),
            Stmt::ForIn(statement) => self.for_in(statement, labels),
            Stmt::ForOf(statement) => self.for_of(statement, labels),
            Stmt::Switch(statement) => self.switch(statement),
            Stmt::Try(statement) => self.try_statement(statement),
            Stmt::With(with) => {
                self.expression(&with.obj);
                self.at(with.span);
                self.emit(ToObject);
                self.scoped(with, ScopeKind::With, |this| {
                    this.initialize_name(hidden::OBJECT);
                    this.statement(&with.body);
                });
            }
            Stmt::Debugger(_) => self.debugger_statement(),
            Stmt::Empty(_) => {}
        }
    }

    fn reset_completion(&mut self) {
        if let Some(local) = self.current.completion {
            self.set_to(local, PushUndefined);
        }
    }

    fn labeled(&mut self, mut statement: &LabeledStmt) {
        let mut names = vec![statement.label.sym.clone()];
        while let Stmt::Labeled(inner) = &*statement.body {
            names.push(inner.label.sym.clone());
            statement = inner;
        }
        let end = self.new_label();
        self.with_target(TargetKind::LabeledBreak, names.clone(), end, |this| {
            this.labeled_statement(&statement.body, names);
        });
        self.bind(end);
    }

    fn if_statement(&mut self, mut statement: &IfStmt) {
        let done = self.new_label();
        loop {
            let otherwise = self.new_label();
            self.at(statement.test.span());
            self.branch(&statement.test, false, otherwise);
            self.block(std::slice::from_ref(&statement.cons));
            if statement.alt.is_some() {
                self.jump(done);
            }
            self.bind(otherwise);
            match statement.alt.as_deref() {
                Some(Stmt::If(next)) => {
                    self.showing(|| next.span, Self::stop_here);
                    statement = next;
                }
                Some(last) => break self.block(std::slice::from_ref(last)),
                None => break,
            }
        }
        self.bind(done);
    }

    fn return_statement(&mut self, statement: &ReturnStmt) {
        self.optional(statement.arg.as_deref());
        self.at(statement.span);
        if statement.arg.is_some() && self.is_async() && self.is_generator() {
            self.emit(Await);
        }
        self.exit(Exit::Return);
    }

    fn switch(&mut self, switch: &SwitchStmt) {
        self.expression(&switch.discriminant);
        self.with_locals(|this| {
            let subject = this.stash();
            this.scoped(switch, ScopeKind::Switch, |this| {
                switch.cases.iter().for_each(|case| this.hoist_functions(&case.cons));
                this.with_resources(switch.cases.iter().flat_map(|case| &case.cons), |this| {
                    this.breakable(|this, end| this.cases(switch, subject, end));
                });
            });
        });
    }

    fn cases(&mut self, switch: &SwitchStmt, subject: LocalIndex, end: Label) {
        let labels: Vec<_> = switch.cases.iter().map(|_| self.new_label()).collect();
        let cases = || switch.cases.iter().zip(labels.iter().copied());
        let otherwise = cases().find(|(case, _)| case.test.is_none()).map_or(end, |(_, it)| it);
        let tests = || cases().filter_map(|(case, label)| Some((case.test.as_deref()?, label)));
        let integers = tests().map(|(test, to)| Some((fold::as_integer(fold::number(test)?)?, to)));
        let integers: Option<Vec<_>> = integers.collect();
        if let Some(table) = integers.and_then(|cases| jump_table(&cases, otherwise)) {
            self.get(subject);
            self.current.code.emit_switch(table);
        } else {
            for (test, to) in tests() {
                self.at(test.span());
                self.get(subject);
                self.expression(test);
                self.emit_all([StrictEqual, JumpIf { to }]);
            }
            self.jump(otherwise);
        }
        for (case, label) in cases() {
            self.bind(label);
            case.cons.iter().for_each(|statement| self.statement(statement));
        }
    }

    fn try_statement(&mut self, statement: &TryStmt) {
        let block = |this: &mut Self| this.block(&statement.block.stmts);
        let body = |this: &mut Self| match &statement.handler {
            Some(clause) => {
                this.catching(HandlerKind::Catch, block, |this| this.catch_clause(clause))
            }
            None => block(this),
        };
        let Some(finalizer) = &statement.finalizer else { return body(self) };
        self.with_finally(body, |this, _| {
            // The block's own value counts only if it breaks or continues.
            let saved = this.current.completion.map(|local| {
                this.get(local);
                (local, this.stash())
            });
            this.reset_completion();
            this.block(&finalizer.stmts);
            if let Some((completion, local)) = saved {
                this.set_to(completion, LoadLocal { local });
            }
        });
    }

    /// [exception] -> []
    fn catch_clause(&mut self, clause: &CatchClause) {
        self.at(clause.span);
        self.scoped(clause, ScopeKind::Catch, |this| {
            match &clause.param {
                Some(pattern) => this.assign_top(Target::of_pattern(pattern), Mode::Initialize),
                None => this.emit(Pop),
            }
            this.reset_completion();
            this.block(&clause.body.stmts);
        });
    }
}

/// Whether a debugger pauses at the statement's start. A loop pauses at its test instead.
fn is_a_stop(statement: &Stmt) -> bool {
    use Stmt::*;
    match statement {
        Decl(declaration) => !declaration.is_fn_decl(),
        For(it) => it.init.is_some(),
        Block(_) | Debugger(_) | DoWhile(_) | Empty(_) | Labeled(_) | Try(_) | While(_) => false,
        _ => true,
    }
}

/// Whether the statement's value is `undefined`, not the previous one's, when it makes none.
fn has_own_completion(statement: &Stmt) -> bool {
    use Stmt::*;
    matches!(
        statement,
        If(_) | While(_) | DoWhile(_) | For(_) | ForIn(_) | ForOf(_) | Switch(_) | Try(_) | With(_)
    )
}

fn jump_table(cases: &[(i32, Label)], otherwise: Label) -> Option<SwitchTable> {
    let values = || cases.iter().map(|&(value, _)| value);
    let first = values().min()?;
    let spread = values().max()?.abs_diff(first) as usize;
    if cases.len() < FEWEST_TABLE_CASES || spread >= cases.len() * TABLE_SPARSENESS {
        return None;
    }
    let mut targets = vec![otherwise; spread + 1];
    // Backwards, so that the first of two equal cases wins.
    for &(value, label) in cases.iter().rev() {
        targets[value.abs_diff(first) as usize] = label;
    }
    Some(SwitchTable { first, targets: targets.into(), otherwise })
}
