//! Foresees what a sweep will cost, and tells the processor what it is about to visit.
//!
//! gc-arena sweeps a linked list, from the newest thing to the oldest, so each step would wait for
//! memory. This keeps the same order in an array. It only gives hints: nothing but time is lost if
//! it is wrong.

use super::old::HEADER_BYTES;
use crate::base::prefetch::prefetch;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

/// A thing is *scattered* if it is born further than this from the last of its size.
const NEAR: usize = 512;
/// Sweeping a scattered thing with no hint takes about as long as sweeping this many others.
const COST_OF_SCATTERING: usize = 8;
/// How many things ahead of the sweep the hints are.
const LEAD: usize = 48;
/// A slice of a sweep gives hints after each so many things, since only the dead say when they are passed.
pub(super) const STRIDE: usize = 32;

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

/// The old generation's things, oldest first, and how far down them a sweep has come.
#[derive(Default)]
pub(super) struct Way {
    order: Vec<Hint>,
    latest: usize,
    /// The sweep has yet to pass this many. Those that it has kept start at `kept_from`.
    unswept: usize,
    kept_from: usize,
    /// This many have had no hint.
    unhinted: usize,
}

// gc-arena gives a thing that is dropped no other way to report. `Way::follow` empties this again.
thread_local! {
    static WAY: RefCell<ManuallyDrop<Way>> = const {
        let way = Way { order: Vec::new(), latest: 0, unswept: 0, kept_from: 0, unhinted: 0 };
        RefCell::new(ManuallyDrop::new(way))
    };
}

impl Way {
    pub(super) fn unswept(&self) -> usize {
        self.unswept
    }

    /// Has this hear of all that `sweep` drops.
    pub(super) fn follow(self, sweep: impl FnOnce()) -> Self {
        let outer = WAY.replace(ManuallyDrop::new(self));
        sweep();
        ManuallyDrop::into_inner(WAY.replace(outer))
    }

    /// Notes that the sweep has passed the things from `position` on, and kept those not yet noted.
    #[inline(always)]
    fn keep_from(&mut self, position: usize) {
        if position < self.unswept {
            self.kept_from -= self.unswept - position;
            self.order.copy_within(position..self.unswept, self.kept_from);
            self.unswept = position;
        }
    }

    #[inline(always)]
    fn give_hints(&mut self, count: usize) {
        let (first, end) = (self.unswept.saturating_sub(count), self.unhinted.min(self.unswept));
        for hint in self.order.get(first..end).unwrap_or_default().iter().rev() {
            let address = hint.address_near(self.latest);
            // Dropping an object reads this far into it.
            prefetch(address.wrapping_sub(HEADER_BYTES));
            prefetch(address.wrapping_add(super::layout::FLAGS));
        }
        self.unhinted = first.min(end);
    }
}

#[inline(never)]
pub(super) fn note_drop(address: usize) {
    WAY.with_borrow_mut(|way| {
        let unswept = &way.order[..way.unswept];
        let position = unswept.iter().rposition(|&hint| hint == Hint::of(address));
        way.keep_from(position.map_or(0, |position| position + 1));
        way.unswept = position.unwrap_or(0);
        way.give_hints(LEAD);
    });
}

/// Runs `sweep`, which passes `count` things of the way that is being followed.
#[inline]
pub(super) fn stride(count: usize, sweep: impl FnOnce()) {
    let end = WAY.with_borrow_mut(|way| {
        way.give_hints(count + LEAD);
        way.unswept.saturating_sub(count)
    });
    sweep();
    WAY.with_borrow_mut(|way| way.keep_from(end));
}

#[derive(Default)]
pub(super) struct Lookahead {
    /// The latest birth of each size, by sixteens.
    neighbours: [Cell<usize>; 16],
    /// Recent births, and how many of those were scattered.
    births: Cell<usize>,
    scattered: Cell<usize>,
    way: RefCell<Way>,
}

impl Lookahead {
    #[inline(always)]
    pub(super) fn note_birth(&self, address: usize, size: usize) {
        let neighbour = self.neighbours[size / 16 % self.neighbours.len()].replace(address);
        self.births.update(|count| count + 1);
        self.scattered.update(|count| count + usize::from(address.abs_diff(neighbour) > NEAR));
        let mut way = self.way.borrow_mut();
        way.order.push(Hint::of(address));
        way.latest = address;
    }

    /// At worst, how long the rest of the sweep takes at one go, in things that are not scattered.
    pub(super) fn cost(&self) -> usize {
        let things = self.way.borrow().unswept;
        let share = self.scattered.get() as f64 / self.births.get().max(1) as f64;
        things + (share * (things * COST_OF_SCATTERING) as f64) as usize
    }

    pub(super) fn start_sweep(&self, things: usize) {
        if self.births.get() > 2 * things {
            self.births.update(|count| count / 2);
            self.scattered.update(|count| count / 2);
        }
        let mut way = self.way.borrow_mut();
        // It has more only if it lost its place, as when dropping a thing has dropped another heap.
        way.order.resize(things, Hint(0));
        (way.unswept, way.kept_from, way.unhinted) = (things, things, things);
    }

    pub(super) fn take_way(&self) -> Way {
        self.way.take()
    }

    pub(super) fn put_back(&self, mut way: Way, is_finished: bool) {
        if is_finished {
            way.keep_from(0);
            way.order.drain(..std::mem::take(&mut way.kept_from));
            way.order.shrink_to(4 * way.order.len());
        }
        self.way.replace(way);
    }
}
