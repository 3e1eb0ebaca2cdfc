//! Modules, and the loaders that say where they come from.

use super::entry::lend;
use super::exception::{Attempt, guard};
use super::promise::block_on;
use super::{Context, Engine, Error, FromJs, Object, Result};
use crate::builtins::json;
use crate::bytecode::Source;
use crate::runtime::{self, ImportRequest, Local, ModuleRecord, ModuleSource};
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

/// Where a context's modules come from. Each is loaded once, however often it is imported.
pub trait ModuleLoader: 'static {
    /// The name of the module that `specifier` means in the module or script named `referrer`.
    ///
    /// By default `./` and `../` are relative to the referrer, with names as paths of `/`, and
    /// any other specifier is a name as it stands.
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        if !specifier.starts_with("./") && !specifier.starts_with("../") {
            return Ok(specifier.into());
        }
        let mut path: Vec<&str> = referrer.split('/').collect();
        path.pop();
        for segment in specifier.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
            match segment {
                ".." => drop(path.pop().ok_or_else(|| not_found(specifier))?),
                name => path.push(name),
            }
        }
        Ok(path.join("/"))
    }

    /// The module of a name that [`resolve`](Self::resolve) gave.
    fn load(&self, cx: &mut Context, name: &str) -> Result<Module>;
}

/// What a [`ModuleLoader`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Module {
    /// The source of an ECMAScript module.
    JavaScript(String),
    /// The same with types, which are ignored.
    TypeScript(String),
    /// JSON text, whose value is the default export.
    Json(String),
    /// A module made in Rust, which exports the object's properties.
    Exports(Object),
}

impl Module {
    fn by_extension(name: &str, text: String) -> Self {
        match name.rsplit_once('.') {
            Some((_, "json")) => Self::Json(text),
            Some((_, "ts" | "mts")) => Self::TypeScript(text),
            _ => Self::JavaScript(text),
        }
    }
}

fn not_found(name: &str) -> Error {
    Error::new(format!("Cannot find module '{name}'"))
}

/// Modules held in memory. A name's extension says whether it is JSON or TypeScript.
///
/// ```
/// let loader = joke::MemoryLoader::new()
///     .with("lib/area.js", "import { pi } from './pi.js'; export const area = r => pi * r * r;")
///     .with("lib/pi.js", "export const pi = 3;");
/// let mut cx = joke::Context::builder().module_loader(loader).build();
/// let exports: joke::Object = cx.import("lib/area.js")?;
/// assert_eq!(exports.call_method::<f64>(&mut cx, "area", (2,))?, 12.0);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryLoader(HashMap<String, String>);

impl MemoryLoader {
    /// A loader with no modules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a module.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, source: impl Into<String>) -> Self {
        self.0.insert(name.into(), source.into());
        self
    }
}

impl ModuleLoader for MemoryLoader {
    fn load(&self, _: &mut Context, name: &str) -> Result<Module> {
        let text = self.0.get(name).ok_or_else(|| not_found(name))?;
        Ok(Module::by_extension(name, text.clone()))
    }
}

/// The UTF-8 files under one folder, named by their paths from it. Neither `..` nor a symbolic
/// link leads out of the folder, and scripts never learn where it is.
#[derive(Clone, Debug)]
pub struct FileLoader(PathBuf);

impl FileLoader {
    /// A loader for a folder, which must exist.
    pub fn new(root: impl AsRef<std::path::Path>) -> Result<Self> {
        Ok(Self(root.as_ref().canonicalize()?))
    }
}

impl ModuleLoader for FileLoader {
    fn load(&self, _: &mut Context, name: &str) -> Result<Module> {
        // Through the root's own path, a script could confirm a guess at it.
        let is_plain = std::path::Path::new(name)
            .components()
            .all(|component| matches!(component, std::path::Component::Normal(_)));
        let path = is_plain.then(|| self.0.join(name).canonicalize().ok()).flatten();
        let path = path.filter(|path| path.starts_with(&self.0) && path.is_file());
        let text = std::fs::read_to_string(path.ok_or_else(|| not_found(name))?)
            .map_err(|error| Error::new(format!("Cannot read module '{name}': {error}")))?;
        Ok(Module::by_extension(name, text))
    }
}

/// The host's loader as the runtime takes one.
struct Adapter(Rc<dyn ModuleLoader>);

pub(super) fn install(engine: &Engine, loader: Rc<dyn ModuleLoader>) {
    engine.set_module_loader(Rc::new(Adapter(loader)));
}

impl runtime::ModuleLoader for Adapter {
    fn resolve(&self, engine: &mut Engine, request: &ImportRequest) -> runtime::Result<String> {
        guard(engine, |_| Ok(self.0.resolve(&request.specifier, &request.referrer)?))
    }

    fn load(
        &self,
        engine: &mut Engine,
        key: &str,
        request: &ImportRequest,
    ) -> runtime::Result<ModuleSource> {
        guard(engine, |engine| {
            let module = lend(engine, |cx| self.0.load(cx, key))?;
            // An import that asks for data must never get code.
            let is_json = matches!(module, Module::Json(_));
            if let Some(wanted) = request.attribute("type").filter(|&it| it != "json" || !is_json) {
                Err(engine.type_error(format!("Module \"{key}\" is not of type \"{wanted}\"")))?;
            }
            module_source(engine, key, module)
        })
    }
}

fn module_source(engine: &mut Engine, key: &str, module: Module) -> Attempt<ModuleSource> {
    let code = |text| ModuleSource::Text(Arc::new(Source::new(key, text)));
    Ok(match module {
        Module::JavaScript(text) => code(text),
        Module::TypeScript(text) => code(engine.without_types(Source::new(key, text))?),
        Module::Json(text) => {
            let text = engine.new_string(text.trim_start_matches('\u{FEFF}'))?;
            ModuleSource::Value(json::parse_text(engine, text.text(engine))?)
        }
        Module::Exports(object) => {
            let export_names = lend(engine, |cx| object.keys(cx))?;
            let (names, exports) = (export_names.clone(), engine.persist(object.local(engine)?));
            let body = Box::new(move |engine: &mut Engine, module: ModuleRecord| {
                names.iter().try_for_each(|name| {
                    let value = engine.persisted(&exports).get(engine, name.as_str())?;
                    module.set_export(engine, name, value);
                    Ok(())
                })
            });
            ModuleSource::Synthetic { export_names, body }
        }
    })
}

impl Context {
    /// Loads and runs a module, [waits](crate::Promise::wait) for any top-level `await`, and
    /// converts its namespace. To wait without blocking, evaluate `import(…)` to a promise.
    pub fn import<T: FromJs>(&mut self, specifier: &str) -> Result<T> {
        let request = ImportRequest { specifier: specifier.into(), ..Default::default() };
        self.run_module(|engine| engine.load_module(&request))
    }

    /// [`import`](Self::import) for a module's source. Its own imports are relative to `name`.
    pub fn eval_module<T: FromJs>(&mut self, name: &str, source: &str) -> Result<T> {
        let source = Arc::new(Source::new(name, source));
        self.run_module(|engine| ModuleRecord::parse(engine, source))
    }

    fn run_module<T: FromJs>(
        &mut self,
        load: impl FnOnce(&mut Engine) -> runtime::Result<ModuleRecord>,
    ) -> Result<T> {
        self.require_outermost()?;
        self.execute(|engine| {
            let module = load(engine)?;
            let evaluation = module.evaluate(engine)?;
            block_on(engine, evaluation)?;
            Ok(Local::from(module.namespace(engine)?))
        })
    }
}
