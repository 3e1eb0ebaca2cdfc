//! Reading the paths and options that `node:fs` takes.

use crate::builtins::binary::{TypedArray, bytes_of};
use crate::host::errors;
use crate::host::node::buffer::Encoding;
use crate::host::node::url;
use crate::host::web::interface::{option, to_text};
use crate::host::web::url::{UrlData, current};
use crate::runtime::*;
use std::fs::OpenOptions;
use std::path::PathBuf;

pub fn to_path(cx: &mut Context, name: &str, value: Local) -> Result<PathBuf> {
    let text = if let Some(string) = value.as_string() {
        string.to_utf8(cx)
    } else if let Some(object) = value.as_stateful::<UrlData>(cx) {
        return url::to_path(cx, &current(cx, object)?.borrow());
    } else if let Some(bytes) = TypedArray::of(cx, value).and_then(|it| bytes_of(cx, it)) {
        String::from_utf8_lossy(&bytes.to_vec()).into_owned()
    } else {
        let expected = "of type string or an instance of Buffer or URL";
        return Err(errors::invalid_type(cx, name, expected, value));
    };
    if text.contains('\0') {
        let reason = "must be a string, Uint8Array, or URL without null bytes";
        return Err(errors::invalid_value(cx, name, reason, value));
    }
    Ok(text.into())
}

pub fn first_path(cx: &mut Context, args: Args) -> Result<PathBuf> {
    to_path(cx, "path", args.get(cx, 0))
}

/// The encoding among some options, which may be just its name.
pub fn encoding(cx: &mut Context, options: Local) -> Result<Option<Encoding>> {
    let name = if options.is_object() { option(cx, options, "encoding")? } else { options };
    if !name.to_boolean(cx) {
        return Ok(None);
    }
    let text = to_text(cx, name)?;
    match Encoding::named(&text) {
        None if text != "buffer" => {
            Err(errors::invalid_value(cx, "encoding", "is invalid encoding", name))
        }
        encoding => Ok(encoding),
    }
}

/// Permission bits, from a number or from octal digits.
pub fn to_mode(cx: &mut Context, value: Local) -> Result<u32> {
    let digits = value.as_string().map(|digits| digits.to_utf8(cx));
    match digits.and_then(|digits| u32::from_str_radix(&digits, 8).ok()) {
        Some(mode) => Ok(mode),
        None => errors::require_integer(cx, "mode", value, 0..=u32::MAX.into()).map(|it| it as u32),
    }
}

/// What flags such as `wx` or `a+` ask for, with the permissions for a new file.
pub fn open_options(
    cx: &mut Context,
    [flags, mode]: [Local; 2],
    default: &str,
) -> Result<OpenOptions> {
    let text = if flags.is_nullish() { default.into() } else { to_text(cx, flags)? };
    let mut options = OpenOptions::new();
    match text.replace(['+', 'x', 's'], "").as_str() {
        "r" if !text.contains('x') => options.read(true),
        "w" => options.write(true).create(true).truncate(true),
        "a" => options.append(true).create(true),
        _ => return Err(errors::invalid_value(cx, "flags", "is invalid", flags)),
    };
    if text.contains('+') {
        options.read(true).write(true);
    }
    options.create_new(text.contains('x'));
    if cfg!(unix) && !mode.is_nullish() {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, to_mode(cx, mode)?);
    }
    Ok(options)
}
