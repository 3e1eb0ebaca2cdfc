//! Declarations: variables, hoisted functions, globals, and `using`.

use super::control::Completion;
use super::literal::Naming;
use super::pattern::Mode;
use super::*;
use crate::compiler::scope::shape::{Target, declaration_of};
use crate::compiler::scope::{BindingKind, ScopeKind, Storage};
use swc_ecma_ast::{Decl, FnDecl, Pat, Stmt, VarDecl, VarDeclKind, VarDeclarator};

/// The locals of one `using` declarator.
#[derive(Clone, Copy)]
pub struct Resource {
    value: LocalIndex,
    /// A function; or `null` if there is only an `await` to do; or `undefined` if nothing.
    disposer: LocalIndex,
    is_async: bool,
}

/// Where the `var`s of the current code go, when they are not its own bindings.
enum Destination {
    Binding(BindingId),
    Object(BindingId),
    Global,
}

/// Whether disposal has had, or still owes, the one `await` that `await using` guarantees.
#[derive(Clone, Copy)]
struct Awaits {
    is_owed: LocalIndex,
    has_happened: LocalIndex,
}

impl Assembler<'_> {
    pub(super) fn declaration(&mut self, declaration: &Decl) {
        match declaration {
            Decl::Var(it) => self.variables(it),
            Decl::Class(it) => {
                self.class(&it.class, Naming::after(&it.ident.sym));
                self.initialize_name(it.ident.sym.clone());
            }
            Decl::Fn(it) if self.scopes.is_hoisted_from_block(it) => {
                self.copy_block_function(&it.ident.sym);
            }
            Decl::Using(using) => self.using(&using.decls),
            _ => {}
        }
    }

    pub(super) fn using(&mut self, declarators: &[VarDeclarator]) {
        for declarator in declarators {
            let naming = Naming::of_target(Target::of_pattern(&declarator.name));
            match &declarator.init {
                Some(value) => self.named(value, naming),
                None => self.emit(PushUndefined),
            }
            self.at(declarator.span);
            self.acquire(&declarator.name);
        }
    }

    pub(super) fn variables(&mut self, declaration: &VarDecl) {
        for declarator in &declaration.decls {
            let target = Target::of_pattern(&declarator.name);
            if declarator.init.is_none() && declaration.kind == VarDeclKind::Var {
                continue;
            }
            self.at(declarator.span);
            self.assign(target, Mode::of(declaration.kind), |this| match &declarator.init {
                Some(value) => {
                    this.showing(
                        || declarator.span,
                        |this| this.named(value, Naming::of_target(target)),
                    );
                    if !matches!(target, Target::Variable(_)) {
                        this.at(swc_common::Spanned::span(value));
                    }
                }
                None => this.emit(PushUndefined),
            });
        }
    }

    /// Makes the functions that these statements declare, as their scope is entered.
    pub(super) fn hoist_functions(&mut self, statements: &[Stmt]) {
        for declaration in statements.iter().filter_map(declaration_of) {
            if let Decl::Fn(function) = declaration {
                self.hoist_function(function);
            }
        }
    }

    pub(super) fn hoist_function(&mut self, declaration: &FnDecl) {
        if declaration.function.body.is_none() {
            return;
        }
        let name = &declaration.ident.sym;
        let shape = Shape::function(&declaration.function, FunctionKind::Ordinary);
        let make = |this: &mut Self| this.closure(&shape, &name.clone().into());
        self.at(shape.span);
        if self.scopes[self.current.scope].kind == ScopeKind::Outward {
            self.store_variable(name, make, |name| DefineGlobalFunction { name });
        } else {
            make(self);
            self.initialize_name(name.clone());
        }
    }

    fn copy_block_function(&mut self, name: &Atom) {
        let function = self.scopes[self.current.scope].get(name);
        let load = |this: &mut Self| this.load_declared(name, function);
        self.store_variable(name, load, |name| HoistGlobalFunction { name });
    }

    fn destination(&self, name: &Atom) -> Destination {
        let Some(scope) = self.scopes.variable_scope(self.current.scope) else {
            return Destination::Global;
        };
        let object = self.scopes[scope].object.map_or(Destination::Global, Destination::Object);
        self.scopes[scope].get(name).map_or(object, Destination::Binding)
    }

    /// Assigns a `var`, past any block or `with` that hides it.
    fn store_variable(
        &mut self,
        name: &Atom,
        value: impl FnOnce(&mut Self),
        store_global: fn(ConstantIndex) -> Instruction,
    ) {
        match self.destination(name) {
            Destination::Binding(binding) => {
                value(self);
                self.initialize(binding);
            }
            Destination::Object(object) => {
                self.load(object);
                value(self);
                let name = self.name(name);
                self.emit_all([SetBinding { name, strictness: Strictness::Sloppy }, Pop]);
            }
            Destination::Global => {
                value(self);
                let name = self.name(name);
                self.emit(store_global(name));
            }
        }
    }

    /// Creates what a script or sloppy `eval` declares outside itself.
    pub(super) fn declare_outward(&mut self) {
        let (scopes, top) = (self.scopes, self.current.scope);
        let outward = &scopes.outward;
        let variables =
            || outward.variables.keys().filter(|&it| !outward.functions.contains_key(it));
        let block_functions = outward.block_functions.iter().filter(|&name| {
            !outward.functions.contains_key(name) && !outward.variables.contains_key(name)
        });
        if scopes.variable_scope(top).is_some() {
            for name in block_functions.chain(outward.functions.keys()).chain(variables()) {
                if let Destination::Object(object) = self.destination(name) {
                    let name = self.name(name);
                    self.load(object);
                    self.emit(DeclareVariable { name });
                }
            }
            return;
        }
        let lexical = |kind| {
            let bindings = scopes.declared(top).map(|binding| &scopes[binding]);
            bindings.filter(move |it| it.storage == Storage::Global && it.kind == kind)
        };
        let declarations = GlobalDeclarations {
            functions: outward.functions.keys().map(|name| self.intern_atom(name)).collect(),
            variables: variables().map(|name| self.intern_atom(name)).collect(),
            block_functions: block_functions.map(|name| self.intern_atom(name)).collect(),
            mutable: lexical(BindingKind::Let).map(|it| self.intern_atom(&it.name)).collect(),
            constant: lexical(BindingKind::Const).map(|it| self.intern_atom(&it.name)).collect(),
        };
        let GlobalDeclarations { functions, variables, block_functions, mutable, constant } =
            &declarations;
        if [functions, variables, block_functions, mutable, constant]
            .iter()
            .any(|it| !it.is_empty())
        {
            let declarations = self.add_constant(Constant::Declarations(Box::new(declarations)));
            self.emit(DeclareGlobals { declarations });
        }
    }

    /// Disposes of what the `using` declarations among `statements` acquire, after `body`.
    pub(super) fn with_resources<'s>(
        &mut self,
        statements: impl Iterator<Item = &'s Stmt>,
        body: impl FnOnce(&mut Self),
    ) {
        let declarations = statements.filter_map(|statement| statement.as_decl()?.as_using());
        let kinds: Vec<_> =
            declarations.flat_map(|using| using.decls.iter().map(|_| using.is_await)).collect();
        if kinds.is_empty() { body(self) } else { self.disposing(kinds, body) }
    }

    /// `kinds` says, for each resource that `body` acquires, whether it is asynchronous.
    pub(super) fn disposing(&mut self, kinds: Vec<bool>, body: impl FnOnce(&mut Self)) {
        self.with_locals(|this| {
            let mut resources = Vec::new();
            for is_async in kinds.into_iter().rev() {
                let (value, disposer) = (this.new_local(), this.new_local());
                this.set_to(disposer, PushUndefined);
                resources.push(Resource { value, disposer, is_async });
            }
            this.current.resources.extend(&resources);
            this.with_finally(body, |this, completion| this.dispose_all(&resources, completion));
        });
    }

    /// Binds the next `using` declarator: [value] -> []
    pub(super) fn acquire(&mut self, name: &Pat) {
        if let Some(Resource { value, disposer, is_async }) = self.current.resources.pop() {
            let protocol = if is_async { Protocol::Async } else { Protocol::Sync };
            self.emit_all([Dup, StoreLocal { local: value }, Dup, GetDisposer { protocol }]);
            if is_async {
                let found = self.new_label();
                self.emit_all([Dup, JumpUnlessNullish { to: found }, Pop, PushNull]);
                self.bind(found);
            }
            self.emit(StoreLocal { local: disposer });
        }
        self.assign_top(Target::of_pattern(name), Mode::Initialize);
    }

    /// <https://tc39.es/proposal-explicit-resource-management/#sec-disposeresources>
    fn dispose_all(&mut self, resources: &[Resource], completion: Completion) {
        let awaits = resources.iter().any(|resource| resource.is_async).then(|| {
            self.emit_all([PushFalse, PushFalse]);
            Awaits { is_owed: self.stash(), has_happened: self.stash() }
        });
        for &resource in resources {
            let next = self.new_label();
            if let Some(awaits) = awaits.filter(|_| resource.is_async) {
                let other = self.new_label();
                self.get(resource.disposer);
                self.emit_all([PushNull, StrictEqual, JumpUnless { to: other }]);
                self.set_to(awaits.is_owed, PushTrue);
                self.bind(other);
            }
            self.get(resource.disposer);
            self.emit(JumpIfNullish { to: next });
            if let Some(awaits) = awaits.filter(|_| !resource.is_async) {
                self.settle_await(awaits);
            }
            self.catching(
                HandlerKind::Cleanup,
                |it| it.dispose(resource, awaits),
                |it| it.suppress(completion),
            );
            self.bind(next);
        }
        if let Some(awaits) = awaits {
            self.settle_await(awaits);
        }
    }

    fn dispose(&mut self, resource: Resource, awaits: Option<Awaits>) {
        self.get(resource.disposer);
        self.get(resource.value);
        self.emit(Call { arguments: Count(0) });
        if let Some(awaits) = awaits.filter(|_| resource.is_async) {
            self.set_to(awaits.has_happened, PushTrue);
            self.emit(Await);
        }
        self.emit(Pop);
    }

    /// Makes an error from a disposer the outcome, combined with any before it: [error] -> []
    fn suppress(&mut self, completion: Completion) {
        let first = self.new_label();
        self.jump_if_equal(completion.kind, Completion::THROW, false, first);
        self.get(completion.value);
        self.emit(SuppressError);
        self.bind(first);
        self.complete(completion, Completion::THROW, true);
    }

    fn settle_await(&mut self, awaits: Awaits) {
        let done = self.new_label();
        self.emit_all([LoadLocal { local: awaits.is_owed }, JumpUnless { to: done }]);
        self.emit_all([LoadLocal { local: awaits.has_happened }, JumpIf { to: done }]);
        self.emit_all([PushUndefined, Await, Pop]);
        self.set_to(awaits.is_owed, PushFalse);
        self.bind(done);
    }
}
