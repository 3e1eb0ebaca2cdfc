//! Opening, reading and writing files.

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::stat::Mode;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

pub use nix::libc::O_WRONLY;

pub fn open(path: &Path, flags: i32, mode: u32) -> io::Result<File> {
    let flags = OFlag::from_bits_retain(flags) | OFlag::O_CLOEXEC;
    Ok(nix::fcntl::open(path, flags, Mode::from_bits_truncate(mode as _))?.into())
}

/// Whether the system might keep a read or a write waiting.
pub fn may_block(file: &File) -> bool {
    let flags = OFlag::from_bits_retain(fcntl(file, FcntlArg::F_GETFL).unwrap_or(0));
    !flags.contains(OFlag::O_NONBLOCK) && file.metadata().is_ok_and(|it| !it.is_file())
}

pub fn size(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.len())
}

pub fn read_at(file: &File, room: &mut [u8], position: u64) -> io::Result<usize> {
    file.read_at(room, position)
}

pub fn write_at(file: &File, bytes: &[u8], position: u64) -> io::Result<usize> {
    file.write_at(bytes, position)
}
