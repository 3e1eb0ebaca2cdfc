//! `fs.constants`

use super::entries::{COPY_BY_CLONING_IF_POSSIBLE, COPY_EXCLUSIVELY, COPY_ONLY_BY_CLONING};
use super::os;
use crate::runtime::*;

pub const FILES: &[Member] = &[intrinsic("constants", &FILE_CONSTANTS)];

pub const fn number(name: &'static str, value: i64) -> Member {
    constant(name, value as f64).enumerable()
}

static FILE_CONSTANTS: Intrinsic = Intrinsic::object(&[
    number("UV_FS_SYMLINK_DIR", 1),
    number("UV_FS_SYMLINK_JUNCTION", 2),
    number("UV_DIRENT_UNKNOWN", 0),
    number("UV_DIRENT_FILE", 1),
    number("UV_DIRENT_DIR", 2),
    number("UV_DIRENT_LINK", 3),
    number("UV_DIRENT_FIFO", 4),
    number("UV_DIRENT_SOCKET", 5),
    number("UV_DIRENT_CHAR", 6),
    number("UV_DIRENT_BLOCK", 7),
    number("UV_FS_O_FILEMAP", 0),
    number("COPYFILE_EXCL", COPY_EXCLUSIVELY),
    number("COPYFILE_FICLONE", COPY_BY_CLONING_IF_POSSIBLE),
    number("COPYFILE_FICLONE_FORCE", COPY_ONLY_BY_CLONING),
    number("UV_FS_COPYFILE_EXCL", COPY_EXCLUSIVELY),
    number("UV_FS_COPYFILE_FICLONE", COPY_BY_CLONING_IF_POSSIBLE),
    number("UV_FS_COPYFILE_FICLONE_FORCE", COPY_ONLY_BY_CLONING),
])
.without_prototype()
.with(os::constants::FILES);
