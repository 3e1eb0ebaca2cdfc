//! The byte counts that decide when to collect, how much at a time, and how large the nursery is.
//!
//! No clock has a say, so a script collects at the same places each time that it runs.

use super::nursery::{CHUNK_BYTES, Nursery};
use std::cell::Cell;
use std::ptr::NonNull;
use std::rc::Rc;

const FIRST_NURSERY: usize = 256 << 10;
/// A nursery of this size stays in the processor's cache. It grows further only if that lets more die.
const CACHED_NURSERY: usize = 1 << 20;
const MAX_NURSERY: usize = 16 << 20;
/// The nursery shrinks if more than this survives, since that is what a pause is made of.
const MAX_PROMOTED: usize = 2 << 20;
/// The least that the old generation may grow by between two cycles.
const MIN_GROWTH: usize = 1 << 20;
/// An old generation this small is collected in one pause, from the processor's cache.
const SMALL_HEAP: usize = 4 << 20;
/// Marking is paced to end before the old generation has grown by this fraction, and so is sweeping.
const GROWTH_DIVISOR: usize = 4;
/// The fewest things that a slice marks or sweeps, and the most.
const SLICE: std::ops::RangeInclusive<usize> = 4_000..=60_000;
/// How many calls and back edges pass between two polls. It is prime, so that the polls do not keep
/// falling on the same step of a loop's round.
const POLL_INTERVAL: i64 = 1009;
/// A whole interval of scans this long takes a few milliseconds.
const MAX_UNNOTED_SCAN: usize = 4096;

/// For testing: everything young moves at every safepoint, and what it leaves is poisoned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stress {
    /// A whole cycle follows, which frees whatever is not rooted.
    Cycles,
    /// A very small slice follows, and each cycle checks that no pointer has escaped the barrier.
    Slices,
}

/// Where the old generation's cycle is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Resting,
    Marking,
    Sweeping,
}

/// What emptying the nursery has moved.
#[derive(Default)]
pub(super) struct Survivors {
    pub(super) bytes: usize,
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
    pub(super) nursery: Nursery,
    /// What `countdown` would be if no work had been done since it was last reset.
    countdown_start: Cell<i64>,
    /// Bytes left before a collection, which is due once this is negative.
    allowance: Cell<isize>,
    /// What the allowance starts at.
    nursery_size: Cell<usize>,
    /// Bytes allocated outside the nursery since it was last emptied, for things of either age.
    charged: Cell<usize>,
    /// The old generation with its garbage, and how much of that the latest collection added.
    old: Cell<usize>,
    growth: Cell<usize>,
    /// What this cycle has marked, and then what has been added since marking ended.
    marked: Cell<usize>,
    added: Cell<usize>,
    live: Cell<usize>,
    cycles: Cell<u64>,
    /// The bytes of all [`Claim`]s.
    claimed: Rc<Cell<usize>>,
    pub limit: Cell<usize>,
    stress: Cell<Option<Stress>>,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            countdown: Cell::new(POLL_INTERVAL),
            nursery: Nursery::default(),
            countdown_start: Cell::new(POLL_INTERVAL),
            allowance: Cell::new(FIRST_NURSERY as isize),
            nursery_size: Cell::new(FIRST_NURSERY),
            charged: Cell::new(0),
            old: Cell::new(0),
            growth: Cell::new(0),
            marked: Cell::new(0),
            added: Cell::new(0),
            live: Cell::new(0),
            cycles: Cell::new(0),
            claimed: Rc::default(),
            limit: Cell::new(usize::MAX),
            stress: Cell::new(None),
        }
    }
}

impl Memory {
    /// Takes `size` bytes of the nursery, which must be padded.
    #[inline(always)]
    pub(super) fn allocate_young(&self, size: usize) -> NonNull<u8> {
        self.nursery.bump(size).unwrap_or_else(|| self.take_chunk(size))
    }

    /// `allocate_young`, unless a collection is long overdue. Whatever has gone on for so long with
    /// no safepoint is building something large, which had better be old than be copied.
    #[inline(always)]
    pub(super) fn try_allocate_young(&self, size: usize) -> Option<NonNull<u8>> {
        self.nursery.bump(size).or_else(|| {
            let is_overdue = self.nursery.taken_bytes() > self.nursery_size.get() + CACHED_NURSERY;
            (!is_overdue).then(|| self.take_chunk(size))
        })
    }

    #[cold]
    #[inline(never)]
    fn take_chunk(&self, size: usize) -> NonNull<u8> {
        self.hasten_collection(CHUNK_BYTES);
        self.nursery.bump_in_next_chunk(size)
    }

    /// Counts memory that was allocated on behalf of a heap value.
    #[inline]
    pub fn charge(&self, bytes: usize) {
        self.charged.update(|charged| charged.saturating_add(bytes));
        self.hasten_collection(bytes);
    }

    /// Brings the next collection forward, as allocating so many bytes would.
    #[inline]
    pub(super) fn hasten_collection(&self, bytes: usize) {
        self.allowance.update(|left| left.saturating_sub_unsigned(bytes));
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
        self.in_use() > self.limit.get().saturating_add(self.leeway().max(MIN_GROWTH))
    }

    /// Restarts the countdown, and gives the work done since it last started.
    pub fn restart_countdown(&self) -> u64 {
        let interval = if self.stress().is_some() { -1 } else { POLL_INTERVAL };
        (self.countdown_start.replace(interval) - self.countdown.replace(interval)) as u64
    }

    #[inline(always)]
    pub fn is_collection_due(&self) -> bool {
        self.allowance.get() < 0
    }

    /// The bytes that survived the old generation's last cycle.
    pub fn live(&self) -> usize {
        self.live.get()
    }

    /// Live bytes, and all that has been allocated since they were counted and may still be there.
    pub fn in_use(&self) -> usize {
        let young = self.nursery.taken_bytes() - self.nursery.unused_bytes();
        (self.old.get() + young).saturating_add(self.charged.get())
    }

    /// How many cycles the old generation has been through.
    pub fn cycles(&self) -> u64 {
        self.cycles.get()
    }

    pub fn collect_at_every_safepoint(&self, stress: Stress) {
        self.stress.set(Some(stress));
        self.allowance.set(-1);
        self.request_poll();
    }

    pub(super) fn stress(&self) -> Option<Stress> {
        self.stress.get()
    }

    pub fn claim(&self, bytes: usize) -> Rc<Claim> {
        self.charge(bytes);
        self.claimed.update(|total| total + bytes);
        Rc::new(Claim { bytes: bytes.into(), total: self.claimed.clone() })
    }

    /// `freed_bytes` is what the things that died young had been charged for.
    pub(super) fn finish_scavenging(&self, survivors: Survivors, freed_bytes: usize) {
        let growth = survivors.bytes + self.charged.take().saturating_sub(freed_bytes);
        self.growth.set(growth);
        self.old.update(|old| old + growth);
        self.added.update(|added| added + growth);
        if self.is_collection_due() {
            self.nursery_size.set(self.next_nursery_size(survivors.bytes));
        }
        let (size, is_stressed) = (self.nursery_size.get(), self.stress().is_some());
        self.nursery.empty(size + CHUNK_BYTES, is_stressed || cfg!(debug_assertions));
        self.allowance.set(if is_stressed { -1 } else { size as isize });
    }

    fn next_nursery_size(&self, promoted: usize) -> usize {
        let size = self.nursery_size.get();
        let wanted = if promoted > MAX_PROMOTED {
            size / promoted.div_ceil(MAX_PROMOTED / 8) * 8
        } else if size < CACHED_NURSERY || (size / 64..MAX_PROMOTED / 2).contains(&promoted) {
            size * 2
        } else if promoted < size / 512 {
            size - size / 8
        } else {
            size
        };
        // The nursery is kept in proportion to the rest, and to the limit.
        let most = self.old.get().clamp(CACHED_NURSERY, MAX_NURSERY);
        let wanted = wanted.clamp(CACHED_NURSERY.min(size * 2), most);
        wanted.min(self.limit.get() / 16).max(2 * CHUNK_BYTES)
    }

    pub(super) fn shrink_nursery(&self) {
        self.nursery_size.update(|size| size.min(FIRST_NURSERY));
    }

    fn is_cycle_due(&self) -> bool {
        let live = self.live.get();
        self.old.get() > live + (live / 2).max(MIN_GROWTH)
    }

    /// Whether the old generation should be collected now, in one pause.
    pub(super) fn needs_whole_cycle(&self, phase: Phase) -> bool {
        let (old, limit) = (self.old.get(), self.limit.get());
        match self.stress() {
            Some(Stress::Cycles) => true,
            _ if self.live() > limit || old > limit.max(self.live() + limit / 8) => true,
            Some(Stress::Slices) => false,
            None => phase == Phase::Resting && old < SMALL_HEAP && self.is_cycle_due(),
        }
    }

    /// How many of the old generation's `things` to mark or sweep now, if any.
    pub(super) fn next_slice(&self, phase: Phase, things: usize) -> Option<usize> {
        if self.stress().is_some() {
            // Enough to outrun what a script adds.
            return Some(4 + things / 128 + self.growth.get() / 16);
        } else if phase == Phase::Resting && !self.is_cycle_due() {
            return None;
        }
        let share = (self.growth.get() * GROWTH_DIVISOR) as f64 / self.old.get() as f64;
        let due = (things as f64 * share) as usize;
        // Only a script that allocates much at one stroke has to wait for more than the usual most.
        let most = SLICE.end() * self.growth.get().div_ceil(2 * MAX_PROMOTED).max(1);
        Some(due.clamp(*SLICE.start(), most))
    }

    pub(super) fn count_marked(&self, bytes: usize) {
        self.marked.update(|marked| marked + bytes);
    }

    pub(super) fn finish_marking(&self, root_bytes: usize) {
        self.count_marked(root_bytes);
        self.added.set(0);
    }

    pub(super) fn finish_sweeping(&self) {
        self.live.set(self.marked.take() + self.claimed.get());
        self.old.set(self.live.get() + self.added.get());
        self.cycles.update(|cycles| cycles + 1);
    }
}
