//! The slow paths of nodes, which compiled code reaches through stubs that keep its registers.

use crate::base::number;
use crate::heap::{Value, layout};
use crate::vm::Machine;
use crate::vm::handlers::element;

pub extern "C" fn allocate(machine: &Machine<'_>, size: usize) -> *mut u8 {
    layout::allocate(&machine.heap, size)
}

/// # Safety
/// As for [`layout::barrier`].
pub unsafe extern "C" fn barrier<'gc>(
    machine: &Machine<'gc>,
    holder: u64,
    place: *const Value<'gc>,
) {
    // SAFETY: the caller's promise.
    unsafe { layout::barrier(&machine.heap, holder, place) }
}

pub extern "C" fn truncate(_: &Machine<'_>, bits: u64) -> i32 {
    number::to_int32(f64::from_bits(bits))
}

pub extern "C" fn is_truthy<'gc>(_: &Machine<'gc>, value: Value<'gc>) -> bool {
    value.to_boolean()
}

pub extern "C" fn strict_equal<'gc>(
    machine: &Machine<'gc>,
    left: Value<'gc>,
    right: Value<'gc>,
) -> bool {
    left.strict_equals(right, &machine.heap)
}

pub extern "C" fn string_unit<'gc>(
    machine: &Machine<'gc>,
    string: Value<'gc>,
    index: usize,
) -> u64 {
    string
        .as_string()
        .and_then(|string| string.unit_at(&machine.heap, index))
        .unwrap_or_default()
        .into()
}

pub extern "C" fn unit_string<'gc>(machine: &Machine<'gc>, unit: u64) -> Value<'gc> {
    machine.heap.unit_string(unit as u16).into()
}

pub extern "C" fn look_up<'gc>(
    machine: &Machine<'gc>,
    object: Value<'gc>,
    key: Value<'gc>,
) -> Value<'gc> {
    element::read_quickly(&machine.heap, object, key).unwrap_or(Value::HOLE)
}
