//! The methods that take a unit, a code point or a range out of a string.

use super::{UNITS_PER_WORK, clamped_position, this_string};
use crate::base::text::Text;
use crate::base::unicode;
use crate::heap::{Heap, Value};
use crate::runtime::*;
use std::ops::Range;

pub(super) const METHODS: &[Member] = &[
    method("at", 1, at),
    method("charAt", 1, char_at).leaf(Leaf::StringCharAt),
    method("charCodeAt", 1, char_code_at).leaf(Leaf::StringCharCodeAt),
    method("codePointAt", 1, code_point_at).leaf(Leaf::StringCodePointAt),
    method("slice", 2, slice).short_cut(|heap, this, &[start, end, _]| {
        let length = this.as_string()?.len();
        short_part(
            heap,
            this,
            relative(start, length)?..if end.is_undefined() {
                length
            } else {
                relative(end, length)?
            },
        )
    }),
    method("substr", 2, substr).short_cut(|heap, this, &[start, count, _]| {
        let length = this.as_string()?.len();
        let start = relative(start, length)?;
        short_part(
            heap,
            this,
            start..if count.is_undefined() {
                length
            } else {
                start + absolute(count, length - start)?
            },
        )
    }),
    method("substring", 2, substring).short_cut(|heap, this, &[start, end, _]| {
        let length = this.as_string()?.len();
        short_part(
            heap,
            this,
            absolute(start, length)?..if end.is_undefined() {
                length
            } else {
                absolute(end, length)?
            },
        )
    }),
    method("trim", 0, |cx, args| trim(cx, args, unicode::trim)).short_cut(|heap, this, _| {
        let text = this.as_string()?.flat_text().filter(|text| text.len() <= UNITS_PER_WORK * 4)?;
        Some(heap.substring(this.as_string()?, unicode::trim(text)).into())
    }),
    method("trimStart", 0, |cx, args| trim(cx, args, unicode::trim_start)),
    alias("trimLeft", "trimStart"),
    method("trimEnd", 0, |cx, args| trim(cx, args, unicode::trim_end)),
    alias("trimRight", "trimEnd"),
];

/// <https://tc39.es/ecma262/#sec-string.prototype.at>
fn at(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    let length = string.length(cx) as u64;
    let index = args.get(cx, 0).to_relative_index(cx, length)?;
    let unit = index.and_then(|index| string.inside(cx).unit_at(cx.heap(), index as usize));
    Ok(unit.map_or(Local::UNDEFINED, |unit| cx.root(cx.heap().unit_string(unit)).into()))
}

/// The text of `this`, and the index that the argument gives. A negative one is out of bounds.
#[inline(always)]
fn text_and_index(cx: &mut Context, args: Args) -> Result<(Text<'_>, usize)> {
    let string = this_string(cx, args)?;
    let index = args.get(cx, 0).to_clamped_integer(cx)?;
    Ok((string.text(cx), usize::try_from(index).unwrap_or(usize::MAX)))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charat>
fn char_at(cx: &mut Context, args: Args) -> Result<Local> {
    let (text, index) = text_and_index(cx, args)?;
    let (unit, heap) = (text.get(index), cx.heap());
    Ok(cx.root(unit.map_or_else(|| heap.empty_string(), |unit| heap.unit_string(unit))).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charcodeat>
fn char_code_at(cx: &mut Context, args: Args) -> Result<Local> {
    let (text, index) = text_and_index(cx, args)?;
    Ok(text.get(index).map_or(f64::NAN.into(), |unit| i32::from(unit).into()))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.codepointat>
fn code_point_at(cx: &mut Context, args: Args) -> Result<Local> {
    let (text, index) = text_and_index(cx, args)?;
    Ok(text.code_point_at(index).map_or(Local::UNDEFINED, |(code_point, _)| code_point.into()))
}

/// An integer as a position that is at most `length`.
fn absolute(position: Value<'_>, length: usize) -> Option<usize> {
    Some((position.as_int()?.max(0) as usize).min(length))
}

/// The same, where a negative one counts from the end.
fn relative(position: Value<'_>, length: usize) -> Option<usize> {
    match position.as_int()? {
        back @ ..0 => Some(length.saturating_sub(back.unsigned_abs() as usize)),
        _ => absolute(position, length),
    }
}

/// A part whose ends are in bounds, if they are in order and it is too short to count as work.
fn short_part<'gc>(heap: &Heap<'gc>, this: Value<'gc>, range: Range<usize>) -> Option<Value<'gc>> {
    let string = this.as_string().filter(|string| string.flat_text().is_some())?;
    let is_usual = range.start <= range.end && range.len() <= UNITS_PER_WORK * 4;
    is_usual.then(|| heap.substring(string, range).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.slice>
fn slice(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    let length = string.length(cx) as u64;
    let start = args.get(cx, 0).to_relative_position(cx, length, 0)? as usize;
    let end = args.get(cx, 1).to_relative_position(cx, length, length)? as usize;
    Ok(string.substring(cx, start..end.max(start)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substr>
fn substr(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    let length = string.length(cx);
    let start = args.get(cx, 0).to_relative_position(cx, length as u64, 0)? as usize;
    let count = clamped_position(cx, args.get(cx, 1), length - start, length)?;
    Ok(string.substring(cx, start..start + count).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substring>
fn substring(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    let length = string.length(cx);
    let first = clamped_position(cx, args.get(cx, 0), length, 0)?;
    let second = clamped_position(cx, args.get(cx, 1), length, length)?;
    Ok(string.substring(cx, first.min(second)..first.max(second)).into())
}

/// <https://tc39.es/ecma262/#sec-trimstring>
#[inline]
fn trim(cx: &mut Context, args: Args, keep: impl Fn(Text<'_>) -> Range<usize>) -> Result<Local> {
    let string = this_string(cx, args)?;
    let kept = keep(string.text(cx));
    cx.work((string.length(cx) - kept.len()) / UNITS_PER_WORK)?;
    Ok(string.substring(cx, kept).into())
}
