//! Pipes and consoles, which are read and written without blocking the script.
//!
//! Windows cannot say when one is ready. So an [`Errand`] does each read or write, and a descriptor
//! counts as ready once that has ended.

use super::channel;
use super::errand::Errand;
use super::errors::Errno;
use crate::builtins::binary::bytes_of;
use crate::host::output::blocking::Deadline;
use crate::host::reactor::{self, Reply};
use crate::host::system::descriptors::{self, Descriptors};
use crate::host::system::failure::Blame;
use crate::host::system::{flag, integer, path};
use crate::runtime::*;
use foldhash::HashMap;
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::sync::{Arc, Weak};
use std::time::Duration;

pub const MEMBERS: &[Member] = &[
    method("kindOf", 1, kind_of),
    method("whenReady", 3, wait),
    method("tryRead", 1, |cx, args| {
        take_read(cx, integer(cx, args, 0) as i32).blame("read", &[]).into_value(cx)
    }),
    method("tryWrite", 3, try_write),
    // A pipe goes one way here, and closing it is how it ends.
    method("shutDown", 1, |_, _| Ok(Local::FALSE)),
    method("release", 1, |cx, args| {
        let number = integer(cx, args, 0) as i32;
        cx.extension::<Pipes>().0.borrow_mut().remove(&number);
        Ok(Descriptors::of(cx).take(number).is_ok().into())
    }),
    method("openChannel", 1, |cx, args| {
        let ends = channel::connect(&path(cx, args, 0).to_string_lossy());
        ends.and_then(|ends| register(cx, ends)).ok().into_value(cx)
    }),
];

const CHUNK_SIZE: usize = 64 << 10;
/// Long enough for a call that need not wait for another process. So what fits in a pipe has been
/// written before the script goes on, and perhaps exits.
const PATIENCE: Duration = Duration::from_millis(20);

type Reading = dyn Fn(&mut [u8]) -> io::Result<usize> + Send + Sync;
type Writing = dyn Fn(&[u8]) -> io::Result<usize> + Send + Sync;

/// How to read and write something, blocking.
#[derive(Clone)]
pub struct Ends {
    pub read: Arc<Reading>,
    pub write: Arc<Writing>,
}

impl Ends {
    pub fn of_files(source: Arc<File>, sink: Arc<File>) -> Self {
        Self {
            read: Arc::new(move |room| Deadline(None).read(&*source, room)),
            write: Arc::new(move |bytes| Deadline(None).write(&*sink, bytes)),
        }
    }
}

#[derive(Default)]
struct Pipe {
    /// Tells whether the number has since been given to another file.
    file: Weak<File>,
    /// Present if the file only keeps a number for these.
    ends: Option<Ends>,
    reading: Option<Errand<Box<[u8]>>>,
    writing: Option<Errand<usize>>,
}

#[derive(Default)]
struct Pipes(RefCell<HashMap<i32, Pipe>>);

/// Gives a descriptor to something that is not one file.
pub fn register(cx: &Context, ends: Ends) -> io::Result<i32> {
    let number = Descriptors::of(cx).register(File::open(super::files::NULL_DEVICE)?);
    with_pipe(cx, number, |pipe, _| {
        pipe.ends = Some(ends);
        Ok(number)
    })
}

fn with_pipe<T>(
    cx: &Context,
    number: i32,
    work: impl FnOnce(&mut Pipe, Ends) -> io::Result<T>,
) -> io::Result<T> {
    let (file, pipes) = (Descriptors::of(cx).get(number)?, cx.extension::<Pipes>());
    let mut pipes = pipes.0.borrow_mut();
    let pipe = pipes.entry(number).or_default();
    if pipe.file.as_ptr() != Arc::as_ptr(&file) {
        *pipe = Pipe { file: Arc::downgrade(&file), ..Pipe::default() };
    }
    let ends = pipe.ends.clone().unwrap_or_else(|| Ends::of_files(file.clone(), file));
    work(pipe, ends)
}

fn kind_of(cx: &mut Context, args: Args) -> Result<Local> {
    let file = descriptors::file(cx, args, 0);
    let kind = match file.and_then(|file| Ok((winapi_util::file::typ(&*file)?, file))) {
        Ok((kind, _)) if kind.is_pipe() => "pipe",
        Ok((_, file)) if file.is_terminal() => "terminal",
        Ok(_) => "file",
        Err(_) => "closed",
    };
    kind.to_owned().into_value(cx)
}

/// `(callback, fd, forWriting)`: gives an operation.
fn wait(cx: &mut Context, args: Args) -> Result<Local> {
    let ticket = reactor::begin(cx, args.get(cx, 0), 0);
    let (id, is_for_writing) = (ticket.id(), flag(cx, args, 2));
    let waiting = with_pipe(cx, integer(cx, args, 1) as i32, |pipe, Ends { read, .. }| {
        let read_chunk = move || {
            let mut room = vec![0; CHUNK_SIZE];
            let count = read(&mut room)?;
            Ok(room[..count].into())
        };
        match (is_for_writing, &pipe.reading, &pipe.writing) {
            (true, _, Some(writing)) => writing.tell(ticket),
            (true, _, None) => ticket.finish(()),
            (false, Some(reading), _) => reading.tell(ticket),
            (false, None, _) => pipe.reading.insert(Errand::start(read_chunk)?).tell(ticket),
        }
        Ok(())
    });
    waiting.inspect_err(|_| reactor::cancel(cx, id)).or_throw(cx, "poll").map(|()| id.into())
}

fn take_outcome<T: Send + 'static>(errand: &mut Option<Errand<T>>) -> io::Result<Option<T>> {
    let outcome = errand.as_ref().and_then(|errand| errand.take(PATIENCE));
    outcome.inspect(|_| *errand = None).transpose()
}

/// Gives bytes, which are none at the end, or nothing if nothing has come.
pub fn take_read(cx: &Context, number: i32) -> io::Result<Option<Box<[u8]>>> {
    with_pipe(cx, number, |pipe, _| take_outcome(&mut pipe.reading))
}

/// `(fd, bytes, start)`: gives zero while the write is under way, and must then be called again.
fn try_write(cx: &mut Context, args: Args) -> Result<Local> {
    let (all, start) = (bytes_of(cx, args.get(cx, 1)), integer(cx, args, 2) as usize);
    let count = with_pipe(cx, integer(cx, args, 0) as i32, |pipe, Ends { write, .. }| {
        if pipe.writing.is_none() {
            let rest = all.and_then(|all| all.try_slice(start..all.len()));
            let bytes = rest.ok_or(Errno::EINVAL)?.to_vec();
            pipe.writing = Some(Errand::start(move || write(&bytes))?);
        }
        take_outcome(&mut pipe.writing)
    });
    count.or_throw(cx, "write").map(|count| count.unwrap_or(0).into())
}
