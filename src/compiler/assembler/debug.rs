//! What only tools need: finer locations, places to pause, and the scopes around those.

use super::*;
use crate::compiler::scope::{OuterBinding, Surroundings};
use std::ops::Range;
use std::sync::OnceLock;

/// A function captures every variable around it, for a debugger to show. The cost is functions times
/// variables, so past these sizes it captures only those that it uses.
const LONGEST_SOURCE_SEEN_WHOLE: usize = 256 << 10;
const LARGEST_SCOPE_SEEN_WHOLE: usize = 256;

/// One function's notes so far.
#[derive(Default)]
pub struct Notes {
    stops: Vec<StopPoint>,
    scopes: Vec<(ScopeId, Range<u32>)>,
}

/// The positions of a source's stops, and where its functions will find them all.
#[derive(Default)]
pub struct SourceStops {
    positions: Vec<u32>,
    shared: Option<Arc<OnceLock<Box<[u32]>>>>,
}

impl SourceStops {
    pub fn publish(&mut self) {
        if let Some(shared) = &self.shared {
            self.positions.sort_unstable();
            self.positions.dedup();
            shared.get_or_init(|| self.positions.as_slice().into());
        }
    }
}

impl Assembler<'_> {
    fn is_debugged(&self) -> bool {
        self.scopes.detail == Detail::Debugged
    }

    /// Gives instructions that cannot throw a location of their own, if anyone is watching.
    #[inline]
    pub(super) fn showing(
        &mut self,
        span: impl FnOnce() -> Span,
        assemble: impl FnOnce(&mut Self),
    ) {
        if self.scopes.detail == Detail::Plain {
            return assemble(self);
        }
        let outer = self.current.code.location;
        self.at(span());
        assemble(self);
        self.current.code.location = outer;
    }

    /// Lets a debugger pause before the next instruction, at the start of the current location.
    #[inline]
    pub(super) fn stop_here(&mut self) {
        if self.is_debugged() {
            self.add_stop(false);
        }
    }

    pub(super) fn debugger_statement(&mut self) {
        if self.is_debugged() {
            self.add_stop(true);
            self.emit_all([PushUndefined, Pop]);
        }
    }

    fn add_stop(&mut self, is_debugger_statement: bool) {
        let Builder { code, notes, .. } = &mut self.current;
        if code.is_reachable() {
            let (offset, position) = (code.offset(), code.location.start);
            // The statement before has no code.
            notes.stops.pop_if(|stop| stop.offset == offset);
            notes.stops.push(StopPoint { offset, position, is_debugger_statement });
        }
    }

    /// Notes that a scope's cells have been in place since `start`.
    pub(super) fn note_scope(&mut self, scope: ScopeId, start: u32) {
        if self.is_debugged() {
            self.current.notes.scopes.push((scope, start..self.current.code.offset()));
        }
    }

    pub(super) fn debug_info(&mut self) -> Option<Box<DebugInfo>> {
        if !self.is_debugged() {
            return None;
        }
        let Notes { stops, scopes: ranges } = std::mem::take(&mut self.current.notes);
        let (scopes, id) = (self.scopes, self.current.id);
        let mut outer: Vec<_> =
            scopes.chain(scopes[id].top).filter(|&it| scopes[it].function != id).collect();
        outer.reverse();
        let outer: Vec<_> = outer.into_iter().map(|scope| self.describe_outer(scope)).collect();
        let own = ranges.into_iter().map(|(scope, range)| (Some(scope), range));
        let described = own.chain([(None, 0..u32::MAX)]).map(|(innermost, range)| {
            let chain = innermost.into_iter().flat_map(|scope| scopes.chain(scope));
            let own: Vec<_> = chain.take_while(|&scope| scopes[scope].function == id).collect();
            let own = own.into_iter().rev().map(|scope| self.describe(scope));
            let all = outer.iter().cloned().chain(own).collect();
            let scope = Arc::new(Surroundings { scopes: all, is_strict: self.current.is_strict });
            DebugScope { range, site: EvalSite { scope }, outer_count: outer.len() }
        });
        let described = described.collect();
        self.source_stops.positions.extend(stops.iter().map(|stop| stop.position));
        Some(Box::new(DebugInfo {
            stops: stops.into(),
            scopes: described,
            source_stops: self.source_stops.shared.get_or_insert_default().clone(),
            is_in_module: scopes.is_module,
        }))
    }

    fn describe_outer(&mut self, id: ScopeId) -> Arc<OuterScope> {
        let scopes = self.scopes;
        let is_small = scopes[id].names().nth(LARGEST_SCOPE_SEEN_WHOLE).is_none();
        if is_small && self.source.text.len() <= LONGEST_SOURCE_SEEN_WHOLE {
            return self.describe(id);
        }
        let captured = self.current.capture_indexes.iter();
        let mut captured: Vec<_> = captured.filter(|&(&it, _)| scopes[it].scope == id).collect();
        captured.sort_unstable_by_key(|&(&binding, _)| binding);
        let bindings = captured.into_iter().map(|(&binding, &capture)| OuterBinding {
            name: scopes[binding].name.clone(),
            kind: scopes[binding].kind,
            source: CaptureSource::Capture(capture),
        });
        Arc::new(OuterScope { traits: scopes[id].traits(), bindings: bindings.collect() })
    }
}
