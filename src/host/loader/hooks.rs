//! `module.registerHooks`: functions of a script's that resolve and load for `import` and `require`.
//!
//! <https://nodejs.org/api/module.html#synchronous-customization-hooks>

use super::commonjs::{call_static, text_property};
use super::packages::Packages;
use super::resolve::{absolute_path, file_url, location, string_array};
use super::search::{IMPORT_CONDITIONS, REQUIRE_CONDITIONS};
use super::{Format, import};
use crate::heap::Persistent;
use crate::host::errors::{self, put_text};
use crate::host::node;
use crate::runtime::*;
use foldhash::HashMap;
use std::cell::RefCell;
use std::path::Path;

#[derive(Default)]
struct Hooks {
    /// Oldest first. Each is an object with `resolve` and `load`.
    registered: RefCell<Vec<Persistent>>,
    /// The format that a `resolve` hook has suggested for a URL.
    hints: RefCell<HashMap<String, String>>,
}

/// A source, and Node's name for its format if that is known.
pub type Loaded = (String, Option<String>);

pub fn has_any(cx: &Context) -> bool {
    !cx.extension::<Hooks>().registered.borrow().is_empty()
}

pub fn format_named(name: &str) -> Option<Format> {
    match name.trim_end_matches("-typescript") {
        "module" => Some(Format::Module),
        "commonjs" => Some(Format::CommonJs),
        _ => None,
    }
}

pub fn register(cx: &mut Context, args: Args) -> Result<Local> {
    cx.ensure_can_compile_strings()?;
    let (given, hooks) = (args.get(cx, 0), cx.new_object());
    for name in ["resolve", "load"] {
        let hook = given.get(cx, name)?;
        if !hook.is_undefined() {
            errors::require_function(cx, &format!("hooks.{name}"), hook)?;
        }
        hooks.put(cx, name, hook, Attributes::ENUMERABLE);
    }
    let deregister = cx.new_function(name!("deregister"), 0, deregister, &[hooks.into()]);
    hooks.put(cx, name!("deregister"), deregister, Attributes::HIDDEN);
    cx.extension::<Hooks>().registered.borrow_mut().push(cx.persist(hooks));
    Ok(hooks.into())
}

fn deregister(cx: &mut Context, args: Args) -> Result<Local> {
    let is_other = |it: &Persistent| !cx.persisted(it).strict_equals(cx, args.captured(cx, 0));
    cx.extension::<Hooks>().registered.borrow_mut().retain(is_other);
    Ok(Local::UNDEFINED)
}

/// Calls the hooks of one kind, newest first. Each may call the next, and `last` is the host's own.
fn run_chain(
    cx: &mut Context,
    kind: &str,
    last: Object,
    subject: &str,
    context: Object,
) -> Result<Local> {
    let hooks = cx.extension::<Hooks>();
    let all: Vec<Local> = hooks.registered.borrow().iter().map(|it| cx.persisted(it)).collect();
    let mut next = cx.new_function(
        name!("next"),
        2,
        call_link,
        &[last.into(), Local::UNDEFINED, context.into()],
    );
    for registered in all {
        if let Some(hook) = registered.get(cx, kind)?.defined() {
            next =
                cx.new_function(name!("next"), 2, call_link, &[hook, next.into(), context.into()]);
        }
    }
    cx.call(next, Local::UNDEFINED, &[cx.new_string(subject)?.into()])
}

/// What a hook passes on is merged into the context that the whole chain shares.
fn call_link(cx: &mut Context, args: Args) -> Result<Local> {
    let [hook, next, context] = [0, 1, 2].map(|index| args.captured(cx, index));
    if let Some((changes, context)) = args.get(cx, 1).as_object().zip(context.as_object()) {
        for key in changes.own_keys(cx)? {
            let value = changes.get(cx, key)?;
            context.set(cx, key, value)?;
        }
    }
    cx.call(hook, Local::UNDEFINED, &[args.get(cx, 0), context, next])
}

fn new_context(
    cx: &Context,
    conditions: &[&str],
    attributes: &[(String, String)],
) -> Result<Object> {
    let (context, object) = (cx.new_object(), cx.new_object_inheriting(None));
    attributes.iter().try_for_each(|(key, value)| put_text(cx, object, key, value))?;
    let conditions = cx.extension::<Packages>().with_chosen(conditions);
    context.put(cx, name!("conditions"), string_array(cx, conditions)?, Attributes::PLAIN);
    context.put(cx, name!("importAttributes"), object, Attributes::PLAIN);
    Ok(context)
}

fn record(cx: &Context, fields: &[(&str, Option<&str>)]) -> Result<Local> {
    let object = cx.new_object();
    for (key, value) in fields {
        value.map_or(Ok(()), |value| put_text(cx, object, key, value))?;
    }
    Ok(object.into())
}

#[cold]
fn bad_result(cx: &Context, kind: &str, property: &str) -> Throw {
    let message =
        format!("Expected a valid \"{property}\" to be returned from the \"{kind}\" hook");
    errors::coded(cx, ErrorKind::TypeError, "ERR_INVALID_RETURN_PROPERTY_VALUE", message)
}

fn resolve_with(
    cx: &mut Context,
    last: Object,
    specifier: &str,
    context: Object,
) -> Result<String> {
    let result = run_chain(cx, "resolve", last, specifier, context)?;
    let url = text_property(cx, result, "url")?.ok_or_else(|| bad_result(cx, "resolve", "url"))?;
    if let Some(format) = text_property(cx, result, "format")? {
        cx.extension::<Hooks>().hints.borrow_mut().insert(url.clone(), format);
    }
    Ok(url)
}

pub fn resolve_imported(cx: &mut Context, request: &ImportRequest) -> Result<String> {
    fn resolve(cx: &mut Context, args: Args) -> Result<Local> {
        let specifier = errors::require_string(cx, "specifier", args.get(cx, 0))?;
        let parent = text_property(cx, args.get(cx, 1), "parentURL")?.unwrap_or_default();
        record(cx, &[("url", Some(&import::resolve_plainly(cx, &specifier, &parent)?))])
    }
    if !has_any(cx) {
        return import::resolve_plainly(cx, &request.specifier, &request.referrer);
    }
    let context = new_context(cx, IMPORT_CONDITIONS, &request.attributes)?;
    put_text(cx, context, "parentURL", &import::url_of(cx, &request.referrer))?;
    resolve_with(cx, cx.new_function(name!(""), 2, resolve, &[]), &request.specifier, context)
}

/// The name of a file, or of one of Node's modules.
pub fn resolve_required(
    cx: &mut Context,
    request: Local,
    parent: Local,
    is_main: Local,
) -> Result<String> {
    fn find(cx: &mut Context, arguments: &[Local]) -> Result<String> {
        Ok(call_static(cx, "_resolveFilename", arguments)?.to_string(cx)?.to_utf8(cx))
    }
    fn resolve(cx: &mut Context, args: Args) -> Result<Local> {
        let name = find(cx, &[args.get(cx, 0), args.captured(cx, 0), args.captured(cx, 1)])?;
        let url = node::builtin_name(&name)
            .map_or_else(|| file_url(name.as_ref()), |it| format!("node:{it}"));
        record(cx, &[("url", Some(&url))])
    }
    if !has_any(cx) {
        return find(cx, &[request, parent, is_main]);
    }
    let context = new_context(cx, REQUIRE_CONDITIONS, &[])?;
    if let Some(file) = text_property(cx, parent, "filename")? {
        put_text(cx, context, "parentURL", &file_url(&location(cx, &file)))?;
    }
    let last = cx.new_function(name!(""), 2, resolve, &[parent, is_main]);
    let specifier = request.to_string(cx)?.to_utf8(cx);
    let url = resolve_with(cx, last, &specifier, context)?;
    Ok(absolute_path(&url).map_or(url, |path| path.to_string_lossy().into()))
}

pub fn load_imported(cx: &mut Context, url: &str, request: &ImportRequest) -> Result<Loaded> {
    if !has_any(cx) {
        return import::load_plainly(cx, url);
    }
    load_with(cx, url, new_context(cx, IMPORT_CONDITIONS, &request.attributes)?)
}

pub fn load_required(cx: &mut Context, path: &Path) -> Result<Loaded> {
    if !has_any(cx) {
        return import::read_file(cx, path);
    }
    load_with(cx, &file_url(path), new_context(cx, REQUIRE_CONDITIONS, &[])?)
}

fn load_with(cx: &mut Context, url: &str, context: Object) -> Result<Loaded> {
    fn load(cx: &mut Context, args: Args) -> Result<Local> {
        let url = errors::require_string(cx, "url", args.get(cx, 0))?;
        let (source, format) = import::load_plainly(cx, &url)?;
        let format = text_property(cx, args.get(cx, 1), "format")?.or(format);
        record(cx, &[("format", format.as_deref()), ("source", Some(&source))])
    }
    let hint = cx.extension::<Hooks>().hints.borrow_mut().remove(url);
    hint.map_or(Ok(()), |format| put_text(cx, context, "format", &format))?;
    let result = run_chain(cx, "load", cx.new_function(name!(""), 2, load, &[]), url, context)?;
    let format = text_property(cx, result, "format")?;
    let source = if result.is_object() { result.get(cx, name!("source"))? } else { result };
    let text = match source.as_string() {
        Some(text) => text.to_utf8(cx),
        None if source.is_nullish() && result.is_object() => import::load_plainly(cx, url)?.0,
        None => match crate::builtins::binary::bytes_of(cx, source) {
            Some(bytes) => super::decode(cx, url, &bytes.to_vec())?,
            None => return Err(bad_result(cx, "load", "source")),
        },
    };
    // The file's name may not say that it has types.
    let is_typed = format.as_ref().is_some_and(|it| it.ends_with("-typescript"));
    let text =
        if is_typed { cx.without_types(crate::bytecode::Source::new(url, text))? } else { text };
    Ok((text, format))
}
