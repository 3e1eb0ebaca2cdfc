//! The methods of a `Buffer` that work on runs of bytes.

use super::{Encoding, order, over, require_byte_array, require_size};
use crate::builtins::binary::{TypedArray, bytes_of};
use crate::heap::Bytes;
use crate::host::errors;
use crate::host::inspect::{InspectOptions, inspect};
use crate::host::web::interface::*;
use crate::runtime::*;
use memchr::memmem;
use std::cell::Cell;

pub(super) static METHODS: [Member; 17] = enumerable([
    method("copy", 4, copy),
    method("toString", 3, to_string),
    method("equals", 1, equals),
    method("compare", 5, compare),
    method("indexOf", 3, |cx, args| search(cx, args, true).map(position_or_none)),
    method("lastIndexOf", 3, |cx, args| search(cx, args, false).map(position_or_none)),
    method("includes", 3, |cx, args| Ok(search(cx, args, true)?.is_some().into())),
    method("fill", 4, fill),
    method("write", 4, write),
    method("toJSON", 0, to_json),
    method("subarray", 2, subarray),
    method("slice", 2, subarray),
    method("swap16", 0, |cx, args| swap(cx, args, 2)),
    method("swap32", 0, |cx, args| swap(cx, args, 4)),
    method("swap64", 0, |cx, args| swap(cx, args, 8)),
    alias("toLocaleString", "toString"),
    intrinsic("inspect", &INSPECTOR),
]);

macro_rules! by_encoding {
    ($($name:literal => $encoding:ident),*) => {
        enumerable([$(
            method(concat!($name, "Slice"), 0, |cx, args| decode(cx, args, Encoding::$encoding, 0)),
            method(concat!($name, "Write"), 1, |cx, args| write_within(cx, args, Encoding::$encoding)),
        )*])
    };
}

/// The methods, such as `utf8Slice`, that Node does not document but fast serialisers call.
pub(super) static BY_ENCODING: [Member; 14] = by_encoding!(
    "ascii" => Ascii, "base64" => Base64, "base64url" => Base64Url, "latin1" => Latin1,
    "hex" => Hex, "ucs2" => Utf16, "utf8" => Utf8
);

pub(super) static INSPECTOR: Intrinsic = Intrinsic::function("inspect", 2, show);

/// The bytes between two positions, or as many of them as there are.
pub(super) fn between(bytes: Bytes<'_>, start: usize, end: usize) -> Bytes<'_> {
    let end = end.min(bytes.len());
    bytes.slice(start.min(end)..end)
}

/// An argument that is a position, where anything below zero is zero.
fn clamped(cx: &mut Context, args: Args, index: usize, default: usize) -> Result<usize> {
    let Some(value) = args.get(cx, index).defined() else { return Ok(default) };
    Ok(value.to_integer_or_infinity(cx)? as usize)
}

pub(super) fn optional_size(
    cx: &mut Context,
    name: &str,
    value: Local,
    most: usize,
) -> Result<Option<usize>> {
    value.defined().map(|value| require_size(cx, name, value, most)).transpose()
}

/// The two sizes and the encoding that follow the first argument of `fill` and `write`. The
/// encoding may come early, in the place of either size.
fn sizes_and_encoding(cx: &Context, args: Args) -> [Local; 3] {
    let mut values = [1, 2, 3].map(|index| args.get(cx, index));
    if let Some(index) = values[..2].iter().position(|value| value.as_string().is_some()) {
        values[2] = values[index];
        values[index..2].fill(Local::UNDEFINED);
    }
    values
}

fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let name = args.get(cx, 0).defined().map(|name| name.to_string(cx)).transpose()?;
    let encoding = name.map_or(Ok(Encoding::Utf8), |name| Encoding::of(cx, name.into()))?;
    decode(cx, args, encoding, 1)
}

/// `first` is the place among the arguments of the start, which the end follows.
fn decode(cx: &mut Context, args: Args, encoding: Encoding, first: usize) -> Result<Local> {
    let buffer = TypedArray::this(cx, args)?;
    let (start, end) = (clamped(cx, args, first, 0)?, clamped(cx, args, first + 1, usize::MAX)?);
    let bytes = between(buffer.bytes(cx)?, start, end);
    encoding.check_length(cx, bytes.len())?;
    cx.new_string(bytes.read(|bytes| encoding.to_text(bytes))).map(Local::from)
}

pub(super) fn copy_fitting<'a>(
    cx: &Context,
    source: Bytes<'a>,
    target: Bytes<'a>,
) -> Result<usize> {
    let count = source.len().min(target.len());
    target.slice(0..count).copy_from(source.slice(0..count));
    cx.work(count / 256).map(|()| count)
}

fn copy(cx: &mut Context, args: Args) -> Result<Local> {
    let source = require_byte_array(cx, "source", args.this(cx))?;
    let target = match TypedArray::of(cx, args.get(cx, 0)) {
        Some(target) => target,
        None => require_byte_array(cx, "target", args.get(cx, 0))?,
    };
    let mut positions = [0, 0, usize::MAX];
    for (index, name) in ["targetStart", "sourceStart", "sourceEnd"].into_iter().enumerate() {
        let given = args.get(cx, index + 1);
        if given.as_number().is_some_and(|position| position < 0.0) {
            return Err(errors::out_of_range(cx, name, ">= 0", given));
        }
        positions[index] = clamped(cx, args, index + 1, positions[index])?;
    }
    let [target_start, start, end] = positions;
    let length = source.bytes(cx)?.len();
    if start > length {
        let expected = format!(">= 0 && <= {length}");
        return Err(errors::out_of_range(cx, "sourceStart", &expected, args.get(cx, 2)));
    }
    let room = between(target.bytes(cx)?, target_start, usize::MAX);
    copy_fitting(cx, between(source.bytes(cx)?, start, end), room).map(Local::from)
}

fn equals(cx: &mut Context, args: Args) -> Result<Local> {
    let other = require_byte_array(cx, "otherBuffer", args.get(cx, 0))?;
    let (left, right) = (TypedArray::this(cx, args)?.bytes(cx)?, other.bytes(cx)?);
    Ok((left.len() == right.len() && order(cx, left, right)? == 0).into())
}

fn compare(cx: &mut Context, args: Args) -> Result<Local> {
    let source = TypedArray::this(cx, args)?;
    let target = require_byte_array(cx, "target", args.get(cx, 0))?;
    let mut range = |array: TypedArray, side: &str, first: usize| {
        let length = array.bytes(cx)?.len();
        let start = optional_size(cx, &format!("{side}Start"), args.get(cx, first), usize::MAX)?;
        let end = optional_size(cx, &format!("{side}End"), args.get(cx, first + 1), length)?;
        Ok((start.unwrap_or(0), end.unwrap_or(length)))
    };
    let (theirs, ours) = (range(target, "target", 1)?, range(source, "source", 3)?);
    let left = between(source.bytes(cx)?, ours.0, ours.1);
    order(cx, left, between(target.bytes(cx)?, theirs.0, theirs.1)).map(Local::from)
}

/// The bytes that a string, a view or a number stands for in a search or a fill.
pub(super) fn to_pattern(cx: &mut Context, value: Local, encoding: Local) -> Result<Vec<u8>> {
    if let Some(string) = value.as_string() {
        return Encoding::of(cx, encoding)?.to_bytes(cx, string);
    }
    match bytes_of(cx, value) {
        Some(bytes) => Ok(bytes.to_vec()),
        None => Ok(vec![value.to_uint32(cx)?.to_le_bytes()[0]]),
    }
}

fn position_or_none(position: Option<usize>) -> Local {
    position.map_or((-1).into(), Local::from)
}

fn search(cx: &mut Context, args: Args, is_forward: bool) -> Result<Option<usize>> {
    let (buffer, value) = (TypedArray::this(cx, args)?, args.get(cx, 0));
    if value.as_string().is_none() && value.as_number().is_none() && bytes_of(cx, value).is_none() {
        let expected = "one of type number or string or an instance of Buffer or Uint8Array";
        return Err(errors::invalid_type(cx, "value", expected, value));
    }
    let (from, encoding) = match args.get(cx, 1) {
        encoding if encoding.as_string().is_some() => (f64::NAN, encoding),
        from => (from.to_number(cx)?.trunc(), args.get(cx, 2)),
    };
    let needle = to_pattern(cx, value, encoding)?;
    let is_wide = value.as_number().is_none() && Encoding::of(cx, encoding)? == Encoding::Utf16;
    let bytes = buffer.bytes(cx)?;
    if is_wide && needle.len() == 1 {
        return Ok(None);
    }
    let from = if from < 0.0 { from + bytes.len() as f64 } else { from };
    // UTF-16 matches only at whole code units.
    let unit = if is_wide && !needle.is_empty() { 2 } else { 1 };
    if is_forward {
        let start = (from as usize).min(bytes.len()) / unit * unit;
        let found = bytes.slice(start..bytes.len()).read(|rest| match unit {
            1 => memmem::find(rest, &needle),
            _ => (0..rest.len()).step_by(2).find(|&at| rest[at..].starts_with(&needle)),
        });
        cx.work(found.unwrap_or(bytes.len() - start) / 256)?;
        return Ok(found.map(|offset| start + offset));
    }
    let end = if from.is_nan() { usize::MAX } else { (from as usize).saturating_add(needle.len()) };
    let found = between(bytes, 0, end).read(|start| match unit {
        1 => memmem::rfind(start, &needle),
        _ => (0..start.len()).step_by(2).rfind(|&at| start[at..].starts_with(&needle)),
    });
    cx.work((end.min(bytes.len()) - found.unwrap_or(0)) / 256)?;
    Ok(found.filter(|_| from >= 0.0 || from.is_nan()))
}

/// An empty pattern clears the bytes.
pub(super) fn repeat_over(cx: &Context, target: Bytes<'_>, pattern: &[u8]) -> Result<()> {
    target.modify(|bytes| match pattern {
        [] => bytes.fill(0),
        [byte] => bytes.fill(*byte),
        _ => bytes.iter_mut().zip(pattern.iter().cycle()).for_each(|(byte, next)| *byte = *next),
    });
    cx.work(target.len() / 256)
}

/// Only the empty string means zeros. Anything else that gives no bytes is a mistake.
pub(super) fn refuse_empty_pattern(cx: &mut Context, given: Local, pattern: &[u8]) -> Result<()> {
    match pattern.is_empty() && given.as_string().is_none_or(|text| text.length(cx) > 0) {
        true => Err(errors::invalid_value(cx, "value", "is invalid", given)),
        false => Ok(()),
    }
}

fn fill(cx: &mut Context, args: Args) -> Result<Local> {
    let (buffer, [start, end, encoding]) =
        (TypedArray::this(cx, args)?, sizes_and_encoding(cx, args));
    let (pattern, length) = (to_pattern(cx, args.get(cx, 0), encoding)?, buffer.bytes(cx)?.len());
    refuse_empty_pattern(cx, args.get(cx, 0), &pattern)?;
    let start = optional_size(cx, "offset", start, usize::MAX)?.unwrap_or(0);
    let end = optional_size(cx, "end", end, length)?.unwrap_or(length);
    repeat_over(cx, between(buffer.bytes(cx)?, start, end), &pattern).map(|()| buffer.into())
}

fn write(cx: &mut Context, args: Args) -> Result<Local> {
    let (buffer, [start, most, encoding]) =
        (TypedArray::this(cx, args)?, sizes_and_encoding(cx, args));
    let Some(string) = args.get(cx, 0).as_string() else {
        return Err(errors::invalid_type(cx, "string", "of type string", args.get(cx, 0)));
    };
    let (encoding, length) = (Encoding::of(cx, encoding)?, buffer.bytes(cx)?.len());
    let start = optional_size(cx, "offset", start, length)?.unwrap_or(0);
    let most = optional_size(cx, "length", most, length)?.unwrap_or(length);
    write_text(cx, between(buffer.bytes(cx)?, start, start + most), string, encoding)
}

/// Unlike `write`, this refuses a length that is past the end.
fn write_within(cx: &mut Context, args: Args, encoding: Encoding) -> Result<Local> {
    let (buffer, string) = (TypedArray::this(cx, args)?, args.get(cx, 0).to_string(cx)?);
    let start = args.get(cx, 1).to_integer_or_infinity(cx)?;
    let most = args.get(cx, 2).defined().map(|it| it.to_integer_or_infinity(cx)).transpose()?;
    let bytes = buffer.bytes(cx)?;
    let room = bytes.len() as f64 - start;
    if start < 0.0 || room < 0.0 {
        return Err(super::out_of_bounds(cx, Some("offset")));
    } else if most.is_some_and(|most| most < 0.0 || most > room) {
        return Err(super::out_of_bounds(cx, Some("length")));
    }
    let end = start + most.unwrap_or(room);
    write_text(cx, bytes.slice(start as usize..end as usize), string, encoding)
}

fn write_text(
    cx: &Context,
    room: Bytes<'_>,
    string: JsString,
    encoding: Encoding,
) -> Result<Local> {
    let bytes = encoding.to_bytes(cx, string)?;
    let count = encoding.fitting(&bytes, room.len());
    room.slice(0..count).copy_from_slice(&bytes[..count]);
    Ok(count.into())
}

fn to_json(cx: &mut Context, args: Args) -> Result<Local> {
    let (buffer, data) = (TypedArray::this(cx, args)?, List::new(cx));
    let length = buffer.checked_length(cx)? as u64;
    cx.for_each_index(0..length, |cx, index| data.push(cx, buffer.get(cx, index as usize)))?;
    Ok(new_record(cx, &[("type", new_text(cx, "Buffer")?), ("data", data.into())]).into())
}

/// Unlike a Uint8Array's, a Buffer's `slice` shares its memory.
fn subarray(cx: &mut Context, args: Args) -> Result<Local> {
    let buffer = TypedArray::this(cx, args)?;
    let length = buffer.bytes(cx)?.len() as u64;
    let start = args.get(cx, 0).to_relative_position(cx, length, 0)? as usize;
    let end = args.get(cx, 1).to_relative_position(cx, length, length)? as usize;
    let part = between(buffer.bytes(cx)?, start, end);
    Ok(over(cx, buffer.buffer(cx), part.offset(), part.len()).into())
}

fn swap(cx: &mut Context, args: Args, size: usize) -> Result<Local> {
    let bytes = TypedArray::this(cx, args)?.bytes(cx)?;
    if !bytes.len().is_multiple_of(size) {
        let message = format!("Buffer size must be a multiple of {}-bits", size * 8);
        return Err(errors::coded(cx, ErrorKind::RangeError, "ERR_INVALID_BUFFER_SIZE", message));
    }
    bytes.modify(|bytes| bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse));
    cx.work(bytes.len() / 64).map(|()| args.this(cx))
}

/// `buffer.INSPECT_MAX_BYTES`, if a script has set it.
#[derive(Default)]
struct MostShown(Cell<Option<f64>>);

fn most_shown(cx: &Context) -> f64 {
    cx.extension::<MostShown>().0.get().unwrap_or(50.0)
}

pub(super) fn get_most_shown(cx: &mut Context, _: Args) -> Result<Local> {
    Ok(most_shown(cx).into())
}

pub(super) fn set_most_shown(cx: &mut Context, args: Args) -> Result<Local> {
    let (name, given) = ("INSPECT_MAX_BYTES", args.get(cx, 0));
    match given.as_number() {
        Some(count @ 0.0..) => cx.extension::<MostShown>().0.set(Some(count)),
        Some(_) => return Err(errors::out_of_range(cx, name, ">= 0", given)),
        None => return Err(errors::invalid_type(cx, name, "of type number", given)),
    }
    Ok(Local::UNDEFINED)
}

fn show(cx: &mut Context, args: Args) -> Result<Local> {
    let class = class_name(cx, args.this(cx))?;
    let bytes = bytes_of(cx, args.this(cx));
    let shown =
        bytes.map(|bytes| between(bytes, 0, most_shown(cx) as usize).to_vec()).unwrap_or_default();
    let digits: Vec<_> = shown.iter().map(|byte| format!("{byte:02x}")).collect();
    let rest = match bytes.map_or(0, Bytes::len) - shown.len() {
        0 => String::new(),
        1 => " ... 1 more byte".into(),
        count => format!(" ... {count} more bytes"),
    };
    let mut parts = vec![digits.join(" ") + &rest];
    if let Some(buffer) = args.this(cx).as_object() {
        let options = inspector_options(cx, args)?;
        for key in stored_keys(cx, buffer) {
            let value = buffer.get(cx, key)?;
            let options = InspectOptions { depth: options.depth - 1.0, ..options };
            parts.push(format!("{}: {}", key.describe(cx), inspect(cx, value, &options)?));
        }
    }
    parts.retain(|part| !part.is_empty());
    new_text(cx, format!("<{class} {}>", parts.join(", ")))
}
