//! Modules, and the loaders that say where they come from.

use super::event_loop::block_on;
use super::{CompiledModule, Context, Engine, Error, FromJs, Object, Promise, Result};
use crate::bytecode::Source;
use crate::runtime::{self, ImportRequest, Local, ModuleRecord};
use std::collections::HashMap;
use std::path::PathBuf;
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
                ".." => drop(path.pop().ok_or_else(|| Error::module_not_found(specifier))?),
                name => path.push(name),
            }
        }
        Ok(path.join("/"))
    }

    /// The module of a name that [`resolve`](Self::resolve) gave, or else
    /// [`Error::module_not_found`]. After any error of its own making, the next loader is asked.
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
    /// A module that is already compiled.
    Compiled(CompiledModule),
    /// JSON text, whose value is the default export.
    Json(String),
    /// A module made in Rust, which exports the object's properties.
    Exports(Object),
}

impl Module {
    fn by_extension(name: &str, text: String) -> Self {
        match name.rsplit_once('.') {
            Some((_, "json")) => Self::Json(text),
            _ if is_typescript(name) => Self::TypeScript(text),
            _ => Self::JavaScript(text),
        }
    }
}

pub(super) fn is_typescript(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["ts", "mts"].iter().any(|known| extension.eq_ignore_ascii_case(known))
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
pub struct MemoryLoader(HashMap<String, Held>);

#[derive(Clone, Debug)]
enum Held {
    Text(String),
    Compiled(CompiledModule),
}

impl MemoryLoader {
    /// A loader with no modules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a module.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, source: impl Into<String>) -> Self {
        self.0.insert(name.into(), Held::Text(source.into()));
        self
    }

    /// Adds a compiled module, under its own name.
    #[must_use]
    pub fn with_compiled(mut self, module: CompiledModule) -> Self {
        self.0.insert(module.name().into(), Held::Compiled(module));
        self
    }
}

impl ModuleLoader for MemoryLoader {
    fn load(&self, _: &mut Context, name: &str) -> Result<Module> {
        Ok(match self.0.get(name).ok_or_else(|| Error::module_not_found(name))? {
            Held::Text(text) => Module::by_extension(name, text.clone()),
            Held::Compiled(module) => Module::Compiled(module.clone()),
        })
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
        let text = std::fs::read_to_string(path.ok_or_else(|| Error::module_not_found(name))?)
            .map_err(|error| Error::new(format!("Cannot read module '{name}': {error}")))?;
        Ok(Module::by_extension(name, text))
    }
}

/// One module, whose exports Rust code makes.
pub(super) struct RustModule<F> {
    pub name: String,
    pub fill: F,
}

impl<F: Fn(&mut Context, &Object) -> Result<()> + 'static> ModuleLoader for RustModule<F> {
    fn load(&self, cx: &mut Context, name: &str) -> Result<Module> {
        if name != self.name {
            return Err(Error::module_not_found(name));
        }
        let exports = Object::new(cx)?;
        (self.fill)(cx, &exports).map(|()| Module::Exports(exports))
    }
}

impl Context {
    /// Loads and runs a module, [waits](crate::Promise::wait) for any top-level `await`, and
    /// converts its namespace.
    pub fn import<T: FromJs>(&mut self, specifier: &str) -> Result<T> {
        self.wait_for_module(|engine| load(engine, specifier))
    }

    /// [`import`](Self::import) as a future, for any executor.
    pub async fn import_async<T: FromJs>(&mut self, specifier: &str) -> Result<T> {
        self.await_module(|engine| load(engine, specifier)).await
    }

    /// [`import`](Self::import) for a module's source. Its own imports are relative to `name`, and
    /// it is TypeScript if that ends in `.ts` or `.mts`. Nothing else can import it, so it is freed
    /// with the last of its exports.
    pub fn eval_module<T: FromJs>(&mut self, name: &str, source: &str) -> Result<T> {
        self.wait_for_module(|engine| parse(engine, name, source))
    }

    /// [`eval_module`](Self::eval_module) as a future, for any executor.
    pub async fn eval_module_async<T: FromJs>(&mut self, name: &str, source: &str) -> Result<T> {
        self.await_module(|engine| parse(engine, name, source)).await
    }

    /// [`eval_module`](Self::eval_module) for a module that is already compiled.
    pub fn run_module<T: FromJs>(&mut self, module: &CompiledModule) -> Result<T> {
        let (name, code) = (module.name().into(), module.0.clone());
        self.wait_for_module(|engine| Ok(ModuleRecord::from_code(engine, name, code)))
    }

    /// Forgets the modules whose names are chosen, so that the next import loads each afresh. The old
    /// ones are freed once nothing uses them. A file's name is its path, from the module folder if it
    /// lies there.
    pub fn unload_modules(&mut self, is_chosen: impl Fn(&str) -> bool) -> Result<()> {
        self.enter(|engine| {
            #[cfg(feature = "host")]
            if super::host::is_installed(engine) {
                return Ok(crate::host::forget_files(engine, &is_chosen)?);
            }
            engine.forget_modules(is_chosen);
            Ok(())
        })
    }

    fn wait_for_module<T: FromJs>(&mut self, load: impl Load) -> Result<T> {
        self.require_outermost()?;
        self.execute(|engine| {
            let module = load(engine)?;
            let evaluation = module.evaluate(engine)?;
            block_on(engine, evaluation)?;
            Ok(Local::from(module.namespace(engine)?))
        })
    }

    async fn await_module<T: FromJs>(&mut self, load: impl Load) -> Result<T> {
        self.require_outermost()?;
        let mut budget = self.full_budget();
        let (evaluation, namespace) = self.enter_with(budget, |engine| {
            let module = load(engine)?;
            let (evaluation, namespace) = (module.evaluate(engine)?, module.namespace(engine)?);
            budget.spend(engine);
            Ok((Promise::of(engine, evaluation), Object::of(engine, namespace)))
        })?;
        self.settle::<()>(&evaluation, budget).await?;
        namespace.to(self)
    }
}

trait Load: FnOnce(&mut Engine) -> runtime::Result<ModuleRecord> {}

impl<F: FnOnce(&mut Engine) -> runtime::Result<ModuleRecord>> Load for F {}

fn load(engine: &mut Engine, specifier: &str) -> runtime::Result<ModuleRecord> {
    engine.load_module(&ImportRequest { specifier: specifier.into(), ..Default::default() })
}

fn parse(engine: &mut Engine, name: &str, source: &str) -> runtime::Result<ModuleRecord> {
    let mut source = Source::new(name, source);
    if is_typescript(name) {
        source = Source::new(name, engine.without_types(source)?);
    }
    ModuleRecord::parse(engine, Arc::new(source))
}
