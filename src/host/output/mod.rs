//! Standard output and standard error, as a context sees them.

pub(super) mod blocking;
mod sink;

use super::Installed;
use crate::runtime::{Context, ErrorKind, Result, Stop};
use blocking::Deadline;
use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::sync::OnceLock;

#[cfg(unix)]
pub(super) use sink::{flush_before_dying, guard_against_signals};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

impl Stream {
    pub fn is_terminal(self) -> bool {
        static KNOWN: [OnceLock<bool>; 2] = [const { OnceLock::new() }; 2];
        *KNOWN[self as usize].get_or_init(|| match self {
            Self::Output => io::stdout().is_terminal(),
            Self::Error => io::stderr().is_terminal(),
        })
    }

    /// Whether this is a terminal that takes colours. `NO_COLOR` and `FORCE_COLOR` overrule that.
    pub fn has_colours(self) -> bool {
        static KNOWN: [OnceLock<bool>; 2] = [const { OnceLock::new() }; 2];
        *KNOWN[self as usize].get_or_init(|| match std::env::var_os("FORCE_COLOR") {
            Some(level) => level != "0" && level != "false",
            None => {
                self.is_terminal()
                    && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                    && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
            }
        })
    }
}

/// What both streams have been given, while a tool wants to know.
#[derive(Default)]
struct Copy(RefCell<Option<Vec<u8>>>);

/// Writes in order with all that has been printed. The inner result says whether the stream still
/// works, which for buffered output is known only a little later.
pub(super) fn try_write(cx: &Context, stream: Stream, parts: &[&[u8]]) -> Result<io::Result<()>> {
    if let Some(copy) = &mut *cx.extension::<Copy>().0.borrow_mut() {
        parts.iter().for_each(|part| copy.extend_from_slice(part));
        // A copy that no tool takes keeps only its end.
        const LONGEST_COPY: usize = 1 << 20;
        if copy.len() > 2 * LONGEST_COPY {
            copy.splice(..copy.len() - LONGEST_COPY, "… earlier output is left out\n".bytes());
        }
    }
    let written = sink::write(stream, parts, Deadline::of(cx));
    if written.is_err() {
        cx.check_limits()?;
    }
    Ok(written)
}

/// The command's script finishes its work whatever becomes of its output, and [`lost`] tells the
/// user at the end. Only in the sandbox is there no other work to finish.
fn check(cx: &Context, stream: Stream, written: io::Result<()>) -> Result<()> {
    let Err(error) = written else { return Ok(()) };
    let installed = cx.extension::<Installed>();
    let options = installed.0.borrow();
    let is_sandbox = options.owns_process && !options.files && !options.process;
    match error.kind() {
        _ if stream == Stream::Error => Ok(()),
        io::ErrorKind::BrokenPipe if is_sandbox => Err(cx.stop(Stop::Exit(0))),
        io::ErrorKind::BrokenPipe => Ok(()),
        _ if options.owns_process => Ok(()),
        _ => Err(cx.error(ErrorKind::Error, format!("Cannot write to standard output: {error}"))),
    }
}

/// Writes in order with all that scripts have printed.
pub fn write(cx: &Context, stream: Stream, bytes: &[u8]) -> Result<()> {
    check(cx, stream, try_write(cx, stream, &[bytes])?)
}

pub(super) fn write_line(cx: &Context, stream: Stream, line: &str) -> Result<()> {
    check(cx, stream, try_write(cx, stream, &[line.as_bytes(), b"\n"])?)
}

/// Writes out whatever is waiting, unless the time limit passes first.
pub(super) fn try_flush(cx: &Context) -> Result<()> {
    if sink::flush(Deadline::of(cx)) { Ok(()) } else { cx.check_limits() }
}

/// Writes out whatever is waiting. Call it before printing anything else, and before exiting.
pub fn flush(cx: &Context) {
    sink::flush(Deadline::of(cx));
}

/// Why some output was lost, unless none was or its reader wanted no more.
pub fn lost() -> Option<io::Error> {
    let failures = [Stream::Output, Stream::Error].into_iter().filter_map(sink::failure);
    failures.into_iter().find(|error| error.kind() != io::ErrorKind::BrokenPipe)
}

/// Starts or stops keeping a copy of all that is written.
pub fn keep_copy(cx: &Context, is_wanted: bool) {
    cx.extension::<Copy>().0.replace(is_wanted.then(Vec::new));
}

/// What has been written since this was last called, if a copy is being kept.
pub fn take_copy(cx: &Context) -> Vec<u8> {
    cx.extension::<Copy>().0.borrow_mut().as_mut().map(std::mem::take).unwrap_or_default()
}
