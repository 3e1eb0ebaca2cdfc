//! What `import` loads: modules, CommonJS, JSON and Node's own. A module's key is its URL.

use super::hooks::{self, Loaded};
use super::packages::Packages;
use super::resolve::{self, File, location};
use super::search::{self, is_relative};
use super::{Code, Format, absolute_path, commonjs, export_names, file_url, source};
use crate::bytecode::Module;
use crate::heap::Persistent;
use crate::host::errors::{self, put_text};
use crate::host::node;
use crate::runtime::*;
use base64::Engine;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use url::Url;

/// The export that stands for the whole of `module.exports`, in either direction.
const WHOLE_EXPORTS: &str = "module.exports";
const KNOWN_EXTENSIONS: [&str; 8] = ["", "js", "mjs", "cjs", "ts", "mts", "cts", "json"];

pub(super) struct Loader;

/// A module that `require` has compiled and is about to import.
#[derive(Default)]
struct Prepared(RefCell<Option<Arc<Module>>>);

/// Those of Node's modules that have been imported, with the names that they export.
#[derive(Default)]
struct ImportedBuiltins(RefCell<Vec<(Persistent, Vec<String>)>>);

impl ModuleLoader for Loader {
    fn resolve(&self, cx: &mut Context, request: &ImportRequest) -> Result<String> {
        match cx.extension::<Prepared>().0.borrow().is_some() {
            true => Ok(request.specifier.clone()),
            false => hooks::resolve_imported(cx, request),
        }
    }

    fn load(&self, cx: &mut Context, key: &str, request: &ImportRequest) -> Result<ModuleSource> {
        if let Some(module) = cx.extension::<Prepared>().0.take() {
            return Ok(ModuleSource::Compiled(module));
        } else if key.starts_with("node:") {
            return load_builtin(cx, key);
        }
        load_url(cx, key, request).map_err(|it| name_the_file(cx, it, Some(&request.referrer)))
    }

    fn fill_import_meta(&self, cx: &mut Context, key: &str, meta: Object) -> Result<()> {
        if url_of(cx, key).starts_with("file:") {
            let path = location(cx, key);
            put_text(cx, meta, "dirname", &path.parent().unwrap_or(&path).to_string_lossy())?;
            put_text(cx, meta, "filename", &path.to_string_lossy())?;
        }
        let is_main = crate::host::entry::is_main_module(cx, key);
        meta.put(cx, name!("main"), is_main, Attributes::PLAIN);
        let referrer = cx.new_string(key)?.into();
        let resolve = cx.new_function(name!("resolve"), 1, resolve_for_meta, &[referrer]);
        meta.put(cx, name!("resolve"), resolve, Attributes::PLAIN);
        put_text(cx, meta, "url", &url_of(cx, key))
    }
}

/// The URL of a module's key, or of a script's name.
pub(super) fn url_of(cx: &Context, name: &str) -> String {
    if Url::parse(name).is_ok() { name.into() } else { file_url(&location(cx, name)) }
}

/// Resolves without a script's hooks.
pub(super) fn resolve_plainly(cx: &Context, specifier: &str, referrer: &str) -> Result<String> {
    match node::builtin_name(specifier) {
        Some(name) => Ok(format!("node:{name}")),
        None if specifier.starts_with("data:") => Ok(specifier.into()),
        None => resolve_file(cx, specifier, referrer),
    }
}

fn resolve_file(cx: &Context, specifier: &str, referrer: &str) -> Result<String> {
    // The files of a folder tend to import the same things.
    let is_plain = referrer.starts_with("file:") && !referrer.contains(['?', '#']);
    let folder = referrer.rsplit_once('/').filter(|_| is_plain).map(|(folder, _)| folder);
    let key = folder.map(|folder| (folder.to_owned(), specifier.to_owned()));
    let packages = cx.extension::<Packages>();
    if let Some(url) = key.as_ref().and_then(|key| packages.imports.borrow().get(key).cloned()) {
        return Ok(url);
    }
    // A folder's URL stands for a file in it.
    let mut importer = location(cx, referrer);
    importer.extend(referrer.ends_with('/').then_some("[folder]"));
    let url = String::from(resolve::imported_from(cx, specifier, &importer)?);
    packages.imports.borrow_mut().extend(key.map(|key| (key, url.clone())));
    Ok(url)
}

/// Loads without a script's hooks.
pub(super) fn load_plainly(cx: &mut Context, url: &str) -> Result<Loaded> {
    // In a URL, a Windows drive is a scheme.
    if let Some(path) = absolute_path(url).filter(|_| url.get(1..2) != Some(":")) {
        return read_file(cx, &path);
    }
    let Some((kind, bytes)) = decode_data(url) else {
        let message = format!("Only file:, data: and node: URLs can be imported. Received '{url}'");
        return Err(errors::coded(cx, ErrorKind::Error, "ERR_UNSUPPORTED_ESM_URL_SCHEME", message));
    };
    let format = match kind {
        "text/javascript" | "application/javascript" => "module",
        "application/json" => "json",
        _ => {
            let message = format!("Unknown module format: {kind}");
            return Err(errors::coded(
                cx,
                ErrorKind::RangeError,
                "ERR_UNKNOWN_MODULE_FORMAT",
                message,
            ));
        }
    };
    let text = source::decode(cx, "data:", &bytes)?;
    cx.ensure_can_compile_strings()?;
    cx.reserve_for_compiling(&text)?;
    Ok((text, Some(format.into())))
}

/// The media type and the contents of a `data:` URL.
pub(super) fn decode_data(url: &str) -> Option<(&str, Vec<u8>)> {
    let (heading, body) = url.strip_prefix("data:")?.split_once(',')?;
    let mut bytes: Vec<u8> = percent_encoding::percent_decode_str(body).collect();
    if heading.ends_with(";base64") {
        bytes.retain(|byte| *byte != b'=' && !byte.is_ascii_whitespace());
        bytes = base64::prelude::BASE64_STANDARD_NO_PAD.decode(bytes).ok()?;
    }
    Some((heading.split(';').next()?, bytes))
}

pub(super) fn read_file(cx: &Context, path: &Path) -> Result<Loaded> {
    resolve::check_access(cx, path)?;
    let file = File::at(cx, path.into())?;
    let format = match file.format {
        Some(Format::Module) => Some("module"),
        Some(_) => Some("commonjs"),
        None => file.is_json().then_some("json"),
    };
    Ok((source::read(cx, path)?, format.map(String::from)))
}

fn load_url(cx: &mut Context, key: &str, request: &ImportRequest) -> Result<ModuleSource> {
    let file = absolute_path(key);
    let extension = file.as_deref().and_then(Path::extension).unwrap_or_default();
    if !KNOWN_EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it)) && !hooks::has_any(cx)
    {
        let (extension, path) = (extension.display(), location(cx, key));
        let message = format!("Unknown file extension \".{extension}\" for {}", path.display());
        return Err(errors::coded(cx, ErrorKind::TypeError, "ERR_UNKNOWN_FILE_EXTENSION", message));
    }
    let (text, format) = hooks::load_imported(cx, key, request)?;
    let is_json = format.as_deref() == Some("json");
    check_type(cx, is_json, key, request.attribute("type"))?;
    match &file {
        // So that `require` gives the same object.
        Some(path) if is_json => return commonjs::load(cx, path, None).map(ModuleSource::Value),
        None if is_json => return commonjs::parse_json(cx, key, &text).map(ModuleSource::Value),
        _ => {}
    }
    let format = format.as_deref().and_then(hooks::format_named);
    let file = File { path: file.unwrap_or_else(|| key.into()), format };
    let code = source::compile(cx, &file.path, text, file.formats())?;
    let function = match &code {
        Code::Module(module) => return Ok(ModuleSource::Compiled(module.clone())),
        Code::Script(function) | Code::CommonJs(function) => function,
    };
    let names = export_names::find(cx, &file.path, &function.source.text)?;
    Ok(wrap(names, move |cx| commonjs::load(cx, &file.path, Some(code))))
}

/// Adds to the stack of an error from loading a file: where in it a syntax error lies, and who
/// imported it. Neither has a frame.
#[cold]
pub(super) fn name_the_file(cx: &mut Context, thrown: Throw, importer: Option<&str>) -> Throw {
    let extend = || {
        let exception = cx.catch(thrown)?;
        let place = cx.syntax_error_place(exception).map(|(source, location)| {
            let position = source.line_column(location.point);
            format!("{}:{}:{}", source.name, position.line, position.column)
        });
        let places = place.as_deref().into_iter().chain(importer.filter(|it| !it.is_empty()));
        let lines: String = places.map(|place| format!("\n    at {place}")).collect();
        if let Some(error) = exception.as_stateful::<ErrorData>(cx)
            && let Some(mut stack) = commonjs::text_property(cx, exception, "stack")?
        {
            stack.insert_str(stack.find("\n    at ").unwrap_or(stack.len()), &lines);
            error.try_set(cx, name!("stack"), cx.new_string(stack)?.into(), exception)?;
        }
        Ok(exception)
    };
    extend().map_or_else(|thrown| thrown, |exception| cx.throw(exception))
}

fn resolve_for_meta(cx: &mut Context, args: Args) -> Result<Local> {
    let specifier = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    let referrer =
        args.get(cx, 1).defined().unwrap_or(args.captured(cx, 0)).to_string(cx)?.to_utf8(cx);
    // A path has its URL whether or not there is a file.
    let is_path =
        is_relative(&specifier) || specifier.starts_with('/') || specifier.starts_with("file:");
    let plain = Url::parse(&url_of(cx, &referrer)).and_then(|base| base.join(&specifier));
    let url = match Loader
        .resolve(cx, &ImportRequest { specifier, referrer, attributes: Vec::new() })
    {
        Err(thrown) if is_path && let Ok(url) = plain => cx.catch(thrown).map(|_| url.into())?,
        outcome => outcome?,
    };
    Ok(cx.new_string(url)?.into())
}

/// The `package.json` of the package that a specifier names, or of the one around a path.
pub fn find_manifest(cx: &Context, specifier: &str, base: &str) -> Result<Option<PathBuf>> {
    let base = location(cx, base);
    let find = |packages: &Packages| {
        let is_package = !specifier.starts_with('/') && Url::parse(specifier).is_err();
        let package = match search::split_package(specifier).filter(|_| is_package) {
            Some((name, _)) => packages.in_folder(&packages.folder_of(name, &base)?)?,
            None => {
                let path = search::to_path(&packages.find_imported(specifier, &base)?)?;
                packages.around(&if path.is_dir() { path.join("index.js") } else { path })?
            }
        };
        Ok(package.and_then(|package| packages.real_file(&package.manifest())))
    };
    resolve::search(cx, specifier, find, |path| Some(path))?.map_err(|it| it.throw(cx, Some(&base)))
}

fn check_type(cx: &Context, is_json: bool, key: &str, wanted: Option<&str>) -> Result<()> {
    let (code, message) = match (wanted, is_json) {
        (None, false) | (Some("json"), true) => return Ok(()),
        (None, true) => (
            "ERR_IMPORT_ATTRIBUTE_MISSING",
            format!("Module \"{key}\" needs an import attribute of \"type: json\""),
        ),
        (Some("json"), false) => (
            "ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE",
            format!("Module \"{key}\" is not of type \"json\""),
        ),
        (Some(other), _) => (
            "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED",
            format!("Import attribute \"type\" with value \"{other}\" is not supported"),
        ),
    };
    Err(errors::coded(cx, ErrorKind::TypeError, code, message))
}

/// Most importers want few of a module's exports, so what is behind a getter waits until one does.
fn load_builtin(cx: &mut Context, key: &str) -> Result<ModuleSource> {
    let exports = node::exports(cx, key)?;
    let mut values = vec![("default".to_owned(), Some(exports.local()))];
    for key in exports.own_keys(cx)? {
        if key.as_symbol().is_none()
            && !key.is(cx, "default")
            && let Some(property) = exports.get_own_property(cx, key)?
            && property.enumerable == Some(true)
        {
            values.push((key.describe(cx), property.value));
        }
    }
    let names: Vec<_> = values.iter().map(|(name, _)| name.as_str()).collect();
    let module = ModuleRecord::synthetic(cx, key.into(), &names, None);
    for (name, value) in &values {
        match value {
            Some(value) => module.set_export(cx, name, *value),
            None => module.defer_export(cx, name, read_builtin_export),
        }
    }
    let names = values.into_iter().skip(1).map(|(name, _)| name).collect();
    cx.extension::<ImportedBuiltins>().0.borrow_mut().push((cx.persist(module), names));
    Ok(ModuleSource::Record(module))
}

fn read_builtin_export(cx: &mut Context, module: ModuleRecord, name: &str) -> Result<Local> {
    let key = module.key(cx).to_owned();
    let exports = node::exports(cx, &key)?;
    read_export(cx, exports, name)
}

fn refresh_builtin(cx: &mut Context, module: ModuleRecord, names: &[String]) -> Result<()> {
    let key = module.key(cx).to_owned();
    let exports = node::exports(cx, &key)?;
    copy_exports(cx, module, exports, names)
}

/// Has the named exports of Node's modules follow what a script has assigned to their objects.
pub fn refresh_builtins(cx: &mut Context) -> Result<()> {
    let imported = cx.extension::<ImportedBuiltins>();
    let all: Vec<_> = imported
        .0
        .borrow()
        .iter()
        .map(|(root, names)| (cx.persisted(root), names.clone()))
        .collect();
    all.iter()
        .try_for_each(|(it, names)| refresh_builtin(cx, ModuleRecord::from_stored(*it), names))
}

fn copy_exports(
    cx: &mut Context,
    module: ModuleRecord,
    from: Object,
    names: &[String],
) -> Result<()> {
    for name in names.iter().map(String::as_str) {
        let value = read_export(cx, from, name)?;
        module.set_export(cx, name, value);
    }
    Ok(())
}

/// A getter that throws spoils only its own export.
fn read_export(cx: &mut Context, from: Object, name: &str) -> Result<Local> {
    if !from.has_own_property(cx, name)? {
        return Ok(Local::UNDEFINED);
    }
    let value = from.get(cx, name);
    Ok(cx.outcome(value)?.unwrap_or(Local::UNDEFINED))
}

/// A module whose default export is what `evaluate` gives, and whose others are its properties.
fn wrap(
    mut names: Vec<String>,
    evaluate: impl FnOnce(&mut Context) -> Result<Local> + 'static,
) -> ModuleSource {
    let whole = ["default", WHOLE_EXPORTS];
    names.retain(|name| !whole.contains(&name.as_str()));
    let export_names = names.iter().cloned().chain(whole.map(String::from)).collect();
    let body = Box::new(move |cx: &mut Context, module: ModuleRecord| {
        let exports = evaluate(cx)?;
        whole.iter().for_each(|name| module.set_export(cx, name, exports));
        exports.as_object().map_or(Ok(()), |exports| copy_exports(cx, module, exports, &names))
    });
    ModuleSource::Synthetic { export_names, body }
}

/// What `require` gives for a module.
pub(super) fn require_module(cx: &mut Context, path: &Path, code: Arc<Module>) -> Result<Local> {
    let url = file_url(path);
    let request =
        ImportRequest { specifier: url.clone(), referrer: url.clone(), attributes: Vec::new() };
    let prepared = cx.extension::<Prepared>();
    prepared.0.replace(Some(code));
    let module = cx.load_module(&request);
    prepared.0.take();
    let namespace = module?.evaluate_now(cx)?;
    if namespace.has_property(cx, WHOLE_EXPORTS)? {
        return namespace.get(cx, WHOLE_EXPORTS);
    } else if !namespace.has_property(cx, "default")? || namespace.has_property(cx, "__esModule")? {
        return Ok(namespace.into());
    }
    // Transpiled importers look for this mark before they trust `default`.
    let facade = format!(
        "export * from {url:?}; export {{ default }} from {url:?}; export const __esModule = true;"
    );
    let facade = Arc::new(crate::bytecode::Source::new(url, facade));
    ModuleRecord::parse(cx, facade)?.evaluate_now(cx).map(Local::from)
}
