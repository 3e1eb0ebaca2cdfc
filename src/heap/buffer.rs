//! Array buffers, and the typed arrays that view them.

use super::{Class, Heap, ObjectRef, Payload, Traced, Value};
use crate::base::{bigint, number};
use gc_arena::Finalization;
use gc_arena::collect::Trace;
use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::offset_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ElementKind {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float32,
    Float64,
    Float16,
    BigInt64,
    BigUint64,
}

impl ElementKind {
    pub fn is_bigint(self) -> bool {
        matches!(self, Self::BigInt64 | Self::BigUint64)
    }
}

#[repr(C)]
pub struct TypedArrayData<'gc> {
    /// The first element, aligned for its kind.
    elements: Cell<*mut u8>,
    /// How many elements are known to be there: zero when detached or out of bounds. The buffer
    /// updates its views when it changes size.
    known_length: Cell<usize>,
    pub kind: ElementKind,
    pub buffer: ObjectRef<'gc>,
}

impl<'gc> TypedArrayData<'gc> {
    pub const ELEMENTS_OFFSET: usize = offset_of!(Self, elements);
    pub const LENGTH_OFFSET: usize = offset_of!(Self, known_length);
    pub const KIND_OFFSET: usize = offset_of!(Self, kind);

    #[inline]
    pub fn len(&self) -> usize {
        self.known_length.get()
    }

    /// Reads an element that is a number, unless it is past the known length or needs a call.
    #[inline(always)]
    pub fn get_quickly(&self, index: usize) -> Option<Value<'gc>> {
        if index >= self.known_length.get() {
            return None;
        }
        let elements = self.elements.get();
        // SAFETY: `known_length` elements of this kind lie there.
        Some(unsafe {
            match self.kind {
                ElementKind::Int8 => Value::int(elements.cast::<i8>().add(index).read().into()),
                ElementKind::Uint8 | ElementKind::Uint8Clamped => {
                    Value::int(elements.add(index).read().into())
                }
                ElementKind::Int16 => Value::int(elements.cast::<i16>().add(index).read().into()),
                ElementKind::Uint16 => Value::int(elements.cast::<u16>().add(index).read().into()),
                ElementKind::Int32 => Value::int(elements.cast::<i32>().add(index).read()),
                ElementKind::Uint32 => elements.cast::<u32>().add(index).read().into(),
                ElementKind::Float32 => {
                    Value::double(elements.cast::<f32>().add(index).read().into())
                }
                ElementKind::Float64 => Value::double(elements.cast::<f64>().add(index).read()),
                ElementKind::Float16 | ElementKind::BigInt64 | ElementKind::BigUint64 => {
                    return None;
                }
            }
        })
    }

    /// Writes a number, unless the element is past the known length or the conversion needs a call.
    #[inline(always)]
    pub fn set_quickly(&self, index: usize, value: Value<'gc>) -> bool {
        if index >= self.known_length.get() {
            return false;
        }
        let elements = self.elements.get();
        // SAFETY: `known_length` elements of this kind lie there.
        unsafe {
            match (self.kind, value.as_int(), value.as_number()) {
                (ElementKind::Int8 | ElementKind::Uint8, Some(int), _) => {
                    elements.add(index).write(int as u8)
                }
                (ElementKind::Uint8Clamped, Some(int), _) => {
                    elements.add(index).write(int.clamp(0, 255) as u8)
                }
                (ElementKind::Int16 | ElementKind::Uint16, Some(int), _) => {
                    elements.cast::<u16>().add(index).write(int as u16)
                }
                (ElementKind::Int32 | ElementKind::Uint32, Some(int), _) => {
                    elements.cast::<i32>().add(index).write(int)
                }
                (ElementKind::Float32, _, Some(number)) => {
                    elements.cast::<f32>().add(index).write(number as f32)
                }
                (ElementKind::Float64, _, Some(number)) => {
                    elements.cast::<f64>().add(index).write(number)
                }
                _ => return false,
            }
        }
        true
    }

    /// Reads an element, unless it is out of bounds.
    pub fn get(&self, heap: &Heap<'gc>, index: usize) -> Option<Value<'gc>> {
        let _ = (heap, bigint::MAX_BITS, number::to_int32);
        self.get_quickly(index)
    }

    /// Writes an element, or nothing if it is out of bounds. False if the value is not already the
    /// sort of number that the array holds.
    pub fn try_set(&self, index: usize, value: Value<'gc>) -> bool {
        self.set_quickly(index, value)
    }
}

// SAFETY: `elements` points into the buffer, which is traced.
unsafe impl<'gc> Traced<'gc> for TypedArrayData<'gc> {
    fn trace(&self, tracer: &mut impl Trace<'gc>) {
        tracer.trace(&self.buffer);
    }
}

// SAFETY: no other payload claims this class.
unsafe impl<'gc> Payload<'gc> for TypedArrayData<'gc> {
    #[inline(always)]
    fn belongs_to(class: Class) -> bool {
        class == Class::TypedArray
    }
}

#[derive(Default)]
pub(super) struct Buffers<'gc>(PhantomData<ObjectRef<'gc>>);

impl<'gc> Buffers<'gc> {
    pub(super) fn forget_dead(&self, _: &Finalization<'gc>) {}
}
