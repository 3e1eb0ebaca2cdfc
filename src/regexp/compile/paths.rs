//! What follows from the paths through a finished program.

use crate::regexp::program::{Instruction, Program};

/// A step costs as much as passing over this many units, at least.
const MIN_STEP_COST: usize = 8;
/// Few paths are as long as the longest, so its instructions are charged at a discount.
const INSTRUCTIONS_PER_UNIT: usize = 8;

/// Grows with the longest path that has no loop in it, so that a huge pattern polls on time too.
pub fn step_cost(program: &Program) -> usize {
    let mut lengths = vec![0; program.code.len() + 1];
    for (address, instruction) in program.code.iter().enumerate().rev() {
        let (own, next) = match *instruction {
            Instruction::Literal { start, end } | Instruction::Clear { start, end } => {
                ((end - start) as usize, lengths[address + 1])
            }
            Instruction::Jump(_) => (1, 0),
            _ => (1, lengths[address + 1]),
        };
        // Earlier addresses still have no length, and going back to one starts another round.
        let rest = program.jumps(address).map(|target| lengths[target]).fold(next, usize::max);
        lengths[address] = own + rest;
    }
    MIN_STEP_COST + lengths[0] / INSTRUCTIONS_PER_UNIT
}

/// Turns into a `Mark` each `Save` that every match runs exactly once, before anything reads it.
pub fn mark_certain_groups(program: &mut Program) {
    // How many jumps start or stop passing over each address.
    let mut changes = vec![0isize; program.code.len() + 1];
    for address in 0..program.code.len() {
        for target in program.jumps(address) {
            changes[target.min(address)] += 1;
            changes[target.max(address)] -= 1;
        }
    }
    let mut is_read = vec![false; program.group_count];
    let mut jumps_over = 0;
    for (instruction, change) in program.code.iter_mut().zip(changes) {
        jumps_over += change;
        match *instruction {
            Instruction::Backreference { group, .. } => is_read[group as usize] = true,
            Instruction::Save(register)
                if jumps_over == 0 && is_read.get(register as usize / 2) == Some(&false) =>
            {
                *instruction = Instruction::Mark(register);
            }
            _ => {}
        }
    }
}
