//! The scopes around code that is compiled later than they were: a direct `eval`'s above all.

use super::{BindingKind, Captured, FunctionId, FunctionScopes, Scope, ScopeId, ScopeKind};
use super::{Scopes, Storage, hidden};
use crate::bytecode::{CaptureSource, Function, FunctionKind};
use crate::compiler::parse::EvalContext;
use std::sync::Arc;
use swc_atoms::Atom;

/// What lies around the code that is analysed.
#[derive(Clone, Copy)]
pub enum Outside<'a> {
    Nothing,
    Eval(&'a Surroundings),
    /// The code is this deferred function's.
    Captures {
        function: &'a Function,
        captured: &'a [Captured],
        is_in_module: bool,
    },
}

/// What an `EvalSite` holds.
pub struct Surroundings {
    /// Outermost first.
    pub scopes: Vec<Arc<OuterScope>>,
    pub is_strict: bool,
}

/// What a scope is like, apart from its bindings.
#[derive(Clone, Copy, Debug)]
pub struct ScopeTraits {
    pub kind: ScopeKind,
    pub binds_this: bool,
    pub is_field_initializer: bool,
}

impl Scope {
    pub fn traits(&self) -> ScopeTraits {
        let Self { kind, binds_this, is_field_initializer, .. } = *self;
        ScopeTraits { kind, binds_this, is_field_initializer }
    }
}

pub struct OuterScope {
    pub traits: ScopeTraits,
    pub bindings: Vec<OuterBinding>,
}

pub struct OuterBinding {
    pub name: Atom,
    pub kind: BindingKind,
    /// Where the calling frame has its cell.
    pub source: CaptureSource,
}

impl Surroundings {
    /// What the `eval` code may contain.
    pub fn context(&self) -> EvalContext {
        let function = self.scopes.iter().rfind(|scope| scope.traits.binds_this);
        let provides = |name: &str| {
            function.is_some_and(|scope| scope.bindings.iter().any(|it| it.name == name))
        };
        let classes = self.scopes.iter().filter(|scope| scope.traits.kind == ScopeKind::Members);
        let names = classes.flat_map(|scope| &scope.bindings);
        EvalContext {
            strict: self.is_strict,
            allow_new_target: provides(hidden::NEW_TARGET),
            allow_super_property: provides(hidden::HOME),
            allow_super_call: provides(hidden::CALLEE),
            in_class_field: function.is_some_and(|scope| scope.traits.is_field_initializer),
            private_names: names.filter_map(|it| Some(it.name.strip_prefix('#')?.into())).collect(),
        }
    }
}

impl Scopes {
    /// Adds the surroundings as the scopes of one function, and gives the innermost.
    pub(super) fn add_surroundings(&mut self, surroundings: &Surroundings) -> Option<ScopeId> {
        self.functions.push(FunctionScopes::new(FunctionKind::Eval, None, ScopeId(0)));
        let mut innermost = None;
        for outer in &surroundings.scopes {
            let scope = self.add_outer_scope(outer.traits, innermost);
            for OuterBinding { name, kind, source } in &outer.bindings {
                self.add_outer_binding(scope, name, *kind, Storage::Outer(*source));
            }
            innermost = Some(scope);
        }
        innermost
    }

    /// All outer scopes belong to the first function.
    pub(super) fn add_outer_scope(
        &mut self,
        traits: ScopeTraits,
        parent: Option<ScopeId>,
    ) -> ScopeId {
        let scope = self.add_scope(traits.kind, parent, FunctionId(0));
        self[scope].binds_this = traits.binds_this;
        self[scope].is_field_initializer = traits.is_field_initializer;
        self[scope].is_exposed = true;
        scope
    }

    pub(super) fn add_outer_binding(
        &mut self,
        scope: ScopeId,
        name: &Atom,
        kind: BindingKind,
        storage: Storage,
    ) {
        let binding = self.declare(scope, name, kind);
        self[binding].storage = storage;
        if self[scope].kind == ScopeKind::With || kind == BindingKind::Variables {
            self[scope].object = Some(binding);
        }
    }
}
