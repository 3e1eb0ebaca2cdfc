//! Making, changing and following single entries of the file system.

use super::failure::{Attempt, Blame, Failure};
use super::files::{on_file, open_file};
use super::os::{entries as os, files::O_WRONLY};
use super::{Wanted, flag, integer, path};
use crate::host::loader::real_path;
use crate::host::reactor::{Reply, perform};
use crate::runtime::*;
use std::fs;
use std::io;
use std::path::Path;

pub const MEMBERS: &[Member] = &[
    method("access", 3, |cx, args| {
        let wanted = integer(cx, args, 2) as i32;
        on_path(cx, args, "access", move |path| os::access(path, wanted))
    }),
    method("exists", 1, |cx, args| Ok(os::access(&path(cx, args, 0), 0).is_ok().into())),
    method("chmod", 3, |cx, args| {
        let mode = integer(cx, args, 2) as u32;
        on_path(cx, args, "chmod", move |path| os::chmod(path, mode))
    }),
    method("fchmod", 3, |cx, args| {
        let mode = integer(cx, args, 2) as u32;
        on_file(cx, args, "fchmod", move |file| os::fchmod(file, mode))
    }),
    method("chown", 4, |cx, args| {
        let [user, group] = owners(cx, args);
        on_path(cx, args, "chown", move |path| os::chown(path, user, group))
    }),
    method("lchown", 4, |cx, args| {
        let [user, group] = owners(cx, args);
        on_path(cx, args, "lchown", move |path| os::lchown(path, user, group))
    }),
    method("fchown", 4, |cx, args| {
        let [user, group] = owners(cx, args);
        on_file(cx, args, "fchown", move |file| os::fchown(file, user, group))
    }),
    method("utimes", 4, |cx, args| set_times(cx, args, "utime", os::utimes)),
    method("lutimes", 4, |cx, args| set_times(cx, args, "lutime", os::lutimes)),
    method("futimes", 4, |cx, args| {
        let times = times(cx, args);
        on_file(cx, args, "futime", move |file| os::futimes(file, times))
    }),
    method("truncate", 3, |cx, args| {
        let (path, length) = (path(cx, args, 1), integer(cx, args, 2) as u64);
        perform(cx, args, move || {
            open_file(&path, O_WRONLY, 0)?.set_len(length).blame("ftruncate", &[])
        })
    }),
    method("unlink", 2, |cx, args| on_path(cx, args, "unlink", os::unlink)),
    method("rmdir", 2, |cx, args| on_path(cx, args, "rmdir", |path| fs::remove_dir(path))),
    method("rename", 3, |cx, args| on_pair(cx, args, "rename", |from, to| fs::rename(from, to))),
    method("link", 3, |cx, args| on_pair(cx, args, "link", |from, to| fs::hard_link(from, to))),
    method("symlink", 4, |cx, args| {
        let kind = args.get(cx, 3).as_string().map(|kind| kind.to_utf8(cx));
        on_pair(cx, args, "symlink", move |target, link| os::symlink(target, link, kind.as_deref()))
    }),
    method("copyFile", 4, |cx, args| {
        let mode = integer(cx, args, 3);
        on_pair(cx, args, "copyfile", move |from, to| os::copy_file(from, to, mode))
    }),
    method("readlink", 3, |cx, args| {
        let wanted = Wanted::of(cx, args, 2);
        on_path(cx, args, "readlink", move |path| Ok(wanted.name(os::readlink(path)?)))
    }),
    method("realpath", 4, |cx, args| {
        let wanted = Wanted::of(cx, args, 2);
        let call = if flag(cx, args, 3) { "realpath" } else { "lstat" };
        on_path(cx, args, call, move |path| Ok(wanted.name(real_path(path)?)))
    }),
    method("mkdtemp", 3, |cx, args| {
        let (mut template, wanted) = (path(cx, args, 1), Wanted::of(cx, args, 2));
        template.as_mut_os_string().push("XXXXXX");
        perform(cx, args, move || {
            let made = os::mkdtemp(&template);
            made.map(|path| wanted.name(path)).blame("mkdtemp", &[&template])
        })
    }),
];

pub const COPY_EXCLUSIVELY: i64 = 1;
pub const COPY_BY_CLONING_IF_POSSIBLE: i64 = 2;
pub const COPY_ONLY_BY_CLONING: i64 = 4;

/// Does some work on the path that is the second argument.
pub fn on_path<R: Reply>(
    cx: &mut Context,
    args: Args,
    call: &'static str,
    work: impl FnOnce(&Path) -> io::Result<R> + Send + 'static,
) -> Result<Local> {
    let path = path(cx, args, 1);
    perform(cx, args, move || work(&path).blame(call, &[&path]))
}

fn on_pair(
    cx: &mut Context,
    args: Args,
    call: &'static str,
    work: impl FnOnce(&Path, &Path) -> io::Result<()> + Send + 'static,
) -> Result<Local> {
    let (from, to) = (path(cx, args, 1), path(cx, args, 2));
    perform(cx, args, move || -> Attempt<()> {
        work(&from, &to).map_err(|cause| Failure::new(cause, call, &[&from, &to]))
    })
}

/// -1 leaves one as it is.
fn owners(cx: &Context, args: Args) -> [Option<u32>; 2] {
    [2, 3].map(|index| u32::try_from(integer(cx, args, index)).ok())
}

/// Of access and of modification: the seconds, and the nanoseconds after those.
pub type Times = [(i64, u32); 2];

/// From seconds, of which a double holds no more than the microseconds.
fn times(cx: &Context, args: Args) -> Times {
    [2, 3].map(|index| {
        let seconds = args.get(cx, index).as_number().unwrap_or_default();
        let microseconds = ((seconds - seconds.floor()) * 1e6).round().min(999_999.0);
        (seconds.floor() as _, (microseconds * 1e3) as _)
    })
}

fn set_times(
    cx: &mut Context,
    args: Args,
    call: &'static str,
    set: fn(&Path, Times) -> io::Result<()>,
) -> Result<Local> {
    let times = times(cx, args);
    on_path(cx, args, call, move |path| set(path, times))
}
