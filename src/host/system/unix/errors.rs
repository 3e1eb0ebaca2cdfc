//! The system's error numbers, with Node's codes and words.

use std::io;

pub use nix::errno::Errno;

/// Where Node's words are not the system's own in lower case.
const WORDS: &[(Errno, &str)] = &[
    (Errno::EAGAIN, "resource temporarily unavailable"),
    (Errno::EBADF, "bad file descriptor"),
    (Errno::EBUSY, "resource busy or locked"),
    (Errno::EEXIST, "file already exists"),
    (Errno::EFAULT, "bad address in system call argument"),
    (Errno::EISDIR, "illegal operation on a directory"),
    (Errno::ENAMETOOLONG, "name too long"),
    (Errno::ENOMEM, "not enough memory"),
    (Errno::ENOTTY, "inappropriate ioctl for device"),
    (Errno::EOPNOTSUPP, "operation not supported on socket"),
    (Errno::ESPIPE, "invalid seek"),
    (Errno::ETXTBSY, "text file is busy"),
    (Errno::EXDEV, "cross-device link not permitted"),
];

pub fn errno_of(error: &io::Error) -> Option<Errno> {
    error.raw_os_error().map(Errno::from_raw)
}

pub fn code(errno: Errno) -> String {
    if errno == Errno::EOPNOTSUPP { "ENOTSUP".into() } else { format!("{errno:?}") }
}

pub fn words(errno: Errno) -> String {
    let known = WORDS.iter().find(|(known, _)| *known == errno);
    known.map_or(errno.desc(), |(_, words)| words).to_lowercase()
}

pub fn all() -> impl Iterator<Item = Errno> {
    const HIGHEST: i32 = 255;
    (1..=HIGHEST).map(Errno::from_raw).filter(|&errno| errno != Errno::UnknownErrno)
}
