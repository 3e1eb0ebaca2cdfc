//! Node's two ways from a specifier to a file.
//!
//! <https://nodejs.org/api/modules.html#all-together> and
//! <https://nodejs.org/api/esm.html#resolution-algorithm-specification>

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use super::no_files::FilePaths;
use super::packages::{Found, Package, Packages, fail, normalize};
use super::targets::{self, Target};
use crate::host::node;
use std::path::{Path, PathBuf, is_separator};
use url::Url;

pub const REQUIRE_CONDITIONS: &[&str] = &["require", "node", "module-sync"];
pub const IMPORT_CONDITIONS: &[&str] = &["node", "import", "module-sync"];
/// What `require` tries unless a script has added to `require.extensions`.
pub const EXTENSIONS: [&str; 3] = [".js", ".json", ".node"];

pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split(is_separator).next(), Some("." | ".."))
}

/// The `node_modules` folders that serve a folder, nearest first.
pub fn package_folders(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let holders = folder.ancestors().filter(|it| !it.ends_with("node_modules"));
    holders.map(|holder| holder.join("node_modules"))
}

/// A package's name, and the path within it: `.` or `./rest`.
pub fn split_package(specifier: &str) -> Option<(&str, String)> {
    let mut ends = specifier.match_indices('/').map(|(at, _)| at).chain([specifier.len()]);
    let (name, rest) = specifier.split_at(ends.nth(usize::from(specifier.starts_with('@')))?);
    let is_valid = !name.is_empty() && !name.starts_with('.') && !name.contains(['%', '\\']);
    is_valid.then(|| (name, format!(".{rest}")))
}

pub fn to_path(url: &Url) -> Found<PathBuf> {
    let path = url.path().to_ascii_lowercase();
    let has_encoded_separator = path.contains("%2f") || path.contains("%5c");
    url.to_file_path().ok().filter(|_| !has_encoded_separator).map_or_else(
        || fail("ERR_INVALID_MODULE_SPECIFIER", format!("Invalid module \"{url}\" names no file")),
        Ok,
    )
}

impl Packages {
    /// What `require` finds in the first of these folders to have it.
    pub fn find_required(
        &self,
        request: &str,
        folders: &[PathBuf],
        extensions: &[impl AsRef<str>],
    ) -> Found<Option<PathBuf>> {
        let is_package = !is_relative(request) && !Path::new(request).is_absolute();
        let names_folder = matches!(request.rsplit(is_separator).next(), Some("" | "." | ".."));
        for folder in folders.iter().filter(|folder| !is_package || self.has_folder(folder)) {
            if let Some((name, subpath)) = split_package(request).filter(|_| is_package)
                && let Some(package) = self.in_folder(&folder.join(name))?
                && package.exports.is_some()
            {
                let url = self.exported(&package, &subpath, REQUIRE_CONDITIONS)?;
                return self.required_target(&url).map(Some);
            }
            let path = normalize(&folder.join(request));
            let file = (!names_folder).then(|| self.as_file(&path, extensions)).flatten();
            if file.is_some() {
                return Ok(file);
            } else if path.is_dir()
                && let Some(main) = self.main_of(&path, extensions)?
            {
                return Ok(Some(main));
            }
        }
        Ok(None)
    }

    /// The URL that `require` gets from the `imports` or `exports` of the requiring file's own package.
    pub fn find_in_own_package(&self, request: &str, parent: &Path) -> Found<Option<Url>> {
        let Some(package) = self.around(parent)? else { return Ok(None) };
        if request.starts_with('#') && package.imports.is_some() {
            return self.imported(request, parent, REQUIRE_CONDITIONS).map(Some);
        }
        let own = split_package(request).filter(|(name, _)| package.name.as_deref() == Some(name));
        let own = own.filter(|_| package.exports.is_some());
        own.map(|(_, subpath)| self.exported(&package, &subpath, REQUIRE_CONDITIONS)).transpose()
    }

    /// The file that `exports` or `imports` has chosen, which gets no extension added.
    pub fn required_target(&self, url: &Url) -> Found<PathBuf> {
        let path = to_path(url)?;
        let missing =
            || fail("MODULE_NOT_FOUND", format!("Cannot find module '{}'", path.display()));
        self.real_file(&path).map_or_else(missing, Ok)
    }

    fn as_file(&self, path: &Path, extensions: &[impl AsRef<str>]) -> Option<PathBuf> {
        self.real_file(path).or_else(|| self.with_extension(path, extensions))
    }

    fn with_extension(&self, path: &Path, extensions: &[impl AsRef<str>]) -> Option<PathBuf> {
        extensions.iter().find_map(|extension| {
            let mut name = path.as_os_str().to_owned();
            name.push(extension.as_ref());
            self.real_file(name.as_ref())
        })
    }

    /// A folder's `main` or its index. A `main` that leads nowhere ends the search.
    fn main_of(&self, folder: &Path, extensions: &[impl AsRef<str>]) -> Found<Option<PathBuf>> {
        let index = |folder: &Path| self.with_extension(&folder.join("index"), extensions);
        let Some(main) = self.in_folder(folder)?.and_then(|package| package.main.clone()) else {
            return Ok(index(folder));
        };
        let main = normalize(&folder.join(main));
        match self.as_file(&main, extensions).or_else(|| index(&main)).or_else(|| index(folder)) {
            None => {
                let advice = "Please verify that the package.json has a valid \"main\" entry";
                fail(
                    "MODULE_NOT_FOUND",
                    format!("Cannot find module '{}'. {advice}", main.display()),
                )
            }
            found => Ok(found),
        }
    }

    /// The URL that `import` takes a specifier to mean. There may be no file there.
    pub fn find_imported(&self, specifier: &str, parent: &Path) -> Found<Url> {
        if is_relative(specifier) || specifier.starts_with('/') {
            join(Url::from_file_path(parent), specifier)
        } else if specifier.starts_with('#') {
            self.imported(specifier, parent, IMPORT_CONDITIONS)
        } else {
            Url::parse(specifier).or_else(|_| self.in_package(specifier, parent, IMPORT_CONDITIONS))
        }
    }

    /// An imported file's URL with its links followed. A query or a fragment asks for another instance.
    pub fn existing(&self, url: &Url) -> Found<(PathBuf, Url)> {
        let path = to_path(url)?;
        let Some(real) = self.real_file(&path) else {
            let shown = path.display();
            return match path.is_dir() {
                true => fail(
                    "ERR_UNSUPPORTED_DIR_IMPORT",
                    format!("Directory import '{shown}' is not supported resolving ES modules"),
                ),
                false => fail("ERR_MODULE_NOT_FOUND", format!("Cannot find module '{shown}'")),
            };
        };
        let real_url = join(Url::from_file_path(&real), &url[url::Position::AfterPath..])?;
        Ok((real, real_url))
    }

    /// The usual conditions, and those that the flags add.
    pub fn with_chosen(&self, usual: &[&str]) -> Vec<String> {
        usual.iter().map(|&it| it.into()).chain(self.rules.borrow().conditions.clone()).collect()
    }

    fn imported(&self, name: &str, parent: &Path, conditions: &[&str]) -> Found<Url> {
        let package = self.around(parent)?;
        match targets::imported(package.as_deref(), name, &self.with_chosen(conditions))? {
            Target::File(url) => Ok(url),
            Target::Package(specifier) => {
                let manifest = package.map(|it| it.manifest()).unwrap_or_default();
                self.in_package(&specifier, &manifest, conditions)
            }
        }
    }

    fn exported(&self, package: &Package, subpath: &str, conditions: &[&str]) -> Found<Url> {
        match targets::exported(package, subpath, &self.with_chosen(conditions))? {
            Target::File(url) => Ok(url),
            Target::Package(name) => self.in_package(&name, &package.manifest(), conditions),
        }
    }

    /// The nearest folder of a package's name. No other is tried, whatever that one lacks.
    pub fn folder_of(&self, name: &str, parent: &Path) -> Found<PathBuf> {
        let holders = package_folders(parent.parent().unwrap_or(parent));
        let mut folders = holders.filter(|it| self.has_folder(it)).map(|it| it.join(name));
        let missing = || fail("ERR_MODULE_NOT_FOUND", format!("Cannot find package '{name}'"));
        folders.find(|folder| self.has_folder(folder)).map_or_else(missing, Ok)
    }

    fn in_package(&self, specifier: &str, parent: &Path, conditions: &[&str]) -> Found<Url> {
        if let Some(name) = node::builtin_name(specifier) {
            return join(Url::parse(&format!("node:{name}")), "");
        }
        let Some((name, subpath)) = split_package(specifier) else {
            let message = format!("Invalid module \"{specifier}\" is not a valid package name");
            return fail("ERR_INVALID_MODULE_SPECIFIER", message);
        };
        let is_own =
            |it: &std::rc::Rc<Package>| it.exports.is_some() && it.name.as_deref() == Some(name);
        if let Some(package) = self.around(parent)?.filter(is_own) {
            return self.exported(&package, &subpath, conditions);
        }
        let folder = self.folder_of(name, parent)?;
        if let Some(package) = self.in_folder(&folder)?.filter(|it| it.exports.is_some()) {
            return self.exported(&package, &subpath, conditions);
        } else if subpath != "." {
            return join(Url::from_directory_path(&folder), &subpath);
        }
        match self.main_of(&folder, &EXTENSIONS) {
            Ok(Some(main)) => join(Url::from_file_path(main), ""),
            _ => {
                fail("ERR_MODULE_NOT_FOUND", format!("Cannot find package '{}'", folder.display()))
            }
        }
    }
}

fn join<E>(base: Result<Url, E>, relative: &str) -> Found<Url> {
    let url = base
        .ok()
        .and_then(|it| if relative.is_empty() { Some(it) } else { it.join(relative).ok() });
    url.map_or_else(
        || fail("ERR_INVALID_MODULE_SPECIFIER", format!("Invalid module \"{relative}\"")),
        Ok,
    )
}
