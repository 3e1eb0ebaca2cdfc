//! `import()` and `import.meta`.

use super::loader::Modules;
use super::{ImportRequest, ImportSite, ModuleRecord, field};
use crate::runtime::{Attributes, Context, ErrorKind, Local, Outcome, Promise, Result, name};

impl Context {
    /// `module` is the record of the importing code, or `undefined` in a script.
    ///
    /// <https://tc39.es/ecma262/#sec-evaluate-import-call>
    pub fn import_dynamically(
        &mut self,
        module: Local,
        source_name: &str,
        specifier: Local,
        options: Local,
    ) -> Result<Local> {
        let record = module.defined().map(ModuleRecord::from_stored);
        let referrer = record.map_or(source_name, |record| record.key(self)).to_owned();
        // The host may import with no script running.
        let site = self.machine().frames().next().map_or(Local::UNDEFINED, |frame| {
            let function = &frame.code.function;
            let site = ImportSite(function.source.clone(), function.locations.at(frame.offset()));
            self.new_stateful(None, site, []).into()
        });
        let promise = Promise::attempt(self, |cx, promise| {
            let request = read_request(cx, referrer, specifier, options)?;
            let request = cx.new_stateful(None, request, []).into();
            // In a job, so that the module never runs in the middle of its importer.
            cx.enqueue(load, Ok(Local::UNDEFINED), [promise.into(), request, site]);
            Ok(())
        });
        promise.map(Local::from)
    }

    /// What `import()` gives in code that was compiled with no way to load modules.
    pub fn refuse_import(&mut self, code: &str) -> Result<Local> {
        let message = "This code was compiled without a loader, and cannot use import()";
        let (error, promise) = (self.new_error(ErrorKind::TypeError, message), Promise::new(self));
        error.put(self, name!("code"), self.new_string(code)?, Attributes::PLAIN);
        promise.reject(self, error);
        Ok(promise.into())
    }

    /// <https://tc39.es/ecma262/#sec-meta-properties-runtime-semantics-evaluation>
    pub fn import_meta(&mut self, module: Local) -> Result<Local> {
        let module = ModuleRecord::from_stored(module);
        if let Some(meta) = module.0.field(self, field::META).defined() {
            return Ok(meta);
        }
        let meta = self.new_object_inheriting(None);
        let loader = self.extension::<Modules>().loader.borrow().clone();
        if let Some(loader) = loader {
            let key = module.key(self).to_owned();
            loader.fill_import_meta(self, &key, meta)?;
        }
        module.0.set_field(self, field::META, meta);
        Ok(meta.into())
    }
}

fn read_request(
    cx: &mut Context,
    referrer: String,
    specifier: Local,
    options: Local,
) -> Result<ImportRequest> {
    let specifier = specifier.to_string(cx)?.to_utf8(cx);
    Ok(ImportRequest { specifier, referrer, attributes: read_attributes(cx, options)? })
}

fn read_attributes(cx: &mut Context, options: Local) -> Result<Vec<(String, String)>> {
    if options.is_undefined() {
        return Ok(Vec::new());
    }
    let options = options.require_object(cx, "The second argument of import()")?;
    let Some(object) = options.get(cx, name!("with"))?.defined() else { return Ok(Vec::new()) };
    let object = object.require_object(cx, "The 'with' option")?;
    let mut entries = Vec::new();
    for key in object.own_keys(cx)? {
        if key.as_symbol().is_none() && object.has_enumerable_property(cx, key)? {
            entries.push((key, object.get(cx, key)?));
        }
    }
    let mut attributes = Vec::new();
    for (key, value) in entries {
        let Some(value) = value.as_string() else {
            return Err(cx.type_error("Import attribute value must be a string"));
        };
        // The copies are outside the heap, so only the one supported attribute keeps its value.
        let value = if key.is(cx, name!("type")) { value.to_utf8(cx) } else { String::new() };
        attributes.push((key.describe(cx), value));
    }
    attributes.sort();
    Ok(attributes)
}

fn load(cx: &mut Context, _: Outcome, [promise, request, site]: [Local; 3]) -> Result<()> {
    let request = request.as_object().expect("a request was kept");
    let request = request.state::<ImportRequest>(cx).clone();
    let attempt = cx.load_module(&request).and_then(|module| {
        module.evaluate(cx)?.subscribe(cx, deliver, [promise, module.into(), Local::UNDEFINED]);
        Ok(())
    });
    if let Some(site) = site.as_object().filter(|_| attempt.is_err()) {
        cx.blame_import(site.state::<ImportSite>(cx).clone());
    }
    Promise::from_stored(promise).reject_if_thrown(cx, attempt)
}

fn deliver(cx: &mut Context, outcome: Outcome, [promise, module, _]: [Local; 3]) -> Result<()> {
    let outcome = match outcome {
        Ok(_) => Ok(ModuleRecord::from_stored(module).namespace(cx)?.into()),
        failure => failure,
    };
    Promise::from_stored(promise).settle(cx, outcome)
}
