//! Foresees what a sweep will cost, and tells the processor what a slow one is about to visit.
//!
//! gc-arena sweeps a linked list, from the newest thing to the oldest. Once a large heap has aged, the
//! links lead all over memory, and each step waits for the last. So this keeps the same order in an
//! array. It only gives hints: nothing but time is lost if it is wrong.

use std::cell::{Cell, RefCell};

/// A heap of fewer things than this is mostly in the cache anyway.
const LARGE_HEAP: usize = 300_000;
/// A thing is *scattered* if it is born further than this from the last of its size.
const NEAR: usize = 512;
/// Sweeping a scattered thing takes about as long as sweeping this many others.
const COST_OF_SCATTERING: usize = 32;
/// Hints repay their own cost from here on, as a multiple of the least that a sweep can cost.
const WORTH_HINTS: usize = 8;
/// How many things are swept between two rounds of hints.
const STRIDE: usize = 48;
/// Things that were born in order are swept towards lower addresses, and the processor does not
/// follow that from one page to the next by itself.
const SWEEP_LEAD: usize = 1024;

/// Starts loading what is at any address, without waiting for it.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(super) fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it accepts any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address));
    }
}

/// Enough of an address to find it again near another.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Hint(u32);

impl Hint {
    const SHIFT: u32 = 4;

    fn of(address: usize) -> Self {
        Self((address >> Self::SHIFT) as u32)
    }

    fn address_near(self, other: usize) -> usize {
        let distance = self.0.wrapping_sub(Self::of(other).0).cast_signed();
        other.wrapping_add_signed((distance as isize) << Self::SHIFT)
    }
}

// gc-arena gives a thing that is dropped no other way to report. Each stride empties these again.
thread_local! {
    static DROPPED: [Cell<Hint>; STRIDE] = const { [const { Cell::new(Hint(0)) }; STRIDE] };
    static DROPPED_COUNT: Cell<usize> = const { Cell::new(STRIDE) };
}

#[inline(always)]
pub(super) fn note_drop(address: usize) {
    prefetch(address.wrapping_sub(SWEEP_LEAD));
    let count = DROPPED_COUNT.get();
    if count < STRIDE {
        DROPPED.with(|dropped| dropped[count].set(Hint::of(address)));
        DROPPED_COUNT.set(count + 1);
    }
}

#[derive(Default)]
pub(super) struct Lookahead {
    /// The latest birth of each size, by sixteens.
    neighbours: [Cell<usize>; 16],
    /// Recent births, and how many of those were scattered.
    births: Cell<usize>,
    scattered: Cell<usize>,
    is_active: Cell<bool>,
    /// The newest things, oldest first.
    order: RefCell<Vec<Hint>>,
    latest: Cell<usize>,
    /// The sweep has yet to pass this many of `order`. Those that it has kept start at `kept_from`.
    unswept: Cell<usize>,
    kept_from: Cell<usize>,
}

impl Lookahead {
    #[inline(always)]
    pub(super) fn note_birth(&self, address: usize, size: usize) {
        let neighbour = self.neighbours[size / 16 % self.neighbours.len()].replace(address);
        self.births.update(|count| count + 1);
        self.scattered.update(|count| count + usize::from(address.abs_diff(neighbour) > NEAR));
        if self.is_active.get() {
            self.order.borrow_mut().push(Hint::of(address));
            self.latest.set(address);
        }
    }

    /// About how long it takes to sweep so many things, in things that are not scattered.
    pub(super) fn cost(&self, things: usize) -> usize {
        let share = self.scattered.get() as f64 / self.births.get().max(1) as f64;
        things + (share * (things * COST_OF_SCATTERING) as f64) as usize
    }

    /// Starts or stops keeping the order, as suits a heap of so many things. No sweep may be under way.
    pub(super) fn adapt(&self, things: usize) {
        if self.births.get() > things.max(LARGE_HEAP) {
            self.births.update(|count| count / 2);
            self.scattered.update(|count| count / 2);
        }
        // It takes a whole generation of births to learn the order, so that is not given up lightly.
        let doubt = if self.is_active.get() { 1 } else { 2 };
        self.is_active.set(
            things > doubt * LARGE_HEAP / 2 && self.cost(things) > doubt * things * WORTH_HINTS / 2,
        );
        if !self.is_active.get() {
            self.order.take();
        }
    }

    pub(super) fn start_sweep(&self) {
        self.unswept.set(self.order.borrow().len());
        self.kept_from.set(self.unswept.get());
    }

    /// Whether the order says what the sweep comes to next.
    pub(super) fn knows_the_way(&self) -> bool {
        self.unswept.get() > 0
    }

    /// Gives the hints for the stride after the next, and says how long the next is.
    pub(super) fn start_stride(&self) -> usize {
        let end = self.unswept.get().saturating_sub(STRIDE);
        for hint in self.order.borrow()[end.saturating_sub(STRIDE)..end].iter().rev() {
            // gc-arena's header is just before the thing.
            prefetch(hint.address_near(self.latest.get()).wrapping_sub(super::old::HEADER_BYTES));
        }
        DROPPED_COUNT.set(0);
        self.unswept.get() - end
    }

    /// Forgets what the stride has dropped.
    pub(super) fn finish_stride(&self) {
        let (mut order, count) = (self.order.borrow_mut(), DROPPED_COUNT.replace(STRIDE));
        let (start, mut kept_from) =
            (self.unswept.get().saturating_sub(STRIDE), self.kept_from.get());
        DROPPED.with(|dropped| {
            let mut passed = 0;
            for position in (start..self.unswept.replace(start)).rev() {
                // This is written without a branch, which could not be predicted.
                let hint = order[position];
                let is_dropped = (passed < count) & (dropped[passed % STRIDE].get() == hint);
                order[kept_from - 1] = hint;
                passed += usize::from(is_dropped);
                kept_from -= usize::from(!is_dropped);
            }
        });
        self.kept_from.set(kept_from);
        if start == 0 {
            order.drain(..kept_from);
        }
    }
}
