//! Locals, cells, captures and globals.

use super::exits::address_of;
use super::operands::Operand;
use super::prelude::*;
use crate::vm::frame::CALLEE_SLOT;

/// More locals than this are cleared by the interpreter's loop.
const MAX_CLEARED_IN_LINE: u32 = 64;

impl<'gc> Compiler<'gc, '_> {
    pub(super) fn move_values(&mut self) {
        let (operation, target) = (self.operation, self.operation.target.get());
        match operation.opcode.get() {
            Opcode::ClearSlots
                if operation.second.get() - operation.first > MAX_CLEARED_IN_LINE =>
            {
                self.interpret()
            }
            Opcode::ClearSlots => {
                for slot in operation.first..operation.second.get() {
                    self.copy_operand(slot, Operand::constant(Value::UNDEFINED));
                }
            }
            // SAFETY: lowering stores one of the function's constants there, which it keeps alive.
            Opcode::Constant => self.copy_operand(
                target,
                Operand::constant(unsafe { Value::from_bits(operation.data.get()) }),
            ),
            Opcode::MoveTwo => {
                let (first, second) = (self.first(), self.second());
                self.assign(target + 1, second.place, second.fact);
                self.assign(target, first.place, first.fact);
            }
            _ => {
                let value = self.first();
                self.copy_operand(target, value);
            }
        }
    }

    pub(super) fn use_variable(&mut self) {
        use Opcode::*;
        let opcode = self.operation.opcode.get();
        let is_global = matches!(opcode, LoadGlobal | StoreGlobal);
        let is_linked =
            self.operation.data.get() != self.machine.empty_cell.lasting_address() as u64;
        // Meeting a hole is otherwise an error, and as rare as one.
        self.speculate_if(!self.operation.has_met(Feedback::FAILED) && (!is_global || is_linked));
        match opcode {
            CheckInitialized => {
                let value = self.first();
                let boxed = self.box_into(A, value.place);
                self.fail_if_hole(boxed);
            }
            LoadCapture => {
                self.load_capture();
                self.boxed_result();
            }
            LoadCell | LoadCapturedCell | LoadGlobal => {
                let cell = self.cell();
                self.out.load(Bits64, A, cell);
                self.fail_if_hole(A);
                self.boxed_result();
            }
            _ => {
                let (value, cell) = (self.first(), self.cell());
                if matches!(opcode, StoreCell | StoreCapturedCell | StoreGlobal) {
                    self.out.compare_memory(Bits64, cell, encoding::HOLE as i32);
                    self.fail_if(Condition::Equal);
                }
                let flags = Address(cell.0, cell.1 + crate::heap::layout::CELL_FLAGS as i32);
                self.store_in(flags, cell.0, cell, value.place);
            }
        }
    }

    pub(super) fn fail_if_hole(&mut self, value: Register) {
        self.out.operate(Operator::Compare, Bits64, value, encoding::HOLE as i32);
        self.fail_if(Equal);
    }

    /// Into `A`.
    fn load_capture(&mut self) {
        self.out.load(Bits64, A, layout::slot(CALLEE_SLOT));
        self.out.load(Bits64, A, layout::closure_captures(A));
        self.out.load(Bits64, A, Address(A, self.operation.second.get() as i32 * 8));
    }

    /// Where the value of the current operation's variable is. May use `A`.
    fn cell(&mut self) -> Address {
        let operation = self.operation;
        match operation.opcode.get() {
            Opcode::LoadCell | Opcode::StoreCell | Opcode::InitializeCell => {
                let is_load = operation.opcode.get() == Opcode::LoadCell;
                let holder =
                    self.load(if is_load { operation.first } else { operation.second.get() });
                layout::cell_value(self.box_into(A, holder.place))
            }
            Opcode::LoadGlobal | Opcode::StoreGlobal if self.is_speculating() => {
                let cell = self.embed(operation.data.get() as usize);
                self.out.constant(A, cell);
                Address(A, 0)
            }
            Opcode::LoadGlobal | Opcode::StoreGlobal => {
                self.out.constant(A, address_of(operation));
                self.out.load(Bits64, A, layout::operation_data(A));
                Address(A, 0)
            }
            _ => {
                self.load_capture();
                layout::cell_value(A)
            }
        }
    }
}
