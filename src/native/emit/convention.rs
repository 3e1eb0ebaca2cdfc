//! What compiled code keeps in which registers, and where it finds the machine's fields.

use crate::heap::layout;
use crate::machine_code::{Address, CALLEE_SAVED, CALLER_SAVED, Register};
use crate::vm::Machine;
use crate::vm::activation::Record;
use std::mem::offset_of;

/// The outermost frame of the running code. It is all that compiled code preserves for its caller,
/// besides the next two, which never change.
pub const SLOTS: Register = CALLEE_SAVED[0];
pub const MACHINE: Register = CALLEE_SAVED[1];
/// Holds `encoding::NUMBER`.
pub const NUMBER: Register = CALLEE_SAVED[2];
const RESERVED: usize = 3;

pub const ALLOCATABLE: [Register; CALLER_SAVED.len() + CALLEE_SAVED.len() - RESERVED] = {
    let mut registers = [SLOTS; _];
    let (first, rest) = registers.split_at_mut(CALLER_SAVED.len());
    first.copy_from_slice(&CALLER_SAVED);
    rest.copy_from_slice(CALLEE_SAVED.split_at(RESERVED).1);
    registers
};

macro_rules! machine_fields {
    ($($name:ident = $($field:ident).+;)*) => {
        $(pub const $name: Address = MACHINE.at(offset_of!(Machine, $($field).+) as i32);)*
    };
}

machine_fields! {
    STACK_LIMIT = stack.limit;
    CURRENT_RECORD = records.current;
    NATIVE_STACK_LIMIT = native_stack_limit;
    NOT_OBJECT = not_object_mask;
    STUB_ARGUMENTS = stub_arguments;
    HEAP = heap;
    COUNTDOWN = heap.memory.countdown;
}

pub const NURSERY_TOP: Address = HEAP.plus(layout::TOP as i32);
pub const NURSERY_END: Address = HEAP.plus(layout::END as i32);

pub const RECORD_SIZE: i32 = size_of::<Record<'_>>() as i32;
pub const CALLER_OPERATION: i32 = offset_of!(Record, caller.operation) as i32;
pub const CALLER_SLOTS: i32 = offset_of!(Record, caller.slots) as i32;
/// How to finish follows the count, so that one store writes both.
pub const COUNT_AND_FINISH: i32 = offset_of!(Record, argument_count) as i32;
pub const NEW_TARGET: i32 = offset_of!(Record, new_target) as i32;

pub const fn slot(slot: u32) -> Address {
    SLOTS.at(slot as i32 * 8)
}
