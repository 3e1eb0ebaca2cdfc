//! Changes to files, through inotify. A context has one queue, which it reads like a pipe.

use crate::host::reactor::Reply;
use crate::host::system::descriptors::{self, Descriptors};
use crate::host::system::failure::Blame;
use crate::host::system::{Wanted, integer, path};
use crate::runtime::*;
use nix::errno::Errno;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};
use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;

pub const MEMBERS: &[Member] = &[
    method("openWatchQueue", 0, |cx, _| {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK);
        let queue = queue.or_throw(cx, "watch")?;
        Ok(Descriptors::of(cx).register(queue.into()).into())
    }),
    method("addWatch", 2, add),
    method("removeWatch", 2, |cx, args| {
        let queue = descriptors::file(cx, args, 0).or_throw(cx, "watch")?;
        // The system has already removed the watch of a file that is gone.
        let _ = inotify::remove_watch(queue, integer(cx, args, 1) as i32);
        Ok(Local::UNDEFINED)
    }),
    method("readChanges", 1, read_changes),
];

const BUFFER_SIZE: usize = 16 << 10;

/// `(queue, path)`: gives a number, which is the same for every watch of one file.
fn add(cx: &mut Context, args: Args) -> Result<Local> {
    let queue = descriptors::file(cx, args, 0).or_throw(cx, "watch")?;
    let events = WatchFlags::ATTRIB
        | WatchFlags::MODIFY
        | WatchFlags::CREATE
        | WatchFlags::DELETE
        | WatchFlags::DELETE_SELF
        | WatchFlags::MOVE
        | WatchFlags::MOVE_SELF;
    let path = path(cx, args, 1);
    inotify::add_watch(queue, &path, events).blame("watch", &[&path]).into_value(cx)
}

/// Gives `[watch, "rename" | "change" | "end", name]` for some changes that are waiting. If changes
/// were lost, there is one for the watch -1.
fn read_changes(cx: &mut Context, args: Args) -> Result<Local> {
    let queue = descriptors::file(cx, args, 0).or_throw(cx, "watch")?;
    let mut buffer = [MaybeUninit::uninit(); BUFFER_SIZE];
    let (mut reader, mut changes) = (Reader::new(queue, &mut buffer), Vec::new());
    loop {
        let event = match reader.next() {
            Err(error) if error.raw_os_error() == Errno::EAGAIN as i32 => break,
            event => event.or_throw(cx, "watch")?,
        };
        let kind = match event.events() {
            events if events.contains(ReadFlags::IGNORED) => "end",
            events if events.intersects(ReadFlags::ATTRIB | ReadFlags::MODIFY) => "change",
            _ => "rename",
        };
        let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
        changes.push((event.wd(), kind.to_owned(), name.map(|name| Wanted(None).name(name))));
        if reader.is_buffer_empty() {
            break;
        }
    }
    changes.into_value(cx)
}
