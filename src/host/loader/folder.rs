//! Loading as Node does from one folder, for a context that has no other files.

use super::resolve::{self, File, Way};
use super::{absolute_path, commonjs};
use crate::host::errors;
use crate::runtime::{Context, ErrorKind, Result};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

#[derive(Default)]
struct Folder(OnceCell<PathBuf>);

/// Lets scripts load the files under a folder. Code that is no file imports as if it lay there.
pub fn confine(cx: &Context, folder: &Path) {
    let real = folder.canonicalize().or_else(|_| std::path::absolute(folder));
    cx.extension::<Folder>().0.get_or_init(|| real.unwrap_or_else(|_| folder.into()));
}

pub(super) fn path(cx: &Context) -> Option<PathBuf> {
    cx.extension::<Folder>().0.get().cloned()
}

/// Passes on a file that lies in the folder. Every failure is alike, or a script could tell from
/// them what lies outside.
pub(super) fn admit(
    cx: &Context,
    folder: &Path,
    way: Way,
    specifier: &str,
    found: Result<File>,
) -> Result<File> {
    match found {
        Ok(file) if file.path.starts_with(folder) && file.path.is_file() => return Ok(file),
        Ok(_) => {}
        Err(thrown) => cx.catch(thrown).map(drop)?,
    }
    let code = if way == Way::Import { "ERR_MODULE_NOT_FOUND" } else { "MODULE_NOT_FOUND" };
    Err(errors::coded(cx, ErrorKind::Error, code, format!("Cannot find module '{specifier}'")))
}

/// Has the chosen modules load afresh. A file is named by its path, from the folder if it is there.
pub fn forget_files(cx: &mut Context, is_chosen: &dyn Fn(&str) -> bool) -> Result<()> {
    let folder = path(cx);
    let is_key_chosen = |key: &str| {
        let file = absolute_path(key);
        let inside = file.as_deref().zip(folder.as_deref());
        let inside = inside.and_then(|(file, folder)| file.strip_prefix(folder).ok());
        is_chosen(inside.or(file.as_deref()).and_then(Path::to_str).unwrap_or(key))
    };
    cx.forget_modules(is_key_chosen);
    resolve::clear_cache(cx);
    commonjs::forget(cx, is_key_chosen)
}
