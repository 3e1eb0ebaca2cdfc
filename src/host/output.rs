//! Standard output and standard error: buffered, yet in order.

use crate::runtime::{Context, ErrorKind, Result, Stop};
use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const CAPACITY: usize = 64 << 10;
/// A write this long after the last flush is flushed at once, so that a slow script's progress
/// shows through a pipe.
const QUIET_TIME: Duration = Duration::from_millis(10);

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

/// Only standard output waits here. It is flushed before standard error is written.
#[derive(Default)]
struct Buffer {
    pending: RefCell<Vec<u8>>,
    last_flush: Cell<Option<Instant>>,
    /// What both streams have been given, while a tool wants to know.
    copy: RefCell<Option<Vec<u8>>>,
}

impl Buffer {
    fn write(&self, stream: Stream, parts: &[&[u8]]) -> io::Result<()> {
        if let Some(copy) = &mut *self.copy.borrow_mut() {
            parts.iter().for_each(|part| copy.extend_from_slice(part));
        }
        if stream == Stream::Error {
            let flushed = self.flush();
            // There is nowhere to report a failure of standard error itself.
            let _ = write_through(&mut io::stderr().lock(), &parts.concat());
            return flushed;
        }
        let mut pending = self.pending.borrow_mut();
        parts.iter().for_each(|part| pending.extend_from_slice(part));
        let can_wait = pending.len() < CAPACITY
            && !stream.is_terminal()
            && self.last_flush.get().is_some_and(|time| time.elapsed() < QUIET_TIME);
        drop(pending);
        if can_wait { Ok(()) } else { self.flush() }
    }

    fn flush(&self) -> io::Result<()> {
        let mut pending = self.pending.borrow_mut();
        if pending.is_empty() {
            return Ok(());
        }
        let written = write_through(&mut io::stdout().lock(), &pending);
        pending.clear();
        pending.shrink_to(2 * CAPACITY);
        self.last_flush.set(Some(Instant::now()));
        written
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}

fn write_through(sink: &mut impl Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match patiently(|| sink.write(bytes))? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            count => bytes = &bytes[count..],
        }
    }
    patiently(|| sink.flush())
}

/// Retries an operation on a descriptor that another process may have made non-blocking.
pub(super) fn patiently<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match operation() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                std::thread::sleep(Duration::from_millis(1));
            }
            outcome => return outcome,
        }
    }
}

/// Once the reader has gone, as under `| head`, the script ends quietly.
fn check(cx: &Context, written: io::Result<()>) -> Result<()> {
    written.map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => cx.stop(Stop::Exit(0)),
        _ => cx.error(ErrorKind::Error, format!("Cannot write to standard output: {error}")),
    })
}

/// Writes in order with all that scripts have printed.
pub fn write(cx: &Context, stream: Stream, bytes: &[u8]) -> Result<()> {
    check(cx, cx.extension::<Buffer>().write(stream, &[bytes]))
}

pub(super) fn write_line(cx: &Context, stream: Stream, line: &str) -> Result<()> {
    check(cx, cx.extension::<Buffer>().write(stream, &[line.as_bytes(), b"\n"]))
}

/// Writes out whatever is waiting, and throws if that fails.
pub(super) fn try_flush(cx: &Context) -> Result<()> {
    check(cx, cx.extension::<Buffer>().flush())
}

/// Writes out whatever is waiting. Call it before printing anything else, and before exiting.
pub fn flush(cx: &Context) {
    let _ = cx.extension::<Buffer>().flush();
}

/// Starts or stops keeping a copy of all that is written.
pub fn keep_copy(cx: &Context, is_wanted: bool) {
    cx.extension::<Buffer>().copy.replace(is_wanted.then(Vec::new));
}

/// What has been written since this was last called, if a copy is being kept.
pub fn take_copy(cx: &Context) -> Vec<u8> {
    cx.extension::<Buffer>().copy.borrow_mut().as_mut().map(std::mem::take).unwrap_or_default()
}
