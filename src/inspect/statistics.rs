//! Where a run's time and memory went.

use super::table::align;
use crate::base::time::{Duration, Instant};
use crate::compiler::timing::{self, Timing};
use crate::runtime::Context;
use std::cell::OnceCell;
use std::fmt;

/// What a context has done since counting began. `Display` gives it as a table.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    /// This thread's time in the parser and the checks for early errors.
    pub parsing: Duration,
    /// This thread's time resolving scopes and assembling.
    pub assembling: Duration,
    /// All other time that has passed, with collecting and waiting.
    pub running: Duration,
    /// How many times the script paused for garbage to be collected, at least among young objects.
    pub collections: u64,
    /// How many times all the old objects were gone through, in one such pause or over many.
    pub full_collections: u64,
    /// The time that the pauses took together.
    pub total_pause: Duration,
    /// The time that the longest took.
    pub longest_pause: Duration,
    /// The most bytes that values took, with their garbage.
    pub peak_heap: usize,
    /// How many times a function was compiled to machine code.
    pub native_compilations: u64,
    /// The bytes of machine code that were made.
    pub native_bytes: u64,
    /// How many times machine code met a case that it had not been compiled for.
    pub failed_guards: u64,
}

#[derive(Default)]
struct Start(OnceCell<(Instant, Timing)>);

/// Counting begins with the first call of this.
pub fn so_far(cx: &Context) -> Statistics {
    let (timing, collections) = (timing::so_far(), cx.collections());
    let (start, before) = *cx.extension::<Start>().0.get_or_init(|| (Instant::now(), timing));
    let parsing = timing.parsing - before.parsing;
    let assembling = timing.assembling - before.assembling;
    let (native_compilations, native_bytes, failed_guards) = native_counts(cx);
    Statistics {
        parsing,
        assembling,
        running: start.elapsed().saturating_sub(parsing + assembling),
        collections: collections.count,
        full_collections: collections.cycles,
        total_pause: collections.total_pause,
        longest_pause: collections.longest_pause,
        peak_heap: collections.peak_bytes,
        native_compilations,
        native_bytes,
        failed_guards,
    }
}

#[cfg(native_tier)]
fn native_counts(cx: &Context) -> (u64, u64, u64) {
    let native = crate::native::statistics(cx.machine());
    (native.compilations, native.code_bytes, native.failed_guards)
}

#[cfg(not(native_tier))]
fn native_counts(_: &Context) -> (u64, u64, u64) {
    (0, 0, 0)
}

pub(super) fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1000.0)
}

fn size(bytes: u64) -> String {
    match bytes as f64 / 1024.0 {
        kibibytes @ ..1024.0 => format!("{kibibytes:.1} KiB"),
        kibibytes => format!("{:.1} MiB", kibibytes / 1024.0),
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = [
            (milliseconds(self.parsing), "parsing"),
            (milliseconds(self.assembling), "assembling"),
            (milliseconds(self.running), "running"),
            (self.collections.to_string(), "collections"),
            (self.full_collections.to_string(), "full collections"),
            (milliseconds(self.total_pause), "collecting"),
            (milliseconds(self.longest_pause), "longest pause"),
            (size(self.peak_heap as u64), "peak heap"),
            (self.native_compilations.to_string(), "native compilations"),
            (size(self.native_bytes), "native code"),
            (self.failed_guards.to_string(), "failed guards"),
        ];
        write!(
            formatter,
            "Statistics\n{}",
            align(&rows.map(|(value, name)| [value, name.into()]), 1)
        )
    }
}
