//! Walks statements in their order of evaluation, noting what they declare.

use super::shape::{Shape, Target, bare, declaration_of, imported_names, is_named};
use super::walk::{Access, TICK, Walker};
use super::*;
use crate::bytecode::Protocol;
use crate::compiler::parse;
use swc_ecma_ast::*;

impl Walker<'_> {
    /// The statements of a function, each of which runs at most once.
    pub fn body(&mut self, statements: &[Stmt]) {
        for statement in statements {
            match statement {
                Stmt::Decl(Decl::Var(it)) if it.kind == VarDeclKind::Var => {
                    it.decls.iter().for_each(|declarator| self.outermost_variable(declarator));
                }
                _ => self.statement(statement),
            }
        }
    }

    /// A `var` that only this declarator assigns is as good as a constant afterwards.
    fn outermost_variable(&mut self, declarator: &VarDeclarator) {
        if let (Pat::Ident(name), Some(value)) = (&declarator.name, &declarator.init)
            && let Some(binding) = self.declare_variable(name)
            && self.scopes[binding].kind == BindingKind::Var
            && self.scopes[binding].ready == NEVER
        {
            self.expression(value);
            self.initialize(binding);
        } else {
            self.declarator(declarator, BindingKind::Var);
        }
    }

    /// Gives no binding if the variable belongs outside this script or `eval`.
    pub fn declare_variable(&mut self, name: &Ident) -> Option<BindingId> {
        let binding = self.scopes.declare_variable(&name.sym, self.scope);
        if binding.is_none() {
            self.scopes.outward.variables.insert(name.sym.clone(), name.span);
        }
        binding
    }

    pub fn module_item(&mut self, item: &ModuleItem) {
        let declaration = match item {
            ModuleItem::Stmt(statement) => return self.statement(statement),
            ModuleItem::ModuleDecl(declaration) => declaration,
        };
        let default_name = |name: &Option<Ident>| {
            name.as_ref().map_or_else(|| hidden::DEFAULT.into(), |name| name.sym.clone())
        };
        match declaration {
            ModuleDecl::Import(import) => {
                for (name, _) in imported_names(import) {
                    self.declare(name.sym.clone(), BindingKind::Const);
                }
            }
            ModuleDecl::ExportDecl(export) => self.declaration(&export.decl),
            ModuleDecl::ExportDefaultExpr(export) => {
                self.expression(&export.expr);
                self.declare(hidden::DEFAULT, BindingKind::Const);
            }
            ModuleDecl::ExportDefaultDecl(export) => match &export.decl {
                DefaultDecl::Class(ClassExpr { ident, class }) => {
                    self.class(class, ident.as_ref());
                    self.declare(default_name(ident), BindingKind::Let);
                }
                DefaultDecl::Fn(FnExpr { ident, function }) if function.body.is_some() => {
                    self.function(&Shape::function(function, FunctionKind::Ordinary));
                    self.declare(default_name(ident), BindingKind::Function);
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn statements(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn block(&mut self, statements: &[Stmt]) {
        let is_lexical = |it: &Decl| !matches!(it, Decl::Var(it) if it.kind == VarDeclKind::Var);
        if statements.iter().filter_map(declaration_of).any(is_lexical) {
            self.scoped(statements, ScopeKind::Block, |this| this.statements(statements));
        } else {
            self.statements(statements);
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        if self.is_too_deep() {
            return;
        }
        match statement {
            Stmt::Expr(ExprStmt { expr: value, .. })
            | Stmt::Throw(ThrowStmt { arg: value, .. }) => {
                self.expression(value);
            }
            Stmt::Return(it) => it.arg.iter().for_each(|result| self.result(result)),
            Stmt::Decl(declaration) => self.declaration(declaration),
            Stmt::Block(block) => self.block(&block.stmts),
            Stmt::Labeled(labeled) => self.statement(&labeled.body),
            Stmt::If(it) => self.if_statement(it),
            Stmt::While(WhileStmt { test, body, .. })
            | Stmt::DoWhile(DoWhileStmt { test, body, .. }) => {
                self.expression(test);
                self.statement(body);
            }
            Stmt::For(it) => self.for_statement(it),
            Stmt::ForIn(it) => self.for_each(&it.left, &it.right, &it.body),
            Stmt::ForOf(it) => {
                if it.is_await {
                    self.note_await();
                }
                self.for_each(&it.left, &it.right, &it.body);
            }
            Stmt::Switch(it) => self.switch(it),
            Stmt::Try(it) => {
                self.open_tries += 1;
                self.try_statement(it);
                self.open_tries -= 1;
            }
            Stmt::With(with) => {
                self.expression(&with.obj);
                self.scoped(with, ScopeKind::With, |this| {
                    let object = this.define(hidden::OBJECT, BindingKind::Hidden);
                    this.scopes[this.scope].object = Some(object);
                    this.statement(&with.body);
                });
            }
            Stmt::Empty(_) | Stmt::Debugger(_) | Stmt::Break(_) | Stmt::Continue(_) => {}
        }
    }

    /// What a function returns, which is often `other.apply(this, arguments)`.
    fn result(&mut self, result: &Expr) {
        match bare(result) {
            Expr::Cond(choice) if !self.is_too_deep() => {
                self.expression(&choice.test);
                self.result(&choice.cons);
                self.result(&choice.alt);
            }
            Expr::Call(call)
                if self.open_tries == 0
                    && call.args.last().is_some_and(|last| is_named(&last.expr, "arguments")) =>
            {
                self.expression(result);
                if let Some(last) = self.uses.last_mut() {
                    last.access = Access::HandOver;
                }
            }
            _ => self.expression(result),
        }
    }

    fn if_statement(&mut self, mut statement: &IfStmt) {
        loop {
            self.expression(&statement.test);
            // A function that is a whole branch acts as if it had a block around it.
            self.block(std::slice::from_ref(&statement.cons));
            match statement.alt.as_deref() {
                Some(Stmt::If(next)) => statement = next,
                Some(last) => return self.block(std::slice::from_ref(last)),
                None => return,
            }
        }
    }

    fn for_statement(&mut self, statement: &ForStmt) {
        let walk = |this: &mut Self| {
            match &statement.init {
                Some(VarDeclOrExpr::VarDecl(declaration)) => this.variables(declaration),
                Some(VarDeclOrExpr::Expr(expression)) => this.expression(expression),
                None => {}
            }
            this.optional(statement.test.as_deref());
            this.statement(&statement.body);
            this.optional(statement.update.as_deref());
        };
        match &statement.init {
            Some(VarDeclOrExpr::VarDecl(it)) if it.kind != VarDeclKind::Var => {
                if parse::loop_disposal(&self.source.text, it) == Some(Protocol::Async) {
                    self.note_await();
                }
                self.scoped(statement, ScopeKind::Loop, walk);
            }
            _ => walk(self),
        }
    }

    fn for_each(&mut self, head: &ForHead, subject: &Expr, body: &Stmt) {
        let (declarators, kind) = match head {
            ForHead::VarDecl(it) => (&*it.decls, Some(binding_kind(it.kind))),
            ForHead::UsingDecl(it) => (&*it.decls, Some(BindingKind::Const)),
            ForHead::Pat(_) => (&[][..], None),
        };
        if matches!(head, ForHead::UsingDecl(it) if it.is_await) {
            self.note_await();
        }
        let walk = |this: &mut Self| {
            this.expression(subject);
            for declarator in declarators {
                this.optional(declarator.init.as_deref());
                this.pattern(&declarator.name, kind);
            }
            if let ForHead::Pat(pattern) = head {
                this.pattern(pattern, None);
            }
            this.statement(body);
        };
        match kind {
            Some(BindingKind::Var) | None => walk(self),
            _ => self.scoped(head, ScopeKind::Loop, walk),
        }
    }

    fn switch(&mut self, switch: &SwitchStmt) {
        self.expression(&switch.discriminant);
        self.scoped(switch, ScopeKind::Switch, |this| {
            for case in &switch.cases {
                this.optional(case.test.as_deref());
                let first = this.scopes[this.scope].names.in_order().len();
                this.statements(&case.cons);
                // A later case can be entered without running this one's declarations.
                let end = this.tick();
                for index in first..this.scopes[this.scope].names.in_order().len() {
                    let (_, binding) = this.scopes[this.scope].names.in_order()[index];
                    if this.scopes[binding].kind != BindingKind::Function {
                        this.scopes[binding].ready.end = end;
                    }
                }
            }
        });
    }

    fn try_statement(&mut self, statement: &TryStmt) {
        self.block(&statement.block.stmts);
        if let Some(clause) = &statement.handler {
            self.scoped(clause, ScopeKind::Catch, |this| {
                if let Some(pattern) = &clause.param {
                    let is_plain = pattern.is_ident();
                    let kind =
                        if is_plain { BindingKind::CatchParameter } else { BindingKind::Let };
                    this.pattern(pattern, Some(kind));
                }
                this.block(&clause.body.stmts);
            });
        }
        if let Some(finalizer) = &statement.finalizer {
            self.block(&finalizer.stmts);
        }
    }

    fn declaration(&mut self, declaration: &Decl) {
        match declaration {
            Decl::Var(it) => self.variables(it),
            Decl::Fn(it) if it.function.body.is_some() => self.function_declaration(it),
            Decl::Class(it) => {
                self.class(&it.class, Some(&it.ident));
                self.define(it.ident.sym.clone(), BindingKind::Let);
            }
            Decl::Using(using) => {
                if using.is_await {
                    self.note_await();
                }
                using.decls.iter().for_each(|it| self.declarator(it, BindingKind::Const));
            }
            _ => {}
        }
    }

    fn variables(&mut self, declaration: &VarDecl) {
        let kind = binding_kind(declaration.kind);
        declaration.decls.iter().for_each(|declarator| self.declarator(declarator, kind));
    }

    fn declarator(&mut self, declarator: &VarDeclarator, kind: BindingKind) {
        match (Target::of_pattern(&declarator.name), &declarator.init) {
            (Target::Variable(name), None) if kind == BindingKind::Var => {
                self.declare_variable(name);
            }
            (target, value) => {
                self.optional(value.as_deref());
                self.target(target, Some(kind));
            }
        }
    }

    fn function_declaration(&mut self, declaration: &FnDecl) {
        let (name, scope) = (&declaration.ident.sym, self.scope);
        let shape = Shape::function(&declaration.function, FunctionKind::Ordinary);
        // The scope makes its functions, in order, as it is entered.
        let created = self.scopes[scope].entered + self.tick() / TICK;
        let function = self.function(&shape);
        self.scopes[function].created = created;
        if self.scopes[scope].kind == ScopeKind::Outward {
            self.scopes.outward.functions.insert(name.clone(), declaration.ident.span);
            return;
        }
        let is_repeated = self.scopes[scope].get(name).is_some();
        let binding = self.declare(name.clone(), BindingKind::Function);
        if is_repeated {
            self.scopes[binding].is_assigned = true;
        } else {
            self.scopes[binding].ready.start = created + 1;
        }
        if self.scopes[scope].kind != ScopeKind::Body && !self.is_strict && shape.flags.is_empty() {
            self.block_functions.push((name.clone(), address(declaration), scope));
        }
    }
}

fn binding_kind(kind: VarDeclKind) -> BindingKind {
    match kind {
        VarDeclKind::Var => BindingKind::Var,
        VarDeclKind::Let => BindingKind::Let,
        VarDeclKind::Const => BindingKind::Const,
    }
}
