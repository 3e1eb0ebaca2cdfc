//! Deferred functions: what they capture is found from their outlines, and kept for their first call.

use super::walk::{Access, Walker};
use super::{BindingId, BindingKind, FunctionId, FunctionScopes, ScopeId, ScopeTraits};
use super::{Scopes, Storage, hidden};
use crate::bytecode::{Capture, FunctionKind};
use crate::compiler::outline::{Needs, Outline, Outlines};
use swc_atoms::Atom;

/// What the scope pass knows of a function whose body it has passed over.
pub struct Deferred {
    pub outline: Outline,
    /// What its free names have been found to mean.
    reached: Vec<Sighting>,
}

/// A binding, with the scope in which it is found. That is its own, unless it is an alias.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sighting {
    pub scope: ScopeId,
    pub binding: BindingId,
}

/// What a deferred function remembers about one of its captures. They are in order of scope.
#[derive(Clone, Copy, Debug)]
pub struct Captured {
    /// Present for the first capture from each scope.
    pub opens: Option<ScopeTraits>,
    pub kind: BindingKind,
    pub is_cell: bool,
}

impl Walker<'_> {
    /// Stands in for the parameters and body of the function whose scope is the current one.
    pub(super) fn outlined_body(&mut self, outlines: &Outlines, outline: &Outline) {
        for (name, is_assigned) in outlines.free_names(outline) {
            self.note(name.clone(), if is_assigned { Access::Write } else { Access::Read });
        }
        let is_needed = |need| outline.needs.intersects(need | Needs::EVAL);
        let function = self.scopes[self.scope].function;
        if is_needed(Needs::SUPER_PROPERTY) {
            self.note(hidden::HOME, Access::Read);
        }
        if self.scopes[function].kind == FunctionKind::Arrow {
            if is_needed(Needs::THIS | Needs::SUPER_PROPERTY) {
                self.note(hidden::THIS, Access::Read);
            }
            if is_needed(Needs::NEW_TARGET) {
                self.note(hidden::NEW_TARGET, Access::Read);
            }
            if is_needed(Needs::SUPER_CALL) {
                self.super_call();
            }
            if outline.needs.contains(Needs::EVAL) {
                self.note("arguments", Access::Read);
            }
        }
        if outline.needs.contains(Needs::EVAL) {
            self.evals.push(self.scope);
        }
        let reached = Vec::with_capacity(outline.free.len());
        self.scopes[function].deferred = Some(Deferred { outline: outline.clone(), reached });
    }
}

impl Deferred {
    pub(super) fn reach(&mut self, sighting: Sighting) {
        // Every name under a `with` reaches its object, so repeats go before the list grows.
        if self.reached.len() == self.reached.capacity() {
            self.reached.sort_unstable();
            self.reached.dedup();
            self.reached.reserve(self.reached.len());
        }
        self.reached.push(sighting);
    }
}

impl Scopes {
    /// All that a deferred function must capture, outermost first.
    pub fn sightings(&self, function: FunctionId, deferred: &Deferred) -> Vec<Sighting> {
        let mut sightings = deferred.reached.clone();
        if deferred.outline.needs.contains(Needs::EVAL) {
            for scope in self.chain(self[function].top) {
                let visible = self[scope].names().filter(|&(name, _)| name != hidden::DEFAULT);
                sightings.extend(visible.map(|(_, binding)| Sighting { scope, binding }));
            }
        }
        sightings.retain(|&Sighting { binding, .. }| {
            self.owner(binding) != function && self[binding].storage != Storage::Global
        });
        sightings.sort_unstable();
        sightings.dedup();
        sightings
    }

    pub fn name_of(&self, Sighting { scope, binding }: Sighting) -> &Atom {
        let own = &self[binding];
        let mut aliases = self[scope].names().take_while(|_| own.scope != scope);
        aliases.find(|&(_, aliased)| aliased == binding).map_or(&own.name, |(alias, _)| alias)
    }

    /// Adds a deferred function's captures, in order, as the first bindings. Gives the innermost scope.
    pub(super) fn add_captures(
        &mut self,
        captures: &[Capture],
        captured: &[Captured],
    ) -> Option<ScopeId> {
        self.functions.push(FunctionScopes::new(FunctionKind::Eval, None, ScopeId(0)));
        let mut innermost = None;
        for (capture, &Captured { opens, kind, is_cell }) in captures.iter().zip(captured) {
            if let Some(traits) = opens {
                innermost = Some(self.add_outer_scope(traits, innermost));
            }
            let storage = if is_cell { Storage::Cell } else { Storage::Local };
            self.add_outer_binding(innermost?, &atom_of(&capture.name), kind, storage);
        }
        innermost
    }
}

/// The name of a variable, which has no lone surrogate.
pub fn atom_of(name: &crate::bytecode::Name) -> Atom {
    name.as_text().as_ascii().map_or_else(|| name.to_string().into(), Atom::from)
}
