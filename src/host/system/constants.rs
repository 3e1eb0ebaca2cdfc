//! The system's constants, for `fs.constants` and `os.constants`.

use super::entries::{COPY_BY_CLONING_IF_POSSIBLE, COPY_EXCLUSIVELY, COPY_ONLY_BY_CLONING};
use super::failure;
use crate::runtime::*;
use nix::errno::Errno;
use nix::libc;

pub const FILES: &[Member] = &[intrinsic("constants", &FILE_CONSTANTS)];

pub const SYSTEM: &[Member] =
    &[method("errorNumbers", 0, error_numbers), intrinsic("dlopen", &LOADING_CONSTANTS)];

const fn number(name: &'static str, value: i64) -> Member {
    constant(name, value as f64).enumerable()
}

macro_rules! from_libc {
    ($($name:ident)*) => { &[$(number(stringify!($name), libc::$name as i64)),*] };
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
.with(&[
    from_libc!(F_OK R_OK W_OK X_OK),
    from_libc!(O_RDONLY O_WRONLY O_RDWR O_CREAT O_EXCL O_NOCTTY O_TRUNC O_APPEND),
    from_libc!(O_DIRECTORY O_NOFOLLOW O_SYNC O_DSYNC O_NONBLOCK),
    #[cfg(target_os = "linux")]
    from_libc!(O_NOATIME O_DIRECT),
    from_libc!(S_IFMT S_IFREG S_IFDIR S_IFCHR S_IFBLK S_IFIFO S_IFLNK S_IFSOCK),
    from_libc!(S_IRWXU S_IRUSR S_IWUSR S_IXUSR S_IRWXG S_IRGRP S_IWGRP S_IXGRP),
    from_libc!(S_IRWXO S_IROTH S_IWOTH S_IXOTH),
]);

static LOADING_CONSTANTS: Intrinsic =
    Intrinsic::object(from_libc!(RTLD_LAZY RTLD_NOW RTLD_GLOBAL RTLD_LOCAL)).without_prototype();

fn error_numbers(cx: &mut Context, _: Args) -> Result<Local> {
    const HIGHEST: i32 = 255;
    let numbers = cx.new_object_inheriting(None);
    for errno in (1..=HIGHEST).map(Errno::from_raw).filter(|&errno| errno != Errno::UnknownErrno) {
        numbers.put(cx, failure::code(errno).as_str(), errno as i32, Attributes::PLAIN);
    }
    numbers.put(cx, "EOPNOTSUPP", libc::EOPNOTSUPP, Attributes::PLAIN);
    numbers.put(cx, "EWOULDBLOCK", libc::EWOULDBLOCK, Attributes::PLAIN);
    Ok(numbers.into())
}
