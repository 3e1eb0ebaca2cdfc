//! What a function's operations say of its control flow: its loops, and where each slot is needed.

use crate::heap::Code;
use crate::vm::dispatch::Opcode;
use crate::vm::frame::{CALLEE_SLOT, THIS_SLOT};
use crate::vm::lowered::Lowered;
use crate::vm::operation::Operation;
use std::collections::BTreeMap;
use std::ops::Range;

/// A set of a frame's slots.
#[derive(Clone, Copy)]
pub struct Slots<'a>(&'a [u64]);

impl Slots<'_> {
    pub fn contains(self, slot: u32) -> bool {
        self.0.get(slot as usize / 64).is_some_and(|word| word >> (slot % 64) & 1 != 0)
    }
}

fn insert(set: &mut [u64], slot: u32) {
    set[slot as usize / 64] |= 1 << (slot % 64);
}

fn remove(set: &mut [u64], slot: u32) {
    set[slot as usize / 64] &= !(1 << (slot % 64));
}

pub struct Flow {
    words: usize,
    /// For each operation, the slots whose present values it or a later one may read.
    live: Vec<u64>,
    /// From the first operation of each loop to just past its last. Loops nest.
    loops: BTreeMap<usize, usize>,
    /// In a generator: the slots that may differ from what it saved when it started.
    changing: Vec<u64>,
}

impl Flow {
    pub fn new<'gc>(code: Code<'gc>, lowered: &Lowered<'gc>) -> Self {
        let words = (lowered.slot_count as usize).div_ceil(64);
        let live = vec![0; words * lowered.operations.len()];
        let mut flow = Self {
            words,
            live,
            loops: find_loops(lowered),
            changing: find_changing(lowered, words),
        };
        while flow.spread_liveness(code, lowered) && !flow.loops.is_empty() {}
        flow
    }

    fn row(&self, index: usize) -> &[u64] {
        &self.live[index * self.words..][..self.words]
    }

    pub fn live_before(&self, index: usize) -> Slots<'_> {
        Slots(self.row(index))
    }

    /// Whether a slot's value is needed once the operation has read its operands: by a handler, or
    /// by what follows unless the operation's result replaces it.
    pub fn outlasts(&self, lowered: &Lowered<'_>, index: usize, slot: u32) -> bool {
        let is_caught = lowered.catch_at(index).is_some_and(|catch| {
            slot != catch.slot && self.live_before(catch.target as usize).contains(slot)
        });
        let is_result = lowered.operations[index].result_slot() == Some(slot);
        is_caught || (!is_result && self.live_before(index + 1).contains(slot))
    }

    pub fn changes_after_start(&self, slot: u32) -> bool {
        Slots(&self.changing).contains(slot)
    }

    /// One backward pass. Says whether it changed anything.
    fn spread_liveness<'gc>(&mut self, code: Code<'gc>, lowered: &Lowered<'gc>) -> bool {
        let (mut set, mut caught) = (vec![0; self.words], vec![0; self.words]);
        let mut has_changed = false;
        for (index, operation) in lowered.operations.iter().enumerate().rev() {
            set.fill(0);
            let next = Some(index + 1).filter(|&next| {
                !operation.opcode.get().fields().ends && next < lowered.operations.len()
            });
            for successor in lowered.destinations(index).chain(next) {
                set.iter_mut().zip(self.row(successor)).for_each(|(word, more)| *word |= more);
            }
            operation.for_each_write(|slot| remove(&mut set, slot));
            lowered.for_each_read(code, index, |slot| insert(&mut set, slot));
            if let Some(catch) = lowered.catch_at(index) {
                caught.copy_from_slice(self.row(catch.target as usize));
                remove(&mut caught, catch.slot);
                set.iter_mut().zip(&caught).for_each(|(word, more)| *word |= more);
            }
            // Stack traces read the first two, and operations use the third without naming it.
            for slot in [CALLEE_SLOT, THIS_SLOT, lowered.hidden_slot()] {
                insert(&mut set, slot);
            }
            let row = &mut self.live[index * self.words..][..self.words];
            has_changed |= *row != *set;
            row.copy_from_slice(&set);
        }
        has_changed
    }

    /// The loop that starts at this operation.
    pub fn loop_at(&self, index: usize) -> Option<Range<usize>> {
        self.loops.get(&index).map(|&end| index..end)
    }

    pub fn has_loop_inside(&self, outer: &Range<usize>) -> bool {
        self.loops.range(outer.start + 1..outer.end).next().is_some()
    }

    /// The operations of the outermost loop around one, or none if it is in no loop.
    pub fn outermost_loop(&self, index: usize) -> Range<usize> {
        let mut around = self.loops.range(..=index).map(|(&start, &end)| start..end);
        around.find(|range| range.contains(&index)).unwrap_or_default()
    }
}

fn find_changing(lowered: &Lowered<'_>, words: usize) -> Vec<u64> {
    let is_start = |operation: &&Operation| operation.opcode.get() == Opcode::StartGenerator;
    let mut body = lowered.operations.iter();
    let Some(start) = body.find(is_start) else { return Vec::new() };
    let mut changing = vec![0; words];
    (start.second.get()..lowered.slot_count).for_each(|slot| insert(&mut changing, slot));
    body.for_each(|operation| operation.for_each_write(|slot| insert(&mut changing, slot)));
    changing
}

fn find_loops(lowered: &Lowered<'_>) -> BTreeMap<usize, usize> {
    let mut loops = BTreeMap::new();
    for index in 0..lowered.operations.len() {
        for start in lowered.destinations(index).filter(|&start| start <= index) {
            loops.insert(start, index + 1);
        }
    }
    // A loop that overlaps the start of another is stretched to hold all of it.
    let mut later: Vec<(usize, usize)> = Vec::new();
    for (&start, end) in loops.iter_mut().rev() {
        while let Some((_, inner_end)) = later.pop_if(|(inner_start, _)| inner_start < end) {
            *end = inner_end.max(*end);
        }
        later.push((start, *end));
    }
    loops
}
