//! The C library's constants, for `fs.constants` and `os.constants`.

use super::errors;
use super::files::{O_APPEND, O_CREAT, O_EXCL, O_RDWR, O_TRUNC, O_WRONLY, S_IWUSR};
use super::stats::{S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK, S_IFREG};
use crate::host::system::constants::number;
use crate::runtime::*;

pub const SYSTEM: &[Member] =
    &[method("errorNumbers", 0, error_numbers), intrinsic("dlopen", &LOADING_CONSTANTS)];

pub const FILES: &[&[Member]] = &[&[
    number("F_OK", 0),
    number("R_OK", 4),
    number("W_OK", super::entries::W_OK as i64),
    number("X_OK", 1),
    number("O_RDONLY", 0),
    number("O_WRONLY", O_WRONLY as i64),
    number("O_RDWR", O_RDWR as i64),
    number("O_CREAT", O_CREAT as i64),
    number("O_EXCL", O_EXCL as i64),
    number("O_TRUNC", O_TRUNC as i64),
    number("O_APPEND", O_APPEND as i64),
    number("S_IFMT", 0o170000),
    number("S_IFREG", S_IFREG as i64),
    number("S_IFDIR", S_IFDIR as i64),
    number("S_IFCHR", S_IFCHR as i64),
    number("S_IFIFO", S_IFIFO as i64),
    number("S_IFLNK", S_IFLNK as i64),
    number("S_IRUSR", 0o400),
    number("S_IWUSR", S_IWUSR as i64),
]];

static LOADING_CONSTANTS: Intrinsic = Intrinsic::object(&[]).without_prototype();

fn error_numbers(cx: &mut Context, _: Args) -> Result<Local> {
    let numbers = cx.new_object_inheriting(None);
    for &(errno, number, _) in errors::ALL.iter().filter(|(_, number, _)| *number != 0) {
        numbers.put(cx, errors::code(errno).as_str(), number, Attributes::PLAIN);
    }
    Ok(numbers.into())
}
