//! Walks functions and statements in their order of evaluation, noting declarations and uses.

use super::shape::{Body, Shape, Target, bare, declaration_of, imported_names, is_named};
use super::*;
use crate::base::stack::StackLimit;
use crate::bytecode::{FunctionFlags, Location, Protocol, Source};
use crate::compiler::outline::Outline;
use crate::compiler::{SyntaxError, parse};
use swc_ecma_ast::*;

/// Each tick leaves room for the functions that a scope makes as it is entered.
const TICK: Moment = 1 << 32;
/// How many scopes the names in a source may be looked for in: this many, and more for each byte.
const BASE_STEPS: usize = 1 << 24;
const STEPS_PER_BYTE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    /// Reads the length or an element of `arguments`.
    Peek,
    /// Passes `arguments` to a call that is the last thing that its function does.
    HandOver,
}

pub(super) struct Use {
    pub name: Atom,
    pub scope: ScopeId,
    pub moment: Moment,
    pub access: Access,
}

pub(super) struct Walker<'a> {
    pub scopes: Scopes,
    pub scope: ScopeId,
    pub is_strict: bool,
    /// Resolved at the end, when all declarations are known.
    pub uses: Vec<Use>,
    /// The scope of each direct `eval`.
    pub evals: Vec<ScopeId>,
    /// The name, node and scope of each plain function in a sloppy block.
    block_functions: Vec<(Atom, usize, ScopeId)>,
    source: &'a Source,
    outlines: Option<&'a Outlines>,
    /// How many `try` statements are around this place.
    open_tries: u32,
    now: Moment,
    stack: StackLimit,
    overflowed: bool,
}

/// Analyses a script, module, `eval` or function, but not the bodies in it that have outlines.
pub fn analyze(
    root: &Shape,
    source: &Source,
    outside: Outside,
    outlines: Option<Arc<Outlines>>,
    stack: StackLimit,
) -> Result<Scopes, SyntaxError> {
    let mut scopes = Scopes { is_module: root.kind == FunctionKind::Module, ..Scopes::default() };
    scopes.detail = match outside {
        // What a deferred function captures is settled.
        Outside::Captures { .. } => Detail::of(source).min(Detail::Watched),
        _ => Detail::of(source),
    };
    let (outer, is_strict) = match outside {
        Outside::Nothing => (None, scopes.is_module),
        Outside::Eval(around) => (scopes.add_surroundings(around), around.is_strict),
        Outside::Captures { function, captured, is_in_module } => {
            scopes.is_module = is_in_module;
            let is_strict = function.flags.contains(FunctionFlags::STRICT);
            (scopes.add_captures(&function.captures, captured), is_strict)
        }
    };
    let mut walker = Walker {
        scopes,
        scope: ScopeId(0),
        is_strict,
        uses: Vec::new(),
        evals: Vec::new(),
        block_functions: Vec::new(),
        source,
        outlines: outlines.as_deref(),
        open_tries: 0,
        now: 0,
        stack,
        overflowed: false,
    };
    let function = walker.function_in(root, outer, None);
    let Walker { mut scopes, uses, evals, block_functions, overflowed, .. } = walker;
    if overflowed {
        return Err(SyntaxError::too_deep(Location::default()));
    }
    if let Some(outer) = outer {
        if root.kind == FunctionKind::Method {
            scopes[function].home = scopes[outer].get(&hidden::HOME.into());
        }
        let mut names = scopes.outward.variables.iter().chain(&scopes.outward.functions);
        if let Some((name, &span)) = names.find(|(name, _)| scopes.blocks_variable(name, outer)) {
            let message = format!("Identifier '{name}' has already been declared");
            return Err(SyntaxError::new(message, parse::location(span)));
        }
    }
    for (name, node, scope) in block_functions {
        scopes.hoist_block_function(&name, node, scope);
    }
    let max_steps = BASE_STEPS.saturating_add(source.text.len().saturating_mul(STEPS_PER_BYTE));
    scopes.settle(function, &uses, &evals, max_steps)?;
    (scopes.root, scopes.outlines) = (function, outlines);
    Ok(scopes)
}

impl FunctionScopes {
    pub(super) fn new(kind: FunctionKind, parent: Option<FunctionId>, top: ScopeId) -> Self {
        Self {
            kind,
            parent,
            created: 0,
            name_scope: None,
            top,
            body: top,
            is_strict: false,
            has_simple_parameters: true,
            has_await: false,
            can_suspend: false,
            home: None,
            fields: None,
            deferred: None,
        }
    }
}

impl Walker<'_> {
    pub fn is_too_deep(&mut self) -> bool {
        self.overflowed |= self.stack.is_reached();
        self.overflowed
    }

    fn tick(&mut self) -> Moment {
        self.now += TICK;
        self.now
    }

    pub fn note(&mut self, name: impl Into<Atom>, access: Access) {
        self.uses.push(Use { name: name.into(), scope: self.scope, moment: self.now, access });
    }

    pub fn note_await(&mut self) {
        let function = self.scopes[self.scope].function;
        self.scopes[function].has_await = true;
    }

    pub fn declare(&mut self, name: impl Into<Atom>, kind: BindingKind) -> BindingId {
        self.scopes.declare(self.scope, &name.into(), kind)
    }

    /// Notes that the binding has its value from here on.
    pub fn initialize(&mut self, binding: BindingId) {
        self.scopes[binding].ready.start = self.tick();
    }

    pub fn define(&mut self, name: impl Into<Atom>, kind: BindingKind) -> BindingId {
        let binding = self.declare(name, kind);
        self.initialize(binding);
        binding
    }

    fn enter(&mut self, kind: ScopeKind, parent: Option<ScopeId>, owner: FunctionId) -> ScopeId {
        let scope = self.scopes.add_scope(kind, parent, owner);
        self.scopes[scope].entered = self.tick();
        self.scopes[scope].is_exposed = self.scopes.detail == Detail::Debugged;
        self.tick();
        self.scope = scope;
        scope
    }

    pub fn scoped<Node: ?Sized>(
        &mut self,
        node: &Node,
        kind: ScopeKind,
        walk: impl FnOnce(&mut Self),
    ) {
        let outer = self.scope;
        let scope = self.enter(kind, Some(outer), self.scopes[outer].function);
        self.scopes.scope_of_node.insert((address(node), kind), scope);
        walk(self);
        self.scope = outer;
    }

    pub fn function(&mut self, shape: &Shape) -> FunctionId {
        let (scope, is_strict) = (self.scope, self.is_strict);
        let outlines = self.outlines.zip(shape.closing_brace);
        let outline = outlines.and_then(|(outlines, end)| outlines.ending_at(parse::offset(end)));
        let function = self.function_in(shape, Some(scope), outline);
        self.scopes.function_of_node.insert(shape.node, function);
        (self.scope, self.is_strict) = (scope, is_strict);
        function
    }

    fn function_in(
        &mut self,
        shape: &Shape,
        outer: Option<ScopeId>,
        outline: Option<&Outline>,
    ) -> FunctionId {
        let id = FunctionId(self.scopes.functions.len() as u32);
        let created = self.now;
        self.is_strict |= outline.map_or_else(|| shape.has_use_strict(), |it| it.is_strict);
        let name_scope = shape.own_name.map(|name| {
            let scope = self.enter(ScopeKind::Name, outer, id);
            self.define(name.sym.clone(), BindingKind::FunctionName);
            scope
        });
        let has_simple_parameters = shape.parameters.iter().all(|pattern| pattern.is_ident());
        let kind = match shape.kind {
            FunctionKind::Script => ScopeKind::Outward,
            FunctionKind::Eval if !self.is_strict => ScopeKind::Outward,
            _ if has_simple_parameters => ScopeKind::Body,
            _ => ScopeKind::Parameters,
        };
        let top = self.enter(kind, name_scope.or(outer), id);
        self.scopes[top].binds_this = match shape.kind {
            FunctionKind::Arrow => false,
            FunctionKind::Eval => outer.is_none(),
            _ => true,
        };
        self.scopes[top].is_field_initializer = matches!(shape.body, Body::Fields { .. });
        let parent = outer.map(|scope| self.scopes[scope].function);
        self.scopes.functions.push(FunctionScopes {
            created,
            name_scope,
            has_simple_parameters,
            is_strict: self.is_strict,
            can_suspend: !shape.flags.is_empty(),
            ..FunctionScopes::new(shape.kind, parent, top)
        });
        if let Some((outlines, outline)) = self.outlines.zip(outline) {
            self.outlined_body(outlines, outline);
            return id;
        }
        if self.scopes.detail == Detail::Debugged {
            self.provide_for_eval();
        }
        if let Some(class) = shape.class {
            self.constructor_prologue(class, shape.body);
        }
        for parameter in &shape.parameters {
            self.pattern(parameter, Some(BindingKind::Parameter));
        }
        if has_simple_parameters {
            self.scopes[top].entered = self.tick();
            self.tick();
        } else {
            self.scopes[id].body = self.enter(ScopeKind::Body, Some(top), id);
        }
        match shape.body {
            Body::Statements(statements) => self.body(statements),
            Body::Module(items) => items.iter().for_each(|item| self.module_item(item)),
            Body::Expression(expression) => self.expression(expression),
            Body::Fields { class, is_static } => self.fields(class, is_static),
            Body::DefaultConstructor => {}
        }
        id
    }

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

    fn module_item(&mut self, item: &ModuleItem) {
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
