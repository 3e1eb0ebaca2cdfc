//! How large the nursery is, when a cycle of the old generation starts, and how long its slices are.
//!
//! No clock has a say, so a script collects at the same places each time that it runs.

const MIB: usize = 1 << 20;

pub(super) const FIRST_NURSERY: usize = MIB / 4;
/// A nursery of this size stays in the processor's cache. It grows further only to let more die.
const CACHED_NURSERY: usize = MIB / 2;
/// What it grows to for a script that mostly stores into old objects.
const LOGGING_NURSERY: usize = 4 * MIB;
const MAX_NURSERY: usize = 12 * MIB;
/// The nursery shrinks if more than this survives, since that is what a pause is made of.
const MAX_PROMOTED: usize = 4 * MIB;
/// The same during a cycle, when the pause has a slice in it too.
const MAX_PROMOTED_IN_CYCLE: usize = MIB;
/// Between two cycles the old generation may grow by half, and by this much more, as effort has it.
const GROWTH: std::ops::RangeInclusive<usize> = MIB..=16 * MIB;
const MAX_EFFORT: usize = 160 * MIB;
/// After a cycle that frees little it may grow further, by up to this.
const MAX_RESPITE: usize = 24 * MIB;
/// An old generation of no more things and bytes than these is collected in one pause.
const SMALL_HEAP: (usize, usize) = (120_000, 32 * MIB);
/// This many things are swept in one pause, if they lie in order.
pub(super) const SHORT_SWEEP: usize = 800_000;
/// A slice marks or sweeps one thing for each so many bytes that the old generation has gained.
const BYTES_PER_STEP: usize = 14;
pub(super) const USUAL_SLICE: usize = MAX_PROMOTED_IN_CYCLE / BYTES_PER_STEP;
const MIN_SLICE: usize = 8_000;
/// A cycle starts anyway once this many times the old generation's size has been allocated. That
/// finds what a script has let go of, although it keeps nothing new.
const PATIENCE: std::ops::RangeInclusive<u64> = 16..=1024;
/// The host is told when a cycle leaves this much less than there was, and under a quarter of it.
const NOTABLE_SHRINKAGE: usize = 16 * MIB;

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

pub(super) enum Step {
    Nothing,
    /// Mark or sweep so many things.
    Slice(usize),
    WholeCycle,
}

/// What emptying the nursery has come to, in bytes.
pub(super) struct Scavenge {
    pub(super) promoted: usize,
    /// What the things that died had been charged for.
    pub(super) freed: usize,
    /// What the barrier's log counted as.
    pub(super) logged: usize,
    /// The roots that every collection has to go through.
    pub(super) roots: usize,
}

/// All sizes are in bytes.
pub(super) struct Pacing {
    pub(super) nursery: usize,
    /// What may be allocated between two collections: the nursery's size, or less during a cycle.
    allowance: usize,
    least_allowance: usize,
    /// The old generation with its garbage, and the most that it has been since it last shrank.
    pub(super) old: usize,
    peak: usize,
    /// What the latest collection added to it, and all that has been added since marking ended.
    growth: usize,
    added: usize,
    pub(super) marked: usize,
    pub(super) live: usize,
    pub(super) cycles: u64,
    /// What has been promoted lately. The more that is, the more memory is spent to save time, so
    /// that a short script stays small and a busy one gets fast.
    effort: usize,
    /// All that has been allocated since the last cycle, and how many times `old` that may reach.
    allocated: u64,
    patience: u64,
    /// All that has been allocated since a cycle was last started without being due.
    pub(super) since_idle: u64,
    is_in_cycle: bool,
    /// Whether the last cycle freed under a quarter, as while a program is loading.
    was_fruitless: bool,
}

impl Default for Pacing {
    fn default() -> Self {
        Self {
            nursery: FIRST_NURSERY,
            allowance: FIRST_NURSERY,
            least_allowance: FIRST_NURSERY,
            old: 0,
            peak: 0,
            growth: 0,
            added: 0,
            marked: 0,
            live: 0,
            cycles: 0,
            effort: 0,
            allocated: 0,
            since_idle: 0,
            is_in_cycle: false,
            was_fruitless: false,
            patience: *PATIENCE.start(),
        }
    }
}

impl Pacing {
    /// `charged` is what was allocated outside the nursery, and `left` what remained of the allowance.
    pub(super) fn note_scavenge(&mut self, scavenge: Scavenge, charged: usize, left: isize) {
        let Scavenge { promoted, freed, logged, roots } = scavenge;
        let growth = promoted + charged.saturating_sub(freed);
        self.growth = growth;
        self.old += growth;
        self.added += growth;
        self.peak = self.peak.max(self.old);
        self.effort = (self.effort + promoted).min(MAX_EFFORT);
        let allocated = self.allowance.saturating_add_signed(left.saturating_neg()) as u64;
        self.allocated += allocated;
        self.since_idle += allocated;
        if left < 0 && self.allowance == self.nursery {
            self.resize_nursery(promoted);
        }
        // Otherwise a long queue of jobs would take quadratic time.
        self.least_allowance = CACHED_NURSERY.max(roots);
        // The same objects would probably be logged again, each time.
        self.nursery = self.nursery.max(roots).max((2 * logged).min(LOGGING_NURSERY));
    }

    /// Learns from how much of a full nursery has survived.
    fn resize_nursery(&mut self, promoted: usize) {
        let size = self.nursery;
        let wanted = if promoted > MAX_PROMOTED {
            size / promoted.div_ceil(MAX_PROMOTED / 8) * 8
        } else if promoted > size / 128 {
            if promoted < MAX_PROMOTED / 2 { size * 2 } else { size }
        } else if promoted < size / 1024 {
            self.effort -= self.effort / 64;
            size - size / 16
        } else {
            size
        };
        self.nursery = wanted.min(self.effort / 2).clamp(CACHED_NURSERY, MAX_NURSERY);
    }

    pub(super) fn shrink_nursery(&mut self) {
        (self.nursery, self.effort, self.since_idle) = (FIRST_NURSERY, 0, 0);
    }

    pub(super) fn next_allowance(&mut self, phase: Phase) -> usize {
        self.is_in_cycle = phase != Phase::Resting;
        self.allowance = match phase {
            Phase::Resting => self.nursery,
            _ => {
                let excess = self.growth.div_ceil(MAX_PROMOTED_IN_CYCLE / 8).max(4);
                (self.allowance / excess * 8).max(self.least_allowance).min(self.nursery)
            }
        };
        self.allowance
    }

    fn is_cycle_due(&self) -> bool {
        let slack = (self.effort / 8).clamp(*GROWTH.start(), *GROWTH.end());
        let more = if self.was_fruitless { (self.live / 4 * 3).min(MAX_RESPITE) } else { 0 };
        self.old > self.live + self.live / 2 + more + slack
            || self.allocated / self.patience > self.old.max(8 * MIB) as u64
    }

    /// Whether there is a cycle to finish, or one to start that might free much.
    pub(super) fn has_idle_work(&self) -> bool {
        self.is_in_cycle
            || self.old + self.nursery > NOTABLE_SHRINKAGE && self.since_idle > self.old as u64 / 2
    }

    pub(super) fn next_step(
        &self,
        phase: Phase,
        things: usize,
        limit: usize,
        stress: Option<Stress>,
    ) -> Step {
        let is_over_limit = self.live > limit || self.old > limit.max(self.live + limit / 8);
        match (stress, phase) {
            _ if is_over_limit => Step::WholeCycle,
            (Some(Stress::Cycles), _) => Step::WholeCycle,
            // Just enough to outrun what a script adds.
            (Some(Stress::Slices), _) => Step::Slice(4 + things / 128 + self.growth / 16),
            (None, Phase::Resting) if !self.is_cycle_due() => Step::Nothing,
            (None, Phase::Resting) if things <= SMALL_HEAP.0 && self.old <= SMALL_HEAP.1 => {
                Step::WholeCycle
            }
            // This pause has been long enough already.
            (None, Phase::Resting) => Step::Slice(MIN_SLICE),
            (None, _) => {
                // Only a script that allocates much at one stroke waits for more than the usual.
                let usual = self.growth.min(MAX_PROMOTED_IN_CYCLE);
                Step::Slice(MIN_SLICE.max((usual + (self.growth - usual) / 8) / BYTES_PER_STEP))
            }
        }
    }

    pub(super) fn finish_marking(&mut self, root_bytes: usize) {
        self.marked += root_bytes;
        self.added = 0;
    }

    /// Says whether the heap has shrunk enough for its memory to be worth giving back.
    pub(super) fn finish_sweeping(&mut self, claimed: usize) -> bool {
        let live = std::mem::take(&mut self.marked) + claimed;
        self.patience = match live < self.live / 2 {
            true => *PATIENCE.start(),
            false if self.allocated / self.patience > self.old as u64 => {
                (self.patience * 2).min(*PATIENCE.end())
            }
            false => self.patience,
        };
        self.was_fruitless = live > self.old.saturating_sub(self.added) / 4 * 3;
        (self.live, self.old, self.allocated) = (live, live + self.added, 0);
        self.cycles += 1;
        // What the next cycle would wait for anyway is not worth giving back.
        let needed = self.old + self.effort / 8;
        let has_shrunk = needed < self.peak / 4 && self.peak - needed > NOTABLE_SHRINKAGE;
        if has_shrunk {
            self.peak = self.old;
        }
        has_shrunk
    }
}
