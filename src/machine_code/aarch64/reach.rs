//! Keeps every label and constant within reach of the instruction that names it.
//!
//! A conditional branch, or a load of a constant, reaches only 1 MiB. So long code is broken by
//! islands, and all code ends with one. An island has the constants that were wanted since the last,
//! and a plain jump for each conditional branch to go through if its label is not yet known to be near.

use super::Assembler;
use super::control::JUMP;
use super::encode::low_bits;
use crate::machine_code::Label;
use indexmap::IndexMap;

/// An instruction adds at most two words to an island, so the far end of that is still in reach.
const WORDS_BETWEEN_ISLANDS: usize = 1 << 16;

/// How a word holds the distance to its label.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    /// 19 bits of words.
    Near,
    /// 26 bits of words.
    Far,
    /// The whole word is a number of bytes from the table that starts at this word.
    FromTable(usize),
}

#[derive(Clone, Copy)]
struct Reference {
    word: usize,
    reach: Reach,
    label: Label,
}

#[derive(Default)]
pub(super) struct Pending {
    /// Conditional branches since the last island.
    branches: Vec<Reference>,
    constants: IndexMap<u64, Label, foldhash::fast::FixedState>,
    /// What needs nothing of an island.
    others: Vec<Reference>,
    last_island_end: usize,
}

impl Assembler {
    /// Has the last word name a label.
    pub(super) fn refer(&mut self, reach: Reach, label: Label) {
        self.pending.others.push(Reference { word: self.words.len() - 1, reach, label });
    }

    /// Writes a conditional branch.
    pub(super) fn branch_to(&mut self, instruction: u32, label: Label) {
        self.instruction(instruction);
        let word = self.words.len() - 1;
        self.pending.branches.push(Reference { word, reach: Reach::Near, label });
    }

    /// Writes a load of a constant from the next island.
    pub(super) fn load_literal(&mut self, instruction: u32, bits: u64) {
        self.instruction(instruction);
        let label = *self.pending.constants.entry(bits).or_insert_with(|| self.labels.fresh());
        self.refer(Reach::Near, label);
    }

    /// Writes an island now if one would otherwise fall among the next `count` words.
    #[inline]
    pub(super) fn keep_together(&mut self, count: usize) {
        if self.words.len() + count > self.pending.last_island_end + WORDS_BETWEEN_ISLANDS {
            self.jump_over_island();
        }
    }

    #[cold]
    fn jump_over_island(&mut self) {
        let past = self.label();
        self.words.push(JUMP);
        self.refer(Reach::Far, past);
        self.write_island();
        self.bind(past);
    }

    fn write_island(&mut self) {
        for mut branch in std::mem::take(&mut self.pending.branches) {
            if self.distance_bits(branch).is_none() {
                let destination = std::mem::replace(&mut branch.label, self.labels.fresh());
                self.bind(branch.label);
                self.words.push(JUMP);
                self.refer(Reach::Far, destination);
            }
            self.pending.others.push(branch);
        }
        if !self.pending.constants.is_empty() {
            self.words.resize(self.words.len().next_multiple_of(2), 0);
        }
        for (bits, label) in std::mem::take(&mut self.pending.constants) {
            self.bind(label);
            self.data(&bits.to_le_bytes());
        }
        self.pending.last_island_end = self.words.len();
    }

    /// Gives none if the label is not bound, or is out of reach.
    fn distance_bits(&self, Reference { word, reach, label }: Reference) -> Option<u32> {
        let (origin, width, shift) = match reach {
            Reach::Near => (word, 19, 5),
            Reach::Far => (word, 26, 0),
            Reach::FromTable(start) => (start, 30, 2),
        };
        let distance = (self.labels.offset(label)? / 4).wrapping_sub(origin).cast_signed();
        let limit = 1 << (width - 1);
        (-limit..limit).contains(&distance).then(|| low_bits(distance as i32, width) << shift)
    }

    pub(super) fn resolve_all(&mut self) {
        self.write_island();
        for reference in std::mem::take(&mut self.pending.others) {
            let bits = self.distance_bits(reference).expect("a label in use is bound within reach");
            self.words[reference.word] |= bits;
        }
    }
}
