//! What the system knows of files and file systems, as lists of numbers or BigInts.

use super::entries::on_path;
use super::files::on_file;
use super::flag;
use super::os::errors::{Errno, errno_of};
use super::os::stats as os;
use crate::host::reactor::Reply;
use crate::runtime::*;
use std::io::{self};
use std::path::Path;

pub const MEMBERS: &[Member] = &[
    method("stat", 4, |cx, args| of_path(cx, args, "stat", os::of_path)),
    method("lstat", 4, |cx, args| of_path(cx, args, "lstat", os::of_link)),
    method("fstat", 3, |cx, args| {
        let are_big = flag(cx, args, 2);
        on_file(cx, args, "fstat", move |file| Ok(Numbers { values: os::of_file(file)?, are_big }))
    }),
    method("statfs", 3, of_file_system),
];

/// In the order of the properties of `Stats`. Each time is seconds, then nanoseconds.
pub type Stats = [i128; 18];

struct Numbers<const COUNT: usize> {
    values: [i128; COUNT],
    are_big: bool,
}

impl<const COUNT: usize> Reply for Numbers<COUNT> {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        let values = self.values.map(|value| match self.are_big {
            true => cx.new_bigint(value).into(),
            false => i64::try_from(value).map_or((value as f64).into(), Local::from),
        });
        Ok(cx.new_array(&values).into())
    }
}

/// `(callback, path, bigint, mayBeMissing)`
fn of_path(
    cx: &mut Context,
    args: Args,
    call: &'static str,
    read: fn(&Path) -> io::Result<Stats>,
) -> Result<Local> {
    let (are_big, may_be_missing) = (flag(cx, args, 2), flag(cx, args, 3));
    on_path(cx, args, call, move |path| match read(path) {
        Err(error)
            if may_be_missing
                && matches!(errno_of(&error), Some(Errno::ENOENT | Errno::ENOTDIR)) =>
        {
            Ok(None)
        }
        found => Ok(Some(Numbers { values: found?, are_big })),
    })
}

/// `(callback, path, bigint)`: in the order of the properties of `StatFs`.
fn of_file_system(cx: &mut Context, args: Args) -> Result<Local> {
    let are_big = flag(cx, args, 2);
    on_path(cx, args, "statfs", move |path| {
        Ok(Numbers { values: os::of_file_system(path)?, are_big })
    })
}
