//! How long this thread has spent compiling, once something has asked.

use super::SyntaxError;
use super::parse::{self, Goal};
use crate::base::stack::StackLimit;
use crate::bytecode::Source;
use std::cell::Cell;
use std::time::{Duration, Instant};
use swc_ecma_ast::Program;

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// With the checks for early errors.
    pub parsing: Duration,
    /// With the resolving of scopes.
    pub assembling: Duration,
}

thread_local! {
    static TIMING: Cell<Option<Timing>> = const { Cell::new(None) };
}

/// The totals since the first call of this.
pub fn so_far() -> Timing {
    let timing = TIMING.get().unwrap_or_default();
    TIMING.set(Some(timing));
    timing
}

/// [`parse::with_tree`], for an `assemble` that is to be timed apart from the parse.
pub(super) fn with_tree<T>(
    source: &Source,
    goal: &Goal,
    assemble: impl FnOnce(&Program, StackLimit) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    let now = || TIMING.get().map(|_| Instant::now());
    let since = |start: Option<Instant>| start.map(|start| start.elapsed()).unwrap_or_default();
    let (start, mut assembling) = (now(), Duration::ZERO);
    let result = parse::with_tree(source, goal, |program, stack| {
        let start = now();
        let result = assemble(program, stack);
        assembling = since(start);
        result
    });
    TIMING.set(TIMING.get().map(|earlier| Timing {
        parsing: earlier.parsing + since(start).saturating_sub(assembling),
        assembling: earlier.assembling + assembling,
    }));
    result
}
