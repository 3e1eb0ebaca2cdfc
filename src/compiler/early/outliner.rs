//! Finds the names that each function takes from outside, on the way through the early errors.
//!
//! A use is *pending* until a scope that declares its name closes. Those still pending as a function
//! closes are its free names.

use super::scopes::{Declarations, Scopes};
use crate::compiler::outline::{Deferral, FreeName, Needs, Outline, Outlines};
use crate::compiler::parse::location;
use swc_atoms::Atom;
use swc_common::{BytePos, Span};

/// Deep nesting passes over the same uses again and again. Past this many for each byte of source,
/// nothing is deferred, and the scope pass applies its own limit.
const STEPS_PER_BYTE: usize = 8;
/// The index of the name `arguments`.
pub const ARGUMENTS: usize = 0;

#[derive(Default)]
pub struct Outliner {
    deferral: Deferral,
    /// Zero if nothing is to be deferred.
    steps_left: usize,
    pub pending: Vec<FreeName>,
    /// Those of the innermost function so far.
    pub needs: Needs,
    /// The end of a function that is called where it is written.
    pub called_at_once: BytePos,
    outlines: Outlines,
}

impl Outliner {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.steps_left > 0
    }
}

/// How things stood as a function opened.
pub struct Opening {
    pending: usize,
    outlines: usize,
    outer_needs: Needs,
    called_at_once: BytePos,
}

/// What closing a function needs to know of it.
pub struct Closing {
    pub is_arrow: bool,
    pub is_strict: bool,
    /// Absent for a constructor or a concise arrow, which cannot be deferred.
    pub body: Option<Span>,
}

impl Scopes<'_> {
    pub fn start_outlining(&mut self, deferral: Deferral, text_length: usize) {
        self.outliner.deferral = deferral;
        self.outliner.steps_left = (text_length + 1) * STEPS_PER_BYTE;
        self.index(&"arguments".into());
    }

    #[inline]
    pub fn note_use(&mut self, name: &Atom, is_assigned: bool) {
        if !self.outliner.is_on() {
            return;
        }
        let index = self.index(name);
        if index == ARGUMENTS {
            self.outliner.needs |= Needs::ARGUMENTS;
        }
        let (known, pending) = (&mut self.declarations[index], &mut self.outliner.pending);
        if known.lexical.scope.max(known.variable) >= self.current.function {
            return;
        }
        let (free, position) = (FreeName::new(index, is_assigned), known.pending_at as usize);
        match pending.get_mut(position) {
            Some(same) if position >= self.current.pending_mark && same.index() == index => {
                same.0 |= free.0;
            }
            _ => {
                known.pending_at = pending.len() as u32;
                pending.push(free);
            }
        }
    }

    /// Resolves the current scope's uses with what it has declared so far. Parameters cannot see
    /// what the body goes on to declare.
    pub fn resolve_uses(&mut self) {
        let scope = self.current;
        let is_function = scope.number == scope.function;
        let caught = scope.catch_parameter.and_then(|name| self.indexes.get(name).copied());
        self.drop_pending(scope.pending_mark, |index, known| {
            known.lexical.scope == scope.number
                || (is_function && known.variable >= scope.number)
                || caught == Some(index)
        });
        self.current.pending_mark = self.outliner.pending.len();
    }

    /// Drops repeats too.
    fn drop_pending(&mut self, from: usize, is_resolved: impl Fn(usize, &Declarations) -> bool) {
        let Outliner { pending, steps_left, .. } = &mut self.outliner;
        if *steps_left == 0 {
            return;
        }
        *steps_left = steps_left.saturating_sub(pending.len() - from);
        let mut end = from;
        for position in from..pending.len() {
            let free = pending[position];
            let known = &mut self.declarations[free.index()];
            let earlier = known.pending_at as usize;
            if is_resolved(free.index(), known) {
                continue;
            } else if (from..end).contains(&earlier) && pending[earlier].index() == free.index() {
                pending[earlier].0 |= free.0;
            } else {
                (known.pending_at, pending[end]) = (end as u32, free);
                end += 1;
            }
        }
        pending.truncate(end);
    }

    pub fn open_function(&mut self) -> Opening {
        let outliner = &mut self.outliner;
        Opening {
            pending: outliner.pending.len(),
            outlines: outliner.outlines.functions.len(),
            outer_needs: std::mem::take(&mut outliner.needs),
            called_at_once: outliner.called_at_once,
        }
    }

    pub fn close_function(&mut self, opening: Opening, closing: Closing) {
        let Closing { is_arrow, is_strict, body } = closing;
        self.drop_pending(opening.pending, |index, _| index == ARGUMENTS && !is_arrow);
        let outliner = &mut self.outliner;
        let needs = outliner.needs;
        outliner.needs = opening.outer_needs | if is_arrow { needs } else { needs & Needs::EVAL };
        let body = body.filter(|body| outliner.is_on() && body.hi != opening.called_at_once);
        let Some(body) = body.map(location).map(|body| body.start..body.end) else { return };
        if !outliner.deferral.defers(body.len()) {
            return;
        }
        let Outlines { functions, free, .. } = &mut outliner.outlines;
        if !outliner.deferral.looks_inside(body.len()) {
            functions.truncate(opening.outlines);
            free.truncate(functions.last().map_or(0, |last| last.free.end as usize));
        }
        let first = free.len() as u32;
        free.extend_from_slice(&outliner.pending[opening.pending..]);
        functions.push(Outline { body, free: first..free.len() as u32, needs, is_strict });
    }

    /// Absent if nothing is deferred.
    pub fn into_outlines(self) -> Option<Outlines> {
        if !self.outliner.is_on() || self.outliner.outlines.functions.is_empty() {
            return None;
        }
        // Most names are free in no function, so the others are numbered afresh.
        let (mut outlines, mut numbers) = (self.outliner.outlines, vec![None; self.indexes.len()]);
        let mut count = 0;
        for free in &mut outlines.free {
            let number = *numbers[free.index()].get_or_insert_with(|| {
                count += 1;
                count - 1
            });
            *free = FreeName::new(number, free.is_assigned());
        }
        outlines.names.resize(count, Atom::default());
        for (name, index) in self.indexes {
            if let Some(number) = numbers[index] {
                outlines.names[number] = name;
            }
        }
        // The check reads some operands from right to left.
        outlines.functions.sort_unstable_by_key(|outline| outline.body.end);
        outlines.functions.shrink_to_fit();
        outlines.free.shrink_to_fit();
        Some(outlines)
    }
}
