//! The count of bytes in use, and the countdowns to the next poll and the next collection.

use super::nursery::{CHUNK_BYTES, Nursery};
use super::pacing::{FIRST_NURSERY, Pacing, Phase, Scavenge, Step, Stress};
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;

/// How far a limit on the nursery, or on all memory, may be passed before that is acted on.
const GRACE: usize = 1 << 20;
/// How many calls and back edges pass between two polls. It is prime, so that the polls do not keep
/// falling on the same step of a loop's round.
const POLL_INTERVAL: i64 = 1009;
/// A whole interval of scans this long takes a few milliseconds.
const MAX_UNNOTED_SCAN: usize = 4096;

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
    /// Bytes allocated outside the nursery since it was last emptied, for things of either age.
    charged: Cell<usize>,
    pacing: RefCell<Pacing>,
    /// The bytes of all [`Claim`]s.
    claimed: Rc<Cell<usize>>,
    pub limit: Cell<usize>,
    /// Called when a cycle has left far less in use than there was.
    pub after_shrinking: Cell<Option<fn()>>,
    stress: Cell<Option<Stress>>,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            countdown: Cell::new(POLL_INTERVAL),
            nursery: Nursery::default(),
            countdown_start: Cell::new(POLL_INTERVAL),
            allowance: Cell::new(FIRST_NURSERY as isize),
            charged: Cell::new(0),
            pacing: RefCell::default(),
            claimed: Rc::default(),
            limit: Cell::new(usize::MAX),
            after_shrinking: Cell::new(None),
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
        self.nursery.bump(size).or_else(|| self.try_to_take_chunk(size))
    }

    #[inline(never)]
    fn try_to_take_chunk(&self, size: usize) -> Option<NonNull<u8>> {
        let is_overdue = self.nursery.taken_bytes() > self.pacing.borrow().nursery + GRACE;
        (!is_overdue).then(|| self.take_chunk(size))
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
        self.in_use() > self.limit.get().saturating_add(self.leeway().max(GRACE))
    }

    /// Makes up for a safepoint that is about to come, and is no part of the script's work.
    pub fn refund_safepoint(&self) {
        self.countdown.update(|left| left + 1);
    }

    /// Has a poll fall on the last of this many units of work, if none is due sooner.
    pub fn poll_within(&self, units: u64) {
        let excess = (self.countdown.get() + 1).saturating_sub_unsigned(units.max(1)).max(0);
        self.countdown.update(|left| left - excess);
        self.countdown_start.update(|start| start - excess);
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
        self.pacing.borrow().live
    }

    /// Live bytes, and all that has been allocated since they were counted and may still be there.
    pub fn in_use(&self) -> usize {
        let young = self.nursery.taken_bytes() - self.nursery.unused_bytes();
        (self.pacing.borrow().old + young).saturating_add(self.charged.get())
    }

    /// If there is collecting to do while a script is idle: a count that changes unless it is.
    pub fn idle_work(&self) -> Option<u64> {
        let pacing = self.pacing.borrow();
        pacing.has_idle_work().then(|| pacing.since_idle / GRACE as u64)
    }

    /// How many cycles the old generation has been through.
    pub fn cycles(&self) -> u64 {
        self.pacing.borrow().cycles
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

    pub(super) fn finish_scavenging(&self, scavenge: Scavenge) {
        let mut pacing = self.pacing.borrow_mut();
        pacing.note_scavenge(scavenge, self.charged.take(), self.allowance.get());
        pacing.nursery = pacing.nursery.min(self.limit.get() / 16).max(2 * CHUNK_BYTES);
        let should_poison = self.stress().is_some() || cfg!(debug_assertions);
        self.nursery.empty(pacing.nursery + CHUNK_BYTES, should_poison);
    }

    /// Ends a collection.
    pub(super) fn renew_allowance(&self, phase: Phase) {
        let allowance = self.pacing.borrow_mut().next_allowance(phase);
        self.allowance.set(if self.stress().is_some() { -1 } else { allowance as isize });
    }

    pub(super) fn shrink_nursery(&self) {
        self.pacing.borrow_mut().shrink_nursery();
    }

    /// What to do now about an old generation of so many `things`.
    pub(super) fn next_step(&self, phase: Phase, things: usize) -> Step {
        self.pacing.borrow().next_step(phase, things, self.limit.get(), self.stress())
    }

    pub(super) fn count_marked(&self, bytes: usize) {
        self.pacing.borrow_mut().marked += bytes;
    }

    pub(super) fn finish_marking(&self, root_bytes: usize) {
        self.pacing.borrow_mut().finish_marking(root_bytes);
    }

    pub(super) fn finish_sweeping(&self) {
        let has_shrunk = self.pacing.borrow_mut().finish_sweeping(self.claimed.get());
        if let Some(hook) = self.after_shrinking.get().filter(|_| has_shrunk) {
            hook();
        }
    }
}
