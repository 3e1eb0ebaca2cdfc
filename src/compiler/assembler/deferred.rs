//! Deferred functions: their headers now, and their bodies on the first call.

use super::*;
use crate::compiler::deferred::Unassembled;
use crate::compiler::outline::Needs;
use crate::compiler::scope::{Captured, Deferred, Storage};
use swc_common::Spanned;

impl Assembler<'_> {
    /// A function with all but its body.
    pub(super) fn deferred_function(
        &mut self,
        shape: &Shape,
        name: &Wtf8Atom,
        id: FunctionId,
        deferred: &Deferred,
    ) -> Arc<Function> {
        let (scopes, outline) = (self.scopes, &deferred.outline);
        let sightings = scopes.sightings(id, deferred);
        self.spend(sightings.len());
        let captures = sightings.iter().map(|&sighting| Capture {
            name: self.intern_atom(scopes.name_of(sighting)),
            source: self.place(sighting.binding),
        });
        let captures = captures.collect();
        let mut last_scope = None;
        let captured = sightings.iter().map(|sighting| {
            let is_first = last_scope.replace(sighting.scope) != Some(sighting.scope);
            let binding = &scopes[sighting.binding];
            Captured {
                opens: is_first.then(|| scopes[sighting.scope].traits()),
                kind: binding.kind,
                is_cell: matches!(binding.storage, Storage::Cell | Storage::Outer(_)),
            }
        });
        let start = match shape.parameters.first() {
            _ if shape.kind == FunctionKind::Arrow => parse::offset(shape.span.lo),
            Some(first) => parse::offset(first.span().lo),
            None => outline.body.start,
        };
        let text = start..outline.body.end;
        let outlines = scopes.outlines.as_ref();
        let recipe = Unassembled {
            captured: captured.collect(),
            outlines: outlines.filter(|it| it.bodies_in(text.clone()).next().is_some()).cloned(),
            text,
            has_parameters: !shape.parameters.is_empty(),
            has_own_name: shape.own_name.is_some(),
            is_in_module: scopes.is_module,
        };
        let flags = deferred_flags(shape, &scopes[id], outline.needs);
        self.new_function(shape, name, flags, captures, LazyBody::deferred(recipe))
    }

    /// Assembles the body of a function whose captures are the first bindings.
    pub fn assemble_body(mut self, root: &Shape, header: &Function) -> Result<Body, SyntaxError> {
        let indexes = (0..header.captures.len() as u32).map(|it| (BindingId(it), CaptureIndex(it)));
        self.current.capture_indexes.extend(indexes);
        self.current.captures.extend_from_slice(&header.captures);
        self.function_code(root);
        debug_assert!(header.flags.contains(self.current.flags));
        debug_assert_eq!(self.current.captures.len(), header.captures.len());
        let body = self.finish_body();
        self.unless_failed(body)
    }
}

/// Includes all that assembling would find. A function may be variadic without need.
fn deferred_flags(shape: &Shape, function: &FunctionScopes, needs: Needs) -> FunctionFlags {
    let has_arguments =
        shape.kind != FunctionKind::Arrow && needs.intersects(Needs::ARGUMENTS | Needs::EVAL);
    let has_rest = shape.parameters.last().is_some_and(|last| last.is_rest());
    let is_mapped = has_arguments && !function.is_strict && function.has_simple_parameters;
    let mut flags = shape.flags;
    flags.set(FunctionFlags::STRICT, function.is_strict);
    flags.set(FunctionFlags::VARIADIC, has_arguments || has_rest);
    flags.set(FunctionFlags::SLOPPY_ARGUMENTS, is_mapped);
    flags
}
