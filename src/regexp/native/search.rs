//! The function as a whole: entering and leaving it, and the loop over starting positions.

use super::characters::Test;
use super::emitter::*;
use super::{MAX_CODE_BYTES, Request};
use crate::machine_code::Condition::*;
use crate::machine_code::Size::*;
use crate::machine_code::{ARGUMENTS, Address, Label, Operator, Register};
use crate::regexp::guard::{END, Guard};
use crate::regexp::program::{Instruction, UNSET};
use crate::regexp::tree::UNBOUNDED;

/// What is kept in the frame across a request, besides the position and the work.
const KEPT: [(Register, Address); 2] = [(FLOOR, field!(floor)), (COUNT, field!(count))];

impl Emitter<'_> {
    /// Writes all the code, unless there would be too much.
    pub(super) fn search(&mut self) -> Option<()> {
        let [tables, advance, attempt, leave] = [(); 4].map(|()| self.out.label());
        let (failed, start) = (self.fail, &self.program.start);
        self.enter(tables);
        self.out.address_of_label(SCRATCH, failed);
        self.out.store(Bits64, HANDLER, SCRATCH);
        self.unset_groups();
        self.branch_on_next(Test::of_guard(start.first), self.anything(), false, advance);
        self.out.bind(attempt);
        self.branch_if_splits_pair(POSITION, advance);
        self.out.store(Bits32, register(0), POSITION);
        self.charge(self.program.step_cost);
        self.instructions((start.first | start.later) & self.anything())?;
        self.out.store(Bits32, register(1), POSITION);
        self.number_request(Request::Matched);
        self.leave(leave);

        self.out.bind(failed);
        self.out.load(Bits32, POSITION, register(0));
        if let Some(class) = start.leading_run {
            self.out.branch(Bits64, POSITION, AboveOrEqual, field!(last), advance);
            self.span(class, UNBOUNDED);
        }
        self.out.bind(advance);
        self.next_candidate(attempt);
        self.number_request(Request::Exhausted);
        self.out.jump(leave);

        self.shared_handlers(leave);
        while let Some((label, write)) = self.deferred.pop() {
            self.out.bind(label);
            write(self);
            self.check_size()?;
        }
        self.out.align_loop();
        self.out.bind(tables);
        self.out.data(self.tables.bytes());
        Some(())
    }

    pub(super) fn check_size(&self) -> Option<()> {
        (self.out.offset() + self.tables.bytes().len() <= MAX_CODE_BYTES).then_some(())
    }

    fn enter(&mut self, tables: Label) {
        self.out.enter_frame(&SAVED);
        self.out.copy(Bits64, FRAME, ARGUMENTS[0]);
        for (target, source) in [
            (TEXT, field!(text)),
            (LENGTH, field!(length)),
            (POSITION, field!(position)),
            (REGISTERS, field!(registers)),
            (TOP, field!(stack)),
            (WORK_LEFT, field!(work_left)),
            (SCRATCH, field!(resume)),
        ] {
            self.out.load(Bits64, target, source);
        }
        self.out.address_of_label(TABLES, tables);
        let resume = self.aside(|this| {
            this.add(TOP, field!(height));
            KEPT.into_iter().for_each(|(kept, place)| this.out.load(Bits64, kept, place));
            this.out.jump_to_register(SCRATCH);
        });
        self.out.branch(Bits64, SCRATCH, NotEqual, 0, resume);
    }

    fn leave(&mut self, label: Label) {
        self.out.bind(label);
        self.out.store(Bits32, field!(request), UNIT);
        self.out.store(Bits64, field!(position), POSITION);
        self.out.store(Bits64, field!(work_left), WORK_LEFT);
        self.out.leave_frame(&SAVED);
    }

    /// Unsets the registers of groups, except those that every match sets.
    fn unset_groups(&mut self) {
        let mut is_marked = vec![false; 2 * self.program.group_count];
        for instruction in &self.program.code {
            if let &Instruction::Mark(marked) = instruction {
                is_marked[marked as usize] = true;
            }
        }
        for index in (2..is_marked.len()).filter(|&index| !is_marked[index]) {
            self.out.store(Bits32, register(index as u32), i64::from(UNSET));
        }
    }

    /// Jumps to `attempt` at the next position that could start a match, if the window has one.
    fn next_candidate(&mut self, attempt: Label) {
        let later = self.program.start.later;
        let exhausted = self.out.label();
        let mut known = self.anything();
        if self.program.start.min_length > 0 && !later.allows(END) {
            // One comparison then serves for the end of the window and for that of the text.
            known = known - Guard::only(END);
            self.out.operate(Operator::Add, Bits64, COUNT, LENGTH, -1);
            let is_nearer = self.out.label();
            self.out.branch(Bits64, COUNT, Less, field!(last), is_nearer);
            self.out.load(Bits64, COUNT, field!(last));
            self.out.bind(is_nearer);
        } else {
            self.out.load(Bits64, COUNT, field!(last));
        }
        self.out.align_loop();
        let again = self.here();
        self.add(POSITION, 1);
        self.out.branch(Bits64, POSITION, Greater, COUNT, exhausted);
        self.branch_on_next(Test::of_guard(later), known, false, again);
        self.out.jump(attempt);
        self.out.bind(exhausted);
    }

    fn shared_handlers(&mut self, leave: Label) {
        self.out.bind(self.restore);
        self.out.load(Bits32, SCRATCH, SECOND);
        self.out.store(Bits32, REGISTERS.indexed(SCRATCH, Bits32), FIRST);
        self.subtract(TOP, ENTRY_BYTES);
        self.out.load(Bits64, SCRATCH, HANDLER);
        self.out.jump_to_register(SCRATCH);

        self.out.bind(self.backtrack);
        self.out.load(Bits64, SCRATCH, HANDLER);
        self.out.jump_to_register(SCRATCH);

        self.out.bind(self.suspend);
        self.out.store(Bits64, field!(resume), SCRATCH);
        self.subtract(TOP, field!(stack));
        self.out.store(Bits64, field!(height), TOP);
        KEPT.into_iter().for_each(|(kept, place)| self.out.store(Bits64, place, kept));
        self.out.jump(leave);
    }
}
