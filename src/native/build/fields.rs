//! The parts of the heap's structures that compiled code reads and writes.

use crate::heap::{Tag, layout};
use crate::machine_code::Size::*;
use crate::native::graph::{Access, Regions};
use crate::vm::activation::Record;
use std::mem::offset_of;

const FIXED: Regions = Regions::empty();
const WORD: i32 = 8;

pub const SHAPE: Access = Access::word(layout::SHAPE as i32, Regions::LAYOUT);
pub const CLASS: Access = Access::new(Bits8, layout::CLASS as i32, FIXED);
pub const SLOTS: Access = Access::word(layout::SLOTS as i32, Regions::STORAGE);
pub const SLOT_CAPACITY: Access =
    Access::new(Bits16, layout::SLOT_CAPACITY as i32, Regions::STORAGE);
pub const FLAGS: Access = Access::new(Bits8, layout::FLAGS as i32, Regions::STORAGE);

pub const ELEMENTS: Access = Access::word(layout::ELEMENTS as i32, Regions::STORAGE);
pub const DENSE_LENGTH: Access = Access::new(Bits32, layout::DENSE_LENGTH as i32, Regions::LENGTHS);
pub const ARRAY_LENGTH: Access = Access::new(Bits32, layout::ARRAY_LENGTH as i32, Regions::LENGTHS);
pub const ELEMENT_CAPACITY: Access =
    Access::new(Bits32, layout::ELEMENT_CAPACITY as i32, Regions::STORAGE);
pub const ELEMENT: Access = Access::word(0, Regions::ELEMENTS);

pub const CODE: Access = Access::word(layout::CLOSURE_CODE as i32, FIXED);
pub const CAPTURES: Access = Access::word(layout::CLOSURE_CAPTURES as i32, FIXED);
pub const LEAF: Access = Access::new(Bits8, layout::NATIVE_LEAF as i32, FIXED);

pub const GETTER: Access = Access::word(layout::GETTER as i32 - Tag::Accessor as i32, FIXED);

pub const SAVED_FRAME: Access = Access::word(layout::COROUTINE_FRAME as i32, FIXED);
pub const RESUME_AT: Access = Access::word(layout::COROUTINE_RESUME_AT as i32, FIXED);
pub const COROUTINE_STATE: Access = Access::new(Bits8, layout::COROUTINE_STATE as i32, FIXED);

// Only a call can detach or resize a buffer.
pub const TYPED_ELEMENTS: Access = Access::word(layout::TYPED_ELEMENTS as i32, FIXED);
pub const TYPED_LENGTH: Access = Access::new(Bits32, layout::TYPED_LENGTH as i32, FIXED);
pub const TYPED_UNSETTLED: Access = Access::new(Bits8, layout::TYPED_UNSETTLED as i32, FIXED);
pub const TYPED_KIND: Access = Access::new(Bits8, layout::TYPED_KIND as i32, FIXED);

pub const STRING_LENGTH: Access =
    Access::new(Bits32, layout::STRING_LENGTH as i32 - Tag::String as i32, FIXED);
pub const CELL_FLAGS: i32 = layout::CELL_FLAGS as i32 - Tag::Cell as i32;

/// The outermost frame's operations run only while its record is the current one.
pub const CURRENT_RECORD: Access = Access::word(0, FIXED);
pub const ARGUMENT_COUNT: Access =
    Access::new(Bits32, offset_of!(Record, argument_count) as i32, FIXED);
pub const FINISH: i32 = offset_of!(Record, finish) as i32;
pub const NEW_TARGET: Access = Access::word(offset_of!(Record, new_target) as i32, FIXED);
pub const ARGUMENT: Access = Access::word(0, FIXED);

pub fn slot(slot: u32) -> Access {
    Access::word(slot as i32 * WORD, Regions::field(slot))
}

pub const fn capture(index: u32) -> Access {
    Access::word(index as i32 * WORD, FIXED)
}

pub const fn cell_value(region: Regions) -> Access {
    Access::word(layout::CELL_VALUE as i32 - Tag::Cell as i32, region)
}
