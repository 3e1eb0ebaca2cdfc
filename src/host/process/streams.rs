//! How the console learns that it must write through `process.stdout` or `process.stderr`.
//!
//! It goes straight to the descriptor until the stream exists and would do something else.

use crate::heap::Persistent;
use crate::host::{Stream, embedded, output};
use crate::runtime::*;
use std::cell::RefCell;

pub const MEMBERS: &[Member] = &[method("announceStream", 3, announce)];

/// For each stream: itself, and the `write` that the console may skip.
#[derive(Default)]
struct Announced(RefCell<[Option<[Persistent; 2]>; 2]>);

/// `(fd, stream, write)`
fn announce(cx: &mut Context, args: Args) -> Result<Local> {
    let stream =
        if args.get(cx, 0).as_number() == Some(1.0) { Stream::Output } else { Stream::Error };
    let roots = [1, 2].map(|index| cx.persist(args.get(cx, index)));
    cx.extension::<Announced>().0.borrow_mut()[stream as usize] = Some(roots);
    Ok(Local::UNDEFINED)
}

/// Prints one of the console's lines.
pub fn print_line(cx: &mut Context, stream: Stream, line: &str) -> Result<()> {
    let announced = cx.extension::<Announced>();
    let known = announced.0.borrow()[stream as usize]
        .as_ref()
        .map(|roots| roots.each_ref().map(|root| cx.persisted(root)));
    if let Some([object, plain]) = known
        && !object.get(cx, name!("write"))?.strict_equals(cx, plain)
    {
        let text = cx.new_string([line, "\n"].concat())?.into();
        return embedded::call(cx, "console.js", "writeQuietly", &[object, text]).map(drop);
    }
    output::write_line(cx, stream, line)
}
