//! How long this thread has spent compiling, once something has asked.

use crate::base::time::{Duration, Instant};
use std::cell::Cell;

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

/// Counts the time that `work` takes, but for what it counts as assembling.
pub(super) fn as_parsing<T>(work: impl FnOnce() -> T) -> T {
    timed(work, |before, after, elapsed| {
        after.parsing += elapsed.saturating_sub(after.assembling - before.assembling);
    })
}

pub(super) fn as_assembling<T>(work: impl FnOnce() -> T) -> T {
    timed(work, |_, after, elapsed| after.assembling += elapsed)
}

fn timed<T>(work: impl FnOnce() -> T, add: fn(Timing, &mut Timing, Duration)) -> T {
    let start = TIMING.get().map(|before| (before, Instant::now()));
    let result = work();
    if let Some((before, start)) = start {
        let mut after = so_far();
        add(before, &mut after, start.elapsed());
        TIMING.set(Some(after));
    }
    result
}
