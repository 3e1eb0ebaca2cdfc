//! Making and changing single entries of the file system.

use super::errors::Errno;
use super::files::{READ_ATTRIBUTES, S_IWUSR, WRITE_ATTRIBUTES, open_entry};
use crate::host::loader::real_path;
use crate::host::system::entries::{COPY_EXCLUSIVELY, COPY_ONLY_BY_CLONING, Times};
use std::fs::{self, File, FileTimes};
use std::io;
use std::os::windows::fs::{FileTypeExt, symlink_dir, symlink_file};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use std::fs::read_link as readlink;

pub const W_OK: i32 = 2;

pub fn access(path: &Path, wanted: i32) -> io::Result<()> {
    let details = path.metadata()?;
    let is_refused = wanted & W_OK != 0 && details.permissions().readonly() && !details.is_dir();
    if is_refused { Err(Errno::EPERM.into()) } else { Ok(()) }
}

pub fn chmod(path: &Path, mode: u32) -> io::Result<()> {
    fchmod(&open_entry(path, READ_ATTRIBUTES | WRITE_ATTRIBUTES, true)?, mode)
}

pub fn fchmod(file: &File, mode: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(mode & S_IWUSR == 0);
    file.set_permissions(permissions)
}

/// Owners have no numbers here, and in Node too this succeeds and does nothing.
pub fn chown<T>(_: T, _user: Option<u32>, _group: Option<u32>) -> io::Result<()> {
    Ok(())
}

pub use {chown as fchown, chown as lchown};

pub fn utimes(path: &Path, times: Times) -> io::Result<()> {
    futimes(&open_entry(path, WRITE_ATTRIBUTES, true)?, times)
}

pub fn lutimes(path: &Path, times: Times) -> io::Result<()> {
    futimes(&open_entry(path, WRITE_ATTRIBUTES, false)?, times)
}

pub fn futimes(file: &File, times: Times) -> io::Result<()> {
    let [accessed, modified] = times.map(|(seconds, nanoseconds)| {
        let whole = Duration::from_secs(seconds.unsigned_abs());
        let time = match seconds < 0 {
            true => SystemTime::UNIX_EPOCH.checked_sub(whole),
            false => SystemTime::UNIX_EPOCH.checked_add(whole),
        };
        time.and_then(|it| it.checked_add(Duration::from_nanos(nanoseconds.into())))
            .ok_or(Errno::EINVAL)
    });
    file.set_times(FileTimes::new().set_accessed(accessed?).set_modified(modified?))
}

pub fn unlink(path: &Path) -> io::Result<()> {
    let details = path.symlink_metadata()?;
    if details.file_type().is_symlink_dir() {
        return fs::remove_dir(path);
    } else if details.is_file() && details.permissions().readonly() {
        chmod(path, S_IWUSR)?;
    }
    fs::remove_file(path)
}

/// Unless told its kind, a link is to a directory if its target is one now.
pub fn symlink(target: &Path, link: &Path, kind: Option<&str>) -> io::Result<()> {
    // The system follows no link that has forward slashes.
    let target = PathBuf::from(target.to_string_lossy().replace('/', "\\"));
    let absolute = std::path::absolute(link)?.with_file_name("").join(&target);
    match kind {
        Some("junction") => junction::create(absolute, link),
        Some("dir") => symlink_dir(target, link),
        None if absolute.is_dir() => symlink_dir(target, link),
        _ => symlink_file(target, link),
    }
}

pub fn make_directory(path: &Path, _mode: u32) -> io::Result<()> {
    fs::create_dir(path)
}

/// Replaces the last six characters of the template.
pub fn mkdtemp(template: &Path) -> io::Result<PathBuf> {
    let template = template.to_string_lossy();
    let prefix = template.strip_suffix("XXXXXX").ok_or(Errno::EINVAL)?;
    loop {
        let path = PathBuf::from(prefix.to_owned() + &super::random_name(6)?);
        match fs::create_dir(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            outcome => return outcome.map(|()| path),
        }
    }
}

pub fn copy_file(from: &Path, to: &Path, mode: i64) -> io::Result<()> {
    let source = real_path(from)?;
    if mode & COPY_ONLY_BY_CLONING != 0 {
        Err(Errno::ENOSYS.into())
    } else if mode & COPY_EXCLUSIVELY != 0 {
        File::create_new(to)?;
        // The first failure is the one to report.
        fs::copy(from, to).map(drop).inspect_err(|_| _ = fs::remove_file(to))
    } else if real_path(to).is_ok_and(|target| target == source) {
        Ok(())
    } else {
        fs::copy(from, to).map(drop)
    }
}
