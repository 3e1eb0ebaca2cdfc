//! Scripts and modules that are compiled once, for any number of contexts and threads.

use super::saved::{self, Kind, Trust};
use super::{Context, Module, ModuleLoader, Result};
use crate::bytecode::{self, Function, Source};
use crate::compiler::saved::Unit;
use crate::compiler::typescript;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Compiled code. It is `Send` and `Sync`, cheap to clone, and belongs to no context.
///
/// ```
/// let script = joke::Script::compile("answer.js", "6 * 7")?;
/// let worker = std::thread::spawn(move || joke::Context::new().run::<i32>(&script));
/// assert_eq!(worker.join().unwrap()?, 42);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone)]
pub struct Script(pub(super) Arc<Function>);

impl Script {
    /// Compiles a classic script. Errors and stack traces call it by `name`, and it is TypeScript if
    /// that ends in `.ts`.
    pub fn compile(name: &str, source: &str) -> Result<Self> {
        saved::compile(Kind::Script, name, source).map(Self::of)
    }

    /// The code with its source, to be stored. Every later release of joke can load it.
    ///
    /// ```
    /// let bytes = joke::Script::compile("answer.js", "6 * 7")?.to_bytes();
    /// let script = joke::Script::from_trusted_bytes(&bytes)?;
    /// assert_eq!(joke::Context::new().run::<i32>(&script)?, 42);
    /// assert!(joke::Script::from_trusted_bytes(&bytes[..bytes.len() - 1]).is_err());
    /// # Ok::<(), joke::Error>(())
    /// ```
    pub fn to_bytes(&self) -> Vec<u8> {
        saved::to_bytes(Kind::Script, &Unit::Function(self.0.clone()))
    }

    /// Loads what [`to_bytes`](Self::to_bytes) gave, without compiling if this build of joke saved it.
    /// Damaged bytes are an error.
    ///
    /// **Trust these bytes as you would a native library.** Bytes that were forged, checksum and all,
    /// can corrupt the process's memory and escape every limit.
    pub fn from_trusted_bytes(bytes: &[u8]) -> Result<Self> {
        saved::from_bytes(Kind::Script, bytes, Trust::Code).map(Self::of)
    }

    /// Loads what [`to_bytes`](Self::to_bytes) gave by compiling its source again. This is as safe as
    /// [`compile`](Self::compile), whoever made the bytes.
    pub fn from_untrusted_bytes(bytes: &[u8]) -> Result<Self> {
        saved::from_bytes(Kind::Script, bytes, Trust::OnlySource).map(Self::of)
    }

    fn of(unit: Unit) -> Self {
        let Unit::Function(function) = unit else { unreachable!("a script was asked for") };
        Self(function)
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Script").field(&self.0.source.name).finish()
    }
}

/// A module as [`Script`] is a script. Each context that imports it gets an instance of its own.
///
/// ```
/// let module = joke::CompiledModule::compile("half.ts", "export const half = (x: number) => x / 2")?;
/// let loader = joke::MemoryLoader::new().with_compiled(module);
/// let mut cx = joke::Context::builder().module_loader(loader).build();
/// let exports: joke::Object = cx.import("half.ts")?;
/// assert_eq!(exports.call_method::<f64>(&mut cx, "half", (3,))?, 1.5);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone)]
pub struct CompiledModule(pub(super) Arc<bytecode::Module>);

impl CompiledModule {
    /// Compiles a module, but not those that it imports. It is TypeScript if `name` ends in `.ts` or
    /// `.mts`.
    pub fn compile(name: &str, source: &str) -> Result<Self> {
        saved::compile(Kind::Module, name, source).map(Self::of)
    }

    /// The name that it was compiled under.
    pub fn name(&self) -> &str {
        &self.0.body.source.name
    }

    /// As [`Script::to_bytes`].
    pub fn to_bytes(&self) -> Vec<u8> {
        saved::to_bytes(Kind::Module, &Unit::Module(self.0.clone()))
    }

    /// As [`Script::from_trusted_bytes`]: **trust these bytes as you would a native library.**
    pub fn from_trusted_bytes(bytes: &[u8]) -> Result<Self> {
        saved::from_bytes(Kind::Module, bytes, Trust::Code).map(Self::of)
    }

    /// As [`Script::from_untrusted_bytes`].
    pub fn from_untrusted_bytes(bytes: &[u8]) -> Result<Self> {
        saved::from_bytes(Kind::Module, bytes, Trust::OnlySource).map(Self::of)
    }

    fn of(unit: Unit) -> Self {
        let Unit::Module(module) = unit else { unreachable!("a module was asked for") };
        Self(module)
    }
}

impl fmt::Debug for CompiledModule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("CompiledModule").field(&self.name()).finish()
    }
}

/// Loads and compiles each of another loader's modules once, for all the contexts that have a clone of
/// this. They may be on any threads, if that loader is `Send` and `Sync`.
///
/// ```
/// let files = joke::MemoryLoader::new().with("count.js", "let n = 0; export const next = () => ++n");
/// let shared = joke::SharedLoader::new(files);
/// for _ in 0..2 {
///     let mut cx = joke::Context::builder().module_loader(shared.clone()).build();
///     let exports: joke::Object = cx.import("count.js")?;
///     assert_eq!(exports.call_method::<i32>(&mut cx, "next", ())?, 1);
/// }
/// assert_eq!(shared.modules().len(), 1);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Debug)]
pub struct SharedLoader<L>(Arc<(L, Mutex<BTreeMap<String, CompiledModule>>)>);

impl<L> Clone for SharedLoader<L> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<L> SharedLoader<L> {
    /// `loader` must give every context the same source for a name.
    pub fn new(loader: L) -> Self {
        Self(Arc::new((loader, Mutex::default())))
    }

    /// The modules that have been compiled so far, in order of name.
    pub fn modules(&self) -> Vec<CompiledModule> {
        self.compiled().values().cloned().collect()
    }

    /// Has the modules whose names are chosen loaded afresh, by the next context that lacks them.
    pub fn forget(&self, is_chosen: impl Fn(&str) -> bool) {
        self.compiled().retain(|name, _| !is_chosen(name));
    }

    fn compiled(&self) -> MutexGuard<'_, BTreeMap<String, CompiledModule>> {
        self.0.1.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<L: ModuleLoader> ModuleLoader for SharedLoader<L> {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        self.0.0.resolve(specifier, referrer)
    }

    fn load(&self, cx: &mut Context, name: &str) -> Result<Module> {
        if let Some(known) = self.compiled().get(name) {
            return Ok(Module::Compiled(known.clone()));
        }
        let module = self.0.0.load(cx, name)?;
        let text = match &module {
            Module::JavaScript(text) => Some(text.clone()),
            Module::TypeScript(text) => typescript::to_javascript(&Source::new(name, text)).ok(),
            _ => None,
        };
        let compile =
            |text| saved::compile_javascript(Kind::Module, Source::new(name, text).into());
        // The context reports a syntax error, as it would without this loader.
        let Some(Ok(unit)) = text.map(compile) else { return Ok(module) };
        let mut compiled = self.compiled();
        Ok(Module::Compiled(
            compiled.entry(name.into()).or_insert(CompiledModule::of(unit)).clone(),
        ))
    }
}
