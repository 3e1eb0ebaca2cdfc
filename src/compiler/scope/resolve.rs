//! Once all declarations are known: matches uses with bindings, and chooses each one's storage.

use super::deferred::Sighting;
use super::walk::{Access, Use};
use super::*;
use crate::compiler::SyntaxError;

impl Scopes {
    /// Declares a `var` written in `from`, unless it belongs outside this script or `eval`.
    pub(super) fn declare_variable(&mut self, name: &Atom, from: ScopeId) -> Option<BindingId> {
        let is_top = |kind| matches!(kind, ScopeKind::Body | ScopeKind::Outward);
        let scope = self.chain(from).find(|&scope| is_top(self[scope].kind))?;
        if self[scope].kind == ScopeKind::Outward {
            return None;
        }
        // `var arguments` starts out as the arguments object.
        if name == "arguments"
            && let Some(arguments) = self.provide(self[self[scope].function].top, name)
        {
            self[arguments].is_used = true;
            self[arguments].escapes = true;
        }
        Some(self.declare(scope, name, BindingKind::Var))
    }

    /// Whether a `var` written in `from` would clash with a declaration on the way to its scope.
    pub(super) fn blocks_variable(&self, name: &Atom, from: ScopeId) -> bool {
        for id in self.chain(from) {
            let scope = &self[id];
            let kind = scope.get(name).map(|binding| self[binding].kind);
            match scope.kind {
                ScopeKind::Body => {
                    return matches!(kind, Some(BindingKind::Let | BindingKind::Const));
                }
                ScopeKind::Parameters => return kind.is_some(),
                _ if kind.is_some_and(|kind| kind != BindingKind::CatchParameter) => return true,
                _ => {}
            }
        }
        false
    }

    /// <https://tc39.es/ecma262/#sec-block-level-function-declarations-web-legacy-compatibility-semantics>
    pub(super) fn hoist_block_function(&mut self, name: &Atom, node: usize, block: ScopeId) {
        let top = &self[self[self[block].function].top];
        let is_parameter = top.get(name).is_some_and(|it| self[it].kind == BindingKind::Parameter);
        let is_arguments = name == "arguments" && top.binds_this && top.kind != ScopeKind::Outward;
        let is_blocked = self[block].parent.is_some_and(|outer| self.blocks_variable(name, outer));
        if is_parameter || is_arguments || is_blocked {
            return;
        }
        self.hoisted_block_functions.insert(node);
        match self.declare_variable(name, block) {
            Some(binding) => self[binding].is_assigned = true,
            None => _ = self.outward.block_functions.insert(name.clone()),
        }
    }

    /// Makes `arguments`, `this` or one of their like, if the function of `scope` has it.
    fn provide(&mut self, scope: ScopeId, name: &Atom) -> Option<BindingId> {
        if !self[scope].binds_this {
            return None;
        }
        let function = &self[self[scope].function];
        let is_derived = function.kind == FunctionKind::DerivedConstructor;
        let is_function = !matches!(
            function.kind,
            FunctionKind::Script | FunctionKind::Eval | FunctionKind::Module
        );
        let kind = match name.as_str() {
            hidden::THIS if is_derived => {
                return Some(self.declare(scope, name, BindingKind::DerivedThis));
            }
            hidden::THIS => BindingKind::This,
            hidden::NEW_TARGET if is_function => BindingKind::NewTarget,
            hidden::CALLEE if is_derived => BindingKind::Callee,
            "arguments" if is_function && !self[scope].is_field_initializer => {
                BindingKind::Arguments
            }
            hidden::HOME | hidden::FIELDS => {
                let binding = if name == hidden::HOME { function.home } else { function.fields }?;
                self[scope].names.add(name, binding);
                return Some(binding);
            }
            _ => return None,
        };
        self[scope].get(name).or_else(|| Some(self.declare_ready(scope, name, kind)))
    }

    /// Gives up once more than `max_steps` scopes have been searched.
    pub(super) fn settle(
        &mut self,
        root: FunctionId,
        uses: &[Use],
        evals: &[ScopeId],
        max_steps: usize,
    ) -> Result<(), SyntaxError> {
        let mut steps = 0;
        for it in uses {
            self.resolve_use(it, &mut steps);
            if steps > max_steps {
                return Err(SyntaxError::too_complex(Default::default()));
            }
        }
        for &scope in evals {
            let mut next = Some(scope);
            while let Some(scope) = next.filter(|&scope| !self[scope].is_exposed) {
                self[scope].is_exposed = true;
                next = self[scope].parent;
            }
        }
        self.place_top_level(root);
        (root.0..self.functions.len() as u32).for_each(|id| self.place_arguments(FunctionId(id)));
        for id in (0..self.bindings.len() as u32).map(BindingId) {
            if self[id].storage == Storage::Unused {
                let is_exposed = self[self[id].scope].is_exposed;
                self[id].is_used_early |= is_exposed;
                self[id].storage = if is_exposed { Storage::Cell } else { self[id].best_storage() };
            }
        }
        Ok(())
    }

    fn resolve_use(&mut self, it: &Use, steps: &mut usize) {
        let is_hidden = it.name.starts_with(['%', '#']);
        let may_be_provided = is_hidden || it.name == "arguments";
        let belongs_to_function = matches!(
            it.name.as_str(),
            hidden::THIS | hidden::NEW_TARGET | hidden::CALLEE | hidden::HOME | hidden::FIELDS
        );
        let mut next = Some(it.scope);
        while let Some(scope) = next {
            *steps += 1;
            let mut found = self[scope].get(&it.name);
            if found.is_none() && may_be_provided {
                found = self.provide(scope, &it.name);
            }
            if let Some(binding) = found {
                self.mark(Sighting { scope, binding }, it, it.access);
                return self.mark_companions(binding, it);
            }
            if belongs_to_function && self[scope].binds_this {
                return;
            }
            if !is_hidden && let Some(object) = self[scope].object {
                self.mark(Sighting { scope, binding: object }, it, Access::Read);
            }
            next = self[scope].parent;
        }
    }

    /// A private method is used together with its brand, and an accessor with its setter.
    fn mark_companions(&mut self, binding: BindingId, it: &Use) {
        if let BindingKind::PrivateMethod { is_static }
        | BindingKind::PrivateAccessor { is_static, .. } = self[binding].kind
        {
            for name in [hidden::brand(is_static).into(), hidden::setter(&it.name)] {
                let scope = self[binding].scope;
                if let Some(binding) = self[scope].get(&name) {
                    self.mark(Sighting { scope, binding }, it, Access::Read);
                }
            }
        }
    }

    fn mark(&mut self, sighting: Sighting, it: &Use, access: Access) {
        let (binding, user) = (sighting.binding, self[it.scope].function);
        if let Some(deferred) = &mut self[user].deferred {
            deferred.reach(sighting);
        }
        // A use in a closure counts from when the binding's own function makes that closure.
        let owner = self.owner(binding);
        let (mut function, mut moment) = (user, it.moment);
        while function != owner
            && let Some(parent) = self[function].parent
        {
            (function, moment) = (parent, self[function].created);
        }
        let binding = &mut self[binding];
        let is_early = !binding.ready.contains(&moment);
        let is_constant = matches!(binding.kind, BindingKind::Const | BindingKind::FunctionName);
        binding.is_used = true;
        binding.is_used_early |= is_early;
        binding.is_assigned |= access == Access::Write && !is_constant;
        binding.is_captured |= user != owner;
        binding.is_captured_early |= user != owner && is_early;
        binding.escapes |= matches!(access, Access::Read | Access::Write);
        binding.is_handed_over |= access == Access::HandOver;
    }

    fn place_top_level(&mut self, root: FunctionId) {
        let bindings: Vec<_> = self.declared(self[root].top).collect();
        for (index, binding) in (0..).zip(bindings) {
            self[binding].storage = match self[root].kind {
                FunctionKind::Module => Storage::Outer(CaptureSource::Module(index)),
                FunctionKind::Script if self[binding].kind != BindingKind::This => Storage::Global,
                _ => continue,
            };
        }
    }

    /// Leaves `arguments` unmade, and its parameters unmapped, where no code could tell.
    fn place_arguments(&mut self, id: FunctionId) {
        let function = &self[id];
        let top = function.top;
        let is_kind = |binding: BindingId, kind| self[binding].kind == kind;
        let Some(arguments) = self.declared(top).find(|&it| is_kind(it, BindingKind::Arguments))
        else {
            return;
        };
        let is_mapped = !function.is_strict && function.has_simple_parameters;
        let mapped: Vec<_> = self
            .declared(top)
            .filter(|&it| is_mapped && is_kind(it, BindingKind::Parameter))
            .collect();
        let binding = &self[arguments];
        let mapping_shows = mapped.iter().map(|&it| &self[it]).any(|parameter| {
            // Once `arguments` is handed over, only a closure can still read a parameter.
            parameter.is_assigned
                || (binding.escapes && parameter.is_used)
                || (binding.is_handed_over && parameter.is_captured)
        });
        let must_exist = binding.is_assigned
            || binding.is_captured
            || function.can_suspend
            || self[top].is_exposed;
        if must_exist || mapping_shows {
            mapped.into_iter().for_each(|parameter| self[parameter].storage = Storage::Cell);
        } else {
            self[arguments].storage = Storage::LazyArguments;
        }
    }
}

impl Binding {
    fn best_storage(&self) -> Storage {
        match self.kind {
            BindingKind::This => Storage::This,
            BindingKind::Callee | BindingKind::FunctionName => Storage::Callee,
            BindingKind::Hidden if !self.is_used => Storage::Unused,
            _ if self.is_captured_early || (self.is_captured && self.is_assigned) => Storage::Cell,
            _ => Storage::Local,
        }
    }
}
