//! Finds the locals that may be read before they are written, since only those need clearing on entry.

use crate::bytecode::{CaptureSource, Function, Instruction, Label, LocalIndex, Operand};
use std::ops::Range;

/// One bit for each of the first locals after the parameters. Any others are always cleared.
type Set = u128;

pub(super) struct Assignments {
    tracked: Range<u32>,
    assigned: Set,
    needed: Set,
    /// For each label: what every jump so far has assigned, and whether the pass has reached it.
    labels: Vec<(Set, bool)>,
}

impl Assignments {
    pub(super) fn new(function: &Function) -> Self {
        let labels = vec![(Set::MAX, false); function.labels.len()];
        Self {
            tracked: function.parameter_count..function.local_count,
            assigned: 0,
            needed: 0,
            labels,
        }
    }

    fn bit(&self, local: u32) -> Set {
        local
            .checked_sub(self.tracked.start)
            .and_then(|position| Set::checked_shl(1, position))
            .unwrap_or(0)
    }

    fn read(&mut self, local: LocalIndex) {
        self.needed |= self.bit(local.0) & !self.assigned;
    }

    pub(super) fn read_all(&mut self) {
        self.needed = Set::MAX;
    }

    pub(super) fn note(&mut self, instruction: Instruction, function: &Function) {
        use Instruction::*;
        match instruction {
            StoreLocal { local } | ClearLocal { local } | MakeCell { local } => {
                self.assigned |= self.bit(local.0)
            }
            OpenIterator { state } | OpenKeys { state } => {
                self.assigned |= self.bit(state.0) | self.bit(state.0 + 1)
            }
            CallEval { .. } => self.read_all(),
            _ => instruction.for_each_operand(|operand| match operand {
                Operand::Local(local) => self.read(local),
                Operand::Locals(pair) => {
                    [pair.0, pair.0 + 1].into_iter().for_each(|local| self.read(LocalIndex(local)))
                }
                Operand::Label(label) => self.jump(label),
                Operand::Switch(table) => {
                    let table = &function.switches[usize::from(table)];
                    table
                        .targets
                        .iter()
                        .chain([&table.otherwise])
                        .for_each(|&label| self.jump(label));
                }
                Operand::Function(nested) => {
                    for capture in &function.functions[usize::from(nested)].captures {
                        if let CaptureSource::Local(local) = capture.source {
                            self.read(local);
                        }
                    }
                }
                _ => {}
            }),
        }
    }

    pub(super) fn jump(&mut self, label: Label) {
        let (assumed, is_behind) = &mut self.labels[usize::from(label)];
        if *is_behind {
            // The code there has been taken to have these, which this way in lacks.
            self.needed |= *assumed & !self.assigned;
        } else {
            *assumed &= self.assigned;
        }
    }

    pub(super) fn arrive(&mut self, label: Label, falls_through: bool) {
        let (assumed, is_behind) = &mut self.labels[usize::from(label)];
        // A label that nothing has jumped to yet is the body of a loop that is entered at its test.
        if falls_through || *assumed == Set::MAX {
            *assumed &= self.assigned;
        }
        (self.assigned, *is_behind) = (*assumed, true);
    }

    pub(super) fn locals_to_clear(&self) -> Range<u32> {
        let Range { start, end } = self.tracked;
        let first = start + self.needed.trailing_zeros();
        let last = if end - start > Set::BITS {
            end
        } else {
            start + Set::BITS - self.needed.leading_zeros()
        };
        first.min(last).min(end)..last.min(end)
    }
}
