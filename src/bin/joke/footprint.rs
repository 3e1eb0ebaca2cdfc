//! Holding the whole process to `--max-memory`, whichever thread or library the memory is for.
//!
//! A context counts only its own heap. The allocator tells this file how much is asked of it, and
//! before that could fill the room that is left, this asks the system what the process really holds.

use crate::allocator;
use joke::tools::MemoryPressure;
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The engine's own tables and stacks, and garbage that awaits collection, come on top of the limit.
const LEAST_ALLOWANCE: usize = 24 << 20;
const SHORTEST_INTERVAL: usize = 256 << 10;
/// Each thread has its own count, so together they may be this much late for each.
const LONGEST_INTERVAL: usize = 32 << 20;

/// Past this, scripts are asked to make room or stop.
static CEILING: AtomicUsize = AtomicUsize::new(usize::MAX);

thread_local! {
    /// How much this thread may allocate before it looks again.
    static CREDIT: Cell<isize> = const { Cell::new(4 * SHORTEST_INTERVAL as isize) };
}

pub fn set_limit(bytes: usize) {
    CEILING.store(bytes.saturating_add(LEAST_ALLOWANCE.max(bytes / 3)), Ordering::Relaxed);
    MemoryPressure::set_relief(make_room);
}

pub fn note_allocation(bytes: usize) {
    CREDIT.set(CREDIT.get().wrapping_sub_unsigned(bytes));
    if CREDIT.get() < 0 {
        look(bytes);
    }
}

/// Nothing here may allocate. The system does not count the `coming` bytes until they are written.
#[cold]
#[inline(never)]
fn look(coming: usize) {
    let (ceiling, held) = (CEILING.load(Ordering::Relaxed), held().unwrap_or(0));
    let room = ceiling.saturating_sub(held.saturating_add(coming));
    CREDIT.set((room / 4).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL) as isize);
    if held > ceiling.saturating_add(ceiling / 2) {
        // The script is in a step that nothing interrupts.
        allocator::give_up("joke: the script passed its memory limit\n");
    } else if held > ceiling {
        MemoryPressure::raise();
    }
}

/// Says whether enough is free now that a collection has run, so that the next is not due at once.
fn make_room() -> bool {
    allocator::release_free_memory();
    held().is_none_or(|held| held < CEILING.load(Ordering::Relaxed) / 16 * 15)
}

/// The resident bytes that are not those of files. Of these systems only Linux tells.
#[cfg(unix)]
fn held() -> Option<usize> {
    use std::io::Read;
    let mut text = [0; 128];
    let length = std::fs::File::open("/proc/self/statm").ok()?.read(&mut text).ok()?;
    let mut pages =
        str::from_utf8(&text[..length]).ok()?.split(' ').skip(1).flat_map(str::parse::<usize>);
    Some(pages.next()?.saturating_sub(pages.next()?) * allocator::page_size())
}

#[cfg(windows)]
fn held() -> Option<usize> {
    let counts = winsafe::HPROCESS::GetCurrentProcess().GetProcessMemoryInfo().ok()?;
    // The first includes the pages of files, and the second those that have never been touched.
    Some(counts.WorkingSetSize.min(counts.PrivateUsage))
}
