//! Changes to files. A context has one queue, whose descriptor is ready when changes are waiting.

use super::errors::Errno;
use super::pipes::{self, Ends};
use crate::host::reactor::{Reply, lock};
use crate::host::system::failure::Blame;
use crate::host::system::{Wanted, integer, path};
use crate::runtime::*;
use foldhash::HashMap;
use notify::event::{EventKind, ModifyKind};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};

pub const MEMBERS: &[Member] = &[
    method("openWatchQueue", 0, open_queue),
    method("addWatch", 2, |cx, args| {
        let path = path(cx, args, 1);
        add(&cx.extension::<Queue>(), &path).blame("watch", &[&path]).into_value(cx)
    }),
    method("removeWatch", 2, |cx, args| {
        let queue = cx.extension::<Queue>();
        let mut watchers = queue.watchers.borrow_mut();
        watchers.remove(&(integer(cx, args, 1) as i32));
        // That ends the wait for the bell.
        queue.bell.borrow_mut().take_if(|_| watchers.is_empty());
        Ok(Local::UNDEFINED)
    }),
    method("readChanges", 1, read_changes),
];

/// The watch that stands for changes that were lost.
const OVERFLOW: i32 = -1;
const MOST_WAITING: usize = 16 << 10;

/// The watch, the kind of change, and the name that it was to.
type Change = (i32, &'static str, Option<OsString>);

#[derive(Default)]
struct Queue {
    changes: Arc<Mutex<Vec<Change>>>,
    /// Rung when there are changes where there were none.
    bell: RefCell<Option<Sender<()>>>,
    watchers: RefCell<HashMap<i32, RecommendedWatcher>>,
    last_watch: Cell<i32>,
}

fn open_queue(cx: &mut Context, _: Args) -> Result<Local> {
    let (queue, (bell, rings)) = (cx.extension::<Queue>(), mpsc::channel());
    let rings = Mutex::new(rings);
    lock(&queue.changes).clear();
    queue.bell.replace(Some(bell));
    let ends = Ends {
        read: Arc::new(move |_| Ok(lock(&rings).recv().map_or(0, |()| 1))),
        write: Arc::new(|_| Err(Errno::EBADF.into())),
    };
    pipes::register(cx, ends).blame("watch", &[]).into_value(cx)
}

fn describe(watch: i32, event: notify::Result<Event>) -> Change {
    let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
        return (OVERFLOW, "rename", None);
    };
    let kind = match event.kind {
        EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
            "rename"
        }
        _ => "change",
    };
    (watch, kind, event.paths.first().and_then(|path| path.file_name()).map(Into::into))
}

fn add(queue: &Queue, path: &Path) -> io::Result<i32> {
    path.metadata()?;
    let (changes, bell) = (queue.changes.clone(), queue.bell.borrow().clone().ok_or(Errno::EBADF)?);
    let watch = queue.last_watch.get().checked_add(1).ok_or(Errno::EMFILE)?;
    let notice = move |event| {
        let mut changes = lock(&changes);
        match changes.len() {
            ..MOST_WAITING => changes.push(describe(watch, event)),
            MOST_WAITING => changes.push((OVERFLOW, "rename", None)),
            _ => {}
        }
        if changes.len() == 1 {
            // The queue may have just been closed.
            let _ = bell.send(());
        }
    };
    let refusal = |error: notify::Error| match error.kind {
        notify::ErrorKind::Io(error) => error,
        _ => Errno::EPERM.into(),
    };
    let mut watcher = notify::recommended_watcher(notice).map_err(refusal)?;
    watcher.watch(path, RecursiveMode::NonRecursive).map_err(refusal)?;
    queue.watchers.borrow_mut().insert(watch, watcher);
    queue.last_watch.set(watch);
    Ok(watch)
}

/// Gives `[watch, "rename" | "change", name]` for the changes that are waiting.
fn read_changes(cx: &mut Context, args: Args) -> Result<Local> {
    pipes::take_read(cx, integer(cx, args, 0) as i32).or_throw(cx, "watch")?;
    let changes = std::mem::take(&mut *lock(&cx.extension::<Queue>().changes));
    let convert = |(watch, kind, name): Change| {
        (watch, kind.to_owned(), name.map(|name| Wanted(None).name(name)))
    };
    changes.into_iter().map(convert).collect::<Vec<_>>().into_value(cx)
}
