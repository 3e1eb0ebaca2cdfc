//! `SharedArrayBuffer`

use super::array_buffer::{self, SHARED};
use super::buffer_data;
use crate::heap::{BufferData, SharedMemory};
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("SharedArrayBuffer", 1, construct, Some(&PROTOTYPE), &[species()]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    getter("byteLength", array_buffer::byte_length::<SHARED>),
    method("slice", 2, array_buffer::slice::<SHARED>),
    getter("maxByteLength", array_buffer::max_byte_length::<SHARED>),
    getter("growable", array_buffer::has_max_length::<SHARED>),
    method("grow", 1, grow),
    to_string_tag("SharedArrayBuffer"),
]);

/// A SharedArrayBuffer over memory that may have come from another thread.
pub fn wrap(cx: &Context, memory: SharedMemory) -> Object {
    array_buffer::wrap(cx, cx.intrinsic(&PROTOTYPE), BufferData::sharing(memory))
}

/// The memory of a SharedArrayBuffer, to send to another thread.
pub fn memory_of(cx: &Context, value: Local) -> Option<SharedMemory> {
    value.inside(cx).as_object()?.payload::<BufferData<'_>>()?.shared_memory().cloned()
}

/// <https://tc39.es/ecma262/#sec-sharedarraybuffer-length>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let (length, max_length) = array_buffer::read_lengths(cx, args)?;
    let prototype = new_target.prototype_for_instance(cx, &PROTOTYPE)?;
    let block = array_buffer::allocate(cx, max_length.unwrap_or(length))?;
    let memory = SharedMemory::new(block, max_length.map(|_| length));
    Ok(array_buffer::wrap(cx, prototype, BufferData::sharing(memory)).into())
}

/// <https://tc39.es/ecma262/#sec-sharedarraybuffer.prototype.grow>
fn grow(cx: &mut Context, args: Args) -> Result<Local> {
    let (buffer, length) = array_buffer::read_new_length::<SHARED>(cx, args)?;
    match buffer_data(cx, buffer).shared_memory().is_some_and(|memory| memory.grow(length)) {
        true => Ok(Local::UNDEFINED),
        false => {
            Err(cx.range_error(format!("A SharedArrayBuffer cannot shrink to {length} bytes")))
        }
    }
}
