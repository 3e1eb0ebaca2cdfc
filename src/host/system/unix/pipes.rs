//! Pipes, sockets and terminals, which are read and written without blocking once they are ready.
//!
//! No descriptor is made non-blocking, since that would change it for every process that shares it.

use crate::builtins::binary::bytes_of;
use crate::host::output::blocking::Deadline;
use crate::host::reactor::readiness::{Interest, when_ready};
use crate::host::reactor::{self, Reply};
use crate::host::system::descriptors::{self, Descriptors};
use crate::host::system::failure::Blame;
use crate::host::system::{flag, integer};
use crate::runtime::*;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags};
use nix::sys::socket::{self, MsgFlags, Shutdown};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::fs::FileTypeExt;
use std::sync::Arc;

pub const MEMBERS: &[Member] = &[
    method("kindOf", 1, kind_of),
    method("whenReady", 3, wait),
    method("tryRead", 1, try_read),
    method("tryWrite", 3, |cx, args| {
        let file = descriptors::file(cx, args, 0).or_throw(cx, "write")?;
        let (all, start) = (bytes_of(cx, args.get(cx, 1)), integer(cx, args, 2) as usize);
        let rest = all.and_then(|all| all.try_slice(start..all.len()));
        let count = rest.map_or(Ok(0), |rest| rest.read(|rest| try_write(&file, rest)));
        count.or_throw(cx, "write").map(Local::from)
    }),
    method("shutDown", 1, |cx, args| {
        let file = descriptors::file(cx, args, 0).or_throw(cx, "shutdown")?;
        // Only a socket can be half closed, and one whose peer has gone need not be.
        Ok(socket::shutdown(file.as_raw_fd(), Shutdown::Write).is_ok().into())
    }),
    method("release", 1, |cx, args| {
        Ok(Descriptors::of(cx).take(integer(cx, args, 0) as RawFd).is_ok().into())
    }),
    method("adopt", 1, adopt),
];

const CHUNK_SIZE: usize = 64 << 10;

fn kind_of(cx: &mut Context, args: Args) -> Result<Local> {
    let file = descriptors::file(cx, args, 0);
    let kind = match file.and_then(|file| Ok((file.metadata()?.file_type(), file))) {
        Ok((_, file)) if file.is_terminal() => "terminal",
        Ok((kind, _)) if kind.is_fifo() || kind.is_socket() => "pipe",
        Ok(_) => "file",
        Err(_) => "closed",
    };
    kind.to_owned().into_value(cx)
}

fn is_ready(file: &File, event: PollFlags) -> bool {
    Deadline::now().wait_for_any(&mut [PollFd::new(file.as_fd(), event)]).is_ok()
}

/// `(callback, fd, forWriting)`: gives an operation.
fn wait(cx: &mut Context, args: Args) -> Result<Local> {
    let file = descriptors::file(cx, args, 1).or_throw(cx, "poll")?;
    let (event, interest) = match flag(cx, args, 2) {
        true => (PollFlags::POLLOUT, Interest::WRITABLE),
        false => (PollFlags::POLLIN, Interest::READABLE),
    };
    if is_ready(&file, event) {
        let ticket = reactor::begin(cx, args.get(cx, 0), 0);
        let id = ticket.id();
        ticket.finish(());
        return Ok(id.into());
    }
    when_ready(cx, file.as_fd(), interest, args.get(cx, 0)).or_throw(cx, "poll").map(Local::from)
}

/// Gives a `Buffer`, which is empty at the end, or nothing if nothing has come.
fn try_read(cx: &mut Context, args: Args) -> Result<Local> {
    let file = descriptors::file(cx, args, 0).or_throw(cx, "read")?;
    let mut room = vec![0; CHUNK_SIZE];
    let count = match Deadline::now().read(&file, &mut room) {
        Err(error) if error.kind() == io::ErrorKind::TimedOut => return Ok(Local::UNDEFINED),
        // That is how a socket ends whose peer left something unread.
        Err(error) if error.kind() == io::ErrorKind::ConnectionReset => 0,
        count => count.or_throw(cx, "read")?,
    };
    room.truncate(count);
    room.into_boxed_slice().into_value(cx)
}

/// Writes what there is room for, which may be nothing.
pub fn try_write(file: &File, bytes: &[u8]) -> io::Result<usize> {
    match socket::send(file.as_raw_fd(), bytes, MsgFlags::MSG_DONTWAIT) {
        Err(Errno::ENOTSOCK) => match Deadline::now().write(file, bytes) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Ok(0),
            count => count,
        },
        Err(Errno::EAGAIN | Errno::EINTR) => Ok(0),
        count => Ok(count?),
    }
}

/// Gives an inherited descriptor a new number, which children will not inherit in their turn.
fn adopt(cx: &mut Context, args: Args) -> Result<Local> {
    let table = Descriptors::of(cx);
    let file = table.take(integer(cx, args, 0) as RawFd);
    let file = file.and_then(|file| Arc::try_unwrap(file).or_else(|file| file.try_clone()));
    Ok(table.register(file.or_throw(cx, "open")?).into())
}
