//! Host modules written in JavaScript: the files of `src/host/js`, compiled on first use.
//!
//! They are ES modules in a graph of their own, which no script's `import` can reach. They import
//! one another by relative path, and Rust's [bindings] as `joke:NAME`.

mod bindings;
mod originals;
mod sources;

use crate::bytecode::Source;
use crate::compiler::{self, saved::Unit};
use crate::heap::Persistent;
use crate::host::cache;
use crate::runtime::*;
use foldhash::HashMap;
use std::cell::RefCell;
use std::sync::Arc;

const SCHEME: &str = "joke:";

/// Each module that has been compiled, under its path or the name of its binding.
#[derive(Default)]
struct Graph(RefCell<HashMap<String, Persistent>>);

/// The exports of a file of `src/host/js`, which runs the first time that it is asked for.
pub fn namespace(cx: &mut Context, path: &str) -> Result<Object> {
    let graph = cx.extension::<Graph>();
    if graph.0.borrow().is_empty() {
        originals::install(cx);
    }
    let mut added = Vec::new();
    let exports = cx.scope(|cx| load(cx, path, &mut added)?.evaluate_now(cx));
    if exports.is_err() {
        // Running out of stack or time here must not spoil the module for good.
        graph.0.borrow_mut().retain(|key, _| !added.contains(key));
    }
    exports
}

pub fn export(cx: &mut Context, path: &str, name: &str) -> Result<Local> {
    namespace(cx, path)?.get(cx, name)
}

/// The default export of a file, which is what `require` gives for a `node:` module.
pub fn default_export(cx: &mut Context, path: &str) -> Result<Object> {
    export(cx, path, "default")?.to_object(cx)
}

/// Calls a function that a file exports.
pub fn call(cx: &mut Context, path: &str, name: &str, arguments: &[Local]) -> Result<Local> {
    let function = export(cx, path, name)?;
    cx.call(function, Local::UNDEFINED, arguments)
}

/// A member that stands for an export of the same name, until it is first read or assigned.
macro_rules! lazy_export {
    ($name:literal, $path:literal) => {
        $crate::runtime::accessor(
            $name,
            |cx, args| {
                let value = $crate::host::embedded::export(cx, $path, $name)?;
                $crate::host::embedded::settle(cx, args, $name, value)
            },
            |cx, args| $crate::host::embedded::settle(cx, args, $name, args.get(cx, 0)),
        )
    };
}
pub(super) use lazy_export;

/// Turns the accessor of a [`lazy_export`] into a plain value.
pub(super) fn settle(cx: &mut Context, args: Args, name: &str, value: Local) -> Result<Local> {
    let holder = args.this(cx).as_object().unwrap_or(cx.global());
    let attributes = match holder.has_enumerable_property(cx, name)? {
        true => Attributes::PLAIN,
        false => Attributes::HIDDEN,
    };
    holder.try_define(cx, name, Descriptor::data(value, attributes)).map(|_| value)
}

/// Compiles a module and all that it imports. `added` gets the keys of those that are new.
fn load(cx: &mut Context, key: &str, added: &mut Vec<String>) -> Result<ModuleRecord> {
    let graph = cx.extension::<Graph>();
    if let Some(known) = graph.0.borrow().get(key) {
        return Ok(ModuleRecord::from_stored(cx.persisted(known)));
    }
    let module = match key.strip_prefix(SCHEME) {
        Some(name) => bindings::module(cx, name)?,
        None => compile(cx, key)?,
    };
    graph.0.borrow_mut().insert(key.to_owned(), cx.persist(module));
    added.push(key.to_owned());
    for specifier in module.specifiers(cx) {
        let dependency = load(cx, &resolve(key, &specifier), added)?;
        module.add_dependency(cx, dependency)?;
    }
    Ok(module)
}

fn compile(cx: &mut Context, path: &str) -> Result<ModuleRecord> {
    let Some(text) = sources::text(path) else {
        return Err(cx.type_error(format!("The host has no file {path}")));
    };
    cx.check_stack()?;
    let name = format!("{SCHEME}{path}");
    let source = |text| {
        let mut source = Source::new(&name, text);
        source.is_host = true;
        source.is_builtin_method = originals::is_builtin_method;
        source
    };
    let place = cache::place_of(name.as_ref(), &text, b"host");
    let found = place.and_then(|place| place.find(text.clone(), |text, _| source(text)).ok());
    let code = match found {
        Some(Unit::Module(code)) => code,
        _ => {
            let source = Arc::new(source(text));
            let code = compiler::compile_module(source.clone());
            code.map_err(|error| cx.throw_syntax_error(&source, error))?.into()
        }
    };
    place.inspect(|place| place.record(Unit::Module(code.clone()), false));
    Ok(ModuleRecord::from_code(cx, name, code))
}

fn resolve(importer: &str, specifier: &str) -> String {
    if specifier.starts_with(SCHEME) {
        return specifier.to_owned();
    }
    let mut parts: Vec<_> = importer.split('/').collect();
    parts.pop();
    for part in specifier.split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.join("/")
}
