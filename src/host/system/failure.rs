//! The system's errors, with Node's codes and words.

use crate::host::errors::put_text;
use crate::host::reactor::Reply;
use crate::runtime::*;
use nix::errno::Errno;
use std::io;
use std::path::Path;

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

pub type Attempt<T> = std::result::Result<T, Failure>;

/// A system call that was refused.
pub struct Failure {
    pub errno: Errno,
    call: &'static str,
    paths: Vec<String>,
}

impl Failure {
    pub fn new(cause: impl Into<io::Error>, call: &'static str, paths: &[&Path]) -> Self {
        let cause = cause.into();
        let errno = match (cause.raw_os_error(), cause.kind()) {
            (Some(number), _) => Errno::from_raw(number),
            (None, io::ErrorKind::InvalidInput) => Errno::EINVAL,
            (None, io::ErrorKind::OutOfMemory) => Errno::ENOMEM,
            (None, _) => Errno::EIO,
        };
        Self { errno, call, paths: paths.iter().map(|path| path.display().to_string()).collect() }
    }
}

pub fn code(errno: Errno) -> String {
    if errno == Errno::EOPNOTSUPP { "ENOTSUP".into() } else { format!("{errno:?}") }
}

impl Reply for Failure {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        let Self { errno, call, paths } = self;
        let known = WORDS.iter().find(|(known, _)| *known == errno);
        let words = known.map_or(errno.desc(), |(_, words)| words).to_lowercase();
        let quoted: Vec<_> = paths.iter().map(|path| format!(" '{path}'")).collect();
        let code = code(errno);
        let message = format!("{code}: {words}, {call}{}", quoted.join(" ->"));
        let error = cx.new_error(ErrorKind::Error, message);
        error.put(cx, name!("errno"), -(errno as i32), Attributes::PLAIN);
        put_text(cx, error, "code", &code)?;
        put_text(cx, error, "syscall", call)?;
        for (key, path) in ["path", "dest"].into_iter().zip(&paths) {
            put_text(cx, error, key, path)?;
        }
        Ok(error.into())
    }
}

pub trait Blame<T>: Sized {
    /// Takes a failure as that of a system call on some paths.
    fn blame(self, call: &'static str, paths: &[&Path]) -> Attempt<T>;

    fn or_throw(self, cx: &mut Context, call: &'static str) -> Result<T> {
        self.blame(call, &[]).or_else(|failure| {
            let error = failure.into_value(cx)?;
            Err(cx.throw(error))
        })
    }
}

impl<T, E: Into<io::Error>> Blame<T> for std::result::Result<T, E> {
    fn blame(self, call: &'static str, paths: &[&Path]) -> Attempt<T> {
        self.map_err(|cause| Failure::new(cause, call, paths))
    }
}
