//! The scopes around a direct `eval`, kept until its code is compiled.

use super::{BindingKind, FunctionId, FunctionScopes, ScopeId, ScopeKind, Scopes, Storage, hidden};
use crate::bytecode::{CaptureSource, FunctionKind};
use crate::compiler::parse::EvalContext;
use std::sync::Arc;
use swc_atoms::Atom;

/// What an `EvalSite` holds.
pub struct Surroundings {
    /// Outermost first.
    pub scopes: Vec<Arc<OuterScope>>,
    pub is_strict: bool,
}

pub struct OuterScope {
    pub kind: ScopeKind,
    pub binds_this: bool,
    pub is_field_initializer: bool,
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
        let function = self.scopes.iter().rfind(|scope| scope.binds_this);
        let provides = |name: &str| {
            function.is_some_and(|scope| scope.bindings.iter().any(|it| it.name == name))
        };
        let classes = self.scopes.iter().filter(|scope| scope.kind == ScopeKind::Members);
        let names = classes.flat_map(|scope| &scope.bindings);
        EvalContext {
            strict: self.is_strict,
            allow_new_target: provides(hidden::NEW_TARGET),
            allow_super_property: provides(hidden::HOME),
            allow_super_call: provides(hidden::CALLEE),
            in_class_field: function.is_some_and(|scope| scope.is_field_initializer),
            private_names: names.filter_map(|it| Some(it.name.strip_prefix('#')?.into())).collect(),
        }
    }
}

impl Scopes {
    /// Adds the surroundings as the scopes of one function, and gives the innermost.
    pub(super) fn add_surroundings(&mut self, surroundings: &Surroundings) -> Option<ScopeId> {
        let caller = FunctionId(0);
        self.functions.push(FunctionScopes::new(FunctionKind::Eval, None, ScopeId(0)));
        let mut innermost = None;
        for outer in &surroundings.scopes {
            let scope = self.add_scope(outer.kind, innermost, caller);
            self[scope].binds_this = outer.binds_this;
            self[scope].is_field_initializer = outer.is_field_initializer;
            self[scope].is_exposed = true;
            for OuterBinding { name, kind, source } in &outer.bindings {
                let binding = self.declare(scope, name, *kind);
                self[binding].storage = Storage::Outer(*source);
                let is_with_object = outer.kind == ScopeKind::With;
                if is_with_object || *kind == BindingKind::Variables {
                    self[scope].object = Some(binding);
                }
            }
            innermost = Some(scope);
        }
        innermost
    }
}
