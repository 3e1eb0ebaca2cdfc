//! What the system knows of files and file systems.

use crate::host::system::stats::Stats;
use std::fs::{File, FileType, Metadata};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::time::SystemTime;

pub fn of_path(path: &Path) -> io::Result<Stats> {
    Ok(describe(&path.metadata()?))
}

pub fn of_link(path: &Path) -> io::Result<Stats> {
    Ok(describe(&path.symlink_metadata()?))
}

pub fn of_file(file: &File) -> io::Result<Stats> {
    Ok(describe(&file.metadata()?))
}

fn describe(file: &Metadata) -> Stats {
    let birth = file.created().ok().and_then(|it| it.duration_since(SystemTime::UNIX_EPOCH).ok());
    let birth = birth.unwrap_or_default();
    [
        file.dev().into(),
        file.mode().into(),
        file.nlink().into(),
        file.uid().into(),
        file.gid().into(),
        file.rdev().into(),
        file.blksize().into(),
        file.ino().into(),
        file.size().into(),
        file.blocks().into(),
        file.atime().into(),
        file.atime_nsec().into(),
        file.mtime().into(),
        file.mtime_nsec().into(),
        file.ctime().into(),
        file.ctime_nsec().into(),
        birth.as_secs().into(),
        birth.subsec_nanos().into(),
    ]
}

pub fn of_file_system(path: &Path) -> io::Result<[i128; 8]> {
    let (kind, sizes) = (rustix::fs::statfs(path)?.f_type, rustix::fs::statvfs(path)?);
    Ok([
        kind.into(),
        sizes.f_bsize.into(),
        sizes.f_frsize.into(),
        sizes.f_blocks.into(),
        sizes.f_bfree.into(),
        sizes.f_bavail.into(),
        sizes.f_files.into(),
        sizes.f_ffree.into(),
    ])
}

/// In the order of the `UV_DIRENT` constants.
pub fn special_kinds(kind: FileType) -> [bool; 4] {
    [kind.is_fifo(), kind.is_socket(), kind.is_char_device(), kind.is_block_device()]
}
