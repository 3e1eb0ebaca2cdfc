//! Interprets the instructions of a program.

use std::ops::Range;

use super::input::Unit;
use super::{Entry, Outcome, Result, Search, Span, Stop, Window};
use crate::regexp::case::Folding;
use crate::regexp::program::{Address, Instruction, Look, Register, Run, UNSET};
use crate::regexp::tree::Direction::{self, Backward, Forward};
use crate::regexp::tree::UNBOUNDED;

/// The work of comparing two characters without regard to case.
const FOLDING_COST: usize = 4;

impl<'a, U: Unit> Search<'a, U> {
    /// Makes an attempt at each position that could start a match.
    #[inline(always)]
    pub(super) fn attempt_each(&mut self, window: Window) -> Result<Outcome> {
        let (program, input) = (self.program, self.input);
        // A failed attempt restores every group that the next may not set, so once is enough.
        self.state.registers[..program.register_count].fill(UNSET);
        let (mut position, mut guard) = (window.first, &program.start.first);
        while position <= window.last {
            if guard.allows(input.next(position))
                && !(program.unicode && input.splits_pair(position))
            {
                if let Some(end) = self.attempt(position)? {
                    self.state.registers[..2].copy_from_slice(&[position as u32, end as u32]);
                    return Ok(Outcome::Matched);
                }
                if let Some(class) = program.start.leading_run
                    && position < window.last
                {
                    position = self.span(&program.classes[class as usize], position, UNBOUNDED)?.0;
                }
            }
            (position, guard) = (position + 1, &program.start.later);
        }
        Ok(Outcome::NoneBefore(position))
    }

    /// Where the match that begins at `position` ends, if there is one.
    #[inline(always)]
    fn attempt(&mut self, mut position: usize) -> Result<Option<usize>> {
        let code = &self.program.code[..];
        let mut next: Address = 0;
        self.charge(self.program.step_cost)?;
        loop {
            let instruction = &code[next as usize];
            if let Instruction::Match = instruction {
                return Ok(Some(position));
            }
            next += 1;
            if let Some(reached) = self.execute(instruction, &mut next, position)? {
                position = reached;
            } else if let Some(choice) = self.backtrack()? {
                (next, position) = choice;
            } else {
                return Ok(None);
            }
        }
    }

    /// The position after the instruction, or `None` if it fails.
    #[inline(always)]
    fn execute(
        &mut self,
        instruction: &Instruction,
        next: &mut Address,
        position: usize,
    ) -> Result<Option<usize>> {
        let (program, input) = (self.program, self.input);
        let class = |index: u32| &program.classes[index as usize];
        let run = |index: u32| &program.runs[index as usize];
        let require = |holds: bool| Ok(holds.then_some(position));
        match *instruction {
            Instruction::Unit(unit) => {
                return Ok((input.at(position) == Some(unit.into())).then_some(position + 1));
            }
            Instruction::Literal { start, end } => {
                let literal = &program.literals[start as usize..end as usize];
                return Ok(input
                    .has_literal(position, literal)
                    .then_some(position + literal.len()));
            }
            Instruction::Class(index) => return Ok(input.step(position, Forward, class(index))),
            Instruction::ClassBackward(index) => {
                return Ok(input.step(position, Backward, class(index)));
            }
            Instruction::Peek { class: index, direction, negated } => {
                return require(input.step(position, direction, class(index)).is_some() != negated);
            }
            Instruction::PossessiveRun(index) => return self.possessive_run(run(index), position),
            Instruction::GreedyRun(index) => return self.greedy_run(run(index), *next, position),
            Instruction::LazyRun(index) => return self.lazy_run(run(index), *next, position),
            Instruction::Assert(assertion) => return require(input.satisfies(position, assertion)),
            Instruction::Backreference { group, direction, folding } => {
                return self.backreference(group, position, direction, folding);
            }
            Instruction::Jump(target) => *next = target,
            Instruction::Fork { preferred, fallback, guards } => {
                let upcoming = input.next(position);
                let [first, second] = &program.fork_guards[guards as usize];
                let is_preferred = first.allows(upcoming);
                if is_preferred && second.allows(upcoming) {
                    let position = position as u32;
                    self.state.stack.push(Entry::Resume { address: fallback, position });
                }
                *next = if is_preferred { preferred } else { fallback };
            }
            Instruction::Switch(table) => {
                *next = program.switches[table as usize][input.next(position)];
            }
            Instruction::Save(register) => self.assign(register, position as u32),
            Instruction::Mark(register) => {
                self.state.registers[register as usize] = position as u32;
            }
            Instruction::Clear { start, end } => self.clear(start..end),
            Instruction::Round if self.state.stack.len() > self.state.max_entries() => {
                return Err(Stop::TooComplex);
            }
            Instruction::Round => self.charge(program.step_cost)?,
            Instruction::RequireProgress(saved) => {
                return require(self.register(saved) != position as u32);
            }
            Instruction::ResetCounter(counter) => self.assign(counter, 0),
            Instruction::Count { counter, min, max, exit } => match self.register(counter) {
                count if count < min => *next += 1,
                count if count == max => *next = exit,
                _ => {}
            },
            Instruction::RequireProgressAfter { saved, counter, min } => {
                return require(
                    self.register(counter) < min || self.register(saved) != position as u32,
                );
            }
            Instruction::Iterate { counter, head } => {
                self.assign(counter, self.register(counter) + 1);
                *next = head;
            }
            Instruction::EnterLook(registers) => {
                // Nothing backtracks into a finished lookaround, so these need no restoring.
                self.state.registers[registers as usize] = self.state.stack.len() as u32;
                self.state.registers[registers as usize + 1] = position as u32;
            }
            Instruction::AcceptLook(look) => {
                self.forget_choices(look)?;
                return Ok(Some(self.register(look.registers + 1) as usize));
            }
            Instruction::RejectLook(look) => {
                // Backtracking then undoes the assignments, as only they are left.
                self.forget_choices(look)?;
                return Ok(None);
            }
            Instruction::Match => {}
        }
        Ok(Some(position))
    }

    /// Goes back to the latest choice that has another way, and returns where that leads.
    #[inline(always)]
    fn backtrack(&mut self) -> Result<Option<(Address, usize)>> {
        while let Some(entry) = self.state.stack.pop() {
            let (next, reached) = match entry {
                Entry::Restore { register, value } => {
                    self.state.registers[register as usize] = value;
                    continue;
                }
                Entry::Resume { address, position } => (address, Some(position as usize)),
                Entry::Shorten { next, position, floor } => {
                    let run = self.run_before(next);
                    (next, self.shorten(run, next, floor as usize, position as usize)?)
                }
                Entry::Lengthen { next, position, spare } => {
                    (next, self.lengthen(self.run_before(next), next, position as usize, spare)?)
                }
            };
            self.charge(self.program.step_cost)?;
            if let Some(position) = reached {
                return Ok(Some((next, position)));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn run_before(&self, next: Address) -> &'a Run {
        match self.program.code[next as usize - 1] {
            Instruction::GreedyRun(run) | Instruction::LazyRun(run) => {
                &self.program.runs[run as usize]
            }
            _ => unreachable!("only a run leaves an entry that shortens or lengthens"),
        }
    }

    #[inline(always)]
    fn register(&self, register: Register) -> u32 {
        self.state.registers[register as usize]
    }

    /// Sets a register in a way that backtracking undoes.
    #[inline(always)]
    fn assign(&mut self, register: Register, value: u32) {
        let value = std::mem::replace(&mut self.state.registers[register as usize], value);
        self.state.stack.push(Entry::Restore { register, value });
    }

    fn clear(&mut self, registers: Range<Register>) {
        for register in registers {
            if self.register(register) != UNSET {
                self.assign(register, UNSET);
            }
        }
    }

    /// Drops the choices that a lookaround has made, but keeps the entries that restore its groups.
    fn forget_choices(&mut self, look: Look) -> Result<()> {
        let height = self.register(look.registers) as usize;
        let stack = &mut self.state.stack;
        let length = if look.has_groups { stack.len() } else { height };
        let mut kept = height;
        for index in height..length {
            if let Entry::Restore { .. } = stack[index] {
                stack[kept] = stack[index];
                kept += 1;
            }
        }
        stack.truncate(kept);
        self.charge(length - height)
    }

    /// <https://tc39.es/ecma262/#sec-backreference-matcher>
    pub(super) fn backreference(
        &mut self,
        group: u32,
        position: usize,
        direction: Direction,
        folding: Option<Folding>,
    ) -> Result<Option<usize>> {
        let span = Span { start: self.register(2 * group), end: self.register(2 * group + 1) };
        let Some(captured) = span.range() else { return Ok(Some(position)) };
        let (input, unicode) = (self.input, self.program.unicode);
        // No character folds to one of another length, so the two ends are known in advance.
        let (mut ahead, past) = match direction {
            Forward => (position, position + captured.len()),
            Backward if position < captured.len() => return Ok(None),
            Backward => (position - captured.len(), position - captured.len()),
        };
        if past > input.len() || (unicode && input.splits_pair(past)) {
            return Ok(None);
        }
        let (mut behind, pairs) = (captured.start, unicode && folding.is_some());
        while behind < captured.end
            && let Some((expected, after)) = input.read(behind, Forward, pairs)
        {
            let is_same = |actual: u32| {
                actual == expected
                    || folding
                        .is_some_and(|by| by.canonicalize(actual) == by.canonicalize(expected))
            };
            match input.read(ahead, Forward, pairs) {
                Some((actual, beyond)) if is_same(actual) => (behind, ahead) = (after, beyond),
                _ => return Ok(None),
            }
            self.charge(if folding.is_some() { FOLDING_COST } else { 1 })?;
        }
        Ok(Some(past))
    }
}
