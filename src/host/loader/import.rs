//! What `import` loads: modules, CommonJS, JSON and Node's own. A module's key is its URL.

use super::resolve::{self, File, Way};
use super::{Code, absolute_path, commonjs, export_names, file_url, folder, source};
use crate::bytecode::Module;
use crate::host::errors::{self, put_text};
use crate::host::node;
use crate::runtime::*;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The export that stands for the whole of `module.exports`, in either direction.
const WHOLE_EXPORTS: &str = "module.exports";

pub(super) struct Loader;

/// A module that `require` has compiled and is about to import.
#[derive(Default)]
struct Prepared(RefCell<Option<Arc<Module>>>);

/// Where a module or script lies. One that is not a file counts as in the module folder, or
/// else in the current directory.
fn location(cx: &Context, name: &str) -> PathBuf {
    absolute_path(name)
        .or_else(|| Some(folder::path(cx)?.join(if name.is_empty() { "[eval]" } else { name })))
        .or_else(|| std::path::absolute(name).ok())
        .unwrap_or_else(|| std::env::current_dir().unwrap_or_default().join("[eval]"))
}

impl ModuleLoader for Loader {
    fn resolve(&self, cx: &mut Context, request: &ImportRequest) -> Result<String> {
        let specifier = request.specifier.as_str();
        if let Some(name) = node::builtin_name(specifier) {
            return Ok(format!("node:{name}"));
        }
        let file = resolve::resolve(cx, Way::Import, specifier, &location(cx, &request.referrer))?;
        // A query or a fragment asks for another instance of the same file.
        let suffix = specifier.match_indices(['?', '#']).find(|&(at, _)| at > 0);
        Ok(file_url(&file.path) + suffix.map_or("", |(at, _)| &specifier[at..]))
    }

    fn load(&self, cx: &mut Context, key: &str, request: &ImportRequest) -> Result<ModuleSource> {
        if let Some(module) = cx.extension::<Prepared>().0.take() {
            return Ok(ModuleSource::Compiled(module));
        } else if key.starts_with("node:") {
            return load_builtin(cx, key);
        }
        let file = resolve::resolve(cx, Way::Import, key, &location(cx, key))?;
        check_type(cx, &file, key, request.attribute("type"))?;
        if file.is_json() {
            return commonjs::load(cx, &file, None, None).map(ModuleSource::Value);
        }
        let text = source::read(cx, &file.path)?;
        let code = source::compile(cx, &file.path, text, file.formats())?;
        let function = match &code {
            Code::Module(module) => return Ok(ModuleSource::Compiled(module.clone())),
            Code::Script(function) | Code::CommonJs(function) => function,
        };
        let names = export_names::find(cx, &file.path, &function.source.text)?;
        Ok(wrap(names, true, move |cx| commonjs::load(cx, &file, Some(code), None)))
    }

    fn fill_import_meta(&self, cx: &mut Context, key: &str, meta: Object) -> Result<()> {
        let path = location(cx, key);
        put_text(cx, meta, "dirname", &path.parent().unwrap_or(&path).to_string_lossy())?;
        put_text(cx, meta, "filename", &path.to_string_lossy())?;
        let is_main = crate::host::entry::is_main_module(cx, key);
        meta.put(cx, name!("main"), is_main, Attributes::PLAIN);
        let referrer = cx.new_string(key)?.into();
        let resolve = cx.new_function(name!("resolve"), 1, resolve_for_meta, &[referrer]);
        meta.put(cx, name!("resolve"), resolve, Attributes::PLAIN);
        let url = if key.starts_with("file:") { key.into() } else { file_url(&path) };
        put_text(cx, meta, "url", &url)
    }
}

fn resolve_for_meta(cx: &mut Context, args: Args) -> Result<Local> {
    let specifier = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    let referrer = args.captured(cx, 0).to_string(cx)?.to_utf8(cx);
    let url = match resolve::as_url(&specifier, &location(cx, &referrer)) {
        Some(url) => url.into(),
        None => {
            Loader.resolve(cx, &ImportRequest { specifier, referrer, attributes: Vec::new() })?
        }
    };
    Ok(cx.new_string(url)?.into())
}

fn check_type(cx: &Context, file: &File, key: &str, wanted: Option<&str>) -> Result<()> {
    let (code, message) = match (wanted, file.is_json()) {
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

fn load_builtin(cx: &mut Context, key: &str) -> Result<ModuleSource> {
    let exports = node::exports(cx, key)?;
    let mut names = Vec::new();
    for key in exports.own_keys(cx)? {
        if key.as_symbol().is_none() && exports.has_enumerable_property(cx, key)? {
            names.push(key.describe(cx));
        }
    }
    let key = key.to_owned();
    Ok(wrap(names, false, move |cx| node::exports(cx, &key).map(Local::from)))
}

/// A module whose default export is what `evaluate` gives, and whose others are its properties.
fn wrap(
    mut names: Vec<String>,
    is_commonjs: bool,
    evaluate: impl FnOnce(&mut Context) -> Result<Local> + 'static,
) -> ModuleSource {
    let whole = if is_commonjs { &["default", WHOLE_EXPORTS][..] } else { &["default"] };
    names.retain(|name| !whole.contains(&name.as_str()));
    let export_names = names.iter().cloned().chain(whole.iter().map(|&it| it.into())).collect();
    let body = Box::new(move |cx: &mut Context, module: ModuleRecord| {
        let exports = evaluate(cx)?;
        whole.iter().for_each(|name| module.set_export(cx, name, exports));
        let Some(exports) = exports.as_object() else { return Ok(()) };
        for name in names.iter().map(String::as_str) {
            if exports.has_own_property(cx, name)? {
                // A getter that throws spoils only its own export.
                let value = exports.get(cx, name);
                module.set_export(cx, name, cx.outcome(value)?.unwrap_or(Local::UNDEFINED));
            }
        }
        Ok(())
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
