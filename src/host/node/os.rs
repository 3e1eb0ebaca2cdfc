//! `node:os` and `node:tty`: <https://nodejs.org/api/os.html>

use crate::host::process;
use crate::host::web::interface::{enumerable, new_text};
use crate::runtime::*;
use std::io::{self, IsTerminal};
use std::{env, thread};

const LINE_END: &str = if cfg!(windows) { "\r\n" } else { "\n" };
const NULL_DEVICE: &str = if cfg!(windows) { r"\\.\nul" } else { "/dev/null" };

pub static MODULE: Intrinsic = Intrinsic::object(&enumerable([
    method("arch", 0, |cx, _| new_text(cx, process::architecture())),
    method("availableParallelism", 0, |_, _| {
        Ok(thread::available_parallelism().map_or(1, usize::from).into())
    }),
    method("endianness", 0, |cx, _| {
        new_text(cx, if cfg!(target_endian = "little") { "LE" } else { "BE" })
    }),
    method("homedir", 0, |cx, _| {
        new_text(cx, env::home_dir().unwrap_or_default().to_string_lossy())
    }),
    method("platform", 0, |cx, _| new_text(cx, process::platform())),
    method("tmpdir", 0, |cx, _| {
        new_text(cx, env::temp_dir().components().as_path().to_string_lossy())
    }),
    method("type", 0, |cx, _| new_text(cx, system_name())),
    string("EOL", LINE_END),
    string("devNull", NULL_DEVICE),
]));

pub static TTY: Intrinsic = Intrinsic::object(&[method("isatty", 1, is_terminal).enumerable()]);

fn system_name() -> &'static str {
    match env::consts::OS {
        "linux" | "android" => "Linux",
        "macos" => "Darwin",
        "windows" => "Windows_NT",
        "freebsd" => "FreeBSD",
        other => other,
    }
}

fn is_terminal(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(Local::from(match args.get(cx, 0).as_number() {
        Some(0.0) => io::stdin().is_terminal(),
        Some(1.0) => io::stdout().is_terminal(),
        Some(2.0) => io::stderr().is_terminal(),
        _ => false,
    }))
}
