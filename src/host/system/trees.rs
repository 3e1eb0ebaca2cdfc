//! Directories: listing them, and making and removing them with all that is above or below.

use super::entries::on_path;
use super::failure::{Attempt, Blame, Failure};
use super::os::{self, errors::Errno};
use super::{Encoded, Wanted, flag, integer, path};
use crate::host::reactor::{Reply, lock, perform};
use crate::runtime::*;
use std::fs::{self, DirEntry, ReadDir};
use std::io::{self, ErrorKind::*};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub const MEMBERS: &[Member] = &[
    method("readdir", 4, read_directory),
    method("opendir", 2, |cx, args| {
        on_path(cx, args, "opendir", |path| Ok(Listing(Arc::new(Some(path.read_dir()?).into()))))
    }),
    method("readEntries", 4, read_entries),
    method("closedir", 1, |cx, args| {
        listing(cx, args.get(cx, 0)).inspect(|listing| *lock(&listing.0) = None);
        Ok(Local::UNDEFINED)
    }),
    method("mkdir", 4, make_directory),
    method("rm", 6, remove),
];

/// One of the `UV_DIRENT` constants.
fn kind(entry: &DirEntry) -> u32 {
    let Ok(kind) = entry.file_type() else { return 0 };
    let tests = [kind.is_file(), kind.is_dir(), kind.is_symlink()];
    let tests = tests.into_iter().chain(os::stats::special_kinds(kind));
    (1..).zip(tests).find_map(|(number, is_it)| is_it.then_some(number)).unwrap_or(0)
}

/// `(callback, path, encoding, withKinds)`: gives the names in order, and their kinds if asked.
fn read_directory(cx: &mut Context, args: Args) -> Result<Local> {
    let (wanted, with_kinds) = (Wanted::of(cx, args, 2), flag(cx, args, 3));
    on_path(cx, args, "scandir", move |path| {
        let describe = |entry: DirEntry| (entry.file_name(), with_kinds.then(|| kind(&entry)));
        let entries: io::Result<Vec<_>> = path.read_dir()?.map(|it| it.map(describe)).collect();
        let mut entries = entries?;
        entries.sort_unstable();
        let kinds: Vec<_> = entries.iter().filter_map(|&(_, kind)| kind).collect();
        let names: Vec<_> = entries.into_iter().map(|(name, _)| wanted.name(name)).collect();
        Ok((names, kinds))
    })
}

#[derive(Clone)]
struct Listing(Arc<Mutex<Option<ReadDir>>>);

impl State for Listing {
    const NAME: &'static str = "Listing";

    /// The C library's buffer.
    fn owned_bytes(&self) -> usize {
        32 << 10
    }
}

impl Reply for Listing {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        Ok(cx.new_stateful(None, self, []).into())
    }
}

fn listing(cx: &Context, value: Local) -> Option<Listing> {
    value.as_stateful::<Listing>(cx).map(|object| object.state::<Listing>(cx).clone())
}

/// `(callback, listing, encoding, count)`: gives the next names, and their kinds.
fn read_entries(cx: &mut Context, args: Args) -> Result<Local> {
    let (listing, wanted) = (listing(cx, args.get(cx, 1)), Wanted::of(cx, args, 2));
    let count = integer(cx, args, 3) as usize;
    perform(cx, args, move || -> Attempt<(Vec<Encoded>, Vec<u32>)> {
        let listing = listing.ok_or(Errno::EBADF).blame("readdir", &[])?;
        let describe = |entry: DirEntry| (wanted.name(entry.file_name()), kind(&entry));
        let mut entries = lock(&listing.0);
        let next = entries.iter_mut().flatten().take(count);
        next.map(|entry| entry.map(describe).blame("readdir", &[])).collect()
    })
}

/// `(callback, path, mode, recursive)`: if recursive, gives the first directory that it made.
fn make_directory(cx: &mut Context, args: Args) -> Result<Local> {
    let (mode, is_recursive) = (integer(cx, args, 2) as u32, flag(cx, args, 3));
    on_path(cx, args, "mkdir", move |path| {
        let make = |path: &Path| os::entries::make_directory(path, mode);
        let first = if is_recursive { make_all(path, make)? } else { make(path).map(|()| None)? };
        Ok(first.map(|path| path.to_string_lossy().into_owned()))
    })
}

fn make_all(path: &Path, make: impl Fn(&Path) -> io::Result<()>) -> io::Result<Option<PathBuf>> {
    let mut first = None;
    let mut ensure = |path: &Path| match make(path) {
        Ok(()) => {
            first.get_or_insert_with(|| path.to_owned());
            Ok(())
        }
        Err(error) if error.kind() != NotFound && path.is_dir() => Ok(()),
        Err(error) => Err(error),
    };
    let mut missing = Vec::new();
    for ancestor in path.ancestors() {
        let has_parent = ancestor.parent().is_some_and(|parent| parent != Path::new(""));
        match ensure(ancestor) {
            Err(error) if error.kind() == NotFound && has_parent => missing.push(ancestor),
            outcome => {
                outcome?;
                break;
            }
        }
    }
    missing.into_iter().rev().try_for_each(ensure)?;
    Ok(first)
}

/// `(callback, path, recursive, force, retries, delay)`: gives false for a directory that it may
/// not remove.
fn remove(cx: &mut Context, args: Args) -> Result<Local> {
    use Errno::{EBUSY, EMFILE, ENFILE, ENOENT, ENOTEMPTY, EPERM};
    let (path, is_recursive, may_be_missing) =
        (path(cx, args, 1), flag(cx, args, 2), flag(cx, args, 3));
    let retries = if is_recursive { integer(cx, args, 4) as u32 } else { 0 };
    let delay = Duration::from_millis(integer(cx, args, 5) as u64);
    perform(cx, args, move || {
        let is_passing = |errno| matches!(errno, EBUSY | EMFILE | ENFILE | ENOTEMPTY | EPERM);
        let mut attempts = 0;
        loop {
            match remove_once(&path, is_recursive) {
                Err(failure) if failure.errno == ENOENT && may_be_missing => return Ok(true),
                Err(failure) if is_passing(failure.errno) && attempts < retries => attempts += 1,
                outcome => return outcome,
            }
            std::thread::sleep(delay.saturating_mul(attempts));
        }
    })
}

fn remove_once(path: &Path, is_recursive: bool) -> Attempt<bool> {
    if !path.symlink_metadata().blame("lstat", &[path])?.is_dir() {
        return os::entries::unlink(path).map(|()| true).blame("unlink", &[path]);
    } else if !is_recursive {
        return Ok(false);
    }
    // The system refuses `link/` and `folder/.` here, before anything inside them is lost.
    match fs::remove_dir(path) {
        Err(error) if matches!(error.kind(), DirectoryNotEmpty | AlreadyExists) => {
            fs::remove_dir_all(path).map(|()| true).blame("rm", &[path])
        }
        Err(error) => Err(Failure::new(error, "rmdir", &[path])),
        Ok(()) => Ok(true),
    }
}
