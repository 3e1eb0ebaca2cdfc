//! Typed arrays: views of a buffer, which keep their own pointer and length for quick access.

use super::{BufferData, Bytes, ElementKind};
use crate::heap::{Class, Heap, ObjectRef, Payload, Traced, Tracer, Value};
use std::cell::Cell;
use std::mem::offset_of;

/// The part of a buffer that a typed array or a DataView covers, in bytes.
#[derive(Clone, Copy)]
pub struct Extent {
    pub offset: usize,
    /// None if the view ends wherever the buffer does.
    pub length: Option<usize>,
}

impl Extent {
    /// The bytes, unless the buffer is detached or has become too short.
    #[inline]
    pub fn within<'gc>(self, buffer: &'gc BufferData<'gc>) -> Option<Bytes<'gc>> {
        let all = buffer.bytes()?;
        let available = all.len().checked_sub(self.offset)?;
        let length = self.length.unwrap_or(available);
        (length <= available).then(|| all.slice(self.offset..self.offset + length))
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
    /// Whether the array ends where its buffer does, and another thread can grow that.
    may_be_longer: bool,
    pub extent: Extent,
    /// The buffer's next view. Weak: `Buffers::forget_dead` unlinks the dead.
    pub(super) next_view: Cell<Option<ObjectRef<'gc>>>,
}

impl<'gc> TypedArrayData<'gc> {
    pub const ELEMENTS_OFFSET: usize = offset_of!(Self, elements);
    pub const LENGTH_OFFSET: usize = offset_of!(Self, known_length);
    pub const UNSETTLED_OFFSET: usize = offset_of!(Self, may_be_longer);
    pub const KIND_OFFSET: usize = offset_of!(Self, kind);

    /// Zero when the buffer is detached or too short.
    #[inline]
    pub fn len(&self) -> usize {
        if self.may_be_longer {
            self.refresh();
        }
        self.known_length.get()
    }

    /// The length, unless it is huge or another thread could have changed it.
    #[inline(always)]
    pub fn settled_length(&self) -> Option<i32> {
        i32::try_from(self.known_length.get()).ok().filter(|_| !self.may_be_longer)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn buffer_data(&self) -> &'gc BufferData<'gc> {
        self.buffer.payload().expect("a view is made of a buffer")
    }

    /// The bytes of the elements, unless the buffer is detached or too short.
    #[inline]
    pub fn bytes(&self) -> Option<Bytes<'gc>> {
        let bytes = self.extent.within(self.buffer_data())?;
        Some(bytes.slice(0..bytes.len() & !(self.kind.size() - 1)))
    }

    /// <https://tc39.es/ecma262/#sec-istypedarrayfixedlength>
    pub fn has_fixed_length(&self) -> bool {
        let buffer = self.buffer_data();
        self.extent.length.is_some() && (buffer.max_length().is_none() || buffer.is_shared())
    }

    /// Catches up with the buffer's place and size.
    #[inline(never)]
    pub(super) fn refresh(&self) {
        let bytes = self.bytes();
        self.elements.set(bytes.map_or(std::ptr::null_mut(), Bytes::address));
        self.known_length.set(bytes.map_or(0, |bytes| self.kind.count(bytes.len())));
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
    #[inline]
    pub fn get(&self, heap: &Heap<'gc>, index: usize) -> Option<Value<'gc>> {
        self.get_quickly(index)
            .or_else(|| Some(self.kind.decode(heap, self.element(index)?.load())))
    }

    /// Writes an element, or nothing if it is out of bounds. False if the value is not already the
    /// sort of number that the array holds.
    pub fn try_set(&self, index: usize, value: Value<'gc>) -> bool {
        if self.set_quickly(index, value) {
            return true;
        }
        let Some(bits) = self.kind.encode(value) else { return false };
        if let Some(element) = self.element(index) {
            element.store(bits);
        }
        true
    }

    /// The bytes of one element, unless it is out of bounds.
    pub fn element(&self, index: usize) -> Option<Bytes<'gc>> {
        let bytes = self.bytes().filter(|_| index < self.len())?;
        bytes.try_slice(self.kind.span(index..index + 1))
    }
}

// SAFETY: `elements` points into the buffer, which is traced. `next_view` is unlinked when it dies.
unsafe impl<'gc> Traced<'gc> for TypedArrayData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.buffer.trace(tracer);
    }
}

// SAFETY: the table gives it for this class.
unsafe impl<'gc> Payload<'gc> for TypedArrayData<'gc> {
    #[inline(always)]
    fn belongs_to(class: Class) -> bool {
        class == Class::TypedArray
    }
}

impl<'gc> Heap<'gc> {
    /// A view of `buffer`, at an offset that is a multiple of the element size.
    pub fn new_typed_array(
        &self,
        prototype: ObjectRef<'gc>,
        kind: ElementKind,
        buffer: ObjectRef<'gc>,
        extent: Extent,
    ) -> ObjectRef<'gc> {
        assert!(extent.offset.is_multiple_of(kind.size()));
        let is_shared = buffer.payload::<BufferData<'gc>>().is_some_and(BufferData::is_shared);
        let data = TypedArrayData {
            elements: Cell::new(std::ptr::null_mut()),
            known_length: Cell::new(0),
            kind,
            buffer,
            may_be_longer: is_shared && extent.length.is_none(),
            extent,
            next_view: Cell::new(None),
        };
        data.refresh();
        let view = self.new_object_with(Some(prototype), Class::TypedArray, data);
        // Shared memory neither moves nor shrinks.
        if !is_shared {
            self.buffers.link(view);
        }
        view
    }
}
