//! How a program that measures its own memory has its contexts make room.

use super::{Context, Result, Stop};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_RAISED: AtomicBool = AtomicBool::new(false);
static RELIEF: OnceLock<fn() -> bool> = OnceLock::new();

/// A limit on the memory of the whole process, for a program that can measure that, as one with its
/// own allocator can. It covers what no context counts: Rust's own data, fragmentation and threads.
#[derive(Debug)]
pub struct MemoryPressure;

impl MemoryPressure {
    /// Sets, once, the function that says whether the process is back within its limit.
    pub fn set_relief(has_room: fn() -> bool) {
        RELIEF.get_or_init(|| has_room);
    }

    /// Has the next script to check its limits collect garbage and then ask the
    /// [relief](Self::set_relief). If that says no, the script is stopped. This does not allocate.
    pub fn raise() {
        IS_RAISED.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_raised() -> bool {
        IS_RAISED.load(Ordering::Relaxed)
    }
}

impl Context {
    #[cold]
    pub(super) fn relieve_pressure(&mut self) -> Result<()> {
        self.collect();
        let has_room = RELIEF.get().is_none_or(|has_room| has_room());
        IS_RAISED.store(false, Ordering::Relaxed);
        if has_room { Ok(()) } else { Err(self.stop(Stop::OutOfMemory)) }
    }
}
