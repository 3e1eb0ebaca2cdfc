//! The system's own constants, for `fs.constants` and `os.constants`.

use super::errors;
use crate::host::system::constants::number;
use crate::runtime::*;
use nix::libc;

pub const SYSTEM: &[Member] =
    &[method("errorNumbers", 0, error_numbers), intrinsic("dlopen", &LOADING_CONSTANTS)];

macro_rules! from_libc {
    ($($name:ident)*) => { &[$(number(stringify!($name), libc::$name as i64)),*] };
}

pub const FILES: &[&[Member]] = &[
    from_libc!(F_OK R_OK W_OK X_OK),
    from_libc!(O_RDONLY O_WRONLY O_RDWR O_CREAT O_EXCL O_NOCTTY O_TRUNC O_APPEND),
    from_libc!(O_DIRECTORY O_NOFOLLOW O_SYNC O_DSYNC O_NONBLOCK),
    #[cfg(target_os = "linux")]
    from_libc!(O_NOATIME O_DIRECT),
    from_libc!(S_IFMT S_IFREG S_IFDIR S_IFCHR S_IFBLK S_IFIFO S_IFLNK S_IFSOCK),
    from_libc!(S_IRWXU S_IRUSR S_IWUSR S_IXUSR S_IRWXG S_IRGRP S_IWGRP S_IXGRP),
    from_libc!(S_IRWXO S_IROTH S_IWOTH S_IXOTH),
];

static LOADING_CONSTANTS: Intrinsic =
    Intrinsic::object(from_libc!(RTLD_LAZY RTLD_NOW RTLD_GLOBAL RTLD_LOCAL)).without_prototype();

fn error_numbers(cx: &mut Context, _: Args) -> Result<Local> {
    let numbers = cx.new_object_inheriting(None);
    for errno in errors::all() {
        numbers.put(cx, errors::code(errno).as_str(), errno as i32, Attributes::PLAIN);
    }
    numbers.put(cx, "EOPNOTSUPP", libc::EOPNOTSUPP, Attributes::PLAIN);
    numbers.put(cx, "EWOULDBLOCK", libc::EWOULDBLOCK, Attributes::PLAIN);
    Ok(numbers.into())
}
