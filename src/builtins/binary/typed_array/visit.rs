//! `map` and `filter`, which make their results otherwise than an array's do.

use super::{TypedArray, copy};
use crate::runtime::*;

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.map>
pub(super) fn map(cx: &mut Context, args: Args) -> Result<Local> {
    let source = TypedArray::this(cx, args)?;
    let length = source.checked_length(cx)?;
    let (mapper, this) = (args.callable(cx, 0)?, args.get(cx, 1));
    let result = source.derive_with_length(cx, length)?;
    cx.for_each_index(0..length as u64, |cx, index| {
        let value = source.get(cx, index as usize);
        let mapped = cx.call_back(mapper, this, &[value, index.into(), source.into()])?;
        result.set(cx, index as usize, mapped)
    })?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.filter>
pub(super) fn filter(cx: &mut Context, args: Args) -> Result<Local> {
    let source = TypedArray::this(cx, args)?;
    let length = source.checked_length(cx)?;
    let (test, this) = (args.callable(cx, 0)?, args.get(cx, 1));
    let kept = List::new(cx);
    cx.for_each_index(0..length as u64, |cx, index| {
        let value = source.get(cx, index as usize);
        let verdict = cx.call(test, this, &[value, index.into(), source.into()])?;
        if verdict.to_boolean(cx) { kept.push(cx, value) } else { Ok(()) }
    })?;
    let count = kept.len(cx);
    let result = source.derive_with_length(cx, count)?;
    copy::assign_elements(cx, result, 0, kept.into_array(), count)?;
    Ok(result.into())
}
