//! `ArrayBuffer`, and what it has in common with `SharedArrayBuffer`.

use super::{buffer_data, bulk, is_view, shared_buffer, to_range, to_size, unusable};
use crate::heap::{Block, BufferData, Bytes, ElementKind, MAX_BYTE_LENGTH, ObjectRef};
use crate::runtime::*;

/// The most that `maxByteLength` may promise. Resizing past [`MAX_BYTE_LENGTH`] still fails.
const MAX_DECLARED_LENGTH: u64 = if usize::BITS > 32 { 1 << 40 } else { MAX_BYTE_LENGTH as u64 };

pub(super) const OWN: bool = false;
pub(super) const SHARED: bool = true;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "ArrayBuffer",
    1,
    construct,
    Some(&PROTOTYPE),
    &[
        method("isView", 1, |cx, args| {
            Ok(args.inside(cx, 0).as_object().is_some_and(is_view).into())
        }),
        species(),
    ],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    getter("byteLength", byte_length::<OWN>),
    method("slice", 2, slice::<OWN>),
    getter("maxByteLength", max_byte_length::<OWN>),
    getter("resizable", has_max_length::<OWN>),
    method("resize", 1, resize),
    method("transfer", 0, |cx, args| transfer(cx, args, true)),
    method("transferToFixedLength", 0, |cx, args| transfer(cx, args, false)),
    getter("detached", |cx, args| Ok(this_data::<OWN>(cx, args)?.is_detached().into())),
    to_string_tag("ArrayBuffer"),
]);

/// Zeroed memory, if it is within the limits and the system has it.
pub(super) fn allocate(cx: &mut Context, length: usize) -> Result<Block> {
    if length > MAX_BYTE_LENGTH {
        return Err(allocation_failed(cx));
    }
    cx.reserve(length)?;
    Block::zeroed(length).ok_or_else(|| allocation_failed(cx))
}

#[cold]
fn allocation_failed(cx: &Context) -> Throw {
    cx.range_error("Array buffer allocation failed")
}

pub(super) fn wrap<'a>(cx: &'a Context, prototype: Object, data: BufferData<'a>) -> Object {
    cx.root(cx.heap().new_buffer(prototype.inside(cx), data))
}

/// `new ArrayBuffer(length)`
pub fn create(cx: &mut Context, length: usize) -> Result<Object> {
    let block = allocate(cx, length)?;
    Ok(wrap(cx, cx.intrinsic(&PROTOTYPE), BufferData::new(block, None)))
}

/// An ArrayBuffer that takes over a vector, without a copy if that is aligned.
pub fn adopt(cx: &Context, bytes: Vec<u8>) -> Result<Object> {
    let block = Block::adopt(bytes).ok_or_else(|| allocation_failed(cx))?;
    Ok(wrap(cx, cx.intrinsic(&PROTOTYPE), BufferData::new(block, None)))
}

/// <https://tc39.es/ecma262/#sec-detacharraybuffer>
pub fn detach(cx: &Context, value: Local) -> Result<()> {
    let data = data_of::<OWN>(cx, value)
        .ok_or_else(|| cx.type_error(format!("{} is not an ArrayBuffer", cx.describe(value))))?;
    data.detach();
    Ok(())
}

const fn class_name(is_shared: bool) -> &'static str {
    if is_shared { "SharedArrayBuffer" } else { "ArrayBuffer" }
}

fn data_of<const IS_SHARED: bool>(cx: &Context, value: Local) -> Option<&BufferData<'_>> {
    let data = value.inside(cx).as_object().and_then(ObjectRef::payload::<BufferData<'_>>);
    data.filter(|data| data.is_shared() == IS_SHARED)
}

pub(super) fn this_data<const IS_SHARED: bool>(
    cx: &Context,
    args: Args,
) -> Result<&BufferData<'_>> {
    data_of::<IS_SHARED>(cx, args.this(cx))
        .ok_or_else(|| args.incompatible_receiver(cx, class_name(IS_SHARED)))
}

fn this_buffer<const IS_SHARED: bool>(cx: &Context, args: Args) -> Result<Object> {
    this_data::<IS_SHARED>(cx, args)?;
    args.this(cx).to_object(cx)
}

/// The bytes of a buffer, which must not be detached.
pub(super) fn attached_bytes(cx: &Context, buffer: Object) -> Result<Bytes<'_>> {
    let data = buffer_data(cx, buffer);
    data.bytes().ok_or_else(|| unusable(cx, data))
}

/// A constructor's length and `maxByteLength` option.
pub(super) fn read_lengths(cx: &mut Context, args: Args) -> Result<(usize, Option<usize>)> {
    let length = to_size(cx, args.get(cx, 0), "array buffer length")?;
    let options = args.get(cx, 1).as_object();
    let option = options.map(|options| options.get(cx, name!("maxByteLength"))).transpose()?;
    let Some(option) = option.and_then(Local::defined) else { return Ok((length, None)) };
    let max_length = to_size(cx, option, "array buffer max length")?;
    check_max_length(cx, length, Some(max_length))?;
    Ok((length, Some(max_length)))
}

fn check_max_length(cx: &Context, length: usize, max_length: Option<usize>) -> Result<()> {
    match max_length.filter(|&max_length| length > max_length) {
        Some(max_length) => Err(cx.range_error(format!(
            "Invalid array buffer length: {length} is over the maxByteLength of {max_length}"
        ))),
        None => Ok(()),
    }
}

/// <https://tc39.es/ecma262/#sec-arraybuffer-length>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let (length, max_length) = read_lengths(cx, args)?;
    let prototype = new_target.prototype_for_instance(cx, &PROTOTYPE)?;
    if max_length.is_some_and(|max_length| max_length as u64 > MAX_DECLARED_LENGTH) {
        return Err(allocation_failed(cx));
    }
    let block = allocate(cx, length)?;
    Ok(wrap(cx, prototype, BufferData::new(block, max_length)).into())
}

pub(super) fn byte_length<const IS_SHARED: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(this_data::<IS_SHARED>(cx, args)?.byte_length().into())
}

pub(super) fn max_byte_length<const IS_SHARED: bool>(
    cx: &mut Context,
    args: Args,
) -> Result<Local> {
    let data = this_data::<IS_SHARED>(cx, args)?;
    Ok(data.bytes().map_or(0, |bytes| data.max_length().unwrap_or(bytes.len())).into())
}

pub(super) fn has_max_length<const IS_SHARED: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(this_data::<IS_SHARED>(cx, args)?.max_length().is_some().into())
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.slice>
pub(super) fn slice<const IS_SHARED: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    let (buffer, class) = (this_buffer::<IS_SHARED>(cx, args)?, class_name(IS_SHARED));
    let range = to_range(cx, args, 0, attached_bytes(cx, buffer)?.len())?;
    let default = if IS_SHARED { &shared_buffer::CONSTRUCTOR } else { &CONSTRUCTOR };
    let species = buffer.species_constructor(cx, default)?;
    let result = cx.construct(species, &[range.len().into()])?;
    let Some(data) = data_of::<IS_SHARED>(cx, result.into()) else {
        return Err(cx.type_error(format!("{} is not an {class}", cx.describe(result))));
    };
    let target = attached_bytes(cx, result)?;
    let memories = data.shared_memory().zip(buffer_data(cx, buffer).shared_memory());
    if result.is(cx, buffer) || memories.is_some_and(|(new, old)| new.is(old)) {
        return Err(
            cx.type_error(format!("{class} subclass returned this from species constructor"))
        );
    } else if target.len() < range.len() {
        return Err(cx.type_error(format!("{class} subclass returned too short a buffer")));
    }
    let source = attached_bytes(cx, buffer)?;
    if let Some(source) = source.try_slice(range.start..range.end.min(source.len())) {
        bulk::copy(cx, target, source)?;
    }
    Ok(result.into())
}

/// The new length for `resize` or `grow`, which must be within the buffer's maximum.
pub(super) fn read_new_length<const IS_SHARED: bool>(
    cx: &mut Context,
    args: Args,
) -> Result<(Object, usize)> {
    let buffer = this_buffer::<IS_SHARED>(cx, args)?;
    let Some(max_length) = buffer_data(cx, buffer).max_length() else {
        return Err(args.incompatible_receiver(cx, class_name(IS_SHARED)));
    };
    let length = to_size(cx, args.get(cx, 0), "array buffer length")?;
    attached_bytes(cx, buffer)?;
    check_max_length(cx, length, Some(max_length))?;
    Ok((buffer, length))
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.resize>
fn resize(cx: &mut Context, args: Args) -> Result<Local> {
    let (buffer, length) = read_new_length::<OWN>(cx, args)?;
    let data = buffer_data(cx, buffer);
    let capacity = data.capacity();
    // Doubling, and halving only well after that, keep a run of small steps linear.
    let ceiling = data.max_length().unwrap_or(length).min(MAX_BYTE_LENGTH);
    let new_capacity = match length {
        _ if length > capacity => length.max(ceiling.min(capacity * 2)),
        _ if length < capacity / 4 => length,
        _ => capacity,
    };
    set_length(cx, buffer, length, new_capacity)?;
    Ok(Local::UNDEFINED)
}

/// Moves to a new block if the capacity changes. The bytes past the length are always zero.
fn set_length(cx: &mut Context, buffer: Object, length: usize, capacity: usize) -> Result<()> {
    let moves = capacity != buffer_data(cx, buffer).capacity();
    let mut block = moves.then(|| allocate(cx, capacity)).transpose()?;
    let bytes = attached_bytes(cx, buffer)?;
    let kept = length.min(bytes.len());
    match &mut block {
        Some(block) => bulk::for_each_chunk(cx, kept, |chunk| {
            bytes.slice(chunk.clone()).copy_to_slice(&mut block[chunk]);
        })?,
        None => bulk::fill(cx, bytes.slice(kept..bytes.len()), ElementKind::Uint8, 0)?,
    }
    buffer_data(cx, buffer).resize(cx.heap(), length, block);
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-arraybuffercopyanddetach>
fn transfer(cx: &mut Context, args: Args, stays_resizable: bool) -> Result<Local> {
    let buffer = this_buffer::<OWN>(cx, args)?;
    let length = match args.get(cx, 0).defined() {
        Some(length) => to_size(cx, length, "array buffer length")?,
        None => buffer_data(cx, buffer).byte_length(),
    };
    attached_bytes(cx, buffer)?;
    let max_length = buffer_data(cx, buffer).max_length().filter(|_| stays_resizable);
    check_max_length(cx, length, max_length)?;
    set_length(cx, buffer, length, length)?;
    let block = buffer_data(cx, buffer).detach().unwrap_or_default();
    Ok(wrap(cx, cx.intrinsic(&PROTOTYPE), BufferData::new(block, max_length)).into())
}
