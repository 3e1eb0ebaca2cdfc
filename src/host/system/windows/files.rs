//! Opening, reading and writing files.

use super::errors::Errno;
use super::identity;
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use winsafe::co::{FILE_ATTRIBUTE, FILE_FLAG};

pub const O_WRONLY: i32 = 0x1;
pub const O_RDWR: i32 = 0x2;
pub const O_APPEND: i32 = 0x8;
pub const O_CREAT: i32 = 0x100;
pub const O_TRUNC: i32 = 0x200;
pub const O_EXCL: i32 = 0x400;
/// The only permission that a file has here.
pub const S_IWUSR: u32 = 0o200;

pub const NULL_DEVICE: &str = r"\\.\NUL";

// https://learn.microsoft.com/windows/win32/fileio/file-access-rights-constants
const READ: u32 = 0x12_0089;
const WRITE: u32 = 0x12_0116;
const WRITE_ANYWHERE: u32 = 0x2;
pub const READ_ATTRIBUTES: u32 = 0x80;
pub const WRITE_ATTRIBUTES: u32 = 0x100;

pub fn open(path: &Path, flags: i32, mode: u32) -> io::Result<File> {
    let has = |flag| flags & flag != 0;
    let reading = if has(O_WRONLY) { 0 } else { READ };
    let writing = match (has(O_APPEND) && !has(O_TRUNC), has(O_WRONLY | O_RDWR | O_TRUNC)) {
        (true, _) => WRITE & !WRITE_ANYWHERE,
        (false, true) => WRITE,
        (false, false) => 0,
    };
    // The standard library truncates after opening, which the null device may refuse.
    let is_null = || {
        std::path::absolute(path).is_ok_and(|it| it.as_os_str().eq_ignore_ascii_case(NULL_DEVICE))
    };
    let mut options = File::options();
    // The access mode overrides `write`, without which the standard library would create nothing.
    options.write(true).access_mode(reading | writing).truncate(has(O_TRUNC) && !is_null());
    options.create(has(O_CREAT)).create_new(has(O_CREAT) && has(O_EXCL));
    if has(O_CREAT) && mode & !identity::mask() & S_IWUSR == 0 {
        options.attributes(FILE_ATTRIBUTE::READONLY.raw());
    }
    if writing == 0 {
        // This lets a directory be opened.
        options.custom_flags(FILE_FLAG::BACKUP_SEMANTICS.raw());
    }
    options.open(path).map_err(|error| match path.is_dir() {
        true if has(O_EXCL) => Errno::EEXIST.into(),
        true if writing != 0 => Errno::EISDIR.into(),
        _ => error,
    })
}

/// Opens a file or a directory for its attributes, or else a link itself.
pub fn open_entry(path: &Path, access: u32, follows_link: bool) -> io::Result<File> {
    let link = if follows_link { 0 } else { FILE_FLAG::OPEN_REPARSE_POINT.raw() };
    let flags = FILE_FLAG::BACKUP_SEMANTICS.raw() | link;
    File::options().access_mode(access).custom_flags(flags).open(path)
}

/// Whether the system might keep a read or a write waiting.
pub fn may_block(file: &File) -> bool {
    !winapi_util::file::typ(file).is_ok_and(|kind| kind.is_disk())
}

/// Zero for a pipe, a device, or whatever else cannot tell. Reading that shows whether it is sound.
pub fn size(file: &File) -> io::Result<u64> {
    Ok(if may_block(file) { 0 } else { file.metadata().map_or(0, |details| details.len()) })
}

pub fn read_at(file: &File, room: &mut [u8], position: u64) -> io::Result<usize> {
    keeping_position(file, || file.seek_read(room, position))
}

pub fn write_at(file: &File, bytes: &[u8], position: u64) -> io::Result<usize> {
    keeping_position(file, || file.seek_write(bytes, position))
}

fn keeping_position(
    mut file: &File,
    work: impl FnOnce() -> io::Result<usize>,
) -> io::Result<usize> {
    // Otherwise one thread could put back the position that another had only borrowed.
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    if may_block(file) {
        return Err(Errno::ESPIPE.into());
    }
    let _turn = crate::host::reactor::lock(&TURN);
    let (position, outcome) = (file.stream_position()?, work());
    file.seek(SeekFrom::Start(position))?;
    outcome
}
