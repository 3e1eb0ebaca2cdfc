//! Entering and calling functions, the VM's routines and helpers.
//!
//! A native caller passes the window, its own operation and frame, and the argument count with how to
//! finish. The callee pushes the record and pops it.

use super::prelude::*;
use crate::bytecode::FunctionFlags;
use crate::heap::{Code, CodeData};
use crate::native::helpers::{Helper, routines};
use crate::vm::frame::FIRST_LOCAL_SLOT;
use crate::vm::operation::Operation;

const WINDOW: Register = ARGUMENTS[0];
const COUNT: Register = ARGUMENTS[1];
const CALLER: Register = ARGUMENTS[2];
const CALLER_FRAME: Register = ARGUMENTS[4];
/// Free on entry.
const SPARE: Register = ARGUMENTS[5];
/// A function with more parameters than this has its missing arguments filled in by a routine.
const MAX_FILLED_IN_LINE: u32 = 12;

fn count_and_finish(call: Call) -> i64 {
    i64::from(call.count) | i64::from(call.finish.bits()) << 32
}

fn address_of(operation: *const Operation) -> i64 {
    operation.expose_provenance() as i64
}

impl<'gc> Emitter<'_, 'gc> {
    fn push_record(&mut self, caller: Input, caller_frame: Register, count_and_finish: Input) {
        self.out.load(Bits64, TEMPORARY, CURRENT_RECORD);
        self.out.operate(Operator::Add, Bits64, TEMPORARY, TEMPORARY, i64::from(RECORD_SIZE));
        self.out.store(Bits64, TEMPORARY.at(CALLER_OPERATION), caller);
        self.out.store(Bits64, TEMPORARY.at(CALLER_SLOTS), caller_frame);
        self.out.store(Bits64, TEMPORARY.at(COUNT_AND_FINISH), count_and_finish);
        self.out.store(Bits64, CURRENT_RECORD, TEMPORARY);
    }

    /// Readies the frame of a native call, and leaves it in the first argument.
    pub(super) fn call_entry(&mut self, code: Code<'gc>) {
        let parameters = code.function.parameter_count;
        let (ready, filled) = (self.out.label(), self.out.label());
        let (extent, unit) = (self.graph.extent as i32 * 8, self.pins.unit_address());
        let unusual = self.out_of_line(move |this| {
            this.out.enter_frame(&[]);
            this.out.copy(Bits64, ARGUMENTS[1], MACHINE);
            this.out.constant(ARGUMENTS[2], unit);
            this.out.call(routines::prepare_frame as _);
            this.out.copy(Bits64, WINDOW, RESULT);
            this.out.undo_frame(&[]);
            this.out.branch(Bits64, WINDOW, NotEqual, 0, ready);
            this.out.constant(RESULT, encoding::HOLE as i64);
            this.out.return_without_frame();
        });
        let due = self.out_of_line(move |this| {
            // The routine counts the call itself.
            this.out.add_to_memory(Bits64, COUNTDOWN, 1);
            this.out.jump(unusual);
        });

        self.push_record(CALLER.into(), CALLER_FRAME, COUNT.into());
        let is_variadic = code.function.flags.contains(FunctionFlags::VARIADIC);
        let frame = if is_variadic { SPARE } else { WINDOW };
        if is_variadic {
            // The frame goes above the arguments.
            self.out.copy(Bits32, frame, COUNT);
            self.out
                .address_of(frame, WINDOW.indexed(frame, Bits64).plus(FIRST_LOCAL_SLOT as i32 * 8));
        }
        self.out.address_of(TEMPORARY, frame.at(extent));
        self.out.branch(Bits64, TEMPORARY, Above, STACK_LIMIT, unusual);
        self.out.branch(Bits64, NATIVE_STACK_LIMIT, Above, STACK, unusual);
        if parameters > MAX_FILLED_IN_LINE {
            self.out.branch(Bits32, COUNT, Below, i64::from(parameters), unusual);
        }
        self.out.count_down(COUNTDOWN, due);
        if is_variadic {
            // Copying more than were passed reads the new frame's own slots, which are then filled.
            for slot in 0..(FIRST_LOCAL_SLOT + parameters) as i32 {
                self.out.store(Bits64, frame.at(slot * 8), WINDOW.at(slot * 8));
            }
            self.out.copy(Bits64, WINDOW, frame);
        }
        if (1..=MAX_FILLED_IN_LINE).contains(&parameters) {
            let too_few = self.out_of_line(move |this| {
                for parameter in (0..parameters).rev() {
                    let place = WINDOW.at((FIRST_LOCAL_SLOT + parameter) as i32 * 8);
                    this.out.store(Bits64, place, encoding::UNDEFINED as i64);
                    this.out.branch(Bits32, COUNT, Equal, i64::from(parameter), filled);
                }
            });
            self.out.branch(Bits32, COUNT, Below, i64::from(parameters), too_few);
        }
        self.out.bind(filled);
        self.out.bind(ready);
    }

    pub(super) fn push_inlined_record(&mut self, node: NodeId, call: Call) {
        let new_target = self.graph[node].inputs.first().map(|&input| self.input(input));
        let frame = if call.caller.base == 0 { SLOTS } else { self.spare_register() };
        if call.caller.base != 0 {
            self.out.address_of(frame, slot(call.caller.base));
        }
        self.push_record(
            address_of(call.caller.operation).into(),
            frame,
            count_and_finish(call).into(),
        );
        new_target.into_iter().for_each(|it| self.out.store(Bits64, TEMPORARY.at(NEW_TARGET), it));
    }

    /// Checks that nothing is being kept for after a call that may collect.
    fn forget_places(&mut self) {
        let is_dead = |this: &Self, node: NodeId| this.last_uses[node.0 as usize] <= this.position;
        self.is_sound &= self.live_locations().into_iter().all(|(node, _)| is_dead(self, node));
        debug_assert!(self.is_sound, "a node outlives a call:\n{}", self.graph);
        (self.places, self.locked) = Default::default();
    }

    pub(super) fn call(&mut self, node: NodeId, call: Call) {
        let inputs = &self.graph[node].inputs;
        if let Some(&new_target) = inputs.get(1) {
            let new_target = self.input(new_target);
            self.out.load(Bits64, TEMPORARY, CURRENT_RECORD);
            self.out.store(Bits64, TEMPORARY.at(RECORD_SIZE + NEW_TARGET), new_target);
        }
        let entry =
            self.address(std::mem::offset_of!(CodeData, native_entry) as i32, &inputs[..1], Bits64);
        self.out.load(Bits64, TEMPORARY, entry);
        self.forget_places();
        self.out.address_of(WINDOW, slot(call.window));
        self.out.constant(COUNT, count_and_finish(call));
        self.out.constant(CALLER, address_of(call.caller.operation));
        self.out.address_of(CALLER_FRAME, slot(call.caller.base));
        let (interpreted, called) = self.detour(|this| {
            this.out.copy(Bits64, ARGUMENTS[3], MACHINE);
            this.out.call(routines::call_interpreted as _);
        });
        self.out.branch(Bits64, TEMPORARY, Equal, 0, interpreted);
        self.out.call_register(TEMPORARY);
        self.out.bind(called);
        let (unfinished, finished) = self.detour(move |this| {
            this.pass_position(call.caller);
            this.out.call(routines::finish_callee as _);
            this.out.branch(Bits64, RESULT, Equal, encoding::HOLE as i64, this.leave);
        });
        self.out.branch(Bits64, RESULT, Equal, encoding::HOLE as i64, unfinished);
        self.out.bind(finished);
        let result = self.result(node);
        self.out.copy(Bits64, result, RESULT);
    }

    pub(super) fn call_builtin(&mut self, node: NodeId, at: Position) {
        self.forget_places();
        self.pass_position(at);
        self.out.call(routines::call_builtin as _);
        self.out.branch(Bits64, RESULT, Equal, encoding::HOLE as i64, self.leave);
        let result = self.result(node);
        self.out.copy(Bits64, result, RESULT);
    }

    fn pass_position(&mut self, at: Position) {
        self.out.constant(ARGUMENTS[0], address_of(at.operation));
        self.out.address_of(ARGUMENTS[1], slot(at.base));
        self.out.copy(Bits64, ARGUMENTS[2], MACHINE);
    }

    pub(super) fn routine(
        &mut self,
        node: NodeId,
        at: Position,
        routine: *const (),
        may_jump_to: Option<*const Operation>,
    ) {
        self.forget_places();
        self.pass_position(at);
        self.out.call_for_pair(routine);
        let (done, has_jumped) = (self.out.label(), may_jump_to.map(|_| self.result(node)));
        let (elsewhere, next) = self.detour(move |this| {
            if let Some((destination, has_jumped)) = may_jump_to.zip(has_jumped) {
                // Its register may be the second result's, so it is set only on this path.
                let other = this.out.label();
                this.out.branch(Bits64, RESULT, NotEqual, address_of(destination), other);
                this.out.constant(has_jumped, 1);
                this.out.jump(done);
                this.out.bind(other);
            }
            this.out.copy(Bits64, ARGUMENTS[4], SECOND_RESULT);
            this.out.copy(Bits64, ARGUMENTS[3], RESULT);
            this.pass_position(at);
            this.out.call(routines::transfer as _);
            this.out.branch(Bits8, RESULT, Equal, 0, this.leave);
        });
        self.out.branch(
            Bits64,
            RESULT,
            NotEqual,
            address_of(at.operation.wrapping_add(1)),
            elsewhere,
        );
        self.out.bind(next);
        has_jumped.into_iter().for_each(|register| self.out.constant(register, 0));
        self.out.bind(done);
    }

    pub(super) fn call_helper(&mut self, node: NodeId, helper: &Helper) {
        let inputs = self.prepare_for_call(node);
        let moves = match helper.form {
            Form::Float => FLOAT_ARGUMENTS.map(Location::Float).into_iter().zip(inputs).collect(),
            _ => ARGUMENTS
                .map(Location::General)
                .into_iter()
                .zip([Location::General(MACHINE)].into_iter().chain(inputs))
                .collect(),
        };
        self.copy_all(moves);
        self.out.call(helper.address());
        self.release_inputs(node);
        if helper.form == Form::Float {
            let result = self.float_result(node);
            self.out.copy_float(result, FLOAT_ARGUMENTS[0]);
        } else {
            let result = self.result(node);
            self.out.copy(Bits64, result, RESULT);
        }
    }
}
