//! The calls beneath `process` and `node:os` that are alike on every system.

use super::failure::Blame;
use super::{integer, path, to_bytes};
use crate::host::reactor::Reply;
use crate::host::{Stream, output};
use crate::runtime::*;
use std::path::Path;

pub const MEMBERS: &[Member] = &[
    method("chdir", 1, |cx, args| {
        let (from, to) = (std::env::current_dir().unwrap_or_default(), path(cx, args, 0));
        std::env::set_current_dir(&to).blame("chdir", &[Path::new(&from), &to]).into_value(cx)
    }),
    method("abort", 0, |cx, _| {
        output::flush(cx);
        super::terminal::restore();
        std::process::abort()
    }),
    method("availableParallelism", 0, |_, _| {
        Ok(std::thread::available_parallelism().map_or(1, usize::from).into())
    }),
    // What Linux publishes as files, if it does.
    method("kernelReport", 1, |cx, args| {
        let name = String::from_utf8_lossy(&to_bytes(cx, args.get(cx, 0))).into_owned();
        std::fs::read_to_string(Path::new(&name)).ok().into_value(cx)
    }),
    method("writeStandard", 2, write_standard),
];

/// `(fd, data)`: blocks, in order with the console.
fn write_standard(cx: &mut Context, args: Args) -> Result<Local> {
    let stream = if integer(cx, args, 0) == 1 { Stream::Output } else { Stream::Error };
    let data = args.get(cx, 1);
    let written = match data.as_string().and_then(|string| string.text(cx).as_ascii()) {
        Some(ascii) => output::try_write(cx, stream, &[ascii.as_bytes()])?,
        None => output::try_write(cx, stream, &[&to_bytes(cx, data)])?,
    };
    written.or_throw(cx, "write").map(|()| Local::UNDEFINED)
}
