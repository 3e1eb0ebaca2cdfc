//! Making, changing and following single entries of the file system.

use super::failure::{Attempt, Blame, Failure};
use super::files::{on_file, open_file};
use super::{Wanted, flag, integer, path};
use crate::host::reactor::{Reply, perform};
use crate::runtime::*;
use nix::errno::Errno;
use nix::fcntl::AT_FDCWD;
use nix::libc::{O_CREAT, O_EXCL, O_RDONLY, O_WRONLY};
use nix::sys::stat::{UtimensatFlags, futimens, utimensat};
use nix::sys::time::TimeSpec;
use nix::unistd::{AccessFlags, access};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{self as unix, MetadataExt, PermissionsExt};
use std::path::Path;

pub const MEMBERS: &[Member] = &[
    method("access", 3, |cx, args| {
        let wanted = AccessFlags::from_bits_truncate(integer(cx, args, 2) as i32);
        on_path(cx, args, "access", move |path| Ok(access(path, wanted)?))
    }),
    method("exists", 1, |cx, args| {
        Ok(access(&path(cx, args, 0), AccessFlags::F_OK).is_ok().into())
    }),
    method("chmod", 3, |cx, args| {
        let mode = permissions(cx, args);
        on_path(cx, args, "chmod", |path| fs::set_permissions(path, mode))
    }),
    method("fchmod", 3, |cx, args| {
        let mode = permissions(cx, args);
        on_file(cx, args, "fchmod", |file| file.set_permissions(mode))
    }),
    method("chown", 4, |cx, args| {
        let [user, group] = owners(cx, args);
        on_path(cx, args, "chown", move |path| unix::chown(path, user, group))
    }),
    method("lchown", 4, |cx, args| {
        let [user, group] = owners(cx, args);
        on_path(cx, args, "lchown", move |path| unix::lchown(path, user, group))
    }),
    method("fchown", 4, |cx, args| {
        let [user, group] = owners(cx, args);
        on_file(cx, args, "fchown", move |file| unix::fchown(file, user, group))
    }),
    method("utimes", 4, |cx, args| set_times(cx, args, "utime", UtimensatFlags::FollowSymlink)),
    method("lutimes", 4, |cx, args| set_times(cx, args, "lutime", UtimensatFlags::NoFollowSymlink)),
    method("futimes", 4, |cx, args| {
        let [accessed, modified] = times(cx, args);
        on_file(cx, args, "futime", move |file| Ok(futimens(file, &accessed, &modified)?))
    }),
    method("truncate", 3, |cx, args| {
        let (path, length) = (path(cx, args, 1), integer(cx, args, 2) as u64);
        perform(cx, args, move || {
            open_file(&path, O_WRONLY, 0)?.set_len(length).blame("ftruncate", &[])
        })
    }),
    method("unlink", 2, |cx, args| on_path(cx, args, "unlink", |path| fs::remove_file(path))),
    method("rmdir", 2, |cx, args| on_path(cx, args, "rmdir", |path| fs::remove_dir(path))),
    method("rename", 3, |cx, args| on_pair(cx, args, "rename", |from, to| fs::rename(from, to))),
    method("link", 3, |cx, args| on_pair(cx, args, "link", |from, to| fs::hard_link(from, to))),
    method("symlink", 3, |cx, args| {
        on_pair(cx, args, "symlink", |target, link| unix::symlink(target, link))
    }),
    method("copyFile", 4, |cx, args| {
        let mode = integer(cx, args, 3);
        on_pair(cx, args, "copyfile", move |from, to| copy_file(from, to, mode))
    }),
    method("readlink", 3, |cx, args| {
        let wanted = Wanted::of(cx, args, 2);
        on_path(cx, args, "readlink", move |path| Ok(wanted.name(path.read_link()?)))
    }),
    method("realpath", 4, |cx, args| {
        let wanted = Wanted::of(cx, args, 2);
        let call = if flag(cx, args, 3) { "realpath" } else { "lstat" };
        on_path(cx, args, call, move |path| Ok(wanted.name(path.canonicalize()?)))
    }),
    method("mkdtemp", 3, |cx, args| {
        let (mut template, wanted) = (path(cx, args, 1), Wanted::of(cx, args, 2));
        template.as_mut_os_string().push("XXXXXX");
        perform(cx, args, move || {
            let made = nix::unistd::mkdtemp(&template);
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

fn permissions(cx: &Context, args: Args) -> Permissions {
    Permissions::from_mode(integer(cx, args, 2) as u32)
}

/// -1 leaves one as it is.
fn owners(cx: &Context, args: Args) -> [Option<u32>; 2] {
    [2, 3].map(|index| u32::try_from(integer(cx, args, index)).ok())
}

/// From seconds, of which a double holds no more than the microseconds.
fn times(cx: &Context, args: Args) -> [TimeSpec; 2] {
    [2, 3].map(|index| {
        let seconds = args.get(cx, index).as_number().unwrap_or_default();
        let microseconds = ((seconds - seconds.floor()) * 1e6).round().min(999_999.0);
        TimeSpec::new(seconds.floor() as _, (microseconds * 1e3) as _)
    })
}

fn set_times(
    cx: &mut Context,
    args: Args,
    call: &'static str,
    following: UtimensatFlags,
) -> Result<Local> {
    let [accessed, modified] = times(cx, args);
    on_path(cx, args, call, move |path| {
        Ok(utimensat(AT_FDCWD, path, &accessed, &modified, following)?)
    })
}

fn copy_file(from: &Path, to: &Path, mode: i64) -> io::Result<()> {
    let open = |path, flags, mode| open_file(path, flags, mode).map_err(|failure| failure.errno);
    let mut source = open(from, O_RDONLY, 0)?;
    let original = source.metadata()?;
    if original.is_dir() {
        return Err(Errno::EISDIR.into());
    }
    let is_new = to.symlink_metadata().is_err();
    let exclusively = if mode & COPY_EXCLUSIVELY == 0 { 0 } else { O_EXCL };
    let mut target = open(to, O_WRONLY | O_CREAT | exclusively, original.mode())?;
    let existing = target.metadata()?;
    if (existing.dev(), existing.ino()) == (original.dev(), original.ino()) {
        return Ok(());
    }
    let mut copy = || {
        let length = match mode & (COPY_BY_CLONING_IF_POSSIBLE | COPY_ONLY_BY_CLONING) {
            0 => io::copy(&mut source, &mut target)?,
            _ => match clone_file(&source, &target) {
                Ok(()) => original.len(),
                Err(error) if mode & COPY_ONLY_BY_CLONING != 0 => return Err(error),
                Err(_) => io::copy(&mut source, &mut target)?,
            },
        };
        if existing.is_file() {
            target.set_len(length)?;
            target.set_permissions(original.permissions())?;
        }
        Ok(())
    };
    copy().inspect_err(|_| {
        if is_new {
            // The first failure is the one to report.
            let _ = fs::remove_file(to);
        }
    })
}

#[cfg(target_os = "linux")]
fn clone_file(source: &File, target: &File) -> io::Result<()> {
    Ok(rustix::fs::ioctl_ficlone(target, source)?)
}

#[cfg(not(target_os = "linux"))]
fn clone_file(_: &File, _: &File) -> io::Result<()> {
    Err(Errno::ENOSYS.into())
}
