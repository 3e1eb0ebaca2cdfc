//! Passes over text in which the first few units of a match do not occur, without a branch for each.
//!
//! This serves long scans for what has no one literal, such as a choice of words.

use super::guard::{Guard, WIDE};
use super::program::{Instruction, Program};

/// How many units are looked at, at most: one for each bit of a byte.
const MAX_LENGTH: usize = 8;
/// With fewer, the matcher's own test of the first unit does as well.
const MIN_LENGTH: usize = 2;
/// A larger program is not worth following every path of.
const MAX_INSTRUCTIONS: usize = 1 << 12;
const BLOCK: usize = 8;

pub struct Sieve {
    /// For each unit, a bit for each offset into a match at which it cannot be.
    misfits: [u8; WIDE + 1],
    length: usize,
}

impl Sieve {
    pub fn new(program: &Program) -> Option<Box<Self>> {
        if program.code.len() > MAX_INSTRUCTIONS {
            return None;
        }
        let (guards, length) = opening(program);
        let mut misfits = [0; WIDE + 1];
        for (offset, guard) in guards[..length].iter().enumerate() {
            for (unit, bits) in misfits.iter_mut().enumerate() {
                *bits |= u8::from(!guard.allows(unit)) << offset;
            }
        }
        (length >= MIN_LENGTH).then(|| Box::new(Self { misfits, length }))
    }

    /// How many units past a position it looks at.
    fn reach(&self) -> usize {
        self.length - 1
    }

    /// How many positions at the start of `units` cannot start a match. It may stop a little early.
    #[inline]
    pub fn pass_over(&self, units: &[impl Copy + Into<u16>]) -> usize {
        // Bit `n` is clear if the last `n + 1` units fit. Higher bits keep the answers before.
        let mut state = u32::MAX;
        let mut seen = 0;
        for block in units.as_chunks::<BLOCK>().0 {
            let misfit = |index: usize| self.misfits[WIDE.min(block[index].into().into())];
            let bits = (0..BLOCK).map(|index| u32::from(misfit(index)) << (BLOCK - 1 - index));
            state = bits.fold(state << BLOCK, |state, bits| state | bits);
            let fits = !(state >> self.reach()) as u8;
            if fits != 0 {
                seen += fits.leading_zeros() as usize;
                break;
            }
            seen += BLOCK;
        }
        seen.saturating_sub(self.reach())
    }
}

/// What each of the first units of a match can be, and for how many of them that is known.
fn opening(program: &Program) -> ([Guard; MAX_LENGTH], usize) {
    let (mut guards, mut length) = ([Guard::NONE; MAX_LENGTH], MAX_LENGTH);
    let mut visited = vec![[false; MAX_LENGTH]; program.code.len()];
    let mut pending = vec![(0, 0)];
    while let Some((address, offset)) = pending.pop() {
        if offset >= length || std::mem::replace(&mut visited[address][offset], true) {
            continue;
        }
        let mut allow = |at: usize, guard: Guard| guards[at] = guards[at] | guard;
        let only = |unit: u16| Guard::only(WIDE.min(unit.into()));
        let (class, min, max) = match program.code[address] {
            Instruction::Unit(unit) => {
                allow(offset, only(unit));
                pending.push((address + 1, offset + 1));
                continue;
            }
            Instruction::Literal { start, end } => {
                let units = &program.literals[start as usize..end as usize];
                (offset..length).zip(units).for_each(|(at, &unit)| allow(at, only(unit)));
                pending.push((address + 1, offset + units.len()));
                continue;
            }
            Instruction::Class(class) => (class, 1, 1),
            Instruction::PossessiveRun(run)
            | Instruction::GreedyRun(run)
            | Instruction::LazyRun(run) => {
                let run = &program.runs[run as usize];
                (run.class, run.min as usize, run.max as usize)
            }
            Instruction::Match | Instruction::EnterLook(_) | Instruction::Backreference { .. } => {
                length = offset;
                continue;
            }
            Instruction::Jump(target) | Instruction::Iterate { head: target, .. } => {
                pending.push((target as usize, offset));
                continue;
            }
            // Whatever else can be reached consumes nothing.
            _ => {
                let targets = program.jumps(address).chain([address + 1]);
                pending.extend(targets.map(|target| (target, offset)));
                continue;
            }
        };
        let class = &program.classes[class as usize];
        if class.reads_pairs {
            length = offset + 1;
        }
        let (members, most) = (Guard::of(class.set.ranges()), max.min(length - offset));
        (offset..offset + most).for_each(|at| allow(at, members));
        pending.extend((min..=most).map(|count| (address + 1, offset + count)));
    }
    (guards, length)
}
