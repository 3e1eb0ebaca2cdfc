//! The methods that copy, share or overwrite a range of elements.

use super::{TypedArray, construct, prototype};
use crate::builtins::binary::{bulk, to_bits, to_position, to_range};
use crate::heap::ElementKind;
use crate::runtime::*;

/// <https://tc39.es/ecma262/#sec-initializetypedarrayfromtypedarray>
pub(super) fn duplicate_as(
    cx: &mut Context,
    source: TypedArray,
    prototype: Object,
    kind: ElementKind,
) -> Result<TypedArray> {
    let copy = TypedArray::allocate(cx, prototype, kind, source.checked_length(cx)?)?;
    source.require_same_content(cx, kind)?;
    bulk::convert(cx, (copy.bytes(cx)?, kind), (source.bytes(cx)?, source.kind))?;
    Ok(copy)
}

pub(super) fn duplicate(cx: &mut Context, source: TypedArray) -> Result<TypedArray> {
    duplicate_as(cx, source, cx.intrinsic(prototype(source.kind)), source.kind)
}

/// Stores the first `count` elements of an array-like, from `offset` on.
pub(super) fn assign_elements(
    cx: &mut Context,
    target: TypedArray,
    offset: usize,
    source: Object,
    count: usize,
) -> Result<()> {
    let mut done = 0;
    if cx.heap().fast_paths {
        // Stored numbers are read and converted without running a script.
        let data = target.data(cx);
        for value in source.inside(cx).dense_values().take(count) {
            if !data.try_set(offset + done, value) {
                break;
            }
            done += 1;
            if done % 1024 == 0 {
                cx.work(256)?;
            }
        }
    }
    cx.for_each_index(done as u64..count as u64, |cx, index| {
        let value = source.get(cx, index)?;
        target.set(cx, offset + index as usize, value)
    })
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.set>
pub(super) fn set(cx: &mut Context, args: Args) -> Result<Local> {
    let target = TypedArray::this(cx, args)?;
    let offset = args.get(cx, 1).to_integer_or_infinity(cx)?;
    let out_of_bounds = |cx: &Context| cx.range_error("offset is out of bounds");
    if offset < 0.0 {
        return Err(out_of_bounds(cx));
    }
    let (offset, length) = (offset as usize, target.checked_length(cx)?);
    let source = args.get(cx, 0).to_object(cx)?;
    let typed_source = TypedArray::of(cx, source);
    let count = match typed_source {
        Some(source) => source.checked_length(cx)?,
        None => usize::try_from(source.length_of_array_like(cx)?).unwrap_or(usize::MAX),
    };
    if offset.saturating_add(count) > length {
        return Err(out_of_bounds(cx));
    }
    let Some(mut source) = typed_source else {
        return assign_elements(cx, target, offset, source, count).map(|()| Local::UNDEFINED);
    };
    source.require_same_content(cx, target.kind)?;
    let range = offset..offset + count;
    if !bulk::keeps_bits(target.kind, source.kind)
        && target.part(cx, range.clone())?.overlaps(source.bytes(cx)?)
    {
        source = duplicate(cx, source)?;
    }
    bulk::convert(cx, (target.part(cx, range)?, target.kind), (source.bytes(cx)?, source.kind))?;
    Ok(Local::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.slice>
pub(super) fn slice(cx: &mut Context, args: Args) -> Result<Local> {
    let source = TypedArray::this(cx, args)?;
    let range = to_range(cx, args, 0, source.checked_length(cx)?)?;
    let result = source.derive_with_length(cx, range.len())?;
    if range.is_empty() {
        return Ok(result.into());
    }
    let (from, to) = (source.part(cx, range.clone())?, result.bytes(cx)?);
    if from.overlaps(to) {
        // The standard copies forwards, even over elements that it has yet to read.
        cx.for_each_index(0..source.kind.count(from.len()) as u64, |cx, index| {
            result.set(cx, index as usize, source.get(cx, range.start + index as usize))
        })?;
    } else {
        bulk::convert(cx, (to, result.kind), (from, source.kind))?;
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.subarray>
pub(super) fn subarray(cx: &mut Context, args: Args) -> Result<Local> {
    let source = TypedArray::this(cx, args)?;
    let (kind, buffer, extent) = (source.kind, source.buffer(cx), source.data(cx).extent);
    let range = to_range(cx, args, 0, source.data(cx).len())?;
    let offset = Local::from(extent.offset + range.start * kind.size());
    let tracks_length = extent.length.is_none() && args.get(cx, 1).is_undefined();
    let length = if tracks_length { Local::UNDEFINED } else { range.len().into() };
    let arguments = &[buffer.into(), offset, length][..if tracks_length { 2 } else { 3 }];
    let result = source.derive(cx, arguments, |cx| {
        construct::view(cx, cx.intrinsic(prototype(kind)), kind, buffer, [offset, length])
    })?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.copywithin>
pub(super) fn copy_within(cx: &mut Context, args: Args) -> Result<Local> {
    let array = TypedArray::this(cx, args)?;
    let length = array.checked_length(cx)?;
    let to = to_position(cx, args.get(cx, 0), length, 0)?..length;
    let from = to_range(cx, args, 1, length)?;
    if !to.is_empty() && !from.is_empty() {
        bulk::copy(cx, array.part(cx, to)?, array.part(cx, from)?)?;
    }
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.fill>
pub(super) fn fill(cx: &mut Context, args: Args) -> Result<Local> {
    let array = TypedArray::this(cx, args)?;
    let length = array.checked_length(cx)?;
    let bits = to_bits(cx, array.kind, args.get(cx, 0))?;
    let range = to_range(cx, args, 1, length)?;
    bulk::fill(cx, array.part(cx, range)?, array.kind, bits)?;
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.with>
pub(super) fn with(cx: &mut Context, args: Args) -> Result<Local> {
    let source = TypedArray::this(cx, args)?;
    let length = source.checked_length(cx)?;
    let relative = args.get(cx, 0).to_integer_or_infinity(cx)?;
    let index = if relative < 0.0 { length as f64 + relative } else { relative };
    let bits = to_bits(cx, source.kind, args.get(cx, 1))?;
    // Those conversions may have resized the array.
    let remaining = source.data(cx).len();
    if !(0.0..remaining as f64).contains(&index) {
        return Err(cx.range_error("Invalid typed array index"));
    }
    let result = TypedArray::new(cx, source.kind, length)?;
    bulk::copy(cx, result.bytes(cx)?, source.bytes(cx)?)?;
    if remaining < length {
        let missing = to_bits(cx, result.kind, Local::UNDEFINED)?;
        bulk::fill(cx, result.part(cx, remaining..length)?, result.kind, missing)?;
    }
    if let Some(element) = result.data(cx).element(index as usize) {
        element.store(bits);
    }
    Ok(result.into())
}
