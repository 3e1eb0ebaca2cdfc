//! From a specifier to a file, by Node's rules, with Node's errors.

use super::{Format, folder};
use crate::host::{Piece, errors};
use crate::runtime::*;
use oxc_resolver::{ModuleType, ResolveError, ResolveOptions, Resolver};
use std::path::{Path, PathBuf};
use url::Url;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Import,
    Require,
}

pub struct File {
    /// Absolute, with links followed.
    pub path: PathBuf,
    /// What its extension or its package says that it is.
    pub format: Option<Format>,
}

impl File {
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

/// The two share one cache of the file system.
struct Resolvers {
    import: Resolver,
    require: Resolver,
}

impl Default for Resolvers {
    fn default() -> Self {
        let options = |condition: &str| ResolveOptions {
            condition_names: ["node", "module-sync", condition].map(String::from).into(),
            extensions: [".js", ".json"].map(String::from).into(),
            fully_specified: condition == "import",
            module_type: true,
            ..ResolveOptions::default()
        };
        let require = Resolver::new(options("require"));
        Self { import: require.clone_with_options(options("import")), require }
    }
}

fn look_up(
    cx: &Context,
    way: Way,
    directory: &Path,
    specifier: &str,
) -> std::result::Result<File, ResolveError> {
    let resolvers = cx.extension::<Resolvers>();
    let resolver = if way == Way::Import { &resolvers.import } else { &resolvers.require };
    // The script may have written the file since the cache learnt that it was missing.
    let resolution = resolver.resolve(directory, specifier).or_else(|_| {
        resolver.clear_cache();
        resolver.resolve(directory, specifier)
    })?;
    let format = match resolution.module_type() {
        Some(ModuleType::Module) => Some(Format::Module),
        Some(ModuleType::CommonJs) => Some(Format::CommonJs),
        _ => None,
    };
    Ok(File { path: resolution.into_path_buf(), format })
}

/// The file that a path names. In a specifier `#` starts a fragment unless it is escaped, and `?`
/// always starts a query.
fn look_up_path(cx: &Context, way: Way, path: &Path) -> std::result::Result<File, ResolveError> {
    let (directory, name) = path.parent().zip(path.file_name()).unwrap_or((path, "".as_ref()));
    let name = name.to_string_lossy();
    if !name.contains('?') {
        return look_up(cx, way, directory, &format!("./{}", name.replace('#', "\0#")));
    }
    let format = match path.extension().and_then(|extension| extension.to_str()) {
        Some("mjs" | "mts") => Some(Format::Module),
        Some("cjs" | "cts") => Some(Format::CommonJs),
        _ => None,
    };
    let path = path.canonicalize().map_err(|_| ResolveError::NotFound(name.into()))?;
    Ok(File { path, format })
}

/// The file that the command line names. It may be a pipe, or may leave out its extension.
pub fn find_entry(cx: &Context, path: &Path) -> Result<File> {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
        return Ok(File { path, format: None });
    }
    match look_up_path(cx, Way::Require, &path) {
        Ok(file) => Ok(file),
        // A file that has been unlinked, as behind `/dev/stdin`, has no real path.
        Err(ResolveError::NotFound(_)) if path.is_file() => Ok(File { path, format: None }),
        Err(error) => Err(explain(cx, error, Way::Require, &path.to_string_lossy(), None)),
    }
}

/// The file that a specifier names, when the file at `referrer` asks for it.
pub fn resolve(cx: &Context, way: Way, specifier: &str, referrer: &Path) -> Result<File> {
    if Piece::Files.is_installed(cx) {
        return resolve_anywhere(cx, way, specifier, referrer);
    }
    let Some(folder) = folder::path(cx) else {
        let message = format!("Cannot load '{specifier}': files are not available in this sandbox");
        return Err(errors::coded(cx, ErrorKind::Error, "ERR_ACCESS_DENIED", message));
    };
    folder::admit(cx, &folder, way, specifier, resolve_anywhere(cx, way, specifier, referrer))
}

pub(super) fn clear_cache(cx: &Context) {
    cx.extension::<Resolvers>().require.clear_cache();
}

fn resolve_anywhere(cx: &Context, way: Way, specifier: &str, referrer: &Path) -> Result<File> {
    let url = if way == Way::Import { as_url(specifier, referrer) } else { None };
    let Some(url) = url else {
        let found = look_up(cx, way, referrer.parent().unwrap_or(referrer), specifier);
        return found.map_err(|error| explain(cx, error, way, specifier, Some(referrer)));
    };
    let Some(path) = url.to_file_path().ok().filter(|_| url.scheme() == "file") else {
        let message = format!("Only file: and node: URLs can be imported. Received '{specifier}'");
        return Err(errors::coded(cx, ErrorKind::Error, "ERR_UNSUPPORTED_ESM_URL_SCHEME", message));
    };
    let found = look_up_path(cx, way, &path);
    found.map_err(|error| explain(cx, error, way, &path.to_string_lossy(), Some(referrer)))
}

/// The URL that an import names, unless it names a package.
pub fn as_url(specifier: &str, referrer: &Path) -> Option<Url> {
    let is_path = matches!(specifier.split('/').next(), Some("" | "." | ".."));
    match is_path {
        true => Url::from_file_path(referrer).ok()?.join(specifier).ok(),
        false => Url::parse(specifier).ok(),
    }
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

#[cold]
fn explain(
    cx: &Context,
    error: ResolveError,
    way: Way,
    specifier: &str,
    referrer: Option<&Path>,
) -> Throw {
    let origin = referrer.map(|path| format!(" imported from {}", path.display()));
    let origin = origin.filter(|_| way == Way::Import).unwrap_or_default();
    let (code, message) = match error {
        ResolveError::NotFound(_) if way == Way::Require => {
            return missing_module(cx, specifier, referrer).map_or_else(|it| it, |it| cx.throw(it));
        }
        ResolveError::NotFound(_) if Path::new(specifier).is_dir() => (
            "ERR_UNSUPPORTED_DIR_IMPORT",
            format!("Directory import '{specifier}' is not supported resolving ES modules"),
        ),
        ResolveError::NotFound(_) => {
            let segments = specifier.split('/').count() - usize::from(specifier.starts_with('@'));
            let kind = if segments > 1 { "module" } else { "package" };
            ("ERR_MODULE_NOT_FOUND", format!("Cannot find {kind} '{specifier}'"))
        }
        ResolveError::PackagePathNotExported { subpath, package_json_path, .. } => {
            let manifest = package_json_path.display();
            let message = match subpath.as_str() {
                "." => format!("No \"exports\" main defined in {manifest}"),
                _ => format!(
                    "Package subpath '{subpath}' is not defined by \"exports\" in {manifest}"
                ),
            };
            ("ERR_PACKAGE_PATH_NOT_EXPORTED", message)
        }
        ResolveError::PackageImportNotDefined(..) => {
            ("ERR_PACKAGE_IMPORT_NOT_DEFINED", error.to_string())
        }
        ResolveError::InvalidPackageTarget(..) => ("ERR_INVALID_PACKAGE_TARGET", error.to_string()),
        ResolveError::Json(error) => (
            "ERR_INVALID_PACKAGE_CONFIG",
            format!("Invalid package config {}: {}", error.path.display(), error.message),
        ),
        _ => ("ERR_INVALID_MODULE_SPECIFIER", format!("Cannot resolve '{specifier}': {error}")),
    };
    errors::coded(cx, ErrorKind::Error, code, message + &origin)
}

fn missing_module(cx: &Context, specifier: &str, referrer: Option<&Path>) -> Result<Object> {
    let mut message = format!("Cannot find module '{specifier}'");
    let stack = List::new(cx);
    if let Some(referrer) = referrer.map(Path::to_string_lossy) {
        message = format!("{message}\nRequire stack:\n- {referrer}");
        stack.push(cx, cx.new_string(&*referrer)?)?;
    }
    let error = cx.new_error(ErrorKind::Error, message);
    errors::put_text(cx, error, "code", "MODULE_NOT_FOUND")?;
    error.put(cx, name!("requireStack"), stack, Attributes::PLAIN);
    Ok(error)
}
