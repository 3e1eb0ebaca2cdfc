//! Readies the pages that a growing heap is about to use, on another core.
//!
//! The system takes about a microsecond to supply a page, which is a quarter of a short tool's run.

use nix::libc;
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// mimalloc fills each stretch of this size from its start, with blocks of like sizes.
const STRETCH: usize = 32 << 20;
/// How far past the last block pages are readied: a share of what has been used, within these bounds.
const LEAD: std::ops::RangeInclusive<usize> = 512 << 10..=2 << 20;
/// A heap that has used less than this is not worth a thread.
const SMALL_HEAP: usize = 3 << 20;
/// Larger blocks are often not written in full, and lie far apart.
const LARGEST_BLOCK: usize = 64 << 10;
/// The thread looks for newer requests after each so many bytes.
const STEP: usize = 128 << 10;

struct Stretch {
    /// The end of the highest block that has been seen.
    used: AtomicUsize,
    wanted: AtomicUsize,
}

/// Those of mimalloc's first reservation. Later ones share these places.
static STRETCHES: [Stretch; 32] =
    [const { Stretch { used: AtomicUsize::new(0), wanted: AtomicUsize::new(0) } }; 32];
static GROWTH: AtomicUsize = AtomicUsize::new(0);
static HAS_THREAD: OnceLock<bool> = OnceLock::new();

struct Semaphore(UnsafeCell<MaybeUninit<libc::sem_t>>);
// SAFETY: a semaphore is made to be shared.
unsafe impl Sync for Semaphore {}
static REQUESTS: Semaphore = Semaphore(UnsafeCell::new(MaybeUninit::uninit()));

/// Nothing here may allocate.
pub(super) fn note_block(start: usize, size: usize) {
    let (stretch, end) = (&STRETCHES[start / STRETCH % STRETCHES.len()], start + size);
    if size > LARGEST_BLOCK || end <= stretch.used.load(Relaxed) {
        return;
    }
    let gain = (end - stretch.used.swap(end, Relaxed)).min(STEP);
    let growth = GROWTH.fetch_add(gain, Relaxed);
    let lead = (growth / 8).clamp(*LEAD.start(), *LEAD.end());
    if growth > SMALL_HEAP
        && stretch.wanted.load(Relaxed) < end + lead * 3 / 4
        && *HAS_THREAD.get_or_init(start_thread)
    {
        stretch.wanted.store((end + lead).min(end.next_multiple_of(STRETCH)), Relaxed);
        // SAFETY: `start_thread` has initialised it.
        unsafe { libc::sem_post(REQUESTS.0.get().cast()) };
    }
}

fn start_thread() -> bool {
    let mut thread = MaybeUninit::uninit();
    // SAFETY: each call gets room for what it writes, and this runs only once.
    unsafe {
        let mut cores: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&cores), &raw mut cores);
        libc::CPU_COUNT(&cores) > 1
            && libc::sem_init(REQUESTS.0.get().cast(), 0, 0) == 0
            && libc::pthread_create(
                thread.as_mut_ptr(),
                std::ptr::null(),
                serve,
                std::ptr::null_mut(),
            ) == 0
    }
}

extern "C" fn serve(_: *mut libc::c_void) -> *mut libc::c_void {
    let mut readied = [0; STRETCHES.len()];
    loop {
        let mut is_idle = true;
        for (stretch, readied) in STRETCHES.iter().zip(&mut readied) {
            let start = stretch.used.load(Relaxed).next_multiple_of(STEP).max(*readied);
            if start < stretch.wanted.load(Relaxed) {
                (*readied, is_idle) = (start + STEP, false);
                let start = std::ptr::without_provenance_mut(start);
                // SAFETY: this changes nothing that memory holds, and only fails where there is none.
                unsafe { libc::madvise(start, STEP, libc::MADV_POPULATE_WRITE) };
            }
        }
        if is_idle {
            // SAFETY: `start_thread` has initialised it.
            unsafe { libc::sem_wait(REQUESTS.0.get().cast()) };
        }
    }
}
