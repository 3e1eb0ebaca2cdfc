//! The system calls beneath `node:fs`, `node:child_process`, `node:os`, `node:tty` and `process`.
//!
//! Only the host's own JavaScript calls these, once it has checked the arguments. A function that
//! may block takes a callback first: see [`perform`](super::reactor::perform).
//!
//! `unix` and `windows` have the same files, and the rest of this folder knows either as `os`.

mod constants;
pub mod descriptors;
mod entries;
mod failure;
mod files;
mod process;
mod request;
mod stats;
mod trees;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as os;
#[cfg(windows)]
use windows as os;

pub use os::identity::resident_size;
pub use os::{signals, terminal};

use super::node::buffer::Encoding;
use super::reactor::{self, Reply};
use crate::builtins::binary::bytes_of;
use crate::runtime::*;
use std::ffi::OsString;
use std::path::PathBuf;

pub static FILES: Intrinsic = Intrinsic::object(&[]).without_prototype().with(&[
    reactor::MEMBERS,
    constants::FILES,
    entries::MEMBERS,
    files::MEMBERS,
    os::pipes::MEMBERS,
    stats::MEMBERS,
    trees::MEMBERS,
    #[cfg(any(target_os = "linux", windows))]
    os::watch::MEMBERS,
]);

pub static PROCESSES: Intrinsic = Intrinsic::object(&[]).without_prototype().with(&[
    reactor::MEMBERS,
    failure::MEMBERS,
    os::child::MEMBERS,
    os::constants::SYSTEM,
    os::identity::MEMBERS,
    os::machine::MEMBERS,
    os::pipes::MEMBERS,
    process::MEMBERS,
    signals::MEMBERS,
    super::process::streams::MEMBERS,
    terminal::MEMBERS,
]);

/// Tells `joke --watch`, if that is running this program, of a file that the program is made of.
pub fn report_source(path: &std::path::Path) {
    use std::io::Write;
    static LIST: std::sync::LazyLock<Option<std::fs::File>> = std::sync::LazyLock::new(|| {
        std::fs::File::options().append(true).open(std::env::var_os("JOKE_WATCH_LIST")?).ok()
    });
    if let Some(mut list) = LIST.as_ref() {
        // At worst a change to this file goes unnoticed.
        let _ = list.write_all(&[path.as_os_str().as_encoded_bytes(), b"\0"].concat());
    }
}

fn integer(cx: &Context, args: Args, index: usize) -> i64 {
    args.get(cx, index).as_number().unwrap_or_default() as i64
}

fn flag(cx: &Context, args: Args, index: usize) -> bool {
    args.get(cx, index).to_boolean(cx)
}

/// A string as UTF-8, or a copy of a view's bytes.
fn to_bytes(cx: &Context, value: Local) -> Vec<u8> {
    match value.as_string() {
        Some(string) => string.to_utf8(cx).into_bytes(),
        None => bytes_of(cx, value).map(|bytes| bytes.to_vec()).unwrap_or_default(),
    }
}

fn to_os_string(cx: &Context, value: Local) -> OsString {
    os::name_from_bytes(to_bytes(cx, value))
}

fn path(cx: &Context, args: Args, index: usize) -> PathBuf {
    to_os_string(cx, args.get(cx, index)).into()
}

/// How a script wants bytes: as text in an encoding, or with none as a `Buffer`.
#[derive(Clone, Copy)]
struct Wanted(Option<Encoding>);

impl Wanted {
    fn of(cx: &Context, args: Args, index: usize) -> Self {
        Self(args.get(cx, index).as_string().and_then(|name| Encoding::named(&name.to_utf8(cx))))
    }

    fn name(self, name: impl Into<OsString>) -> Encoded {
        Encoded(os::name_to_bytes(name.into()), self)
    }
}

struct Encoded(Vec<u8>, Wanted);

impl Reply for Encoded {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        let Self(bytes, Wanted(encoding)) = self;
        match encoding {
            Some(encoding) => encoding.to_string(cx, &bytes),
            None => bytes.into_boxed_slice().into_value(cx),
        }
    }
}
