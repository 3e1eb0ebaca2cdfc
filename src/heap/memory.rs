//! Allocation, and the byte counts that decide when to collect.

use super::Heap;
use gc_arena::collect::Trace;
use gc_arena::{Collect, Gc};
use std::cell::Cell;
use std::rc::Rc;

/// gc-arena's header before each value.
const HEADER_BYTES: usize = 16;
/// The least that may be allocated between two collections.
const MINIMUM_ALLOWANCE: usize = 1 << 20;
/// A heap this small is marked from the processor's cache, so it can be collected twice as often.
const SMALL_HEAP: usize = 8 << 20;
/// How many calls and back edges pass between two polls.
const POLL_INTERVAL: i64 = 1000;
/// A whole interval of scans this long takes a few milliseconds.
const MAX_UNNOTED_SCAN: usize = 4096;

thread_local! {
    /// What the collection under way has reached. Tracing has no other way to report it.
    static MARKED_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// A type that lives on the heap.
///
/// # Safety
/// `trace` must visit every pointer that will be read again, unless the heap's `forget_dead` clears
/// it. `Drop` must not follow any pointer into the heap.
pub unsafe trait Traced<'gc> {
    fn trace(&self, tracer: &mut impl Trace<'gc>);

    /// Memory that this owns beyond its own size.
    #[inline(always)]
    fn owned_bytes(&self) -> usize {
        0
    }
}

#[repr(transparent)]
struct Counted<T>(T);

// SAFETY: `Traced` makes the same promises.
unsafe impl<'gc, T: Traced<'gc>> Collect<'gc> for Counted<T> {
    #[inline]
    fn trace<C: Trace<'gc>>(&self, tracer: &mut C) {
        let bytes = HEADER_BYTES + size_of::<T>() + self.0.owned_bytes();
        MARKED_BYTES.set(MARKED_BYTES.get() + bytes);
        self.0.trace(tracer);
    }
}

/// Memory with many owners, which counts as live until the last of them drops this.
pub struct Claim {
    bytes: Cell<usize>,
    total: Rc<Cell<usize>>,
}

impl Claim {
    pub fn grow(&self, memory: &Memory, bytes: usize) {
        memory.charge(bytes);
        self.bytes.update(|own| own + bytes);
        self.total.update(|total| total + bytes);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.total.update(|total| total - self.bytes.get());
    }
}

pub struct Memory {
    /// Work left before the next poll, which is due once this is negative.
    pub countdown: Cell<i64>,
    /// Bytes left before a collection, which is due once this is negative.
    allowance: Cell<isize>,
    /// What `countdown` would be if no work had been done since it was last reset.
    countdown_start: Cell<i64>,
    /// What `live` and `allowance` add up to when the allowance is spent.
    threshold: Cell<usize>,
    live: Cell<usize>,
    /// The bytes of all [`Claim`]s.
    claimed: Rc<Cell<usize>>,
    pub limit: Cell<usize>,
    /// For testing: a collection is due at every safepoint.
    always_collect: Cell<bool>,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            countdown: Cell::new(POLL_INTERVAL),
            allowance: Cell::new(MINIMUM_ALLOWANCE as isize),
            countdown_start: Cell::new(POLL_INTERVAL),
            threshold: Cell::new(MINIMUM_ALLOWANCE),
            live: Cell::new(0),
            claimed: Rc::default(),
            limit: Cell::new(usize::MAX),
            always_collect: Cell::new(false),
        }
    }
}

impl Memory {
    /// Counts memory that was allocated on behalf of a heap value.
    #[inline]
    pub fn charge(&self, bytes: usize) {
        self.allowance.set(self.allowance.get().saturating_sub_unsigned(bytes));
        if self.is_collection_due() {
            self.request_poll();
        }
    }

    /// Makes the next call or back edge poll, without counting as work.
    pub fn request_poll(&self) {
        self.countdown_start.update(|start| start - self.countdown.replace(-1) - 1);
    }

    /// Brings the next poll forward by this many calls or back edges, without counting as work.
    pub fn hasten_poll(&self, steps: u8) {
        self.countdown.update(|left| left - i64::from(steps));
        self.countdown_start.update(|start| start - i64::from(steps));
    }

    /// Brings the next poll forward for a pass over this many units or keys, which nothing can interrupt.
    #[inline]
    pub fn note_scan(&self, units: usize) {
        if units > MAX_UNNOTED_SCAN {
            self.request_poll();
        }
    }

    /// The most that one temporary or one lazy allocation may take, since it is checked only later.
    pub fn leeway(&self) -> usize {
        self.limit.get() / 2
    }

    /// Whether so much was allocated with no chance to collect that the limit has lost its meaning.
    pub fn is_overdrawn(&self) -> bool {
        let allowed = self.limit.get().saturating_add(self.leeway().max(MINIMUM_ALLOWANCE));
        self.in_use() > allowed
    }

    /// Restarts the countdown, and gives the work done since it last started.
    pub fn restart_countdown(&self) -> u64 {
        let interval = if self.always_collect.get() { -1 } else { POLL_INTERVAL };
        (self.countdown_start.replace(interval) - self.countdown.replace(interval)) as u64
    }

    #[inline(always)]
    pub fn is_collection_due(&self) -> bool {
        self.allowance.get() < 0
    }

    /// The bytes that survived the last collection.
    pub fn live(&self) -> usize {
        self.live.get()
    }

    /// Live bytes, and all that has been allocated since they were counted.
    pub fn in_use(&self) -> usize {
        self.threshold.get().saturating_add_signed(self.allowance.get().saturating_neg())
    }

    pub fn collect_at_every_safepoint(&self) {
        self.always_collect.set(true);
        self.allowance.set(-1);
        self.request_poll();
    }

    pub fn claim(&self, bytes: usize) -> Rc<Claim> {
        self.charge(bytes);
        self.claimed.update(|total| total + bytes);
        Rc::new(Claim { bytes: bytes.into(), total: self.claimed.clone() })
    }

    pub(super) fn finish_marking(&self, root_bytes: usize) {
        self.live.set(MARKED_BYTES.replace(0) + root_bytes);
    }

    /// Sets the next collection for when nearly as much has been allocated again as is live now, or
    /// half as much in a small heap.
    pub fn finish_sweeping(&self) {
        let live = self.live.get() + self.claimed.get();
        let limit = self.limit.get();
        let room = limit.saturating_sub(live).max(limit / 8);
        let allowance = match self.always_collect.get() {
            true => -1,
            false => {
                live.saturating_sub((live / 2).min(SMALL_HEAP / 2)).max(MINIMUM_ALLOWANCE).min(room)
                    as isize
            }
        };
        self.live.set(live);
        self.threshold.set(live.saturating_add_signed(allowance));
        self.allowance.set(allowance);
    }
}

impl<'gc> Heap<'gc> {
    /// Moves a value to the heap. The caller charges for whatever the value owns.
    #[inline(always)]
    pub fn allocate<T: Traced<'gc> + 'gc>(&self, value: T) -> Gc<'gc, T> {
        // Too small to bring the next poll forward: it comes soon enough.
        self.memory.allowance.update(|left| left - (HEADER_BYTES + size_of::<T>()) as isize);
        // SAFETY: `Counted` is transparent.
        unsafe { Gc::cast(Gc::new(self.mutation, Counted(value))) }
    }
}
