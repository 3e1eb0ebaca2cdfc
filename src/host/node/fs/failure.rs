//! The system's errors, with Node's codes and words.

use crate::host::errors::put_text;
use crate::runtime::*;
use std::io::{self, ErrorKind as Kind};
use std::path::Path;

/// These numbers are the same on every Unix, and std has no kinds of their own for them.
const NOT_PERMITTED: i32 = 1;
pub const BAD_DESCRIPTOR: i32 = 9;
pub const ACCESS_DENIED: i32 = 13;
const TOO_MANY_FILES: i32 = 24;

fn describe(error: &io::Error) -> (&'static str, String) {
    let (code, words) = match (error.raw_os_error().filter(|_| cfg!(unix)), error.kind()) {
        (Some(NOT_PERMITTED), _) => ("EPERM", "operation not permitted"),
        (Some(BAD_DESCRIPTOR), _) => ("EBADF", "bad file descriptor"),
        (Some(TOO_MANY_FILES), _) => ("EMFILE", "too many open files"),
        (_, Kind::NotFound) => ("ENOENT", "no such file or directory"),
        (_, Kind::PermissionDenied) => ("EACCES", "permission denied"),
        (_, Kind::AlreadyExists) => ("EEXIST", "file already exists"),
        (_, Kind::NotADirectory) => ("ENOTDIR", "not a directory"),
        (_, Kind::IsADirectory) => ("EISDIR", "illegal operation on a directory"),
        (_, Kind::DirectoryNotEmpty) => ("ENOTEMPTY", "directory not empty"),
        (_, Kind::InvalidInput) => ("EINVAL", "invalid argument"),
        (_, Kind::InvalidFilename) => ("ENAMETOOLONG", "name too long"),
        (_, Kind::ReadOnlyFilesystem) => ("EROFS", "read-only file system"),
        (_, Kind::StorageFull) => ("ENOSPC", "no space left on device"),
        (_, Kind::CrossesDevices) => ("EXDEV", "cross-device link not permitted"),
        (_, Kind::ResourceBusy) => ("EBUSY", "resource busy or locked"),
        (_, Kind::NotSeekable) => ("ESPIPE", "invalid seek"),
        (_, Kind::BrokenPipe) => ("EPIPE", "broken pipe"),
        _ => return ("UNKNOWN", error.to_string()),
    };
    (code, words.into())
}

#[cold]
fn new_error(cx: &Context, cause: &io::Error, call: &str, paths: &[&Path]) -> Result<Object> {
    let (code, words) = describe(cause);
    let quoted: Vec<_> = paths.iter().map(|path| format!(" '{}'", path.display())).collect();
    let error =
        cx.new_error(ErrorKind::Error, format!("{code}: {words}, {call}{}", quoted.join(" ->")));
    if let Some(number) = cause.raw_os_error() {
        error.put(cx, name!("errno"), -number, Attributes::PLAIN);
    }
    put_text(cx, error, "code", code)?;
    put_text(cx, error, "syscall", call)?;
    for (key, path) in ["path", "dest"].into_iter().zip(paths) {
        put_text(cx, error, key, &path.to_string_lossy())?;
    }
    Ok(error)
}

pub trait OrThrow<T> {
    /// Throws a failure as that of a system call on some paths.
    fn or_throw(self, cx: &Context, call: &str, paths: &[&Path]) -> Result<T>;
}

impl<T> OrThrow<T> for io::Result<T> {
    fn or_throw(self, cx: &Context, call: &str, paths: &[&Path]) -> Result<T> {
        self.or_else(|cause| Err(cx.throw(new_error(cx, &cause, call, paths)?)))
    }
}
