//! Buffers and their views: <https://tc39.es/ecma262/#sec-structured-data>

pub mod array_buffer;
pub mod atomics;
pub mod bulk;
pub mod data_view;
pub mod shared_buffer;
pub mod typed_array;
mod wait;

pub use typed_array::TypedArray;
pub use wait::forbid_blocking;

use crate::heap::{BufferData, Bytes, ElementKind, ObjectRef, TypedArrayData};
use crate::runtime::*;
use data_view::DataView;

/// The data of an object that is known to be an ArrayBuffer or a SharedArrayBuffer.
#[inline]
pub fn buffer_data(cx: &Context, buffer: Object) -> &BufferData<'_> {
    buffer.inside(cx).payload().expect("the object was checked to be a buffer")
}

/// The bytes of a buffer, a typed array or a DataView, unless it is detached or out of bounds.
pub fn bytes_of(cx: &Context, value: impl Into<Local>) -> Option<Bytes<'_>> {
    let object = value.into().inside(cx).as_object()?;
    let of_buffer = || object.payload().and_then(BufferData::bytes);
    let of_typed_array = || object.payload().and_then(TypedArrayData::bytes);
    of_buffer().or_else(of_typed_array).or_else(|| DataView::bytes(object))
}

/// Whether an object is a typed array or a DataView.
pub fn is_view(object: ObjectRef<'_>) -> bool {
    object.payload::<TypedArrayData<'_>>().is_some() || object.state::<DataView>().is_some()
}

/// Converts a value, which may run a script, to the bits of an element.
#[inline(always)]
fn to_bits(cx: &mut Context, kind: ElementKind, value: Local) -> Result<u64> {
    Ok(match kind.is_bigint() {
        true => crate::base::bigint::to_u64_wrapping(value.to_bigint(cx)?.number(cx)),
        false => kind.encode_number(value.to_number(cx)?),
    })
}

/// ToIndex, for a size or a position in memory. One too large for that saturates.
#[inline]
fn to_size(cx: &mut Context, value: Local, what: &str) -> Result<usize> {
    match value.as_int().and_then(|size| usize::try_from(size).ok()) {
        Some(size) => Ok(size),
        None => Ok(usize::try_from(value.to_index(cx, what)?).unwrap_or(usize::MAX)),
    }
}

/// A position in `0..=length`, where a negative number counts from the end.
#[inline]
fn to_position(cx: &mut Context, value: Local, length: usize, default: usize) -> Result<usize> {
    Ok(value.to_relative_position(cx, length as u64, default as u64)? as usize)
}

/// The `start` and `end` arguments of a method such as `slice`, from `first` on.
fn to_range(
    cx: &mut Context,
    args: Args,
    first: usize,
    length: usize,
) -> Result<std::ops::Range<usize>> {
    let start = to_position(cx, args.get(cx, first), length, 0)?;
    Ok(start..to_position(cx, args.get(cx, first + 1), length, length)?.max(start))
}

#[cold]
fn unusable(cx: &Context, buffer: &BufferData<'_>) -> Throw {
    cx.type_error(match buffer.is_detached() {
        true => "Cannot perform this operation on a detached ArrayBuffer",
        false => "Cannot perform this operation on a view that is out of its buffer's bounds",
    })
}
