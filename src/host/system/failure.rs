//! The system's errors, with Node's codes and words.

use super::os::errors::{self, Errno};
use crate::host::errors::put_text;
use crate::host::reactor::Reply;
use crate::runtime::*;
use std::io;
use std::path::Path;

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
        let errno = match (errors::errno_of(&cause), cause.kind()) {
            (Some(errno), _) => errno,
            (None, io::ErrorKind::InvalidInput) => Errno::EINVAL,
            (None, io::ErrorKind::OutOfMemory) => Errno::ENOMEM,
            (None, _) => Errno::EIO,
        };
        Self { errno, call, paths: paths.iter().map(|path| path.display().to_string()).collect() }
    }
}

pub const MEMBERS: &[Member] = &[method("listErrors", 0, list_errors)];

/// Gives `[errno, [code, words]]` for each error.
fn list_errors(cx: &mut Context, _: Args) -> Result<Local> {
    let list = List::new(cx);
    for errno in errors::all() {
        let texts = [cx.new_string(errors::code(errno))?, cx.new_string(errors::words(errno))?];
        let texts = cx.new_array(&texts.map(Local::from));
        list.push(cx, cx.new_array(&[(-(errno as i32)).into(), texts.into()]))?;
    }
    Ok(list.into())
}

impl Reply for Failure {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        let Self { errno, call, paths } = self;
        let quoted: Vec<_> = paths.iter().map(|path| format!(" '{path}'")).collect();
        let (code, words) = (errors::code(errno), errors::words(errno));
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
