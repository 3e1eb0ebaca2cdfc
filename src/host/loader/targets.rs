//! The `exports` and `imports` of a package.
//!
//! <https://nodejs.org/api/esm.html#resolution-algorithm-specification>

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use super::no_files::FilePaths;
use super::packages::{Found, Package, fail};
use serde_json::{Map, Value};
use url::Url;

const INVALID_TARGET: &str = "ERR_INVALID_PACKAGE_TARGET";

pub enum Target {
    /// A file of the package.
    File(Url),
    /// Another package, or one of Node's modules. Only `imports` can name these.
    Package(String),
}

/// What part of a map comes to.
enum Choice {
    Chosen(Target),
    /// `null`: the path is not to be had.
    Excluded,
    /// No condition holds, so the search goes on.
    Undecided,
}

struct Search<'a> {
    package: &'a Package,
    conditions: &'a [String],
    /// `"exports"` or `"imports"`
    field: &'a str,
    key: &'a str,
    /// What the `*` of the key stands for.
    wildcard: Option<&'a str>,
}

/// `subpath` is `.` or starts with `./`.
pub fn exported(package: &Package, subpath: &str, conditions: &[String]) -> Found<Target> {
    let exports = package.exports.as_ref().unwrap_or(&Value::Null);
    let search = Search { package, conditions, field: "exports", key: subpath, wildcard: None };
    let paths = exports.as_object().filter(|map| map.keys().any(|key| key.starts_with('.')));
    let choice = match paths {
        Some(paths) if !paths.keys().all(|key| key.starts_with('.')) => {
            return search.invalid_config("\"exports\" cannot mix paths with conditions");
        }
        Some(paths) => search.in_map(paths)?,
        None if subpath == "." && !exports.is_boolean() => search.choose(exports)?,
        None => Choice::Excluded,
    };
    let manifest = package.manifest();
    let (code, manifest) = ("ERR_PACKAGE_PATH_NOT_EXPORTED", manifest.display());
    match (choice, subpath) {
        (Choice::Chosen(target), _) => Ok(target),
        (_, ".") => fail(code, format!("No \"exports\" main defined in {manifest}")),
        _ => fail(
            code,
            format!("Package subpath '{subpath}' is not defined by \"exports\" in {manifest}"),
        ),
    }
}

/// `name` starts with `#`.
pub fn imported(package: Option<&Package>, name: &str, conditions: &[String]) -> Found<Target> {
    if name == "#" || name.ends_with('/') {
        let message =
            format!("Invalid module \"{name}\" is not a valid internal imports specifier");
        return fail("ERR_INVALID_MODULE_SPECIFIER", message);
    }
    if let Some(package) = package
        && let Some(Value::Object(names)) = &package.imports
    {
        let search = Search { package, conditions, field: "imports", key: name, wildcard: None };
        if let Choice::Chosen(target) = search.in_map(names)? {
            return Ok(target);
        }
    }
    let place = package.map(|it| format!(" in package {}", it.manifest().display()));
    let message = format!("Package import specifier \"{name}\" is not defined");
    fail("ERR_PACKAGE_IMPORT_NOT_DEFINED", message + &place.unwrap_or_default())
}

/// Whether a path could leave its package, however it is spelled.
fn has_forbidden_segment(path: &str) -> bool {
    path.split(['/', '\\']).any(|segment| {
        let segment = percent_encoding::percent_decode_str(segment).decode_utf8_lossy();
        matches!(&*segment, "." | "..") || segment.eq_ignore_ascii_case("node_modules")
    })
}

impl<'a> Search<'a> {
    /// Takes the key that is the very path, or else the pattern with the longest start.
    fn in_map(self, map: &'a Map<String, Value>) -> Found<Choice> {
        let path = self.key;
        if let Some(value) = map.get(path).filter(|_| !path.contains('*') && !path.ends_with('/')) {
            return self.choose(value);
        }
        let patterns = map.iter().filter_map(|(key, value)| {
            let (start, end) = key.split_once('*').filter(|(_, end)| !end.contains('*'))?;
            let wildcard =
                path.strip_prefix(start)?.strip_suffix(end).filter(|it| !it.is_empty())?;
            Some(((start.len(), key.len()), key, wildcard, value))
        });
        match patterns.max_by_key(|(rank, ..)| *rank) {
            Some((_, key, it, value)) => Self { key, wildcard: Some(it), ..self }.choose(value),
            None => Ok(Choice::Excluded),
        }
    }

    /// The parser bounds how deep this goes.
    fn choose(&self, value: &Value) -> Found<Choice> {
        match value {
            Value::Null => Ok(Choice::Excluded),
            Value::String(target) => self.expand(target).map(Choice::Chosen),
            Value::Array(fallbacks) => self.first_valid(fallbacks),
            Value::Object(branches) => {
                if branches.keys().any(|key| key.parse::<u32>().is_ok()) {
                    return self.invalid_config("a condition cannot be a number");
                }
                for (condition, branch) in branches {
                    if condition == "default" || self.conditions.contains(condition) {
                        match self.choose(branch)? {
                            Choice::Undecided => {}
                            decided => return Ok(decided),
                        }
                    }
                }
                Ok(Choice::Undecided)
            }
            _ => self.invalid_target(value),
        }
    }

    fn first_valid(&self, fallbacks: &[Value]) -> Found<Choice> {
        let mut last = Ok(if fallbacks.is_empty() { Choice::Excluded } else { Choice::Undecided });
        for fallback in fallbacks {
            match self.choose(fallback) {
                Ok(Choice::Undecided) => {}
                Ok(Choice::Excluded) => last = Ok(Choice::Excluded),
                Err(failure) if failure.code == INVALID_TARGET => last = Err(failure),
                outcome => return outcome,
            }
        }
        last
    }

    fn expand(&self, target: &str) -> Found<Target> {
        let filled = self.wildcard.map_or_else(|| target.into(), |it| target.replace('*', it));
        let Some(path) = target.strip_prefix("./") else {
            let is_package = !target.starts_with("../")
                && !target.starts_with('/')
                && Url::parse(target).is_err();
            return match self.field == "imports" && is_package {
                true => Ok(Target::Package(filled)),
                false => self.invalid_target(&target.into()),
            };
        };
        if let Some(wildcard) = self.wildcard.filter(|it| has_forbidden_segment(it)) {
            let message = format!("Invalid module: \"{wildcard}\" cannot match \"{}\"", self.key);
            return fail("ERR_INVALID_MODULE_SPECIFIER", message);
        }
        let url = Url::from_directory_path(&self.package.folder).ok().map(|it| it.join(&filled));
        match url {
            Some(Ok(url)) if !has_forbidden_segment(path) => Ok(Target::File(url)),
            _ => self.invalid_target(&target.into()),
        }
    }

    fn invalid_target<T>(&self, target: &Value) -> Found<T> {
        let (Self { field, key, .. }, manifest) = (self, self.package.manifest());
        let place = format!("defined for '{key}' in the package config {}", manifest.display());
        fail(INVALID_TARGET, format!("Invalid \"{field}\" target {target} {place}"))
    }

    fn invalid_config<T>(&self, reason: &str) -> Found<T> {
        let manifest = self.package.manifest();
        let message = format!("Invalid package config {}: {reason}", manifest.display());
        fail("ERR_INVALID_PACKAGE_CONFIG", message)
    }
}
