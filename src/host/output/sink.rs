//! The process's one buffer for standard output, which all its contexts and threads share.
//!
//! A program's first writes go straight out. One that prints much gets the buffer, and a thread
//! that empties it soon after each write, whatever the script does next.

use super::Stream;
use super::blocking::Deadline;
use crate::host::reactor::lock;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

const CAPACITY: usize = 64 << 10;
/// Up to here, system calls cost less than starting a thread.
const DIRECT_WRITES: u32 = 64;
/// The longest that output waits in the buffer.
const DELAY: Duration = Duration::from_millis(10);

struct Sink {
    /// Only standard output waits. It is flushed before standard error is written.
    pending: Vec<u8>,
    write_count: u32,
    flusher: Option<Thread>,
    /// For each stream, the system's number for the error that it last gave.
    failures: [Option<i32>; 2],
}

static SINK: Mutex<Sink> =
    Mutex::new(Sink { pending: Vec::new(), write_count: 0, flusher: None, failures: [None; 2] });

/// Spares a flush the lock, as an embedder flushes after every call.
static HAS_PENDING: AtomicBool = AtomicBool::new(false);

/// Holds writers back, so that one that prints without pause cannot keep the lock from the last flush.
static IS_DYING: AtomicBool = AtomicBool::new(false);

#[cfg(unix)]
static GUARDS_AGAINST_SIGNALS: AtomicBool = AtomicBool::new(false);

/// Lets the buffer, once it is in use, catch the signals that would end the process.
#[cfg(unix)]
pub fn guard_against_signals() {
    GUARDS_AGAINST_SIGNALS.store(true, Ordering::Relaxed);
}

fn set_has_pending(has_pending: bool) {
    HAS_PENDING.store(has_pending, Ordering::Release);
    #[cfg(unix)]
    if GUARDS_AGAINST_SIGNALS.load(Ordering::Relaxed) {
        use crate::host::system::signals::{Chore, set_chore};
        set_chore(Chore::Output, has_pending);
    }
}

impl Sink {
    /// Writes until it is done, fails or runs out of time. `bytes` is left with what may be retried.
    fn send(&mut self, stream: Stream, bytes: &mut &[u8], deadline: Deadline) -> io::Result<()> {
        // What an embedder has printed itself comes first.
        let _ = io::stdout().flush();
        while !bytes.is_empty() {
            let written = match stream {
                Stream::Output => deadline.write(io::stdout(), bytes),
                Stream::Error => deadline.write(io::stderr(), bytes),
            };
            match written {
                Ok(count) => *bytes = &bytes[count..],
                Err(error) if error.kind() == io::ErrorKind::TimedOut => return Err(error),
                Err(error) => {
                    self.failures[stream as usize] = error.raw_os_error();
                    *bytes = &[];
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    fn flush(&mut self, deadline: Deadline) -> io::Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let mut pending = std::mem::take(&mut self.pending);
        let mut rest = &pending[..];
        let sent = self.send(Stream::Output, &mut rest, deadline);
        pending.drain(..pending.len() - rest.len());
        set_has_pending(!pending.is_empty());
        self.pending = pending;
        sent
    }

    /// The thread that would flush a write to standard output, if that may wait.
    fn flusher(&mut self) -> Option<&Thread> {
        self.write_count = self.write_count.saturating_add(1);
        if self.write_count == DIRECT_WRITES && !Stream::Output.is_terminal() {
            let started = thread::Builder::new().name("joke-output".into()).spawn(keep_flushing);
            self.flusher = started.ok().map(|handle| handle.thread().clone());
        }
        self.flusher.as_ref().filter(|_| self.failures[Stream::Output as usize].is_none())
    }
}

/// This never blocks with the lock held, which would keep a script past its time limit.
fn keep_flushing() {
    loop {
        thread::sleep(DELAY);
        if flush(Deadline::now()) {
            thread::park();
        }
    }
}

pub fn write(stream: Stream, parts: &[&[u8]], deadline: Deadline) -> io::Result<()> {
    while IS_DYING.load(Ordering::Relaxed) {
        thread::park();
    }
    let mut sink = lock(&SINK);
    let length: usize = parts.iter().map(|part| part.len()).sum();
    let was_empty = sink.pending.is_empty();
    if stream == Stream::Output
        && (1..CAPACITY).contains(&length)
        && let Some(flusher) = sink.flusher()
    {
        if was_empty {
            flusher.unpark();
            set_has_pending(true);
        }
        parts.iter().for_each(|part| sink.pending.extend_from_slice(part));
        return if sink.pending.len() < CAPACITY { Ok(()) } else { sink.flush(deadline) };
    }
    let flushed = sink.flush(deadline);
    if stream == Stream::Output {
        flushed?;
    }
    match parts {
        [only] => sink.send(stream, &mut &**only, deadline),
        _ => sink.send(stream, &mut &*parts.concat(), deadline),
    }
}

/// Says whether nothing is left waiting.
pub fn flush(deadline: Deadline) -> bool {
    if !HAS_PENDING.load(Ordering::Acquire) {
        return true;
    }
    let mut sink = lock(&SINK);
    // A failure is kept for the next write, and for the end of the program.
    let _ = sink.flush(deadline);
    sink.pending.is_empty()
}

pub fn failure(stream: Stream) -> Option<io::Error> {
    lock(&SINK).failures[stream as usize].map(io::Error::from_raw_os_error)
}

/// Flushes, and lets nothing more be printed. A reader that has stalled is not waited for long.
#[cfg(unix)]
pub fn flush_before_dying() {
    const PATIENCE: Duration = Duration::from_secs(1);
    let limit = std::time::Instant::now() + PATIENCE;
    IS_DYING.store(true, Ordering::Relaxed);
    while std::time::Instant::now() < limit {
        if let Ok(mut sink) = SINK.try_lock() {
            let _ = sink.flush(Deadline(Some(limit)));
            return std::mem::forget(sink);
        }
        thread::sleep(Duration::from_millis(1));
    }
}
