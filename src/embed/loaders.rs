//! A context's loaders as the one that the runtime takes: the host's in order, and then Node's way.

use super::exception::{Attempt, guard};
use super::loan::lend;
use super::{Engine, Error, ErrorKind, Module, ModuleLoader};
use crate::builtins::json;
use crate::bytecode::{Location, Source};
use crate::compiler::SyntaxError;
use crate::runtime::{self, ImportRequest, Local, ModuleRecord, ModuleSource};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

struct Chain {
    loaders: Vec<Rc<dyn ModuleLoader>>,
    /// What the builder's other options give: `node:` modules, and perhaps files.
    builtin: Option<Rc<dyn runtime::ModuleLoader>>,
    has_files: bool,
    /// Only loading a module tells which loader has it, so resolving does that, and leaves it here.
    found: RefCell<Option<(String, Module)>>,
}

pub(super) fn install(engine: &Engine, loaders: Vec<Rc<dyn ModuleLoader>>, has_files: bool) {
    let (builtin, found) = (engine.module_loader(), RefCell::default());
    engine.set_module_loader(Rc::new(Chain { loaders, builtin, has_files, found }));
}

impl Chain {
    /// The module's name, if one of the host's loaders has it, or else the most telling refusal.
    fn ask_loaders(&self, engine: &mut Engine, request: &ImportRequest) -> Result<String, Error> {
        let mut refusals = Vec::new();
        for loader in &self.loaders {
            let answer = loader.resolve(&request.specifier, &request.referrer).and_then(|name| {
                if !engine.is_module_loaded(&name, request) {
                    let module = lend(engine, |cx| loader.load(cx, &name))?;
                    self.found.replace(Some((name.clone(), module)));
                }
                Ok(name)
            });
            match answer {
                Err(refusal) if refusal.kind() == ErrorKind::Host => refusals.push(refusal),
                answer => return answer,
            }
        }
        let refusal = refusals.into_iter().min_by_key(|refusal| refusal.0.is_missing_module);
        Err(refusal.expect("a chain has a loader"))
    }

    /// Node's way, if it could know this specifier or this key.
    fn builtin_for(&self, name: &str) -> Option<&Rc<dyn runtime::ModuleLoader>> {
        #[cfg(feature = "host")]
        let is_known = self.has_files || crate::host::builtin_name(name).is_some();
        #[cfg(not(feature = "host"))]
        let is_known = self.has_files || name.starts_with("node:");
        self.builtin.as_ref().filter(|_| is_known)
    }
}

impl runtime::ModuleLoader for Chain {
    fn resolve(&self, engine: &mut Engine, request: &ImportRequest) -> runtime::Result<String> {
        self.found.take();
        let builtin = self.builtin_for(&request.specifier);
        // A loader that answers to any name must not come between Node's files, or take its modules.
        let is_nodes_own = request.specifier.starts_with("file:") || is_available(engine, request);
        if let Some(builtin) = builtin.filter(|_| is_nodes_own) {
            return builtin.resolve(engine, request);
        }
        guard(engine, |engine| match (self.ask_loaders(engine, request), builtin) {
            (Err(refusal), Some(builtin)) if refusal.kind() == ErrorKind::Host => {
                match builtin.resolve(engine, request) {
                    Err(thrown) if !refusal.0.is_missing_module => {
                        engine.catch(thrown)?;
                        Err(refusal.into())
                    }
                    answer => Ok(answer?),
                }
            }
            (answer, _) => Ok(answer?),
        })
    }

    fn load(
        &self,
        engine: &mut Engine,
        key: &str,
        request: &ImportRequest,
    ) -> runtime::Result<ModuleSource> {
        let found = self.found.take().filter(|(name, _)| name == key);
        if let Some(builtin) = self.builtin.as_ref().filter(|_| found.is_none()) {
            return builtin.load(engine, key, request);
        }
        guard(engine, |engine| {
            let (_, module) = found.ok_or_else(|| Error::module_not_found(key))?;
            // An import that asks for data must never get code.
            let is_json = matches!(module, Module::Json(_));
            if let Some(wanted) = request.attribute("type").filter(|&it| it != "json" || !is_json) {
                Err(engine.type_error(format!("Module \"{key}\" is not of type \"{wanted}\"")))?;
            }
            module_source(engine, key, module)
        })
    }

    fn fill_import_meta(
        &self,
        engine: &mut Engine,
        key: &str,
        meta: runtime::Object,
    ) -> runtime::Result<()> {
        let builtin = self.builtin_for(key).filter(|_| key.starts_with("file:"));
        builtin.map_or(Ok(()), |builtin| builtin.fill_import_meta(engine, key, meta))
    }
}

/// Whether the request is for a `node:` module, by that prefix, that this context has.
#[cfg(feature = "host")]
fn is_available(engine: &Engine, request: &ImportRequest) -> bool {
    request.specifier.starts_with("node:") && crate::host::is_available(engine, &request.specifier)
}

#[cfg(not(feature = "host"))]
fn is_available(_: &Engine, _: &ImportRequest) -> bool {
    false
}

fn module_source(engine: &mut Engine, key: &str, module: Module) -> Attempt<ModuleSource> {
    let code = |text| ModuleSource::Text(Arc::new(Source::new(key, text)));
    Ok(match module {
        Module::JavaScript(text) => code(text),
        Module::TypeScript(text) => code(engine.without_types(Source::new(key, text))?),
        Module::Compiled(module) => ModuleSource::Compiled(module.0),
        Module::Json(text) => {
            ModuleSource::Value(parse_json(engine, key, text.trim_start_matches('\u{FEFF}'))?)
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

/// A fault is a syntax error at its place in the text.
fn parse_json(engine: &Engine, name: &str, text: &str) -> runtime::Result<Local> {
    json::parse_text(engine, engine.new_string(text)?.text(engine)).or_else(|thrown| {
        let error = Error::of_value(engine, engine.catch(thrown)?);
        if error.name() != "SyntaxError" {
            return Err(engine.throw(error.to_exception(engine)));
        }
        let offsets =
            text.char_indices().flat_map(|(at, it)| std::iter::repeat_n(at, it.len_utf16()));
        let point =
            offsets.into_iter().nth(json::latest_fault(engine)).unwrap_or(text.len()) as u32;
        let fault = SyntaxError::new(error.message(), Location { start: point, end: point, point });
        Err(engine.throw_syntax_error(&Arc::new(Source::new(name, text)), fault))
    })
}
