//! Where native code finds the fields of the machine and of the heap's types.

use crate::heap::{
    self, ClosureData, CodeData, NativeData, ObjectData, StringData, Tag, TypedArrayData,
};
use crate::native::x64::{Address, MACHINE, Register, SLOTS};
use crate::vm::Machine;
use crate::vm::activation::Record;
use crate::vm::operation::Operation;
use std::mem::offset_of;

pub const fn slot(index: u32) -> Address {
    Address(SLOTS, index as i32 * 8)
}

pub const STACK_LIMIT: Address = Address(MACHINE, offset_of!(Machine, stack.limit) as i32);
pub const NATIVE_STACK_LIMIT: Address =
    Address(MACHINE, offset_of!(Machine, native_stack_limit) as i32);
pub const CURRENT_RECORD: Address = Address(MACHINE, offset_of!(Machine, records.current) as i32);
pub const COUNTDOWN: Address = Address(MACHINE, offset_of!(Machine, heap.memory.countdown) as i32);
pub const POSITION_OPERATION: Address = Address(MACHINE, offset_of!(Machine, position) as i32);
pub const POSITION_SLOTS: Address = Address(MACHINE, POSITION_OPERATION.1 + 8);
pub const RECORD_SIZE: i32 = size_of::<Record<'_>>() as i32;

/// A field of the machine, given a reference to it.
pub fn in_machine<T>(machine: &Machine<'_>, field: &T) -> Address {
    Address(MACHINE, (std::ptr::from_ref(field).addr() - std::ptr::from_ref(machine).addr()) as i32)
}

/// Each takes a register with a pointer or a tagged value.
macro_rules! fields {
    ($($name:ident = $offset:expr;)*) => {$(
        pub const fn $name(base: Register) -> Address {
            Address(base, $offset as i32)
        }
    )*};
}

const PAYLOAD: usize = ObjectData::PAYLOAD_OFFSET;

fields! {
    shape = ObjectData::SHAPE_OFFSET;
    slots = ObjectData::SLOTS_OFFSET;
    elements = ObjectData::ELEMENTS_OFFSET;
    dense_length = ObjectData::DENSE_LENGTH_OFFSET;
    class = ObjectData::CLASS_OFFSET;
    flags = ObjectData::FLAGS_OFFSET;
    slot_capacity = ObjectData::SLOT_CAPACITY_OFFSET;
    array_length = PAYLOAD;
    element_capacity = -(size_of::<heap::ElementsHeader>() as i32);
    prototype = offset_of!(heap::ShapeData, prototype);

    closure_code = PAYLOAD + ClosureData::CODE_OFFSET;
    closure_captures = PAYLOAD + ClosureData::CAPTURES_OFFSET;
    native_entry = offset_of!(CodeData, native_entry);
    leaf = PAYLOAD + offset_of!(NativeData, leaf);

    typed_elements = PAYLOAD + TypedArrayData::ELEMENTS_OFFSET;
    typed_length = PAYLOAD + TypedArrayData::LENGTH_OFFSET;
    typed_unsettled = PAYLOAD + TypedArrayData::UNSETTLED_OFFSET;
    typed_kind = PAYLOAD + TypedArrayData::KIND_OFFSET;

    string_units = StringData::UNITS_OFFSET as i32 - Tag::String as i32;
    string_length = StringData::LENGTH_OFFSET as i32 - Tag::String as i32;
    string_flags = StringData::SUMMARY_OFFSET as i32 - Tag::String as i32;
    getter = offset_of!(heap::AccessorData, getter) as i32 - Tag::Accessor as i32;
    setter = offset_of!(heap::AccessorData, setter) as i32 - Tag::Accessor as i32;
    cell_value = -(Tag::Cell as i32);

    caller_operation = offset_of!(Record, caller.operation);
    caller_slots = offset_of!(Record, caller.slots);
    argument_count = offset_of!(Record, argument_count);
    finish = offset_of!(Record, finish);

    operation_target = offset_of!(Operation, target);
    operation_second = offset_of!(Operation, second);
    operation_opcode = offset_of!(Operation, opcode);
    operation_detail = offset_of!(Operation, detail);
    operation_data = offset_of!(Operation, data);
}
