//! The collector, which empties the nursery and then lets gc-arena work on the old generation.
//!
//! gc-arena runs only straight after the nursery has been emptied, so it never meets anything young.
//!
//! This file is where joke relies on more than gc-arena's documentation allows. The heap keeps the
//! `Mutation` that it was made with, so as to allocate old things outside a callback, and the roots
//! are lent out under the borrow of the collector rather than under a callback's lifetime. Both
//! hold because the `Mutation` is the arena's boxed context, and collecting takes `&mut self`.

use super::lookahead::{self, STRIDE};
use super::old::{self, Backlog};
use super::pacing::{Phase, SHORT_SWEEP, Step, Stress, USUAL_SLICE};
use super::{Heap, Purpose, Tracer, Value, scavenge};
use gc_arena::arena::CollectionPhase;
use gc_arena::collect::Trace;
use gc_arena::metrics::Pacing;
use gc_arena::{Arena, Collect, Finalization, Gc, Mutation, Rootable};
use std::ptr::NonNull;

/// Each thing that is swept pays one unit of debt, so a debt is the size of a slice.
const PACING: Pacing = Pacing {
    sleep_factor: 0.0,
    min_sleep: 0,
    mark_factor: 0.0,
    trace_factor: 0.0,
    keep_factor: 1.0,
    drop_factor: 0.0,
    free_factor: 1.0,
};

/// What owns a heap, and the roots that the heap does not know of.
pub trait Roots<'gc> {
    fn heap(&self) -> &Heap<'gc>;

    /// About how many values `trace` goes through.
    fn size(&self) -> usize;

    fn trace(&self, tracer: &mut dyn Tracer<'gc>);
}

/// A box that others may point into.
struct Root<'gc>(NonNull<dyn Roots<'gc> + 'gc>);

impl<'gc> Root<'gc> {
    fn get(&self) -> &(dyn Roots<'gc> + 'gc) {
        // SAFETY: it lives until this is dropped.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Root<'_> {
    fn drop(&mut self) {
        // SAFETY: `Collector::new` leaked the box.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

// SAFETY: these are all the roots, and dropping them follows no pointer to anything old.
unsafe impl<'gc> Collect<'gc> for Root<'gc> {
    fn trace<T: Trace<'gc>>(&self, context: &mut T) {
        let mut marker = old::marker(context);
        self.get().trace(&mut marker);
        self.get().heap().trace_roots(&mut marker);
    }
}

pub struct Collector {
    arena: Arena<Rootable![Root<'_>]>,
    backlog: Backlog,
}

impl Collector {
    pub fn new(
        make: impl for<'gc> FnOnce(&'gc Mutation<'gc>) -> Box<dyn Roots<'gc> + 'gc>,
    ) -> Self {
        let arena = Arena::<Rootable![Root<'_>]>::new(|mutation| {
            Root(NonNull::from(Box::leak(make(mutation))))
        });
        arena.metrics().set_pacing(PACING);
        Self { arena, backlog: Backlog::default() }
    }

    /// The address of what `make` made, which never moves.
    pub fn roots(&self) -> *const () {
        self.arena.mutate(|_, root| root.0.as_ptr().cast_const().cast())
    }

    fn with_heap<T>(&self, action: impl for<'gc> FnOnce(&Heap<'gc>) -> T) -> T {
        self.arena.mutate(|_, root| action(root.get().heap()))
    }

    fn phase(&self) -> Phase {
        match self.arena.collection_phase() {
            CollectionPhase::Sleeping => Phase::Resting,
            CollectionPhase::Marking | CollectionPhase::Marked => Phase::Marking,
            CollectionPhase::Sweeping => Phase::Sweeping,
        }
    }

    /// Empties the nursery, and does as much work on the old generation as is due.
    pub fn collect_some(&mut self) {
        self.arena.mutate(|_, root| scavenge::empty_nursery(root.get()));
        let things = self.arena.metrics().total_gc_count();
        self.take(self.with_heap(|heap| heap.memory.next_step(self.phase(), things)));
    }

    /// Empties the nursery, and does a slice of a cycle whether or not one is due.
    pub fn collect_while_idle(&mut self) {
        if self.phase() == Phase::Resting {
            self.with_heap(|heap| heap.memory.shrink_nursery());
        }
        self.arena.mutate(|_, root| scavenge::empty_nursery(root.get()));
        self.take(Step::Slice(USUAL_SLICE));
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Nothing => {}
            Step::WholeCycle => self.run_whole_cycle(),
            Step::Slice(budget) => {
                match self.phase() {
                    Phase::Sweeping => self.sweep(budget),
                    _ => self.mark(budget, true),
                }
                // What was marked in slices includes garbage, for which no script should be stopped.
                if self.with_heap(|heap| heap.memory.live() > heap.memory.limit.get()) {
                    self.run_whole_cycle();
                }
            }
        }
        self.with_heap(|heap| heap.memory.renew_allowance(self.phase()));
    }

    /// Frees all that is garbage now, and most of the nursery's memory.
    pub fn collect_all(&mut self) {
        self.with_heap(|heap| heap.memory.shrink_nursery());
        self.arena.mutate(|_, root| scavenge::empty_nursery(root.get()));
        self.take(Step::WholeCycle);
    }

    fn run_whole_cycle(&mut self) {
        if self.phase() == Phase::Marking {
            self.mark(usize::MAX, true);
        }
        if self.phase() == Phase::Sweeping {
            self.sweep(usize::MAX);
        }
        self.mark(usize::MAX, false);
        self.sweep(usize::MAX);
    }

    /// Traces at most `budget` things. If that leaves none, starts the sweep.
    fn mark(&mut self, mut budget: usize, is_sliced: bool) {
        let is_checked = self.with_heap(|heap| heap.memory.stress() == Some(Stress::Slices));
        self.with_heap(|heap| heap.log.is_marking.set(true));
        // The roots have no barrier, so marking can end only in a slice that has traced them.
        let mut has_traced_roots = self.phase() == Phase::Resting;
        let mut is_complete = false;
        while budget > 0 && !is_complete {
            let bytes =
                self.backlog.mark(&mut budget, is_checked, || _ = self.arena.finish_marking());
            let has_more = self.arena.mutate(|_, root| {
                root.get().heap().memory.count_marked(bytes);
                budget == 0 || self.backlog.resume(root.get().heap(), &mut budget)
            });
            if has_more {
            } else if !std::mem::replace(&mut has_traced_roots, true) {
                self.arena.mutate_root(|_, _| {});
            } else {
                is_complete = self.finish_marking(is_sliced);
            }
        }
        self.with_heap(|heap| heap.weak.gather_discoveries());
        if is_complete {
            self.arena.finish_marking().expect("marking is complete").start_sweeping();
            let things = self.arena.metrics().total_gc_count();
            self.with_heap(|heap| heap.lookahead.start_sweep(things));
        }
    }

    /// Prunes the weak tables, unless they turn out to hold more that must be marked.
    fn finish_marking(&mut self, is_sliced: bool) -> bool {
        self.arena.finish_marking().expect("nothing is left to trace").finalize(
            |finalization, root| {
                let heap = root.get().heap();
                heap.weak.gather_discoveries();
                if heap.mark_ephemerons(finalization)
                    || (is_sliced && heap.shapes.reprieve(finalization))
                {
                    return false;
                }
                for holder in std::mem::take(&mut self.backlog).traced {
                    // SAFETY: it has been marked, and the sweep has not begun.
                    unsafe { holder.trace(&mut Checker(finalization)) };
                }
                heap.log.is_marking.set(false);
                heap.forget_dead(finalization);
                true
            },
        )
    }

    /// Passes about `budget` things, or all the rest if that makes a short enough pause.
    fn sweep(&mut self, budget: usize) {
        let (way, is_short) = self.with_heap(|heap| {
            // Tests want the smallest slices.
            let is_short = heap.memory.stress().is_none() && heap.lookahead.cost() <= SHORT_SWEEP;
            (heap.lookahead.take_way(), is_short)
        });
        let is_whole = is_short || way.unswept() / 2 <= budget;
        let way = way.follow(|| {
            if is_whole {
                // Unbounded, gc-arena sweeps up to three times as fast.
                return self.arena.finish_cycle();
            }
            for passed in (0..budget).step_by(STRIDE) {
                let count = STRIDE.min(budget - passed);
                if self.phase() == Phase::Sweeping {
                    lookahead::stride(count, || self.sweep_exactly(count));
                }
            }
        });
        let is_finished = self.phase() == Phase::Resting;
        self.with_heap(|heap| {
            heap.lookahead.put_back(way, is_finished);
            if is_finished {
                heap.memory.finish_sweeping();
            }
        });
    }

    fn sweep_exactly(&mut self, count: usize) {
        // gc-arena reports a credit as no debt at all, so there must first be a debt to read.
        let (metrics, excess) = (self.arena.metrics(), (1_u64 << 48) as f64);
        metrics.adjust_debt(excess);
        metrics.adjust_debt(count as f64 - metrics.allocation_debt());
        self.arena.cycle_debt();
    }
}

/// Panics if something that has been marked points to something that has not.
struct Checker<'a, 'gc>(&'a Finalization<'gc>);

impl<'gc> Tracer<'gc> for Checker<'_, 'gc> {
    fn purpose(&self) -> Purpose {
        Purpose::Checking
    }

    fn value(&mut self, value: &mut Value<'gc>) {
        assert!(!value.is_young(), "a young pointer has escaped the barrier");
        if let Some(pointer) = value.as_old() {
            self.old(pointer);
        }
    }

    fn old(&mut self, pointer: Gc<'gc, ()>) {
        assert!(!Gc::is_dead(self.0, pointer), "an old pointer has escaped the barrier");
    }
}
