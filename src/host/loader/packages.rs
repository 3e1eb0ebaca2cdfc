//! What resolution asks of the file system: `package.json` files and real paths, each read once.

use super::Format;
use foldhash::HashMap;
use serde_json::Value;
use std::cell::RefCell;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

/// Why a specifier names no file, as Node's `code` and message.
pub struct Failure {
    pub code: &'static str,
    pub message: String,
}

pub type Found<T> = Result<T, Failure>;

pub fn fail<T>(code: &'static str, message: String) -> Found<T> {
    Err(Failure { code, message })
}

pub struct Package {
    pub folder: PathBuf,
    pub name: Option<String>,
    pub main: Option<String>,
    pub format: Option<Format>,
    pub exports: Option<Value>,
    pub imports: Option<Value>,
}

impl Package {
    pub fn manifest(&self) -> PathBuf {
        self.folder.join("package.json")
    }

    fn read(folder: &Path) -> Found<Option<Self>> {
        let path = folder.join("package.json");
        let Ok(bytes) = std::fs::read(&path) else { return Ok(None) };
        let mut fields: Value = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
            .or_else(|error| {
                let message = format!("Invalid package config {}: {error}", path.display());
                fail("ERR_INVALID_PACKAGE_CONFIG", message)
            })?;
        let text = |key| fields.get(key)?.as_str().filter(|it| !it.is_empty()).map(String::from);
        let (name, main) = (text("name"), text("main"));
        let format = match text("type").as_deref() {
            Some("module") => Some(Format::Module),
            Some("commonjs") => Some(Format::CommonJs),
            _ => None,
        };
        let mut take = |key| fields.get_mut(key).map(Value::take).filter(|it| !it.is_null());
        let (exports, imports) = (take("exports"), take("imports"));
        Ok(Some(Self { folder: folder.into(), name, main, format, exports, imports }))
    }
}

/// What Node's flags change about resolution.
#[derive(Default)]
pub struct Rules {
    /// Conditions of `exports` and `imports` that hold, besides the usual ones.
    pub conditions: Vec<String>,
    /// Whether a file goes by the path that led to it, with no link followed.
    pub keeps_links: bool,
    pub keeps_link_to_entry: bool,
}

#[derive(Default)]
pub struct Packages {
    pub rules: RefCell<Rules>,
    by_folder: RefCell<HashMap<PathBuf, Option<Rc<Package>>>>,
    real_folders: RefCell<HashMap<PathBuf, PathBuf>>,
    folders: RefCell<HashMap<PathBuf, bool>>,
    /// The URL that a specifier has led to, from the files of a folder.
    pub imports: RefCell<HashMap<(String, String), String>>,
}

impl Packages {
    pub fn in_folder(&self, folder: &Path) -> Found<Option<Rc<Package>>> {
        if let Some(known) = self.by_folder.borrow().get(folder) {
            return Ok(known.clone());
        }
        let package = Package::read(folder)?.map(Rc::new);
        self.by_folder.borrow_mut().insert(folder.into(), package.clone());
        Ok(package)
    }

    /// The package that a file is part of.
    pub fn around(&self, file: &Path) -> Found<Option<Rc<Package>>> {
        let folders = file.ancestors().skip(1).take_while(|it| !it.ends_with("node_modules"));
        folders.map(|folder| self.in_folder(folder)).find_map(Result::transpose).transpose()
    }

    /// What a file's extension or its package says that it is.
    pub fn format_of(&self, file: &Path) -> Found<Option<Format>> {
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match extension.to_str() {
            Some("mjs" | "mts") => Some(Format::Module),
            Some("cjs" | "cts") => Some(Format::CommonJs),
            Some("js" | "ts" | "") => self.around(file)?.and_then(|package| package.format),
            _ => None,
        })
    }

    /// The path with its links followed, if it names anything but a folder.
    pub fn real_file(&self, path: &Path) -> Option<PathBuf> {
        self.existing_file(path, self.rules.borrow().keeps_links)
    }

    pub fn existing_file(&self, path: &Path, keeps_links: bool) -> Option<PathBuf> {
        if keeps_links {
            return path.metadata().is_ok_and(|found| !found.is_dir()).then(|| path.into());
        }
        let kind = path.symlink_metadata().ok()?.file_type();
        if kind.is_symlink() {
            return real_path(path).ok().filter(|real| !real.is_dir());
        }
        let (folder, name) = path.parent().zip(path.file_name()).filter(|_| !kind.is_dir())?;
        Some(self.real_folder(folder)?.join(name))
    }

    /// A folder that is no link lies in its parent's real path, which has mostly been asked for before.
    fn real_folder(&self, folder: &Path) -> Option<PathBuf> {
        let known = |folder: &Path| self.real_folders.borrow().get(folder).cloned();
        if let Some(real) = known(folder) {
            return Some(real);
        }
        let real = match folder.parent().zip(folder.file_name()) {
            Some((parent, name)) if !folder.is_symlink() => self.real_folder(parent)?.join(name),
            _ => real_path(folder).ok()?,
        };
        self.real_folders.borrow_mut().insert(folder.into(), real.clone());
        Some(real)
    }

    /// For the folders that may hold packages, which every search passes through.
    pub fn has_folder(&self, folder: &Path) -> bool {
        let known = self.folders.borrow().get(folder).copied();
        known.unwrap_or_else(|| {
            let exists = folder.is_dir();
            self.folders.borrow_mut().insert(folder.into(), exists);
            exists
        })
    }

    /// A script may have written a package since it was found to be missing.
    pub fn forget_missing(&self) {
        self.by_folder.borrow_mut().retain(|_, package| package.is_some());
        self.folders.borrow_mut().retain(|_, exists| *exists);
    }

    pub fn forget_all(&self) {
        self.by_folder.take();
        self.real_folders.take();
        self.folders.take();
        self.imports.take();
    }
}

/// A path without `.` and `..`. As in Node, this goes by its spelling and follows no link.
pub fn normalize(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}

/// An absolute path with its links followed, spelt as users write it: Windows gives `\\?\C:\…`.
pub fn real_path(path: &Path) -> std::io::Result<PathBuf> {
    let real = path.canonicalize()?;
    let verbatim = real.to_str().filter(|_| cfg!(windows)).and_then(|it| it.strip_prefix(r"\\?\"));
    Ok(match verbatim.map(|rest| (rest, rest.strip_prefix(r"UNC\"))) {
        Some((_, Some(share))) => format!(r"\\{share}").into(),
        Some((rest, None)) if rest.get(1..2) == Some(":") => rest.into(),
        _ => real,
    })
}
