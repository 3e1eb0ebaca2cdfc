//! Loading as Node does from one folder, for a context that has no other files.

use super::packages::{Packages, real_path};
use super::{absolute_path, commonjs};
use crate::runtime::{Context, Result};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

#[derive(Default)]
struct Folder(OnceCell<PathBuf>);

/// Lets scripts load the files under a folder. Code that is no file imports as if it lay there.
pub fn confine(cx: &Context, folder: &Path) {
    let real = real_path(folder).or_else(|_| std::path::absolute(folder));
    cx.extension::<Folder>().0.get_or_init(|| real.unwrap_or_else(|_| folder.into()));
}

pub(super) fn path(cx: &Context) -> Option<PathBuf> {
    cx.extension::<Folder>().0.get().cloned()
}

/// Whether a path that has no links in it lies in the context's folder.
pub(super) fn holds(cx: &Context, real: &Path) -> bool {
    path(cx).is_some_and(|folder| real.starts_with(folder)) && real.is_file()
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
    cx.extension::<Packages>().forget_all();
    commonjs::forget(cx, is_key_chosen)
}
