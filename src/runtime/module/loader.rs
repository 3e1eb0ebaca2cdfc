//! The host's part in loading modules, and the table of those that have been loaded.

use super::ModuleRecord;
use crate::bytecode::{self, Location, Source};
use crate::heap::Persistent;
use crate::runtime::{Context, Local, Object, Result, State};
use foldhash::HashMap;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// What an `import` asks for.
#[derive(Clone, Debug, Default)]
pub struct ImportRequest {
    pub specifier: String,
    /// The key of the importing module, or the name of the importing script.
    pub referrer: String,
    /// `with { type: "json" }`, sorted by key.
    pub attributes: Vec<(String, String)>,
}

impl ImportRequest {
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }
}

impl State for ImportRequest {
    const NAME: &'static str = "ImportRequest";
}

/// Evaluates a synthetic module, giving its exports values with [`ModuleRecord::set_export`].
pub type SyntheticBody = Box<dyn FnOnce(&mut Context, ModuleRecord) -> Result<()>>;

pub enum ModuleSource {
    Text(Arc<Source>),
    Compiled(Arc<bytecode::Module>),
    /// A module with only a default export, such as parsed JSON.
    Value(Local),
    /// One that the loader has made itself, and that imports nothing.
    Record(ModuleRecord),
    Synthetic {
        export_names: Vec<String>,
        body: SyntheticBody,
    },
}

/// Where a context's modules come from.
pub trait ModuleLoader {
    /// The key of the module that a request names. Requests with the same key and the same
    /// attributes get the same module.
    fn resolve(&self, cx: &mut Context, request: &ImportRequest) -> Result<String>;

    fn load(&self, cx: &mut Context, key: &str, request: &ImportRequest) -> Result<ModuleSource>;

    fn fill_import_meta(&self, _cx: &mut Context, _key: &str, _meta: Object) -> Result<()> {
        Ok(())
    }
}

type Identity = (String, Vec<(String, String)>);

#[derive(Default)]
pub(super) struct Modules {
    pub(super) loader: RefCell<Option<Rc<dyn ModuleLoader>>>,
    loaded: RefCell<HashMap<Identity, Persistent>>,
    /// The latest exception from loading a module, and the `import` that asked for the module.
    failure: RefCell<Option<(Persistent, ImportSite)>>,
}

/// Where an `import` is written.
#[derive(Clone)]
pub struct ImportSite(pub Arc<Source>, pub Location);

impl State for ImportSite {
    const NAME: &'static str = "ImportSite";
}

impl Context {
    pub fn set_module_loader(&self, loader: Rc<dyn ModuleLoader>) {
        self.extension::<Modules>().loader.replace(Some(loader));
    }

    pub fn module_loader(&self) -> Option<Rc<dyn ModuleLoader>> {
        self.extension::<Modules>().loader.borrow().clone()
    }

    pub fn is_module_loaded(&self, key: &str, request: &ImportRequest) -> bool {
        let identity = (key.to_owned(), request.attributes.clone());
        self.extension::<Modules>().loaded.borrow().contains_key(&identity)
    }

    /// Has the next import of each chosen key load it afresh.
    pub fn forget_modules(&self, mut is_chosen: impl FnMut(&str) -> bool) {
        let modules = self.extension::<Modules>();
        modules.loaded.borrow_mut().retain(|(key, _), _| !is_chosen(key));
        modules.failure.take();
    }

    /// After a stop, these can never finish.
    pub(in crate::runtime) fn forget_unfinished_modules(&self) {
        let height = self.heap().handles.height();
        let has_finished =
            |root: &_| ModuleRecord::from_stored(self.persisted(root)).has_finished(self);
        self.extension::<Modules>().loaded.borrow_mut().retain(|_, root| has_finished(root));
        self.heap().handles.truncate(height);
    }

    /// Notes which `import` the pending exception is about, unless one further in was noted.
    pub(super) fn blame_import(&self, site: ImportSite) {
        let exception = self.root(self.heap().exception.get());
        if exception.is_object() && self.failed_import(exception).is_none() {
            self.extension::<Modules>().failure.replace(Some((self.persist(exception), site)));
        }
    }

    /// The `import` that an exception is about, if it is the latest such.
    pub fn failed_import(&self, exception: Local) -> Option<ImportSite> {
        let modules = self.extension::<Modules>();
        let failure = modules.failure.borrow();
        let (known, site) = failure.as_ref()?;
        self.persisted(known).strict_equals(self, exception).then(|| site.clone())
    }

    /// Finds or loads the module that a request names, but not yet those that it imports.
    pub fn load_module(&mut self, request: &ImportRequest) -> Result<ModuleRecord> {
        let modules = self.extension::<Modules>();
        let Some(loader) = modules.loader.borrow().clone() else {
            let specifier = &request.specifier;
            return Err(
                self.type_error(format!("Cannot import '{specifier}': no module loader is set"))
            );
        };
        if let Some((key, _)) = request.attributes.iter().find(|(key, _)| key != "type") {
            return Err(self.syntax_error(format!("Import attribute \"{key}\" is not supported")));
        }
        let identity = (loader.resolve(self, request)?, request.attributes.clone());
        if let Some(known) = modules.loaded.borrow().get(&identity) {
            return Ok(ModuleRecord::from_stored(self.persisted(known)));
        }
        let source = loader.load(self, &identity.0, request)?;
        let module = source.into_record(self, identity.0.clone())?;
        // The loader may have run a script that loaded the same module first.
        let mut loaded = modules.loaded.borrow_mut();
        let root = loaded.entry(identity).or_insert_with(|| self.persist(module));
        Ok(ModuleRecord::from_stored(self.persisted(root)))
    }
}

impl ModuleRecord {
    /// Has imports without attributes that resolve to this module's key find it.
    pub fn register(self, cx: &Context) {
        let identity = (self.key(cx).to_owned(), Vec::new());
        cx.extension::<Modules>().loaded.borrow_mut().insert(identity, cx.persist(self));
    }
}

impl ModuleSource {
    fn into_record(self, cx: &mut Context, key: String) -> Result<ModuleRecord> {
        Ok(match self {
            Self::Text(source) => ModuleRecord::compile(cx, key, source)?,
            Self::Compiled(code) => ModuleRecord::from_code(cx, key, code),
            Self::Value(value) => {
                let module = ModuleRecord::synthetic(cx, key, &["default"], None);
                module.set_export(cx, "default", value);
                module
            }
            Self::Record(module) => module,
            Self::Synthetic { export_names, body } => {
                let names: Vec<_> = export_names.iter().map(String::as_str).collect();
                ModuleRecord::synthetic(cx, key, &names, Some(body))
            }
        })
    }
}
