//! Finding files for a context, which may be allowed all of them, one folder, or none.

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use super::no_files::FilePaths;
use super::packages::{Failure, Found, Packages, Rules, normalize, real_path};
use super::search::EXTENSIONS;
use super::{Format, commonjs, folder};
use crate::host::{Piece, errors};
use crate::runtime::*;
use std::path::{Path, PathBuf};
use url::Url;

/// Stands for the current folder where a script may not know which that is.
const ROOT: &str = if cfg!(windows) { r"C:\" } else { "/" };

pub struct File {
    /// Absolute, with links followed.
    pub path: PathBuf,
    /// What its extension or its package says that it is.
    pub format: Option<Format>,
}

impl File {
    pub fn at(cx: &Context, path: PathBuf) -> Result<Self> {
        let format =
            cx.extension::<Packages>().format_of(&path).map_err(|it| it.throw(cx, None))?;
        Ok(Self { path, format })
    }

    pub fn is_json(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "json")
    }

    /// The formats to try, for a file that is not the entry.
    pub fn formats(&self) -> &[Format] {
        match &self.format {
            Some(format) => std::slice::from_ref(format),
            None => &[Format::CommonJs, Format::Module],
        }
    }
}

impl Failure {
    #[cold]
    pub fn throw(self, cx: &Context, importer: Option<&Path>) -> Throw {
        let origin = importer.map(|path| format!(" imported from {}", path.display()));
        let message = self.message + &origin.unwrap_or_default();
        let kind = match self.code {
            "ERR_PACKAGE_IMPORT_NOT_DEFINED" | "ERR_INVALID_MODULE_SPECIFIER" => {
                ErrorKind::TypeError
            }
            _ => ErrorKind::Error,
        };
        if self.code.starts_with("ERR_") {
            return errors::coded(cx, kind, self.code, message);
        }
        let error = cx.new_error(kind, message);
        errors::put_text(cx, error, "code", self.code).map_or_else(|it| it, |()| cx.throw(error))
    }
}

pub fn set_rules(cx: &Context, rules: Rules) {
    cx.extension::<Packages>().rules.replace(rules);
}

pub fn has_all_files(cx: &Context) -> bool {
    Piece::Files.is_installed(cx)
}

/// Whether the context can load no file at all.
pub fn is_sealed(cx: &Context) -> bool {
    !has_all_files(cx) && folder::path(cx).is_none()
}

/// Runs a search if the context may, and gives what it finds if the context may have that. Within a
/// folder every failure is alike, or a script could tell from them what lies outside.
pub fn search<T>(
    cx: &Context,
    specifier: &str,
    search: impl Fn(&Packages) -> Found<Option<T>>,
    path_of: impl Fn(&T) -> Option<&Path>,
) -> Result<Found<Option<T>>> {
    if is_sealed(cx) {
        return Err(denied(cx, specifier));
    }
    let packages = cx.extension::<Packages>();
    let found = search(&packages);
    if has_all_files(cx) {
        return Ok(found);
    }
    let is_allowed = |it: &T| path_of(it).is_none_or(|path| folder::holds(cx, path));
    Ok(Ok(found.ok().flatten().filter(is_allowed)))
}

/// Guards the reading of a file whose name a script may have chosen.
pub fn check_access(cx: &Context, path: &Path) -> Result<()> {
    let is_inside = || real_path(path).is_ok_and(|real| folder::holds(cx, &real));
    match has_all_files(cx) || folder::path(cx).is_some() && is_inside() {
        true => Ok(()),
        false => Err(denied(cx, &path.to_string_lossy())),
    }
}

#[cold]
fn denied(cx: &Context, specifier: &str) -> Throw {
    let message = format!("Cannot load '{specifier}': files are not available in this sandbox");
    errors::coded(cx, ErrorKind::Error, "ERR_ACCESS_DENIED", message)
}

/// The file that the command line names. It may be a pipe, or may leave out its extension.
pub fn find_entry(cx: &mut Context, path: &Path) -> Result<File> {
    let path = normalize(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
    if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
        return Ok(File { path, format: None });
    }
    let packages = cx.extension::<Packages>();
    let keeps_link = packages.rules.borrow().keeps_link_to_entry;
    if let Some(real) = packages.existing_file(&path, keeps_link) {
        return File::at(cx, real);
    }
    let (request, extensions) = (path.to_string_lossy(), commonjs::extensions(cx)?);
    match packages.find_required(&request, &[PathBuf::new()], &extensions) {
        Ok(Some(real)) => File::at(cx, real),
        // A file that has been unlinked, as behind `/dev/stdin`, has no real path.
        Ok(None) if path.is_file() => Ok(File { path, format: None }),
        Ok(None) => Err(missing_module(cx, &request, &[])),
        Err(failure) => Err(failure.throw(cx, None)),
    }
}

/// What `require` would find from a file, with no script's changes to how it looks.
pub(super) fn required_from(cx: &Context, request: &str, parent: &Path) -> Option<PathBuf> {
    let folder = parent.parent()?;
    let folders = match super::search::is_relative(request) {
        true => vec![folder.into()],
        false => super::search::package_folders(folder).collect(),
    };
    let packages = cx.extension::<Packages>();
    let found = match packages.find_in_own_package(request, parent).ok()? {
        Some(url) => packages.required_target(&url).ok(),
        None => packages.find_required(request, &folders, &EXTENSIONS).ok()?,
    };
    found.filter(|path| has_all_files(cx) || folder::holds(cx, path))
}

/// The URL of what the file at `referrer` imports.
pub fn imported_from(cx: &Context, specifier: &str, referrer: &Path) -> Result<Url> {
    let find = |packages: &Packages| {
        let url = packages.find_imported(specifier, referrer)?;
        Ok(Some(match url.scheme() {
            "file" => packages.existing(&url).map(|(path, url)| (Some(path), url))?,
            _ => (None, url),
        }))
    };
    let find_afresh = |packages: &Packages| {
        find(packages).or_else(|_: Failure| {
            packages.forget_missing();
            find(packages)
        })
    };
    match search(cx, specifier, find_afresh, |(path, _)| path.as_deref())? {
        Ok(Some((_, url))) => Ok(url),
        Ok(None) => {
            let message = format!("Cannot find module '{specifier}'");
            Err(Failure { code: "ERR_MODULE_NOT_FOUND", message }.throw(cx, None))
        }
        Err(failure) => Err(failure.throw(cx, Some(referrer))),
    }
}

/// The absolute form of a path. What is not a file counts as in the context's folder, or in the current
/// one. A sandbox is not told which that is.
pub fn location(cx: &Context, name: &str) -> PathBuf {
    absolute_path(name).unwrap_or_else(|| {
        let current = || std::env::current_dir().ok().filter(|_| has_all_files(cx));
        let base = folder::path(cx).or_else(current).unwrap_or_else(|| ROOT.into());
        normalize(&base.join(if name.is_empty() { "[eval]" } else { name }))
    })
}

pub fn file_url(path: &Path) -> String {
    Url::from_file_path(path).map_or_else(|()| path.to_string_lossy().into(), String::from)
}

/// The path that a `file:` URL or an absolute path gives.
pub fn absolute_path(name: &str) -> Option<PathBuf> {
    match name.starts_with("file:") {
        true => Url::parse(name).ok()?.to_file_path().ok(),
        false => Some(PathBuf::from(name)).filter(|path| path.is_absolute()),
    }
}

/// `requirers` are the file that asked, the one that required that, and so on.
#[cold]
pub(super) fn missing_module(cx: &Context, specifier: &str, requirers: &[String]) -> Throw {
    let make = || {
        let mut message = format!("Cannot find module '{specifier}'");
        if !requirers.is_empty() {
            message += &format!("\nRequire stack:\n- {}", requirers.join("\n- "));
        }
        let error = cx.new_error(ErrorKind::Error, message);
        errors::put_text(cx, error, "code", "MODULE_NOT_FOUND")?;
        error.put(cx, name!("requireStack"), string_array(cx, requirers)?, Attributes::PLAIN);
        Ok(error)
    };
    make().map_or_else(|thrown| thrown, |error| cx.throw(error))
}

pub fn string_array(
    cx: &Context,
    texts: impl IntoIterator<Item: AsRef<std::ffi::OsStr>>,
) -> Result<Local> {
    let list = List::new(cx);
    for text in texts {
        list.push(cx, cx.new_string(&*text.as_ref().to_string_lossy())?)?;
    }
    Ok(list.into())
}
