//! An array-like and its length: what every method of arrays starts from.

use crate::heap::{Class, Heap, MAX_DENSE_LENGTH, ObjectFlags, ObjectRef, Value};
use crate::runtime::*;
use std::ops::Range;

/// About this many elements are copied or compared in one unit of work.
pub(super) const ELEMENTS_PER_UNIT: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

impl Direction {
    #[inline]
    pub fn over(self, mut indexes: Range<u64>) -> impl Iterator<Item = u64> {
        std::iter::from_fn(move || match self {
            Self::Forward => indexes.next(),
            Self::Backward => indexes.next_back(),
        })
    }
}

/// An object, with the length that it had when the method began.
#[derive(Clone, Copy)]
pub struct Elements {
    pub object: Object,
    pub length: u64,
    skips_holes: bool,
}

impl Elements {
    #[inline]
    pub fn of(cx: &mut Context, object: Object) -> Result<Self> {
        Ok(Self { object, length: object.length_of_array_like(cx)?, skips_holes: true })
    }

    #[inline]
    pub(super) fn of_this(cx: &mut Context, args: Args) -> Result<Self> {
        let object = this_object(cx, args)?;
        Self::of(cx, object)
    }

    /// For typed arrays, whose callbacks are given `undefined` for an element that has gone.
    pub fn without_holes(object: Object, length: u64) -> Self {
        Self { object, length, skips_holes: false }
    }

    #[inline(always)]
    fn stored(self, cx: &Context, index: u64) -> Option<Local> {
        cx.root(self.object.inside(cx).dense_element(usize::try_from(index).ok()?))
    }

    #[inline]
    pub(super) fn get(self, cx: &mut Context, index: u64) -> Result<Local> {
        self.stored(cx, index).map_or_else(|| self.object.get(cx, index), Ok)
    }

    /// The element, unless it is a hole to be skipped.
    #[inline(always)]
    pub(super) fn present(self, cx: &mut Context, index: u64) -> Result<Option<Local>> {
        match self.stored(cx, index) {
            None => self.present_elsewhere(cx, index),
            stored => Ok(stored),
        }
    }

    #[inline(never)]
    fn present_elsewhere(self, cx: &mut Context, index: u64) -> Result<Option<Local>> {
        if self.skips_holes {
            self.get_if_had(cx, index)
        } else {
            self.object.get(cx, index).map(Some)
        }
    }

    pub(super) fn get_if_had(self, cx: &mut Context, index: u64) -> Result<Option<Local>> {
        self.object.has_property(cx, index)?.then(|| self.object.get(cx, index)).transpose()
    }

    /// Assigns the element, or deletes it to make a hole.
    pub(super) fn set_or_delete(
        self,
        cx: &mut Context,
        index: u64,
        value: Option<Local>,
    ) -> Result<()> {
        match value {
            Some(value) => self.object.set(cx, index, value),
            None => self.object.delete(cx, index),
        }
    }

    /// The object, if its dense storage tells all about the elements below the length.
    #[inline]
    pub(super) fn readable(self, cx: &Context) -> Option<ObjectRef<'_>> {
        let (heap, object) = (cx.heap(), self.object.inside(cx));
        let is_readable = heap.fast_paths
            && matches!(object.class(), Class::Array | Class::Arguments | Class::Ordinary)
            && object.dense_len() as u64 >= self.length
            && !object.has_flag(ObjectFlags::SPARSE)
            && !object.inherits_elements(heap);
        is_readable.then_some(object)
    }

    /// The array, if it still has this length and can be changed like a vector.
    #[inline]
    pub(super) fn vector(self, cx: &Context) -> Option<ObjectRef<'_>> {
        as_vector(cx, self.object, self.length)
    }
}

#[inline]
pub(super) fn as_vector(cx: &Context, object: Object, length: u64) -> Option<ObjectRef<'_>> {
    let (heap, array) = (cx.heap(), object.inside(cx));
    (heap.fast_paths && array.dense_len() as u64 == length && array.is_plain_array(heap))
        .then_some(array)
}

/// An array that a short cut, which does not count its work, may go through as a vector.
#[inline]
pub(super) fn as_short_vector<'gc>(heap: &Heap<'gc>, this: Value<'gc>) -> Option<ObjectRef<'gc>> {
    this.as_object().filter(|array| array.dense_len() <= 256 && array.is_plain_array(heap))
}

#[inline]
pub(super) fn this_object(cx: &Context, args: Args) -> Result<Object> {
    let this = args.this(cx);
    if this.is_nullish() {
        let method = cx.name_of(args.callee(cx).inside(cx)).unwrap_or_default();
        return Err(cx.type_error(format!("Array.prototype.{method} called on null or undefined")));
    }
    this.to_object(cx)
}

/// Positions in dense storage, for a range that is known to lie there.
#[inline]
pub(super) fn positions(range: &Range<u64>) -> Range<usize> {
    range.start as usize..range.end as usize
}

#[inline]
pub(super) fn fits_densely(length: u64) -> bool {
    length <= MAX_DENSE_LENGTH as u64
}

/// Accounts for storing `count` more elements, before that is done in one go.
#[inline]
pub(super) fn reserve(cx: &mut Context, count: u64) -> Result<()> {
    if !fits_densely(count) {
        return Err(invalid_length(cx));
    }
    cx.work(count as usize / ELEMENTS_PER_UNIT)?;
    cx.reserve(count as usize * size_of::<Value<'_>>())
}

#[cold]
pub(super) fn invalid_length(cx: &Context) -> Throw {
    cx.range_error("Invalid array length")
}

/// The length, unless no array-like can have it.
#[inline]
pub(super) fn checked_length(cx: &Context, length: u64) -> Result<u64> {
    if length > MAX_SAFE_INTEGER { Err(cx.type_error("Invalid array length")) } else { Ok(length) }
}

#[inline]
pub(super) fn set_length(cx: &mut Context, object: Object, length: u64) -> Result<()> {
    match as_vector(cx, object, length) {
        Some(_) => Ok(()),
        None => object.set(cx, name!("length"), length),
    }
}

/// CreateDataPropertyOrThrow, for an index that usually comes next.
#[inline]
pub(super) fn define(cx: &mut Context, object: Object, index: u64, value: Local) -> Result<()> {
    match as_vector(cx, object, index).filter(|_| fits_densely(index + 1)) {
        Some(array) => array.push_dense(cx.heap(), value.inside(cx)),
        None => object.create_data_property(cx, index, value)?,
    }
    Ok(())
}
