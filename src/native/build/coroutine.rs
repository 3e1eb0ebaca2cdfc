//! Suspending a generator or an async function, and going on after that.

use super::prelude::*;
use crate::bytecode::ResumeMode;
use crate::heap::CoroutineState;
use crate::native::helpers::routines;

impl Builder<'_, '_> {
    pub(super) fn resume(&mut self) -> Built<()> {
        let mode = self.first();
        let mode = self.int(mode)?;
        self.expect_that(mode, Condition::NotEqual, ResumeMode::Throw as i32)?;
        let is_return = self.compare_with(mode, Condition::Equal, ResumeMode::Return as i32);
        self.branch(is_return);
        Ok(())
    }

    pub(super) fn suspend(&mut self) -> Built<()> {
        let result = match self.operation().opcode.get() {
            Opcode::Yield if self.trusts() => self.save_for_yield()?,
            _ => self.routine_into_scratch(routines::SUSPEND),
        };
        self.return_node(result);
        Ok(())
    }

    /// Brings the saved frame up to date, which the generator has had since it started.
    fn save_for_yield(&mut self) -> Built<NodeId> {
        let (operation, frame) = (self.operation(), self.frame());
        let (flow, index, count) = (frame.flow.clone(), frame.index, operation.second.get());
        let coroutine = self.get(frame.lowered.hidden_slot());
        let saved = self.load_value(fields::SAVED_FRAME, &[coroutine], Types::ARRAY);
        let elements = self.load_address(fields::ELEMENTS, saved, Form::Interior);
        let length = self.int_constant(count as i32);
        self.guard(self.holds(
            fields::ELEMENT_CAPACITY,
            elements,
            Condition::AboveOrEqual,
            length,
        ))?;

        for slot in (0..count).filter(|&slot| flow.changes_after_start(slot)) {
            let is_needed = flow.outlasts(self.frame().lowered, index, slot);
            let value = if is_needed { self.get(slot) } else { self.undefined() };
            let value = self.boxed(value);
            self.store(Access { offset: slot as i32 * 8, ..fields::ELEMENT }, &[elements], value);
        }
        self.set_lengths(saved, length, length);
        let state = match operation.form.is_flagged() {
            true => CoroutineState::Delegating,
            false => CoroutineState::Yielded,
        };
        let (state, here) = (self.int_constant(state as i32), self.machine_address(operation));
        self.store(fields::COROUTINE_STATE, &[coroutine], state);
        self.store(fields::RESUME_AT, &[coroutine], here);
        let none = self.undefined();
        self.usually(
            !self.has_flags(saved, ObjectFlags::UNLOGGED),
            |_| Ok(none),
            |this| {
                this.helper(&helpers::NOTE_CHANGE, &[saved]);
                Ok(none)
            },
        )?;
        Ok(self.first())
    }
}
