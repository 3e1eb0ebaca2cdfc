//! The typed array constructors, `from` and `of`.

use super::{TypedArray, copy, prototype};
use crate::builtins::binary::array_buffer::attached_bytes;
use crate::builtins::binary::{buffer_data, to_size};
use crate::heap::{Class, ElementKind, Extent};
use crate::runtime::*;

/// <https://tc39.es/ecma262/#sec-typedarray>
pub(super) fn construct(cx: &mut Context, args: Args, kind: ElementKind) -> Result<Local> {
    let (new_target, first) = (args.require_new(cx)?, args.get(cx, 0));
    // A length is converted before the prototype is read; anything else, after.
    let Some(source) = first.as_object() else {
        let length = to_size(cx, first, "typed array length")?;
        let prototype = new_target.prototype_for_instance(cx, prototype(kind))?;
        return Ok(TypedArray::allocate(cx, prototype, kind, length)?.into());
    };
    let prototype = new_target.prototype_for_instance(cx, prototype(kind))?;
    let array = if let Some(source) = TypedArray::of(cx, source) {
        copy::duplicate_as(cx, source, prototype, kind)?
    } else if source.inside(cx).class() == Class::Buffer {
        view(cx, prototype, kind, source, [args.get(cx, 1), args.get(cx, 2)])?
    } else {
        let (source, length) = gather(cx, first)?;
        let array = TypedArray::allocate(cx, prototype, kind, length)?;
        copy::assign_elements(cx, array, 0, source, length)?;
        array
    };
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-initializetypedarrayfromarraybuffer>
pub(super) fn view(
    cx: &mut Context,
    prototype: Object,
    kind: ElementKind,
    buffer: Object,
    [offset, length]: [Local; 2],
) -> Result<TypedArray> {
    let offset = to_size(cx, offset, "typed array offset")?;
    require_whole_elements(cx, kind, offset, "start offset")?;
    let count =
        length.defined().map(|count| to_size(cx, count, "typed array length")).transpose()?;
    let total = attached_bytes(cx, buffer)?.len();
    let available = total.checked_sub(offset).ok_or_else(|| {
        cx.range_error(format!("Start offset {offset} is outside the bounds of the buffer"))
    })?;
    let length = match count {
        Some(count) if count > kind.count(available) => {
            return Err(cx.range_error(format!("Invalid typed array length: {count}")));
        }
        Some(count) => Some(count * kind.size()),
        None if buffer_data(cx, buffer).max_length().is_some() => None,
        None => Some(require_whole_elements(cx, kind, available, "byte length")?),
    };
    Ok(TypedArray::over(cx, prototype, kind, buffer, Extent { offset, length }))
}

fn require_whole_elements(
    cx: &Context,
    kind: ElementKind,
    bytes: usize,
    what: &str,
) -> Result<usize> {
    let (name, size) = (kind.array_name(), kind.size());
    match bytes & (size - 1) {
        0 => Ok(bytes),
        _ => Err(cx.range_error(format!("{what} of {name} should be a multiple of {size}"))),
    }
}

/// An array-like and its length: all that `source` yields if it is iterable, or else itself.
fn gather(cx: &mut Context, source: Local) -> Result<(Object, usize)> {
    let heap = cx.heap();
    if let Some(array) = source.inside(cx).as_object()
        && array.iterates_plainly(heap, heap.realm())
        && array.array_length().is_some_and(|length| length as usize == array.dense_len())
        && array.dense_values().all(|value| !value.is_hole())
    {
        cx.work(array.dense_len() / 8)?;
        return Ok((cx.root(heap.array_of(array.dense_values())), array.dense_len()));
    }
    let array_like = match source.get_method(cx, WellKnown::Iterator)? {
        Some(method) => IteratorRecord::from_method(cx, source, method)?.to_list(cx)?.into_array(),
        None => source.to_object(cx)?,
    };
    Ok((array_like, usize::try_from(array_like.length_of_array_like(cx)?).unwrap_or(usize::MAX)))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.from>
pub(super) fn from(cx: &mut Context, args: Args) -> Result<Local> {
    let class = args.this(cx).require_constructor(cx)?;
    let mapper = args.get(cx, 1).defined().map(|mapper| mapper.require_callable(cx)).transpose()?;
    let (source, length) = gather(cx, args.get(cx, 0))?;
    let array = TypedArray::construct(cx, class, &[length.into()])?;
    let this = args.get(cx, 2);
    match mapper {
        None => copy::assign_elements(cx, array, 0, source, length)?,
        Some(mapper) => cx.for_each_index(0..length as u64, |cx, index| {
            let value = source.get(cx, index)?;
            let mapped = cx.call(mapper, this, &[value, index.into()])?;
            array.set(cx, index as usize, mapped)
        })?,
    }
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.of>
pub(super) fn of(cx: &mut Context, args: Args) -> Result<Local> {
    let class = args.this(cx).require_constructor(cx)?;
    let array = TypedArray::construct(cx, class, &[args.len().into()])?;
    cx.for_each_index(0..args.len() as u64, |cx, index| {
        array.set(cx, index as usize, args.get(cx, index as usize))
    })?;
    Ok(array.into())
}
