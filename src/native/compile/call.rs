//! Entering, calling and leaving functions.
//!
//! A native caller passes the window, the argument count with how to finish, and its own operation.
//! The callee pushes the record and pops it.

use super::exits::address_of;
use super::operands::Operand;
use super::prelude::*;
use crate::bytecode::FunctionFlags;
use crate::native::routines;
use crate::vm::activation::Finish;
use crate::vm::frame::{FIRST_LOCAL_SLOT, THIS_SLOT};

const WINDOW: Register = ARGUMENTS[0];
const COUNT_AND_FINISH: Register = ARGUMENTS[1];
const CALLER: Register = ARGUMENTS[2];
/// A function with more parameters than this has its missing arguments filled in by a routine.
const MAX_FILLED_IN_LINE: u32 = 12;

impl<'gc> Compiler<'gc, '_> {
    pub(super) fn function_entry(&mut self) {
        let function = &self.code.function;
        let (parameters, is_variadic) =
            (function.parameter_count, function.flags.contains(FunctionFlags::VARIADIC));
        let [unusual, too_few, ready] = [(); 3].map(|()| self.out.label());
        self.out.push_frame();
        self.out.load(Bits64, A, layout::CURRENT_RECORD);
        self.out.operate(Operator::Add, Bits64, A, layout::RECORD_SIZE);
        self.out.store(Bits64, layout::caller_operation(A), CALLER);
        self.out.store(Bits64, layout::caller_slots(A), SLOTS);
        self.out.store(Bits64, layout::argument_count(A), COUNT_AND_FINISH);
        self.out.store(Bits64, layout::CURRENT_RECORD, A);
        self.out.copy(Bits64, SLOTS, WINDOW);
        self.out.sum(A, SLOTS, self.code.frame_bytes.get() as i32);
        if is_variadic {
            // The frame goes above the arguments, which take `D` bytes with the callee and `this`.
            self.out.copy(Bits32, D, COUNT_AND_FINISH);
            self.out.operate(Operator::Add, Bits32, D, FIRST_LOCAL_SLOT as i32);
            self.out.shift(Shift::Left, Bits32, D, 3);
            self.out.operate(Operator::Add, Bits64, A, D);
        }
        self.out.compare_memory(Bits64, layout::STACK_LIMIT, A);
        self.out.jump_if(Below, unusual);
        self.out.compare_memory(Bits64, layout::NATIVE_STACK_LIMIT, STACK);
        self.out.jump_if(Above, unusual);
        if parameters > MAX_FILLED_IN_LINE {
            self.out.operate(Operator::Compare, Bits32, COUNT_AND_FINISH, parameters as i32);
            self.out.jump_if(Below, unusual);
        }
        let poll = self.out.label();
        self.out.add_to_memory(Bits64, layout::COUNTDOWN, -1);
        self.out.jump_if(Negative, poll);
        if is_variadic {
            self.out.operate(Operator::Add, Bits64, SLOTS, D);
            // Copying more than were passed reads the new frame's own slots, which are then filled.
            for slot in 0..FIRST_LOCAL_SLOT + parameters {
                self.out.load(Bits64, A, Address(WINDOW, layout::slot(slot).1));
                self.out.store(Bits64, layout::slot(slot), A);
            }
        }
        if (1..=MAX_FILLED_IN_LINE).contains(&parameters) {
            self.out.operate(Operator::Compare, Bits32, COUNT_AND_FINISH, parameters as i32);
            self.out.jump_if(Below, too_few);
        }
        self.out.bind(ready);

        self.out_of_line(too_few, move |this| {
            for parameter in (0..parameters.min(MAX_FILLED_IN_LINE)).rev() {
                this.out.store(
                    Bits64,
                    layout::slot(FIRST_LOCAL_SLOT + parameter),
                    encoding::UNDEFINED as i32,
                );
                this.out.operate(Operator::Compare, Bits32, COUNT_AND_FINISH, parameter as i32);
                this.out.jump_if(Equal, ready);
            }
        });
        self.out_of_line(poll, move |this| {
            // The routine counts the call itself.
            this.out.add_to_memory(Bits64, layout::COUNTDOWN, 1);
            this.out.bind(unusual);
            this.out.constant(ARGUMENTS[0], this.code.address() as u64);
            this.out.constant(ARGUMENTS[3], this.patience_address());
            this.call_with_frame(routines::prepare_frame as *const () as usize);
            this.out.copy(Bits64, SLOTS, A);
            this.out.operate(Operator::Test, Bits64, A, A);
            this.out.jump_if(Condition::NOT_ZERO, ready);
            this.out.jump(this.exits.leave);
        });
    }

    pub(super) fn leave(&mut self) {
        let opcode = self.operation.opcode.get();
        let mut result = if opcode == Opcode::ReturnUndefined {
            Operand::constant(Value::UNDEFINED)
        } else {
            self.first()
        };
        if opcode == Opcode::ReturnDerived {
            if result.as_constant() != Some(Value::UNDEFINED)
                || !self.may_speculate
                || self.operation.has_met(Feedback::FAILED)
            {
                return self.leave_to_interpreter();
            }
            result = self.load(self.operation.second.get());
            self.speculate();
            let (binding, is_plain) = (self.box_into(D, result.place), self.out.label());
            self.out.copy(Bits64, D, binding);
            self.test_tag(D, Tag::Cell);
            self.out.jump_if(Condition::NOT_ZERO, is_plain);
            self.out.load(Bits64, D, layout::cell_value(D));
            self.out.bind(is_plain);
            self.out.operate(Operator::Test, Bits64, D, NOT_OBJECT);
            self.fail_if(Condition::NOT_ZERO);
            result.place = Place::Boxed(D);
        }
        let boxed = self.box_into(D, result.place);
        self.out.copy(Bits64, A, boxed);
        self.out.add_to_memory(Bits64, layout::CURRENT_RECORD, -layout::RECORD_SIZE);
        self.out.pop_frame();
    }

    /// Loads a callee's native entry into `A`, or jumps if it is not a compiled closure.
    pub(super) fn find_native_entry(&mut self, callee: Register, otherwise: Label) {
        self.out.operate(Operator::Test, Bits64, callee, NOT_OBJECT);
        self.out.jump_if(Condition::NOT_ZERO, otherwise);
        self.out.compare_byte(layout::class(callee), Class::Closure as u8);
        self.out.jump_if(NotEqual, otherwise);
        self.out.load(Bits64, A, layout::closure_code(callee));
        self.out.load(Bits64, A, layout::native_entry(A));
        self.out.operate(Operator::Test, Bits64, A, A);
        self.out.jump_if(Condition::ZERO, otherwise);
    }

    /// Calls the native entry in `A`, and leaves if the callee has.
    pub(super) fn call_entry(&mut self, window: u32, count: u32, finish: Finish) {
        let operation = self.operation;
        self.out.sum(WINDOW, SLOTS, layout::slot(window).1);
        self.out.constant(COUNT_AND_FINISH, u64::from(count) | u64::from(finish.bits()) << 32);
        self.out.constant(CALLER, address_of(operation));
        self.out.call_register(A);
        self.out.operate(Operator::Compare, Bits64, A, encoding::HOLE as i32);
        self.out.jump_if(Equal, self.exits.leave);
    }

    /// Ends a call whose result is in `A`, or that went to `general` for a routine to make.
    fn finish_call(&mut self, general: Label, routine: crate::vm::frame::Routine) {
        let done = self.out.label();
        self.out.bind(done);
        self.out_of_line(general, move |this| {
            this.call_routine(routine);
            this.out.load(Bits64, A, layout::slot(this.operation.target.get()));
            this.out.jump(done);
        });
        self.forget_written();
        self.boxed_result();
    }

    pub(super) fn call(&mut self) {
        let (operation, general) = (self.operation, self.out.label());
        let callee = self.first();
        if operation.form.is_flagged() {
            self.copy_operand(operation.first + THIS_SLOT, Operand::constant(Value::UNDEFINED));
        }
        self.write_back();
        let callee = self.box_into(A, callee.place);
        self.find_native_entry(callee, general);
        self.call_entry(operation.first, operation.second.get(), Finish::empty());
        // Until it has met anything but closures, the operation may yet specialise.
        let is_mixed = operation.has_met(Feedback::OTHER);
        self.finish_call(
            general,
            if is_mixed { routines::CALL_ANY } else { routines::INTERPRET_ONE },
        );
    }

    pub(super) fn construct(&mut self) {
        let (general, is_object) = (self.out.label(), self.out.label());
        self.write_back();
        self.call_with_position(routines::prepare_construction as *const () as usize);
        self.out.operate(Operator::Test, Bits64, A, A);
        self.out.jump_if(Condition::ZERO, general);
        self.call_entry(self.operation.first, self.operation.second.get(), Finish::CONSTRUCT);
        self.out.operate(Operator::Test, Bits64, A, NOT_OBJECT);
        self.out.jump_if(Condition::ZERO, is_object);
        self.out.load(Bits64, A, layout::slot(self.operation.first + THIS_SLOT));
        self.out.bind(is_object);
        self.finish_call(general, Opcode::New.routine().expect("it is outlined"));
        self.learn(self.operation.target.get(), Fact::Object);
    }

    /// `BindThis`, `RequireNew` and `CountArguments`.
    pub(super) fn use_frame(&mut self) {
        let (opcode, operand) = (self.operation.opcode.get(), self.first());
        self.speculate();
        if opcode == Opcode::BindThis {
            self.object(operand);
            if self.will_rejoin() {
                self.registers.forget(THIS_SLOT);
            }
            return;
        }
        if opcode == Opcode::CountArguments {
            let cache = self.box_into(A, operand.place);
            self.out.operate(Operator::Test, Bits64, cache, NOT_OBJECT);
            self.fail_if(Condition::ZERO);
        }
        self.out.load(Bits64, A, layout::CURRENT_RECORD);
        if opcode == Opcode::RequireNew {
            self.out.test_byte(layout::finish(A), Finish::CONSTRUCT.bits() as u8);
            return self.fail_if(Condition::ZERO);
        }
        self.out.load(Bits32, A, layout::argument_count(A));
        self.int_result();
    }
}
