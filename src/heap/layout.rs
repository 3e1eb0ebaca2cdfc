//! All that machine code needs to know about the heap: offsets, masks, sizes and two functions.
//!
//! # Young and old
//! Objects, strings, BigInts, cells and accessor pairs are born *young*, and move when they first
//! survive a collection. They are *old* from then on, and never move again. Shapes, code, realms,
//! atoms, symbols, intrinsics, the constants of code and the cells of globals are born old.
//! [`YOUNG`] is set in the address of every young thing and of no old one, which is all that
//! [`Value::is_young`] tests. Every collection empties the nursery, and `Context::empty_nursery`
//! asks for one. The slots of a prototype do not move with it, so a cache may point at them.
//!
//! Allocation never collects. A collection updates the VM's stack below its top, and the
//! `new.target` of each record. Any other copy of a young address, or of a pointer to the slots,
//! elements, captures or text of a young thing, is stale after a call that may collect. Moving
//! keeps the capacity of slots and of elements.
//!
//! # Allocating
//! ```text
//! thing = [heap + TOP]
//! if thing + size > [heap + END] { thing = allocate(heap, size) } else { [heap + TOP] = thing + size }
//! ```
//! `size` is from one of the `…_size` functions, or a sum of those up to [`MAX_YOUNG_SIZE`]. Each
//! is a multiple of 16, which is what keeps [`YOUNG`] set. The memory is not zeroed, a thing has no
//! hidden header, and nothing needs to be told of it. Before anything can collect, write:
//!
//! | Thing | Words |
//! |---|---|
//! | Ordinary object | shape; slots = `thing + PAYLOAD`; elements = [`no_elements`]; [`object_word`]; the slots that the shape counts |
//! | Array | shape; slots = anything aligned but null; elements = `thing + ARRAY_INLINE_ELEMENTS`; [`object_word`]; [`array_word`]; [`elements_word`]; the dense elements |
//! | Closure | the code's [`CODE_CLOSURE_SHAPE`]; slots as for an array; [`no_elements`]; [`object_word`]; code; captures = `thing + CLOSURE_INLINE_CAPTURES`; their count; the captures |
//! | Cell | the value; flags = 0 |
//! | Rope | units = 0; length and summary, which is `WIDE` if either half's is; left; right. The halves are addresses without a tag, and neither is empty |
//!
//! # The barrier
//! After storing a value in a slot, an element or a cell:
//! ```text
//! if [holder + flags] & UNLOGGED != 0 && the value is a pointer { barrier(heap, holder, place) }
//! ```
//! The call must come *after* the store, since it reads the place. It clears the bit, except in a
//! large object, where it logs only that place. There is no barrier for a value that is not a
//! pointer, nor for a thing that was allocated since the last call that may collect, whether here
//! or by the heap's own functions.
//!
//! Moving an object to a shape that descends from its own by transitions needs no barrier, if the
//! code that does so traces that shape: see `Shapes::reprieve`.
//!
//! Anything else that is old calls [`Heap::note_change`] when it gains a pointer. If the pointer
//! is to something old, [`Heap::keep`] does as well and costs less.

use super::function::MAX_INLINE_CAPTURES;
use super::primitive::CellData;
use super::{
    AccessorData, ArrayData, Class, ClosureData, CodeData, ElementsHeader, Heap, NativeData,
    ObjectData, ObjectFlags, ObjectRef, ShapeData, StringData, TypedArrayData, Value, VariableCell,
    encoding,
};
use std::mem::offset_of;

/// The bit of an address that says that the thing there is young.
pub const YOUNG: usize = 8;
/// The most bytes that may be taken from the nursery at once.
pub const MAX_YOUNG_SIZE: usize = 8 << 10;
/// The most captures that [`closure_size`] takes.
pub const MAX_CAPTURES: usize = MAX_INLINE_CAPTURES;
const WORD: usize = size_of::<Value<'_>>();

// In the heap.
pub const TOP: usize = offset_of!(Heap, memory.nursery.top);
pub const END: usize = offset_of!(Heap, memory.nursery.end);

// In an object.
pub const SHAPE: usize = ObjectData::SHAPE_OFFSET;
pub const SLOTS: usize = ObjectData::SLOTS_OFFSET;
pub const ELEMENTS: usize = ObjectData::ELEMENTS_OFFSET;
/// Also where the [`object_word`] goes.
pub const DENSE_LENGTH: usize = ObjectData::DENSE_LENGTH_OFFSET;
pub const CLASS: usize = ObjectData::CLASS_OFFSET;
pub const FLAGS: usize = ObjectData::FLAGS_OFFSET;
pub const SLOT_CAPACITY: usize = ObjectData::SLOT_CAPACITY_OFFSET;
pub const PAYLOAD: usize = ObjectData::PAYLOAD_OFFSET;
/// The barrier's bit among an object's flags.
pub const UNLOGGED: u8 = ObjectFlags::UNLOGGED.bits();

/// Also where the [`array_word`] goes.
pub const ARRAY_LENGTH: usize = PAYLOAD + offset_of!(ArrayData, length);
pub const ARRAY_INLINE_ELEMENTS: usize =
    PAYLOAD + size_of::<ArrayData>() + size_of::<ElementsHeader>();
/// From the first element. Also where the [`elements_word`] goes.
pub const ELEMENT_CAPACITY: isize = -(size_of::<ElementsHeader>() as isize);

pub const CLOSURE_CODE: usize = PAYLOAD + ClosureData::CODE_OFFSET;
pub const CLOSURE_CAPTURES: usize = PAYLOAD + ClosureData::CAPTURES_OFFSET;
pub const CLOSURE_CAPTURE_COUNT: usize = PAYLOAD + ClosureData::CAPTURE_COUNT_OFFSET;
pub const CLOSURE_INLINE_CAPTURES: usize = PAYLOAD + size_of::<ClosureData<'_>>();
pub const NATIVE_LEAF: usize = PAYLOAD + offset_of!(NativeData, leaf);

pub const COROUTINE_STATE: usize = PAYLOAD + offset_of!(super::Coroutine, state);
pub const COROUTINE_RESUME_AT: usize = PAYLOAD + offset_of!(super::Coroutine, resume_at);
pub const COROUTINE_FRAME: usize = PAYLOAD + offset_of!(super::Coroutine, frame);
pub const TYPED_ELEMENTS: usize = PAYLOAD + TypedArrayData::ELEMENTS_OFFSET;
pub const TYPED_LENGTH: usize = PAYLOAD + TypedArrayData::LENGTH_OFFSET;
pub const TYPED_UNSETTLED: usize = PAYLOAD + TypedArrayData::UNSETTLED_OFFSET;
pub const TYPED_KIND: usize = PAYLOAD + TypedArrayData::KIND_OFFSET;

// In other things, from an address without its tag.
pub const SHAPE_PROTOTYPE: usize = offset_of!(ShapeData, prototype);
pub const CODE_CLOSURE_SHAPE: usize = offset_of!(CodeData, closure_shape);
pub const GETTER: usize = offset_of!(AccessorData, getter);
pub const SETTER: usize = offset_of!(AccessorData, setter);

pub const CELL_VALUE: usize = offset_of!(CellData, value);
pub const CELL_FLAGS: usize = offset_of!(CellData, flags);
/// The barrier's bit among a cell's flags.
pub const CELL_UNLOGGED: u8 = UNLOGGED;
pub const CELL_SIZE: usize = padded(size_of::<CellData<'_>>());

pub const STRING_UNITS: usize = StringData::UNITS_OFFSET;
pub const STRING_LENGTH: usize = StringData::LENGTH_OFFSET;
pub const STRING_SUMMARY: usize = StringData::SUMMARY_OFFSET;
pub const ROPE_LEFT: usize = StringData::LINK_OFFSET;
pub const ROPE_RIGHT: usize = size_of::<StringData<'_>>();
pub const ROPE_SIZE: usize = padded(ROPE_RIGHT + WORD);

/// What so many bytes take in the nursery.
pub const fn padded(bytes: usize) -> usize {
    bytes.next_multiple_of(2 * YOUNG)
}

/// An even capacity wastes nothing.
pub const fn object_size(slot_capacity: usize) -> usize {
    padded(PAYLOAD + slot_capacity * WORD)
}

/// An even capacity wastes nothing.
pub const fn array_size(capacity: usize) -> usize {
    padded(ARRAY_INLINE_ELEMENTS + capacity * WORD)
}

pub const fn closure_size(captures: usize) -> usize {
    assert!(captures <= MAX_CAPTURES);
    padded(CLOSURE_INLINE_CAPTURES + captures * WORD)
}

/// The last word of a young object's header.
pub const fn object_word(class: Class, slot_capacity: u16, dense_length: u32) -> u64 {
    dense_length as u64
        | (class as u64) << (8 * (CLASS - DENSE_LENGTH))
        | (slot_capacity as u64) << (8 * (SLOT_CAPACITY - DENSE_LENGTH))
}

/// The payload of an array whose length is writable.
pub const fn array_word(length: u32) -> u64 {
    length as u64 | 1 << (8 * offset_of!(ArrayData, is_length_writable))
}

/// The header before new elements.
pub const fn elements_word(capacity: u32) -> u64 {
    capacity as u64
}

/// The elements pointer of an object that has none.
pub fn no_elements() -> usize {
    ElementsHeader::none().as_ptr().expose_provenance()
}

/// Takes `size` bytes from another chunk of the nursery, and asks for a poll if that is now full.
pub extern "C" fn allocate(heap: &Heap<'_>, size: usize) -> *mut u8 {
    heap.memory.allocate_young(size).as_ptr()
}

/// The barrier's slow path.
///
/// # Safety
/// `holder` must be an old object or cell, with or without its tag, and `place` the slot, element
/// or value of it that has just been written.
pub unsafe extern "C" fn barrier<'gc>(heap: &Heap<'gc>, holder: u64, place: *const Value<'gc>) {
    let address = (holder & !encoding::TAG) as usize;
    // SAFETY: the caller's promise. No object starts with a value.
    unsafe {
        match place.addr() == address + CELL_VALUE {
            true => heap.log_cell(VariableCell::from_address(address)),
            false => heap.log_store(ObjectRef::from_address(address), place),
        }
    }
}
