//! Making and changing single entries of the file system.

use super::files::open;
use crate::host::system::entries::{
    COPY_BY_CLONING_IF_POSSIBLE, COPY_EXCLUSIVELY, COPY_ONLY_BY_CLONING, Times,
};
use nix::errno::Errno;
use nix::fcntl::AT_FDCWD;
use nix::libc::{O_CREAT, O_EXCL, O_RDONLY, O_WRONLY};
use nix::sys::stat::{UtimensatFlags, futimens, utimensat};
use nix::sys::time::TimeSpec;
use nix::unistd::AccessFlags;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

pub use std::fs::read_link as readlink;
pub use std::os::unix::fs::{chown, fchown, lchown};

pub fn access(path: &Path, wanted: i32) -> io::Result<()> {
    Ok(nix::unistd::access(path, AccessFlags::from_bits_truncate(wanted))?)
}

pub fn chmod(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn fchmod(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

fn to_system(times: Times) -> [TimeSpec; 2] {
    times.map(|(seconds, nanoseconds)| TimeSpec::new(seconds as _, nanoseconds as _))
}

pub fn utimes(path: &Path, times: Times) -> io::Result<()> {
    let [accessed, modified] = to_system(times);
    Ok(utimensat(AT_FDCWD, path, &accessed, &modified, UtimensatFlags::FollowSymlink)?)
}

pub fn lutimes(path: &Path, times: Times) -> io::Result<()> {
    let [accessed, modified] = to_system(times);
    Ok(utimensat(AT_FDCWD, path, &accessed, &modified, UtimensatFlags::NoFollowSymlink)?)
}

pub fn futimes(file: &File, times: Times) -> io::Result<()> {
    let [accessed, modified] = to_system(times);
    Ok(futimens(file, &accessed, &modified)?)
}

pub fn unlink(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

/// All links are of one kind here.
pub fn symlink(target: &Path, link: &Path, _kind: Option<&str>) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn make_directory(path: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().mode(mode).create(path)
}

pub fn mkdtemp(template: &Path) -> io::Result<PathBuf> {
    Ok(nix::unistd::mkdtemp(template)?)
}

pub fn copy_file(from: &Path, to: &Path, mode: i64) -> io::Result<()> {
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
