//! `process.stdout` and `process.stderr`.

use crate::heap::{TypedArrayData, Value};
use crate::host::{Stream, errors, event_loop, output};
use crate::runtime::*;

pub(super) static STDOUT: Intrinsic = Intrinsic::object(&[
    constant("fd", 1.0).enumerable(),
    computed("isTTY", |_, _| terminal_flag(Stream::Output.is_terminal())).enumerable(),
    method("write", 3, |cx, args| write(cx, args, Stream::Output)),
    method("hasColors", 0, |_, _| Ok(Stream::Output.has_colours().into())),
])
.inheriting(&PROTOTYPE);

pub(super) static STDERR: Intrinsic = Intrinsic::object(&[
    constant("fd", 2.0).enumerable(),
    computed("isTTY", |_, _| terminal_flag(Stream::Error.is_terminal())).enumerable(),
    method("write", 3, |cx, args| write(cx, args, Stream::Error)),
    method("hasColors", 0, |_, _| Ok(Stream::Error.has_colours().into())),
])
.inheriting(&PROTOTYPE);

pub(super) static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[computed("writable", |_, _| Value::boolean(true)), method("end", 1, end)]);

/// `isTTY` is `true` or `undefined`.
pub(super) fn terminal_flag<'gc>(is_terminal: bool) -> Value<'gc> {
    if is_terminal { Value::boolean(true) } else { Value::UNDEFINED }
}

fn write(cx: &mut Context, args: Args, stream: Stream) -> Result<Local> {
    let chunk = args.get(cx, 0);
    let typed = chunk.inside(cx).as_object().and_then(|it| it.payload::<TypedArrayData<'_>>());
    if let Some(typed) = typed {
        output::write(cx, stream, &typed.bytes().map(|bytes| bytes.to_vec()).unwrap_or_default())?;
    } else if let Some(string) = chunk.as_string() {
        match string.text(cx).as_ascii() {
            Some(ascii) => output::write(cx, stream, ascii.as_bytes())?,
            None => output::write(cx, stream, string.to_utf8(cx).as_bytes())?,
        }
    } else {
        let expected = "of type string or an instance of Buffer, TypedArray, or DataView";
        return Err(errors::invalid_type(cx, "chunk", expected, chunk));
    }
    if let Some(callback) = (1..3).find_map(|index| args.get(cx, index).as_callable(cx)) {
        event_loop::next_tick(cx, callback, &[])?;
    }
    Ok(Local::TRUE)
}

/// The descriptor stays open, as in Node.
fn end(cx: &mut Context, args: Args) -> Result<Local> {
    let (stream, first) = (args.this(cx), args.get(cx, 0));
    if let Some(callback) = first.as_callable(cx) {
        event_loop::next_tick(cx, callback, &[])?;
    } else if !first.is_nullish() {
        stream.invoke(cx, name!("write"), &args.rest(cx, 0))?;
    }
    Ok(stream)
}
