//! `Buffer` and `node:buffer`: <https://nodejs.org/api/buffer.html>

mod encoding;
mod methods;
mod numbers;

pub use encoding::Encoding;

use crate::base::text::MAX_LENGTH;
use crate::builtins::binary::{TypedArray, array_buffer, bytes_of, is_view, typed_array};
use crate::heap::{Bytes, Class, ElementKind, Extent, MAX_BYTE_LENGTH};
use crate::host::embedded::lazy_export;
use crate::host::errors;
use crate::host::web::base64;
use crate::host::web::interface::{add_inspector, enumerable, option};
use crate::runtime::*;

pub static MODULE: Intrinsic = Intrinsic::object(&enumerable([
    intrinsic("Buffer", &CONSTRUCTOR),
    method("isUtf8", 1, |cx, args| test_bytes(cx, args, |bytes| str::from_utf8(bytes).is_ok())),
    method("isAscii", 1, |cx, args| test_bytes(cx, args, <[u8]>::is_ascii)),
    constant("kMaxLength", MAX_BYTE_LENGTH as f64).attributes(Attributes::PLAIN),
    constant("kStringMaxLength", MAX_LENGTH as f64),
    intrinsic("btoa", &base64::BTOA),
    intrinsic("atob", &base64::ATOB),
    intrinsic("constants", &CONSTANTS),
    accessor("INSPECT_MAX_BYTES", methods::get_most_shown, methods::set_most_shown),
    lazy_export!("transcode", "transcode.js"),
    lazy_export!("Blob", "web/blob.js"),
    lazy_export!("File", "web/blob.js"),
    lazy_export!("resolveObjectURL", "web/blob.js"),
]));

static CONSTANTS: Intrinsic = Intrinsic::object(&enumerable([
    constant("MAX_LENGTH", MAX_BYTE_LENGTH as f64),
    constant("MAX_STRING_LENGTH", MAX_LENGTH as f64),
]));

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Buffer",
    3,
    construct,
    Some(&PROTOTYPE),
    &enumerable([
        method("from", 3, from),
        method("of", 0, |cx, args| from_array_like(cx, cx.new_array(&args.rest(cx, 0)))),
        method("alloc", 3, alloc),
        method("allocUnsafe", 1, zeros),
        method("allocUnsafeSlow", 1, zeros),
        method("isBuffer", 1, is_buffer),
        method("compare", 2, compare),
        method("isEncoding", 1, is_encoding),
        method("concat", 2, concat),
        method("byteLength", 2, byte_length),
        method("copyBytesFrom", 3, copy_bytes_from),
        constant("poolSize", 8192.0).attributes(Attributes::PLAIN),
    ]),
)
.inheriting(typed_array::constructor(ElementKind::Uint8));

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    getter("parent", |cx, args| read_if_buffer(cx, args, "buffer")),
    getter("offset", |cx, args| read_if_buffer(cx, args, "byteOffset")),
])
.with(&[&numbers::METHODS, &methods::METHODS, &methods::BY_ENCODING])
.inheriting(typed_array::prototype(ElementKind::Uint8))
.once_filled(|heap, realm, object| add_inspector(heap, realm, object, &methods::INSPECTOR));

fn read_if_buffer(cx: &mut Context, args: Args, key: &str) -> Result<Local> {
    as_byte_array(cx, args.this(cx)).map_or(Ok(Local::UNDEFINED), |_| args.this(cx).get(cx, key))
}

fn over(cx: &Context, memory: Object, offset: usize, length: usize) -> TypedArray {
    let extent = Extent { offset, length: Some(length) };
    TypedArray::over(cx, cx.intrinsic(&PROTOTYPE), ElementKind::Uint8, memory, extent)
}

/// A `Buffer` that takes over a vector.
pub fn adopt(cx: &Context, bytes: Vec<u8>) -> Result<Local> {
    let length = bytes.len();
    Ok(over(cx, array_buffer::adopt(cx, bytes)?, 0, length).into())
}

/// The bytes of a `data` argument, which is a string or a view.
pub fn data_to_bytes(cx: &mut Context, data: Local, encoding: Encoding) -> Result<Vec<u8>> {
    if let Some(string) = data.as_string() {
        encoding.to_bytes(cx, string)
    } else if data.inside(cx).as_object().is_some_and(is_view) {
        Ok(bytes_of(cx, data).map(Bytes::to_vec).unwrap_or_default())
    } else {
        let expected = "of type string or an instance of Buffer, TypedArray, or DataView";
        Err(errors::invalid_type(cx, "data", expected, data))
    }
}

fn allocate(cx: &mut Context, length: usize) -> Result<TypedArray> {
    TypedArray::allocate(cx, cx.intrinsic(&PROTOTYPE), ElementKind::Uint8, length)
}

/// An argument that is a size or a position, from zero to `most`.
pub fn require_size(cx: &mut Context, name: &str, value: Local, most: usize) -> Result<usize> {
    let most = i64::try_from(most).unwrap_or(i64::MAX).min(MAX_SAFE_INTEGER.cast_signed());
    errors::require_integer(cx, name, value, 0..=most).map(|size| size as usize)
}

fn as_byte_array(cx: &Context, value: Local) -> Option<TypedArray> {
    TypedArray::of(cx, value).filter(|array| array.kind == ElementKind::Uint8)
}

fn require_byte_array(cx: &mut Context, name: &str, value: Local) -> Result<TypedArray> {
    as_byte_array(cx, value)
        .ok_or_else(|| errors::invalid_type(cx, name, "an instance of Buffer or Uint8Array", value))
}

pub fn order(cx: &Context, left: Bytes<'_>, right: Bytes<'_>) -> Result<i32> {
    cx.work(left.len().min(right.len()) / 64)?;
    // Only one buffer can be borrowed at a time, so the other is copied, in pieces.
    const PIECE: usize = 1 << 16;
    let compare_piece = |start: usize| {
        let right = methods::between(right, start, start + PIECE).to_vec();
        methods::between(left, start, start + PIECE).read(|left| left.cmp(&right)) as i32
    };
    let starts = (0..=left.len().min(right.len())).step_by(PIECE);
    Ok(starts.map(compare_piece).find(|&order| order != 0).unwrap_or(0))
}

/// Inherited methods such as `map` also come here, for their results.
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let first = args.get(cx, 0);
    match (first.as_number(), args.get(cx, 1).as_string()) {
        (Some(_), Some(_)) => Err(errors::invalid_type(cx, "string", "of type string", first)),
        (Some(_), None) => zeros(cx, args),
        (None, _) => from(cx, args),
    }
}

fn zeros(cx: &mut Context, args: Args) -> Result<Local> {
    let size = args.get(cx, 0);
    let whole = size.as_number().map_or(size, |size| size.floor().into());
    let is_too_large = whole.as_number().is_some_and(|size| size > MAX_BYTE_LENGTH as f64);
    let size =
        require_size(cx, "size", whole, if is_too_large { MAX_BYTE_LENGTH } else { usize::MAX })?;
    allocate(cx, size).map(Local::from)
}

fn alloc(cx: &mut Context, args: Args) -> Result<Local> {
    let buffer = zeros(cx, args)?;
    if let Some((array, filler)) = as_byte_array(cx, buffer).zip(args.get(cx, 1).defined()) {
        let pattern = methods::to_pattern(cx, filler, args.get(cx, 2))?;
        methods::refuse_empty_pattern(cx, filler, &pattern)?;
        methods::repeat_over(cx, array.bytes(cx)?, &pattern)?;
    }
    Ok(buffer)
}

fn from(cx: &mut Context, args: Args) -> Result<Local> {
    let mut given = args.get(cx, 0);
    let is_bytes = bytes_of(cx, given).is_some() || !given.is_object();
    if !is_bytes && let Some(value_of) = given.get(cx, name!("valueOf"))?.as_callable(cx) {
        let value = cx.call(value_of, given, &[])?;
        given = if value.is_object() || value.as_string().is_some() { value } else { given };
    }
    if let Some(string) = given.unwrapped(cx).as_string() {
        return adopt_encoded(cx, string, args.get(cx, 1));
    } else if let Some(object) = given.as_object().filter(|it| !it.inside(cx).is_callable()) {
        if object.inside(cx).class() == Class::Buffer {
            return from_memory(cx, object, args.get(cx, 1), args.get(cx, 2));
        } else if !object.get(cx, name!("length"))?.is_undefined() {
            return from_array_like(cx, object);
        } else if option(cx, given, "type")?.strict_equals(cx, cx.static_string(name!("Buffer")))
            && let Some(data) = option(cx, given, "data")?.as_object()
        {
            return from_array_like(cx, data);
        } else if let Some(convert) = object.get(cx, WellKnown::ToPrimitive)?.as_callable(cx) {
            let hint = cx.static_string(name!("string")).into();
            if let Some(string) = cx.call(convert, given, &[hint])?.as_string() {
                return adopt_encoded(cx, string, args.get(cx, 1));
            }
        } else if option(cx, given, "buffer")?
            .as_object()
            .is_some_and(|it| it.inside(cx).class() == Class::Buffer)
        {
            return allocate(cx, 0).map(Local::from);
        }
    }
    let message = format!(
        "The first argument must be of type string or an instance of Buffer, ArrayBuffer, or \
         Array or an Array-like Object. Received {}",
        errors::received(cx, given)?
    );
    Err(errors::coded(cx, ErrorKind::TypeError, "ERR_INVALID_ARG_TYPE", message))
}

fn adopt_encoded(cx: &mut Context, string: JsString, encoding: Local) -> Result<Local> {
    let encoding = Encoding::of(cx, encoding)?;
    cx.reserve(string.length(cx))?;
    adopt(cx, encoding.to_bytes(cx, string)?)
}

/// `name` is the argument that is to blame, if one is.
#[cold]
fn out_of_bounds(cx: &Context, name: Option<&str>) -> Throw {
    let message = match name {
        Some(name) => format!("\"{name}\" is outside of buffer bounds"),
        None => "Attempt to access memory outside buffer bounds".into(),
    };
    errors::coded(cx, ErrorKind::RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", message)
}

fn from_memory(cx: &mut Context, memory: Object, offset: Local, length: Local) -> Result<Local> {
    let offset = offset.to_integer_or_infinity(cx)?;
    let length = length.defined().map(|length| length.to_integer_or_infinity(cx)).transpose()?;
    let total = bytes_of(cx, memory).map_or(0, Bytes::len) as f64;
    if !(0.0..=total).contains(&offset) {
        return Err(out_of_bounds(cx, Some("offset")));
    }
    let length = length.unwrap_or(total - offset).max(0.0);
    if length > total - offset {
        return Err(out_of_bounds(cx, Some("length")));
    }
    Ok(over(cx, memory, offset as usize, length as usize).into())
}

fn from_array_like(cx: &mut Context, source: Object) -> Result<Local> {
    let length = source.length_of_array_like(cx)?;
    let copy = allocate(cx, usize::try_from(length).unwrap_or(usize::MAX))?;
    let bytes = as_byte_array(cx, source.into()).and_then(|array| array.data(cx).bytes());
    match bytes.filter(|bytes| bytes.len() as u64 == length) {
        Some(bytes) => copy.bytes(cx)?.copy_from(bytes),
        None => cx.for_each_index(0..length, |cx, index| {
            let value = source.get(cx, index)?;
            copy.set(cx, index as usize, value)
        })?,
    }
    Ok(copy.into())
}

fn copy_bytes_from(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(view) = TypedArray::of(cx, args.get(cx, 0)) else {
        return Err(errors::invalid_type(cx, "view", "an instance of TypedArray", args.get(cx, 0)));
    };
    let offset = methods::optional_size(cx, "offset", args.get(cx, 1), usize::MAX)?.unwrap_or(0);
    let length = methods::optional_size(cx, "length", args.get(cx, 2), usize::MAX)?;
    let end = length.map_or(usize::MAX, |length| offset.saturating_add(length));
    let [start, end] = [offset, end].map(|index| index.saturating_mul(view.kind.size()));
    let length = view.bytes(cx)?.len();
    cx.reserve(length.min(end - start))?;
    adopt(cx, methods::between(view.bytes(cx)?, start, end).to_vec())
}

fn is_buffer(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(object) = args.get(cx, 0).as_object() else { return Ok(Local::FALSE) };
    object.inherits_from(cx, cx.intrinsic(&PROTOTYPE)).map(Local::from)
}

fn is_encoding(cx: &mut Context, args: Args) -> Result<Local> {
    let name = args.get(cx, 0).as_string();
    Ok(name.is_some_and(|name| Encoding::named(&name.to_utf8(cx)).is_some()).into())
}

fn compare(cx: &mut Context, args: Args) -> Result<Local> {
    let left = require_byte_array(cx, "buf1", args.get(cx, 0))?;
    let right = require_byte_array(cx, "buf2", args.get(cx, 1))?;
    order(cx, left.bytes(cx)?, right.bytes(cx)?).map(Local::from)
}

fn concat(cx: &mut Context, args: Args) -> Result<Local> {
    let list = args.get(cx, 0);
    let Some(list) = list.as_object().filter(|it| it.inside(cx).class() == Class::Array) else {
        return Err(errors::invalid_type(cx, "list", "an instance of Array", list));
    };
    if list.length_of_array_like(cx)? == 0 {
        return allocate(cx, 0).map(Local::from);
    }
    let (mut parts, mut total) = (Vec::new(), 0_usize);
    for index in 0..list.length_of_array_like(cx)? {
        let part = list.get(cx, index)?;
        let part = match as_byte_array(cx, part) {
            Some(part) => part,
            None => require_byte_array(cx, &format!("list[{index}]"), part)?,
        };
        total = total.saturating_add(part.data(cx).len());
        parts.push(part);
        cx.work(1)?;
    }
    if let Some(length) = args.get(cx, 1).defined() {
        total = require_size(cx, "length", length, usize::MAX)?;
    }
    let joined = allocate(cx, total)?;
    let mut room = joined.bytes(cx)?;
    for part in parts {
        let count = methods::copy_fitting(cx, part.bytes(cx)?, room)?;
        room = room.slice(count..room.len());
    }
    Ok(joined.into())
}

fn byte_length(cx: &mut Context, args: Args) -> Result<Local> {
    let value = args.get(cx, 0);
    if let Some(string) = value.as_string() {
        let name = args.get(cx, 1).as_string().map(|name| name.to_utf8(cx));
        let encoding = name.and_then(|name| Encoding::named(&name)).unwrap_or_default();
        return encoding.byte_length(cx, string).map(Local::from);
    }
    bytes_of(cx, value).map(|bytes| bytes.len().into()).ok_or_else(|| {
        let expected = "of type string or an instance of Buffer or ArrayBuffer";
        errors::invalid_type(cx, "string", expected, value)
    })
}

fn test_bytes(cx: &mut Context, args: Args, test: fn(&[u8]) -> bool) -> Result<Local> {
    let input = args.get(cx, 0);
    bytes_of(cx, input).map(|bytes| bytes.read(test).into()).ok_or_else(|| {
        errors::invalid_type(
            cx,
            "input",
            "an instance of ArrayBuffer, Buffer, or TypedArray",
            input,
        )
    })
}
