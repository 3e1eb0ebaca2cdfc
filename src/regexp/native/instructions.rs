//! The code for each instruction. It mirrors `matcher/execute.rs`.

use std::sync::LazyLock;

use super::Request;
use super::characters::Test;
use super::emitter::*;
use crate::machine_code::Condition::*;
use crate::machine_code::Operator::*;
use crate::machine_code::Size::*;
use crate::regexp::case::FOLDED_TO_ASCII;
use crate::regexp::class::Class;
use crate::regexp::guard::{END, Guard, WIDE};
use crate::regexp::program::{self, Instruction, Look, UNSET};
use crate::regexp::set::{CharSet, LINE_TERMINATORS, WORD};
use crate::regexp::tree::Direction::{Backward, Forward};
use crate::regexp::tree::{Assertion, UNBOUNDED};

static LINE_END: LazyLock<Class> =
    LazyLock::new(|| Class::new(CharSet::of(LINE_TERMINATORS), false));
static FOLDED_WORD: LazyLock<Class> = LazyLock::new(|| {
    let partners = FOLDED_TO_ASCII.iter().map(|&(partner, _)| partner..=partner).collect();
    Class::new(CharSet::of(WORD).union(&partners), false)
});

impl<'a> Emitter<'a> {
    /// Writes the whole program, whose `Match` goes on to whatever is written next.
    pub(super) fn instructions(&mut self, first: Guard) -> Option<()> {
        let program = self.program;
        let mut is_target = vec![false; program.code.len()];
        let mut is_loop = is_target.clone();
        self.arriving[0] = first;
        for (address, instruction) in program.code.iter().enumerate() {
            for target in program.jumps(address) {
                is_target[target] = true;
                if target > address {
                    continue;
                }
                let known = match *instruction {
                    Instruction::Fork { preferred, guards, .. } if preferred as usize == target => {
                        program.fork_guards[guards as usize][0]
                    }
                    _ => Guard::ALL,
                };
                self.arriving[target] = self.arriving[target] | (known & self.anything());
                is_loop[target] = true;
            }
        }
        let mut address = 0;
        while address < program.code.len() {
            self.out.bind(self.labels[address]);
            if is_loop[address] {
                self.fail = self.backtrack;
            }
            let known = self.arriving[address];
            let joins = |&next: &usize| {
                (next == address || !is_target[next]) && self.fixed_length(next).is_some()
            };
            let fixed = (address..program.code.len()).take_while(joins).count();
            let end = address + fixed.max(1);
            self.address = end - 1;
            let after = match fixed {
                0 => self.instruction(program.code[address], known),
                _ => Some(self.fixed_stretch(address..end, known)),
            };
            if let Some(known) = after {
                self.go(end, known);
            }
            self.check_size()?;
            address = end;
        }
        Some(())
    }

    /// How many units an instruction takes, if it only consumes and that is always the same.
    fn fixed_length(&self, address: usize) -> Option<i32> {
        match self.program.code[address] {
            Instruction::Unit(_) => Some(1),
            Instruction::Literal { start, end } => Some((end - start) as i32),
            Instruction::Class(class) if !self.reads_pairs(self.class(class)) => Some(1),
            _ => None,
        }
    }

    /// Instructions of fixed length share one look at the end of the text.
    fn fixed_stretch(&mut self, addresses: std::ops::Range<usize>, mut known: Guard) -> Guard {
        let total: i32 = addresses.clone().filter_map(|address| self.fixed_length(address)).sum();
        self.add(POSITION, i64::from(total));
        if total > 1 || known.allows(END) {
            self.out.branch(Bits64, POSITION, Above, LENGTH, self.fail);
        }
        let (program, mut offset) = (self.program, -total);
        for address in addresses {
            match program.code[address] {
                Instruction::Unit(unit) => self.literal(&[unit], known, offset),
                Instruction::Literal { start, end } => {
                    self.literal(&program.literals[start as usize..end as usize], known, offset);
                }
                Instruction::Class(class) => self.require_unit(self.class(class), known, offset),
                _ => unreachable!("nothing else has a fixed length"),
            }
            offset += self.fixed_length(address).unwrap_or(0);
            known = self.anything();
        }
        known
    }

    /// Compares as many units at once as fit in 32 bits.
    fn literal(&mut self, units: &[u16], known: Guard, offset: i32) {
        let is_wide = self.is_wide;
        if !is_wide && units.iter().any(|&unit| usize::from(unit) >= WIDE) {
            return self.out.jump(self.fail);
        }
        let unit_bytes = if is_wide { 2 } else { 1 };
        let bytes: Vec<u8> =
            units.iter().flat_map(|unit| unit.to_le_bytes().into_iter().take(unit_bytes)).collect();
        let first = usize::from(units[0]);
        let mut done = if first < WIDE && known == Guard::only(first) { unit_bytes } else { 0 };
        let start = self.unit_at(POSITION, offset);
        while done < bytes.len() {
            let (size, length) = match (bytes.len() - done, bytes.len()) {
                (1, _) => (Bits8, 1),
                (2, _) | (_, 3) => (Bits16, 2),
                _ => (Bits32, 4),
            };
            // The last piece may overlap the one before.
            let from = done.min(bytes.len() - length);
            let piece = bytes[from..from + length].iter().rev();
            let expected = piece.fold(0, |value, &byte| value << 8 | i64::from(byte));
            self.out.load(size, UNIT, start.plus(from as i32));
            self.out.branch(Bits32, UNIT, NotEqual, expected, self.fail);
            done = from + length;
        }
    }

    /// Gives what is known of the text at the next instruction, if this one goes on to that.
    fn instruction(&mut self, instruction: Instruction, known: Guard) -> Option<Guard> {
        let (program, anything, fail) = (self.program, self.anything(), self.fail);
        let run = |index: u32| &program.runs[index as usize];
        match instruction {
            Instruction::Unit(_) | Instruction::Literal { .. } => {
                unreachable!("these have a fixed length")
            }
            Instruction::Class(class) => {
                self.branch_on_next(self.class(class), known, false, fail);
                self.pass(self.class(class), Forward);
                return Some(anything);
            }
            Instruction::ClassBackward(class) => {
                self.branch_on_previous(self.class(class), false, fail);
                self.pass(self.class(class), Backward);
                return Some(anything);
            }
            Instruction::Peek { class, direction: Forward, negated } => {
                self.branch_on_next(self.class(class), known, negated, fail);
            }
            Instruction::Peek { class, direction: Backward, negated } => {
                self.branch_on_previous(self.class(class), negated, fail);
            }
            Instruction::PossessiveRun(index) => {
                self.longest(run(index).class, run(index).min, run(index).max);
                return Some(anything);
            }
            Instruction::GreedyRun(index) => {
                self.greedy_run(run(index));
                return Some(run(index).follow & anything);
            }
            Instruction::LazyRun(index) => {
                self.lazy_run(run(index));
                return Some(run(index).follow & anything);
            }
            Instruction::Assert(assertion) => self.assertion(assertion, known),
            Instruction::Backreference { group, direction, folding } => {
                self.backreference(group, direction, folding);
                return Some(anything);
            }
            Instruction::Jump(target) => {
                self.go(target as usize, known);
                return None;
            }
            Instruction::Fork { preferred, fallback, guards } => {
                self.fork(preferred, fallback, program.fork_guards[guards as usize], known);
                return None;
            }
            Instruction::Switch(table) => {
                self.switch(&program.switches[table as usize], known);
                return None;
            }
            Instruction::Save(target) => self.assign(target, POSITION),
            Instruction::Mark(target) => self.out.store(Bits32, register(target), POSITION),
            Instruction::Clear { start, end } => (start..end).for_each(|target| self.clear(target)),
            Instruction::Round => self.round(),
            Instruction::RequireProgress(saved) => {
                self.out.branch(Bits32, POSITION, Equal, register(saved), fail);
            }
            Instruction::ResetCounter(counter) => self.assign(counter, 0),
            Instruction::Count { counter, min, max, exit } => {
                let body = self.edge(self.address + 2, known);
                self.out.branch(Bits32, register(counter), Below, i64::from(min), body);
                if max != UNBOUNDED {
                    let exit = self.edge(exit as usize, known);
                    self.out.branch(Bits32, register(counter), Equal, i64::from(max), exit);
                }
            }
            Instruction::RequireProgressAfter { saved, counter, min } => {
                let after = self.out.label();
                self.out.branch(Bits32, register(counter), Below, i64::from(min), after);
                self.out.branch(Bits32, POSITION, Equal, register(saved), fail);
                self.out.bind(after);
            }
            Instruction::Iterate { counter, head } => {
                self.out.load(Bits32, UNIT, register(counter));
                self.add(UNIT, 1);
                self.assign(counter, UNIT);
                self.go(head as usize, known);
                return None;
            }
            Instruction::EnterLook(registers) => {
                self.out.operate(Subtract, Bits64, SCRATCH, TOP, field!(stack));
                self.out.store(Bits32, register(registers), SCRATCH);
                self.out.store(Bits32, register(registers + 1), POSITION);
            }
            Instruction::AcceptLook(look) => {
                self.forget_choices(look);
                self.out.load(Bits32, POSITION, register(look.registers + 1));
                return Some(anything);
            }
            Instruction::RejectLook(look) => {
                self.forget_choices(look);
                self.out.jump(fail);
                return None;
            }
            Instruction::Match => return None,
        }
        Some(known)
    }

    fn fork(
        &mut self,
        preferred: program::Address,
        fallback: program::Address,
        [first, second]: [Guard; 2],
        known: Guard,
    ) {
        let otherwise = self.edge(fallback as usize, known - first);
        self.branch_on_next(Test::of_guard(first), known, false, otherwise);
        let known = known & first;
        if known & second != Guard::NONE {
            let pushed = self.out.label();
            self.branch_on_next(Test::of_guard(second), known, false, pushed);
            let target = self.edge(fallback as usize, known & second);
            let handler = self.choice_handler(None, target);
            self.push(handler);
            self.out.store(Bits32, FIRST, POSITION);
            self.out.bind(pushed);
        }
        self.go(preferred as usize, known);
    }

    fn switch(&mut self, targets: &[program::Address; END + 1], known: Guard) {
        let mut labels = [self.fail; END + 1];
        for next in known.iter() {
            labels[next] = self.edge(targets[next] as usize, Guard::only(next));
        }
        if known.allows(END) {
            self.out.branch(Bits64, POSITION, AboveOrEqual, LENGTH, labels[END]);
        }
        // The table need only reach from the first unit that has a branch to the last.
        let others = labels[WIDE - 1];
        let differs = |&unit: &usize| labels[unit] != others;
        let first = (0..WIDE).find(differs).unwrap_or(0);
        let last = (0..WIDE).rfind(differs).unwrap_or(0);
        self.load_unit(UNIT, POSITION, 0);
        if known.allows(WIDE) {
            self.out.branch(Bits32, UNIT, AboveOrEqual, WIDE as i64, labels[WIDE]);
        }
        self.out.operate(Add, Bits32, UNIT, UNIT, -(first as i64));
        self.out.branch(Bits32, UNIT, Above, (last - first) as i64, others);
        self.out.jump_through_table(UNIT, &labels[first..=last]);
    }

    fn assertion(&mut self, assertion: Assertion, known: Guard) {
        let fail = self.fail;
        let line_end = || Test::of_class(&LINE_END).or_edge();
        match assertion {
            Assertion::TextStart => self.out.branch(Bits64, POSITION, NotEqual, 0, fail),
            Assertion::TextEnd => self.out.branch(Bits64, POSITION, NotEqual, LENGTH, fail),
            Assertion::LineStart => self.branch_on_previous(line_end(), false, fail),
            Assertion::LineEnd => self.branch_on_next(line_end(), known, false, fail),
            Assertion::WordBoundary { negated, folded } => {
                let word = match folded {
                    true => Test::of_class(&FOLDED_WORD),
                    false => Test::of_guard(Guard::of(WORD)),
                };
                let [before_word, after] = [(); 2].map(|()| self.out.label());
                self.branch_on_next(word, known, true, before_word);
                self.branch_on_previous(word, negated, fail);
                self.out.jump(after);
                self.out.bind(before_word);
                self.branch_on_previous(word, !negated, fail);
                self.out.bind(after);
            }
        }
    }

    fn clear(&mut self, target: program::Register) {
        let after = self.out.label();
        self.out.branch(Bits32, register(target), Equal, i64::from(UNSET), after);
        self.assign(target, i64::from(UNSET));
        self.out.bind(after);
    }

    fn round(&mut self) {
        let resume = self.out.label();
        let full = self.aside(move |this| this.request(Request::Room, resume));
        self.out.branch(Bits64, TOP, Above, field!(ceiling), full);
        self.out.bind(resume);
        self.charge(self.program.step_cost);
    }

    /// Drops the choices that a lookaround has made, but keeps the entries that restore its groups.
    fn forget_choices(&mut self, look: Look) {
        let (source, end, restore) = (FLOOR, COUNT, SECOND_SCRATCH);
        self.out.copy(Bits64, end, TOP);
        self.out.load(Bits32, TOP, register(look.registers));
        self.add(TOP, field!(stack));
        if !look.has_groups {
            return;
        }
        let done = self.out.label();
        self.out.copy(Bits64, source, TOP);
        self.out.address_of_label(restore, self.restore);
        let again = self.here();
        self.out.branch(Bits64, source, AboveOrEqual, end, done);
        self.add(source, ENTRY_BYTES);
        self.subtract(WORK_LEFT, 1);
        self.out.branch(Bits64, restore, NotEqual, source.at(HANDLER_OFFSET), again);
        self.add(TOP, ENTRY_BYTES);
        for offset in (0..ENTRY_BYTES as i32).step_by(size_of::<u64>()) {
            self.out.store(Bits64, TOP.at(offset), source.at(offset));
        }
        self.out.jump(again);
        self.out.bind(done);
    }
}
