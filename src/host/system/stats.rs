//! What the system knows of files and file systems, as lists of numbers or BigInts.

use super::entries::on_path;
use super::files::on_file;
use super::flag;
use crate::host::reactor::Reply;
use crate::runtime::*;
use std::fs::Metadata;
use std::io::{self, ErrorKind::*};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

pub const MEMBERS: &[Member] = &[
    method("stat", 4, |cx, args| of_path(cx, args, "stat", Path::metadata)),
    method("lstat", 4, |cx, args| of_path(cx, args, "lstat", Path::symlink_metadata)),
    method("fstat", 3, |cx, args| {
        let are_big = flag(cx, args, 2);
        on_file(cx, args, "fstat", move |file| Ok(describe(&file.metadata()?, are_big)))
    }),
    method("statfs", 3, of_file_system),
];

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

/// In the order of the properties of `Stats`. Each time is seconds, then nanoseconds.
fn describe(file: &Metadata, are_big: bool) -> Numbers<18> {
    let birth = file.created().ok().and_then(|it| it.duration_since(SystemTime::UNIX_EPOCH).ok());
    let birth = birth.unwrap_or_default();
    let values = [
        file.dev().into(),
        file.mode().into(),
        file.nlink().into(),
        file.uid().into(),
        file.gid().into(),
        file.rdev().into(),
        file.blksize().into(),
        file.ino().into(),
        file.size().into(),
        file.blocks().into(),
        file.atime().into(),
        file.atime_nsec().into(),
        file.mtime().into(),
        file.mtime_nsec().into(),
        file.ctime().into(),
        file.ctime_nsec().into(),
        birth.as_secs().into(),
        birth.subsec_nanos().into(),
    ];
    Numbers { values, are_big }
}

/// `(callback, path, bigint, mayBeMissing)`
fn of_path(
    cx: &mut Context,
    args: Args,
    call: &'static str,
    read: fn(&Path) -> io::Result<Metadata>,
) -> Result<Local> {
    let (are_big, may_be_missing) = (flag(cx, args, 2), flag(cx, args, 3));
    on_path(cx, args, call, move |path| match read(path) {
        Err(error) if may_be_missing && matches!(error.kind(), NotFound | NotADirectory) => {
            Ok(None)
        }
        found => Ok(Some(describe(&found?, are_big))),
    })
}

/// `(callback, path, bigint)`: in the order of the properties of `StatFs`.
fn of_file_system(cx: &mut Context, args: Args) -> Result<Local> {
    let are_big = flag(cx, args, 2);
    on_path(cx, args, "statfs", move |path| {
        let (kind, sizes) = (rustix::fs::statfs(path)?.f_type, rustix::fs::statvfs(path)?);
        let values = [
            kind.into(),
            sizes.f_bsize.into(),
            sizes.f_frsize.into(),
            sizes.f_blocks.into(),
            sizes.f_bfree.into(),
            sizes.f_bavail.into(),
            sizes.f_files.into(),
            sizes.f_ffree.into(),
        ];
        Ok(Numbers { values, are_big })
    })
}
