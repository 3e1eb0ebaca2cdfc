//! The lowerer's picture of the operand stack, and emitting operations from it.

use super::{Lowerer, Operand, Patch};
use crate::bytecode::{Instruction, Label};
use crate::heap::{Tag, Value};
use crate::vm::cache::Site;
use crate::vm::dispatch::Opcode;
use crate::vm::operation::{Form, Operation, Source};

impl<'gc> Lowerer<'gc, '_> {
    pub(super) fn slot_at(&self, depth: usize) -> u32 {
        self.first_temporary + depth as u32
    }

    /// The slot that a push would use.
    pub(super) fn next_slot(&self) -> u32 {
        self.slot_at(self.stack.len())
    }

    pub(super) fn scratch_slot(&self) -> u32 {
        self.first_temporary - 1
    }

    /// The next instruction, unless a boundary comes first or nothing is being folded.
    pub(super) fn peek(&self) -> Option<Instruction> {
        Instruction::decode(&mut { self.ahead }).filter(|_| self.folds)
    }

    /// Passes over the instruction that `peek` gave.
    pub(super) fn skip(&mut self) {
        if let Some(instruction) = Instruction::decode(&mut self.ahead) {
            self.assignments.note(instruction, self.function);
        }
    }

    pub(super) fn emit(&mut self, operation: Operation) -> &Operation {
        self.operations.push(operation);
        self.offsets.push(self.offset);
        self.live_end = self.live_end.max(self.next_slot());
        self.live_slots.push(self.live_end);
        (self.last_result, self.can_retarget) = (None, false);
        &self.operations[self.operations.len() - 1]
    }

    pub(super) fn emit_into(&mut self, target: u32, operation: Operation) {
        self.emit(operation).target.set(target);
        self.last_result = Some(target);
        self.live_end = self.live_end.max(target + 1);
    }

    /// Emits an operation whose result goes on the stack.
    pub(super) fn produce(&mut self, operation: Operation) {
        self.emit_into(self.next_slot(), operation);
        self.stack.push(Operand::Slot(self.next_slot()));
        self.can_retarget = self.folds;
    }

    pub(super) fn emit_jump(&mut self, operation: Operation, patch: Patch, to: Label) {
        self.patches.push((self.operations.len(), patch, to));
        self.emit(operation);
    }

    pub(super) fn copy_to(&mut self, target: u32, operand: Operand<'gc>) {
        let operation = match operand {
            Operand::Slot(slot) if slot == target => return,
            Operand::Slot(slot) => {
                Operation::new(Opcode::Move, Form::new(self.source_of(slot), Source::Slot), slot, 0)
            }
            Operand::Constant(value) => {
                with_data(Operation::new(Opcode::Constant, Form::default(), 0, 0), value.bits())
            }
        };
        self.emit_into(target, operation);
    }

    /// Puts the values from `depth` up in their own slots, two at a time where that can be done.
    pub(super) fn spill_from(&mut self, mut depth: usize) {
        while depth < self.stack.len() {
            let (target, operand) = (self.slot_at(depth), self.stack[depth]);
            let following = self
                .stack
                .get(depth + 1)
                .copied()
                .filter(|&next| next != Operand::Slot(target + 1));
            match (operand, following) {
                (Operand::Slot(slot), Some(next)) if slot != target => {
                    let operation = self.with_operands(Opcode::MoveTwo, slot, next);
                    self.emit_into(target, operation);
                    self.stack[depth + 1] = Operand::Slot(target + 1);
                }
                _ => self.copy_to(target, operand),
            }
            self.stack[depth] = Operand::Slot(target);
            depth += 1;
        }
    }

    pub(super) fn spill_all(&mut self) {
        self.spill_from(0);
    }

    /// Spills all but the top `count`, ahead of a jump that consumes those.
    pub(super) fn spill_beneath(&mut self, count: usize) {
        let top = self.stack.split_off(self.stack.len() - count);
        self.spill_all();
        self.stack.extend(top);
    }

    /// Spills the copies of a local that is about to change.
    pub(super) fn detach(&mut self, slot: u32) {
        for depth in 0..self.stack.len() {
            if self.stack[depth] == Operand::Slot(slot) {
                self.copy_to(self.slot_at(depth), Operand::Slot(slot));
                self.stack[depth] = Operand::Slot(self.slot_at(depth));
            }
        }
    }

    /// Pops the top `count` values into their own slots, and gives the first of those.
    pub(super) fn pop_window(&mut self, count: usize) -> u32 {
        let depth = self.stack.len() - count;
        self.spill_from(depth);
        self.stack.truncate(depth);
        self.next_slot()
    }

    pub(super) fn pop(&mut self) -> Operand<'gc> {
        self.stack.pop().expect("the assembler balances the stack")
    }

    /// The slot of the value `beneath` places under the top, which is spilled if it is a constant.
    pub(super) fn slot_of(&mut self, beneath: usize) -> u32 {
        let depth = self.stack.len() - 1 - beneath;
        match self.stack[depth] {
            Operand::Slot(slot) => slot,
            constant => {
                self.copy_to(self.slot_at(depth), constant);
                self.stack[depth] = Operand::Slot(self.slot_at(depth));
                self.slot_at(depth)
            }
        }
    }

    /// Pushes a value that was just popped from higher up, whose slot the next push could reuse.
    pub(super) fn push_again(&mut self, operand: Operand<'gc>) {
        let target = self.next_slot();
        if matches!(operand, Operand::Slot(slot) if slot > target)
            && self.peek() != Some(Instruction::Pop)
        {
            self.copy_to(target, operand);
            self.stack.push(Operand::Slot(target));
        } else {
            self.stack.push(operand);
        }
    }

    pub(super) fn source_of(&self, slot: u32) -> Source {
        if self.last_result == Some(slot) { Source::Top } else { Source::Slot }
    }

    pub(super) fn with_operands(
        &self,
        opcode: Opcode,
        first: u32,
        second: Operand<'gc>,
    ) -> Operation {
        let (source, field, data) = match second {
            Operand::Slot(slot) => (self.source_of(slot), slot, 0),
            Operand::Constant(value) => match value.as_int() {
                Some(integer) => (Source::Integer, integer.cast_unsigned(), 0),
                None if value.has_tag(Tag::Immediate) => (Source::Special, value.bits() as u32, 0),
                None => (Source::Constant, 0, value.bits()),
            },
        };
        with_data(
            Operation::new(opcode, Form::new(self.source_of(first), source), first, field),
            data,
        )
    }

    /// Pops one operand into an operation.
    pub(super) fn unary(&mut self, opcode: Opcode, second: u32) -> Operation {
        self.flagged(opcode, second, false)
    }

    pub(super) fn flagged(&mut self, opcode: Opcode, second: u32, flag: bool) -> Operation {
        let first = self.slot_of(0);
        self.pop();
        let form = Form(
            Form::new(self.source_of(first), Source::Slot).0 | if flag { Form::FLAG } else { 0 },
        );
        Operation::new(opcode, form, first, second)
    }

    /// Pops two operands into an operation.
    pub(super) fn binary(&mut self, opcode: Opcode) -> Operation {
        let first = self.slot_of(1);
        let second = self.pop();
        self.pop();
        self.with_operands(opcode, first, second)
    }

    /// Spills a constant on top that would need the `data` that a cache is going to use.
    pub(super) fn free_data(&mut self) {
        let needs_data = |value: Value<'gc>| !value.is_int() && !value.has_tag(Tag::Immediate);
        if matches!(self.stack.last(), Some(&Operand::Constant(value)) if needs_data(value)) {
            self.slot_of(0);
        }
    }

    /// Pops two operands into an operation that reads both from slots.
    pub(super) fn slots(&mut self, opcode: Opcode) -> Operation {
        let (first, second) = (self.slot_of(1), self.slot_of(0));
        self.stack.truncate(self.stack.len() - 2);
        Operation::new(opcode, Form::default(), first, second)
    }

    pub(super) fn with_site(&mut self, operation: Operation) -> Operation {
        let site = Box::pin(Site::new(0.into()));
        let address = std::ptr::from_ref(&*site).expose_provenance();
        self.sites.push(site);
        with_data(operation, address as u64)
    }
}

pub(super) fn with_data(operation: Operation, data: u64) -> Operation {
    operation.data.set(data);
    operation
}

/// An operation with no operand that could be in the accumulator.
pub(super) fn plain(opcode: Opcode, first: u32, second: u32) -> Operation {
    Operation::new(opcode, Form::default(), first, second)
}

pub(super) fn plain_flagged(opcode: Opcode, first: u32, second: u32, flag: bool) -> Operation {
    Operation::new(opcode, Form(if flag { Form::FLAG } else { 0 }), first, second)
}
