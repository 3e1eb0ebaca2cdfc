//! Opening files, and reading and writing their contents.

use super::descriptors::{self, Descriptors};
use super::failure::{Attempt, Blame, Failure};
use super::os::files as os;
use super::{Encoded, Wanted, flag, integer, path, to_bytes};
use crate::builtins::binary::bytes_of;
use crate::host::output::blocking::{Deadline, Until};
use crate::host::reactor::{Reply, perform, perform_holding};
use crate::host::{Stream, errors, output};
use crate::runtime::*;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

pub const MEMBERS: &[Member] = &[
    method("open", 4, open),
    method("close", 2, close),
    method("read", 4, read),
    method("readInto", 5, read_into),
    method("write", 4, write),
    method("readFile", 4, read_file),
    method("writeFile", 6, write_file),
    method("fsync", 2, |cx, args| on_file(cx, args, "fsync", File::sync_all)),
    method("fdatasync", 2, |cx, args| on_file(cx, args, "fdatasync", File::sync_data)),
    method("ftruncate", 3, |cx, args| {
        let length = integer(cx, args, 2) as u64;
        on_file(cx, args, "ftruncate", move |file| file.set_len(length))
    }),
];

const MAX_FILE_SIZE: u64 = i32::MAX as u64;

/// Does some work on the file that the second argument names.
pub fn on_file<R: Reply>(
    cx: &mut Context,
    args: Args,
    call: &'static str,
    work: impl FnOnce(&File) -> io::Result<R> + Send + 'static,
) -> Result<Local> {
    // The file may be standard output, perhaps by another name.
    output::try_flush(cx)?;
    let file = descriptors::file(cx, args, 1);
    perform(cx, args, move || file.and_then(|file| work(&file)).blame(call, &[]))
}

pub fn open_file(path: &Path, flags: i32, mode: u32) -> Attempt<File> {
    os::open(path, flags, mode).blame("open", &[path])
}

/// `(callback, path, flags, mode)`
fn open(cx: &mut Context, args: Args) -> Result<Local> {
    let (path, table) = (path(cx, args, 1), Descriptors::of(cx));
    let (flags, mode) = (integer(cx, args, 2) as i32, integer(cx, args, 3) as u32);
    perform(cx, args, move || open_file(&path, flags, mode).map(|file| table.register(file)))
}

fn close(cx: &mut Context, args: Args) -> Result<Local> {
    output::try_flush(cx)?;
    let file = Descriptors::of(cx).take(integer(cx, args, 1) as i32);
    perform(cx, args, move || file.and_then(descriptors::close).blame("close", &[]))
}

/// An open file, and how to wait for it.
struct Channel {
    file: Arc<File>,
    /// Absent where the system's own waiting, or its refusal to wait, is what the script expects.
    patience: Option<Deadline>,
}

impl Channel {
    fn new(file: Arc<File>, is_standard: bool, deadline: Deadline) -> Self {
        let is_patient = is_standard || (deadline.0.is_some() && os::may_block(&file));
        Self { patience: is_patient.then_some(deadline), file }
    }

    fn of(cx: &Context, args: Args, index: usize) -> io::Result<Self> {
        let (table, number) = (Descriptors::of(cx), integer(cx, args, index) as i32);
        Ok(Self::new(table.get(number)?, table.is_standard(number), Deadline::of(cx)))
    }

    fn read(&self, room: &mut [u8], position: Option<u64>) -> io::Result<usize> {
        match (position, self.patience) {
            (Some(position), _) => os::read_at(&self.file, room, position),
            (None, Some(deadline)) => deadline.read(&*self.file, room),
            (None, None) => (&*self.file).read(room),
        }
    }

    fn write(&self, bytes: &[u8], position: Option<u64>) -> io::Result<usize> {
        match (position, self.patience) {
            (Some(position), _) => os::write_at(&self.file, bytes, position),
            (None, Some(deadline)) => deadline.write(&*self.file, bytes),
            (None, None) => (&*self.file).write(bytes),
        }
    }

    /// Gives how much was written, with the error that stopped it short.
    fn write_all(&self, bytes: &[u8], position: Option<u64>) -> (usize, io::Result<()>) {
        let mut count = 0;
        while count < bytes.len() {
            match self.write(&bytes[count..], position.map(|start| start + count as u64)) {
                Ok(0) => return (count, Err(io::ErrorKind::WriteZero.into())),
                Ok(more) => count += more,
                Err(error) => return (count, Err(error)),
            }
        }
        (count, Ok(()))
    }
}

/// A number or a BigInt. A negative one, or anything else, means the file's own position.
fn position(cx: &Context, args: Args, index: usize) -> Option<u64> {
    let value = args.get(cx, index);
    match value.as_bigint() {
        Some(position) => u64::try_from(position.number(cx)).ok(),
        None => value.as_number().filter(|&position| position >= 0.0).map(|it| it as u64),
    }
}

/// `(callback, fd, length, position)`: gives a new `Buffer`.
fn read(cx: &mut Context, args: Args) -> Result<Local> {
    output::try_flush(cx)?;
    let (channel, position) = (Channel::of(cx, args, 1), position(cx, args, 3));
    let length = (integer(cx, args, 2) as u64).min(MAX_FILE_SIZE) as usize;
    cx.reserve(length)?;
    perform_holding(cx, args, length, move || -> Attempt<_> {
        let mut room = vec![0; length];
        let count = channel.and_then(|it| it.read(&mut room, position)).blame("read", &[])?;
        room.truncate(count);
        Ok(room.into_boxed_slice())
    })
}

/// `(fd, view, offset, length, position)`: blocks, and gives the count.
fn read_into(cx: &mut Context, args: Args) -> Result<Local> {
    output::try_flush(cx)?;
    let (channel, position) = (Channel::of(cx, args, 0), position(cx, args, 4));
    let (start, length) = (integer(cx, args, 2) as usize, integer(cx, args, 3) as usize);
    let range = start..start.saturating_add(length);
    let room = bytes_of(cx, args.get(cx, 1)).and_then(|bytes| bytes.try_slice(range));
    let count = channel.and_then(|channel| {
        room.map_or(Ok(0), |room| room.modify(|room| channel.read(room, position)))
    });
    cx.check_limits()?;
    count.or_throw(cx, "read").map(Local::from)
}

/// A blocking write to a standard stream joins the console's buffer. Says whether it was one.
fn write_standard(cx: &mut Context, args: Args, bytes: &[u8]) -> Result<bool> {
    let stream = match args.get(cx, 1).as_number() {
        _ if !args.get(cx, 0).is_undefined() => return Ok(false),
        Some(1.0) if Descriptors::of(cx).is_standard(1) => Stream::Output,
        Some(2.0) if Descriptors::of(cx).is_standard(2) => Stream::Error,
        _ => return Ok(false),
    };
    output::try_write(cx, stream, &[bytes])?.or_throw(cx, "write").map(|()| true)
}

/// `(callback, fd, data, position)`: gives the count.
fn write(cx: &mut Context, args: Args) -> Result<Local> {
    let (bytes, position) = (to_bytes(cx, args.get(cx, 2)), position(cx, args, 3));
    if position.is_none() && write_standard(cx, args, &bytes)? {
        return Ok(bytes.len().into());
    }
    output::try_flush(cx)?;
    let channel = Channel::of(cx, args, 1);
    perform_holding(cx, args, bytes.len(), move || {
        match channel.blame("write", &[])?.write_all(&bytes, position) {
            (0, Err(error)) => Err(Failure::new(error, "write", &[])),
            (count, _) => Ok(count),
        }
    })
}

/// Opens the second argument, which is a path or a descriptor, once the work begins.
fn opener(
    cx: &Context,
    args: Args,
    call: &'static str,
    mode: u32,
) -> impl FnOnce() -> Attempt<Channel> + Send + use<> {
    let (flags, deadline) = (integer(cx, args, 2) as i32, Deadline::of(cx));
    let given = args.get(cx, 1).as_number().map(|_| Channel::of(cx, args, 1));
    let path = path(cx, args, 1);
    move || match given {
        Some(channel) => channel.blame(call, &[]),
        None => Ok(Channel::new(open_file(&path, flags, mode)?.into(), false, deadline)),
    }
}

enum Contents {
    Whole(Encoded),
    /// At least this long.
    TooLarge(u64),
}

impl Reply for Contents {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        let size = match self {
            Self::Whole(contents) => return contents.into_value(cx),
            Self::TooLarge(size) => size,
        };
        if size <= MAX_FILE_SIZE {
            cx.reserve(size as usize)?;
        }
        let message = format!("File size ({size}) is greater than 2 GiB");
        Err(errors::coded(cx, ErrorKind::RangeError, "ERR_FS_FILE_TOO_LARGE", message))
    }
}

/// `(callback, path or fd, flags, encoding)`
fn read_file(cx: &mut Context, args: Args) -> Result<Local> {
    output::try_flush(cx)?;
    let (open, wanted) = (opener(cx, args, "fstat", 0o666), Wanted::of(cx, args, 3));
    let most = MAX_FILE_SIZE.min(cx.heap().memory.limit.get() as u64);
    perform(cx, args, move || -> Attempt<_> {
        let Channel { file, patience } = open()?;
        let size = os::size(&file).blame("fstat", &[])?;
        if size > most {
            return Ok(Contents::TooLarge(size));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize).blame("read", &[])?;
        let read = match patience {
            Some(deadline) => Until(deadline, &*file).take(most + 1).read_to_end(&mut bytes),
            None => (&*file).take(most + 1).read_to_end(&mut bytes),
        };
        Ok(match read.blame("read", &[])? as u64 {
            size if size > most => Contents::TooLarge(size),
            _ => Contents::Whole(Encoded(bytes, wanted)),
        })
    })
}

/// `(callback, path or fd, flags, mode, data, flush)`
fn write_file(cx: &mut Context, args: Args) -> Result<Local> {
    let (bytes, must_reach_disk) = (to_bytes(cx, args.get(cx, 4)), flag(cx, args, 5));
    if !must_reach_disk && write_standard(cx, args, &bytes)? {
        return Ok(Local::UNDEFINED);
    }
    output::try_flush(cx)?;
    let open = opener(cx, args, "write", integer(cx, args, 3) as u32);
    perform_holding(cx, args, bytes.len(), move || {
        let channel = open()?;
        channel.write_all(&bytes, None).1.blame("write", &[])?;
        if must_reach_disk {
            channel.file.sync_all().blame("fsync", &[])?;
        }
        descriptors::close(channel.file).blame("close", &[])
    })
}
