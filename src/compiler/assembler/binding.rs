//! Reads and writes variables wherever they live, and enters scopes.

use super::*;
use crate::compiler::scope::{BindingKind, OuterBinding, Resolution, ScopeKind, Storage};
use crate::compiler::scope::{Surroundings, hidden};

impl Assembler<'_> {
    pub(super) fn resolve(&self, name: &Atom) -> Resolution {
        self.scopes.resolve(name, self.current.scope)
    }

    pub(super) fn slot(&self, binding: BindingId) -> LocalIndex {
        self.slots[binding.0 as usize]
    }

    /// Where the current function finds the binding.
    pub(super) fn place(&mut self, binding: BindingId) -> CaptureSource {
        self.place_at(binding, self.enclosing.len())
    }

    /// Adds a capture to each function between the binding's own and the one at `level`.
    fn place_at(&mut self, binding: BindingId, level: usize) -> CaptureSource {
        let owner = self.scopes.owner(binding);
        let storage = self.scopes[binding].storage;
        let mut first = level + 1;
        let mut source = loop {
            let Some(inner) = first.checked_sub(1) else { break self.home_of(binding) };
            let builder = self.enclosing.get(inner).unwrap_or(&self.current);
            if builder.id == owner && !matches!(storage, Storage::Outer(_)) {
                break self.home_of(binding);
            }
            if let Some(&capture) = builder.capture_indexes.get(&binding) {
                break CaptureSource::Capture(capture);
            }
            first = inner;
        };
        if !self.spend(level + 1 - first) {
            return CaptureSource::Capture(CaptureIndex(0));
        }
        for level in first..=level {
            let name = self.intern_atom(&self.scopes[binding].name);
            let builder = self.enclosing.get_mut(level).unwrap_or(&mut self.current);
            let capture = CaptureIndex(builder.captures.len() as u32);
            builder.captures.push(Capture { name, source });
            builder.capture_indexes.insert(binding, capture);
            source = CaptureSource::Capture(capture);
        }
        source
    }

    fn home_of(&self, binding: BindingId) -> CaptureSource {
        match self.scopes[binding].storage {
            Storage::This => CaptureSource::This,
            Storage::Callee => CaptureSource::Callee,
            Storage::Outer(source) => source,
            _ => CaptureSource::Local(self.slot(binding)),
        }
    }

    fn check_initialized(&mut self, binding: BindingId) {
        if self.scopes[binding].needs_check() {
            let name = self.binding_name(binding);
            self.emit(CheckLocal { local: self.slot(binding), name });
        }
    }

    fn binding_name(&mut self, binding: BindingId) -> ConstantIndex {
        match &self.scopes[binding] {
            binding if binding.kind == BindingKind::DerivedThis => self.string("this"),
            binding => self.name(&binding.name),
        }
    }

    /// [] -> [value]
    pub(super) fn load(&mut self, binding: BindingId) {
        let storage = self.scopes[binding].storage;
        if storage == Storage::Global {
            return self.load_global(&self.scopes[binding].name);
        }
        let instruction = match (self.place(binding), storage) {
            (CaptureSource::Local(local), Storage::Cell) => {
                LoadCell { local, name: self.binding_name(binding) }
            }
            (CaptureSource::Local(cache), Storage::LazyArguments) => LoadArguments { cache },
            (CaptureSource::Local(local), _) => {
                self.check_initialized(binding);
                LoadLocal { local }
            }
            (CaptureSource::Capture(capture), Storage::Cell | Storage::Outer(_)) => {
                LoadCapturedCell { capture }
            }
            (CaptureSource::Capture(capture), _) => LoadCapture { capture },
            (CaptureSource::Callee, _) => LookupCallee,
            _ => LookupThis,
        };
        self.emit(instruction);
    }

    fn load_global(&mut self, name: &Atom) {
        let instruction = match name.as_str() {
            "undefined" => PushUndefined,
            _ if self.source.is_host => return self.load_original_global(name),
            _ => LoadGlobal { name: self.name(name) },
        };
        self.emit(instruction);
    }

    /// Reads a hidden binding, or `undefined` where there is none: [] -> [value]
    pub(super) fn load_hidden(&mut self, name: impl Into<Atom>) {
        match self.resolve(&name.into()).binding {
            Some(binding) => self.load(binding),
            None => self.emit(PushUndefined),
        }
    }

    /// Reads a variable that no object provides: [] -> [value]
    pub(super) fn load_declared(&mut self, name: &Atom, binding: Option<BindingId>) {
        match binding {
            Some(binding) => self.load(binding),
            None => self.load_global(name),
        }
    }

    /// Assigns a variable that no object provides: [value] -> []
    pub(super) fn store_declared(&mut self, name: &Atom, binding: Option<BindingId>) {
        let Some(binding) = binding.filter(|&it| self.scopes[it].storage != Storage::Global) else {
            let name = self.name(name);
            return self.emit(StoreGlobal { name, strictness: self.strictness() });
        };
        let instruction = match self.scopes[binding].kind {
            BindingKind::FunctionName if !self.current.is_strict => Pop,
            BindingKind::FunctionName | BindingKind::Const => {
                // A constant that is not yet initialised throws a ReferenceError instead.
                self.load(binding);
                self.emit(Pop);
                return self.throw_error(ErrorKind::TypeError, "Assignment to constant variable.");
            }
            _ => match self.place(binding) {
                CaptureSource::Capture(capture) => StoreCapturedCell { capture },
                _ if self.scopes[binding].storage == Storage::Cell => {
                    StoreCell { local: self.slot(binding), name: self.binding_name(binding) }
                }
                _ => {
                    self.check_initialized(binding);
                    StoreLocal { local: self.slot(binding) }
                }
            },
        };
        self.emit(instruction);
    }

    /// Gives a binding its first value: [value] -> []
    pub(super) fn initialize(&mut self, binding: BindingId) {
        let instruction = match self.scopes[binding].storage {
            Storage::Global => InitializeGlobal { name: self.binding_name(binding) },
            Storage::Unused => Pop,
            storage => match self.place(binding) {
                CaptureSource::Capture(capture) => InitializeCapturedCell { capture },
                _ if storage == Storage::Cell => InitializeCell { local: self.slot(binding) },
                _ => StoreLocal { local: self.slot(binding) },
            },
        };
        self.emit(instruction);
    }

    /// Initialises a name of the current scope: [value] -> []
    pub(super) fn initialize_name(&mut self, name: impl Into<Atom>) {
        match self.scopes[self.current.scope].get(&name.into()) {
            Some(binding) => self.initialize(binding),
            None => self.emit(Pop),
        }
    }

    /// Gives the top value to a hidden binding of this scope, if it is needed: [value] -> [value]
    pub(super) fn remember(&mut self, name: &str) {
        if let Some(binding) = self.scopes.needed(self.current.scope, name) {
            self.emit(Dup);
            self.initialize(binding);
        }
    }

    /// Looks for `name` in the objects of `with` and `eval`. Exactly one of the two branches runs:
    /// `found` with the object pushed, and told whether it is a `with`'s, or else `otherwise`.
    pub(super) fn search(
        &mut self,
        name: &Atom,
        objects: &[ScopeId],
        found: impl Fn(&mut Self, ConstantIndex, bool),
        otherwise: impl FnOnce(&mut Self),
    ) {
        if objects.is_empty() {
            return otherwise(self);
        }
        let (name, done) = (self.name(name), self.new_label());
        let scopes = self.scopes;
        for scope in objects.iter().map(|&scope| &scopes[scope]) {
            let Some(object) = scope.object else { continue };
            let next = self.new_label();
            self.load(object);
            self.emit_all([HasBinding { name }, JumpUnless { to: next }]);
            self.load(object);
            found(self, name, scope.kind == ScopeKind::With);
            self.jump(done);
            self.bind(next);
        }
        otherwise(self);
        self.bind(done);
    }

    /// [] -> [value]
    pub(super) fn load_variable(&mut self, name: &Atom, is_for_typeof: bool) {
        let Resolution { objects, binding } = self.resolve(name);
        let found = |this: &mut Self, name, _| {
            this.emit(GetBinding { name, strictness: this.strictness() });
        };
        self.search(name, &objects, found, |this| {
            if is_for_typeof && binding.is_none() && !this.source.is_host {
                let name = this.name(name);
                this.emit(ProbeGlobal { name });
            } else {
                this.load_declared(name, binding);
            }
        });
    }

    /// The local that caches `arguments`, if it is lazy here.
    pub(super) fn lazy_arguments(&self) -> Option<LocalIndex> {
        let Resolution { objects, binding } = self.resolve(&"arguments".into());
        let is_lazy = |&it: &BindingId| self.scopes[it].storage == Storage::LazyArguments;
        binding.filter(|it| objects.is_empty() && is_lazy(it)).map(|it| self.slot(it))
    }

    /// Assembles within the node's scope, if it has one.
    pub(super) fn scoped<Node: ?Sized>(
        &mut self,
        node: &Node,
        kind: ScopeKind,
        assemble: impl FnOnce(&mut Self),
    ) {
        match self.scopes.scope_of(node, kind) {
            Some(scope) => self.within(scope, assemble),
            None => assemble(self),
        }
    }

    pub(super) fn within(&mut self, scope: ScopeId, assemble: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.current.scope, scope);
        let start = self.current.code.offset();
        self.with_locals(|this| {
            this.scopes.declared(scope).for_each(|binding| this.allocate(binding));
            this.renew_scope();
            let prepared = this.current.code.offset();
            assemble(this);
            this.note_scope(scope, prepared);
        });
        self.record_variables(scope, start);
        self.current.scope = outer;
    }

    pub(super) fn has_local(&self, binding: BindingId) -> bool {
        let storage = self.scopes[binding].storage;
        matches!(storage, Storage::Local | Storage::Cell | Storage::LazyArguments)
    }

    pub(super) fn allocate(&mut self, binding: BindingId) {
        if self.has_local(binding) {
            let code = &mut self.current.code;
            self.slots[binding.0 as usize] = match self.scopes[binding].kind {
                BindingKind::Var | BindingKind::Arguments => code.fresh_local(),
                _ => code.new_local(),
            };
        }
    }

    /// Makes the current scope's variables anew.
    pub(super) fn renew_scope(&mut self) {
        self.scopes.declared(self.current.scope).for_each(|binding| self.prepare(binding));
    }

    /// Puts a binding in the state that it has when its scope is entered.
    pub(super) fn prepare(&mut self, id: BindingId) {
        let (binding, local) = (&self.scopes[id], self.slot(id));
        // No script can read what the local's last user left there, but a tool would show it.
        let must_look_empty = self.scopes.detail > Detail::Plain && binding.is_lexical();
        match binding.storage {
            Storage::Cell if binding.kind == BindingKind::Var => self.emit(BoxLocal { local }),
            Storage::Cell => self.emit(MakeCell { local }),
            Storage::Local if binding.needs_check() || must_look_empty => {
                self.emit(ClearLocal { local })
            }
            Storage::Local => {}
            _ => return,
        }
        self.emit(match binding.kind {
            BindingKind::This => LookupThis,
            BindingKind::NewTarget => LookupNewTarget,
            BindingKind::Callee | BindingKind::FunctionName => LookupCallee,
            BindingKind::Variables => MakeVariableObject,
            _ => return,
        });
        self.initialize(id);
    }

    pub(super) fn record_variables(&mut self, scope: ScopeId, start: u32) {
        for binding in self.scopes.declared(scope) {
            if self.has_local(binding) {
                let name = self.intern_atom(&self.scopes[binding].name);
                let (local, range) = (self.slot(binding), start..self.current.code.offset());
                self.current.variables.push(Variable { name, local, range });
            }
        }
    }

    /// Captures all that a direct `eval` here could use, and notes where to find it.
    pub(super) fn add_eval_site(&mut self) -> EvalSiteIndex {
        let chain = self.scopes.chain(self.current.scope);
        let mut scopes: Vec<_> = chain.map(|scope| self.describe(scope)).collect();
        scopes.reverse();
        let scope = Arc::new(Surroundings { scopes, is_strict: self.current.is_strict });
        self.current.eval_sites.push(EvalSite { scope });
        EvalSiteIndex(self.current.eval_sites.len() as u32 - 1)
    }

    pub(super) fn describe(&mut self, id: ScopeId) -> Arc<OuterScope> {
        self.spend(1);
        if let Some(described) = self.current.described.get(&id) {
            return described.clone();
        }
        let (scopes, scope) = (self.scopes, &self.scopes[id]);
        let visible = scope.names().filter(|&(name, binding)| {
            scopes[binding].storage != Storage::Global && name != hidden::DEFAULT
        });
        let bindings = visible.map(|(name, binding)| OuterBinding {
            name: name.clone(),
            kind: scopes[binding].kind,
            source: self.place(binding),
        });
        let described =
            Arc::new(OuterScope { traits: scope.traits(), bindings: bindings.collect() });
        self.current.described.insert(id, described.clone());
        described
    }
}
