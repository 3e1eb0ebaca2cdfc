//! `Stats` and `Dirent`, which describe files.

use super::arguments::first_path;
use super::descriptors::Channel;
use super::failure::OrThrow;
use crate::builtins::date;
use crate::host::performance::milliseconds;
use crate::host::web::interface::{illegal_constructor, new_text, option, put_all};
use crate::runtime::*;
use std::fs::{FileType, Metadata};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::time::SystemTime;

pub static STATS: Intrinsic =
    Intrinsic::constructor("Stats", 0, illegal_constructor, Some(&STATS_PROTOTYPE), &[]);

static STATS_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &STATS),
    getter("atime", |cx, args| date(cx, args, "atimeMs")),
    getter("mtime", |cx, args| date(cx, args, "mtimeMs")),
    getter("ctime", |cx, args| date(cx, args, "ctimeMs")),
    getter("birthtime", |cx, args| date(cx, args, "birthtimeMs")),
])
.with(&[TESTS]);

pub static DIRENT: Intrinsic =
    Intrinsic::constructor("Dirent", 0, illegal_constructor, Some(&DIRENT_PROTOTYPE), &[]);

static DIRENT_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[intrinsic("constructor", &DIRENT)]).with(&[TESTS]);

const TESTS: &[Member] = &[
    method("isDirectory", 0, |cx, args| test(cx, args, FileType::is_dir)),
    method("isFile", 0, |cx, args| test(cx, args, FileType::is_file)),
    method("isSymbolicLink", 0, |cx, args| test(cx, args, FileType::is_symlink)),
    #[cfg(unix)]
    method("isBlockDevice", 0, |cx, args| test(cx, args, FileType::is_block_device)),
    #[cfg(unix)]
    method("isCharacterDevice", 0, |cx, args| test(cx, args, FileType::is_char_device)),
    #[cfg(unix)]
    method("isFIFO", 0, |cx, args| test(cx, args, FileType::is_fifo)),
    #[cfg(unix)]
    method("isSocket", 0, |cx, args| test(cx, args, FileType::is_socket)),
];

struct Described(FileType);

impl State for Described {
    const NAME: &'static str = "Stats";
}

fn test(cx: &Context, args: Args, test: fn(&FileType) -> bool) -> Result<Local> {
    Ok(test(&args.this_stateful::<Described>(cx)?.state::<Described>(cx).0).into())
}

fn date(cx: &mut Context, args: Args, key: &str) -> Result<Local> {
    let time = args.this(cx).get(cx, key)?.to_number(cx)?;
    cx.construct(cx.intrinsic(&date::CONSTRUCTOR), &[time.round().into()]).map(Local::from)
}

pub fn new_entry(cx: &Context, directory: &Path, name: &str, kind: FileType) -> Result<Object> {
    let entry = cx.new_stateful(cx.intrinsic(&DIRENT_PROTOTYPE), Described(kind), []);
    let parent = new_text(cx, directory.to_string_lossy())?;
    Ok(put_all(cx, entry, &[("name", new_text(cx, name)?), ("parentPath", parent)]))
}

pub fn mode(metadata: &Metadata) -> u32 {
    #[cfg(unix)]
    return metadata.mode();
    #[cfg(not(unix))]
    return if metadata.permissions().readonly() { 0o555 } else { 0o777 };
}

pub fn is_same_file(left: (&Path, &Metadata), right: (&Path, &Metadata)) -> bool {
    #[cfg(unix)]
    return (left.1.dev(), left.1.ino()) == (right.1.dev(), right.1.ino());
    #[cfg(not(unix))]
    return left.0.canonicalize().ok() == right.0.canonicalize().ok();
}

fn since_epoch(time: io::Result<SystemTime>) -> Local {
    let elapsed = time.unwrap_or(SystemTime::UNIX_EPOCH).duration_since(SystemTime::UNIX_EPOCH);
    elapsed.map_or_else(|early| -milliseconds(early.duration()), milliseconds).into()
}

fn new_stats(cx: &Context, file: &Metadata) -> Local {
    let properties: &[(&str, Local)] = &[
        #[cfg(unix)]
        ("dev", file.dev().into()),
        ("mode", mode(file).into()),
        #[cfg(unix)]
        ("nlink", file.nlink().into()),
        #[cfg(unix)]
        ("uid", file.uid().into()),
        #[cfg(unix)]
        ("gid", file.gid().into()),
        #[cfg(unix)]
        ("ino", file.ino().into()),
        ("size", file.len().into()),
        ("atimeMs", since_epoch(file.accessed())),
        ("mtimeMs", since_epoch(file.modified())),
        #[cfg(unix)]
        ("ctimeMs", (file.ctime() as f64 * 1e3 + file.ctime_nsec() as f64 / 1e6).into()),
        ("birthtimeMs", since_epoch(file.created())),
    ];
    let stats = cx.new_stateful(cx.intrinsic(&STATS_PROTOTYPE), Described(file.file_type()), []);
    put_all(cx, stats, properties).into()
}

pub fn of_path(
    cx: &mut Context,
    args: Args,
    call: &str,
    read: fn(&Path) -> io::Result<Metadata>,
) -> Result<Local> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let path = first_path(cx, args)?;
    let may_be_missing = option(cx, args.get(cx, 1), "throwIfNoEntry")?.as_boolean() == Some(false);
    match read(&path) {
        Err(error) if may_be_missing && matches!(error.kind(), NotFound | NotADirectory) => {
            Ok(Local::UNDEFINED)
        }
        found => Ok(new_stats(cx, &found.or_throw(cx, call, &[&path])?)),
    }
}

pub fn of_descriptor(cx: &mut Context, args: Args) -> Result<Local> {
    let metadata = Channel::of(cx, args.get(cx, 0), "fstat")?.metadata();
    Ok(new_stats(cx, &metadata.or_throw(cx, "fstat", &[])?))
}
