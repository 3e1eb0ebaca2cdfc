//! What the web's classes and the `node:` modules share: reading arguments and showing instances.

use crate::heap::{Heap, ObjectRef, Realm};
use crate::host::errors;
use crate::host::inspect::{self, InspectOptions};
use crate::runtime::*;

/// Makes every member of a table enumerable, as those of web classes and of modules are.
pub const fn enumerable<const COUNT: usize>(mut members: [Member; COUNT]) -> [Member; COUNT] {
    let mut index = 0;
    while index < COUNT {
        members[index] = members[index].enumerable();
        index += 1;
    }
    members
}

/// Converts a value to text, with U+FFFD for each lone surrogate.
pub fn to_text(cx: &mut Context, value: Local) -> Result<String> {
    let string = value.to_string(cx)?;
    cx.work(string.length(cx) / 16)?;
    Ok(string.to_utf8(cx))
}

pub fn to_optional_text(cx: &mut Context, value: Local) -> Result<Option<String>> {
    value.defined().map(|value| to_text(cx, value)).transpose()
}

pub fn new_text(cx: &Context, text: impl AsRef<str>) -> Result<Local> {
    cx.new_string(text.as_ref()).map(Local::from)
}

/// One of the options in an argument that need not be an object.
pub fn option(cx: &mut Context, options: Local, key: &str) -> Result<Local> {
    options.as_object().map_or(Ok(Local::UNDEFINED), |options| options.get(cx, key))
}

pub fn flag(cx: &mut Context, options: Local, key: &str) -> Result<bool> {
    Ok(option(cx, options, key)?.to_boolean(cx))
}

/// Gives a new object plain properties.
pub fn put_all(cx: &Context, object: Object, properties: &[(&str, Local)]) -> Object {
    properties.iter().for_each(|&(key, value)| object.put(cx, key, value, Attributes::PLAIN));
    object
}

pub fn new_record(cx: &Context, properties: &[(&str, Local)]) -> Object {
    put_all(cx, cx.new_object(), properties)
}

/// An object's own enumerable keys, symbols among them.
pub fn enumerable_keys(cx: &mut Context, object: Object) -> Result<Vec<Key>> {
    let mut keys = Vec::new();
    for key in object.own_keys(cx)? {
        if cx.scope(|cx| object.has_enumerable_property(cx, key))? {
            keys.push(key);
        }
    }
    Ok(keys)
}

/// The same for a typed array, without listing its indexes.
pub fn stored_keys(cx: &Context, array: Object) -> Vec<Key> {
    let shape = array.inside(cx).shape();
    let shown = shape.properties().filter(|(_, key, attributes)| {
        attributes.contains(Attributes::ENUMERABLE) && !key.is_private()
    });
    shown.map(|(_, key, _)| cx.root(key)).collect()
}

/// Throws unless there is an argument for each of one or two names.
pub fn require_arguments(cx: &Context, args: Args, names: &[&str]) -> Result<()> {
    if args.len() >= names.len() {
        return Ok(());
    }
    let noun = if names.len() == 1 { "argument" } else { "arguments" };
    let message = format!("The \"{}\" {noun} must be specified", names.join("\" and \""));
    Err(errors::coded(cx, ErrorKind::TypeError, "ERR_MISSING_ARGS", message))
}

/// The prototype for the instance that a constructor is making.
pub fn instance_prototype(
    cx: &mut Context,
    args: Args,
    fallback: &'static Intrinsic,
) -> Result<Object> {
    args.require_new(cx)?.prototype_for_instance(cx, fallback)
}

/// `this`, which must be an instance of the class.
pub fn this_instance<S: State>(cx: &Context, args: Args) -> Result<Object> {
    args.this(cx).as_stateful::<S>(cx).ok_or_else(|| invalid_this(cx, S::NAME))
}

#[cold]
pub fn invalid_this(cx: &Context, class: &str) -> Throw {
    let message = format!("Value of \"this\" must be of type {class}");
    errors::coded(cx, ErrorKind::TypeError, "ERR_INVALID_THIS", message)
}

pub const INSPECTOR_NAME: &str = "[nodejs.util.inspect.custom]";

pub fn illegal_constructor(cx: &mut Context, _: Args) -> Result<Local> {
    Err(errors::coded(cx, ErrorKind::TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor"))
}

/// Gives a prototype the method that `util.inspect` asks to show its instances.
pub fn add_inspector<'gc>(
    heap: &Heap<'gc>,
    realm: Realm<'gc>,
    prototype: ObjectRef<'gc>,
    inspector: &'static Intrinsic,
) {
    let (key, method) = (inspect::custom_symbol(heap), realm.intrinsic(heap, inspector));
    prototype.put_own(heap, key.into(), method.into(), Attributes::HIDDEN);
}

/// The options that an inspector was called with, for showing what its object holds.
pub fn inspector_options(cx: &mut Context, args: Args) -> Result<InspectOptions> {
    let mut options = InspectOptions::default();
    if let Some(given) = args.get(cx, 1).as_object() {
        options.read(cx, given)?;
    }
    options.depth = args.get(cx, 0).as_number().unwrap_or(options.depth);
    Ok(options)
}

pub fn class_name(cx: &mut Context, instance: Local) -> Result<String> {
    let class = instance.get(cx, name!("constructor"))?.as_object();
    Ok(class.and_then(|class| cx.name_of(class.inside(cx))).unwrap_or_default())
}

/// The body of an inspector that shows the name of the class and what some getters give.
pub fn show_properties(cx: &mut Context, args: Args, keys: &[&str]) -> Result<Local> {
    let (this, options) = (args.this(cx), inspector_options(cx, args)?);
    let class = class_name(cx, this)?;
    if options.depth < 0.0 {
        return new_text(cx, format!("[{class}]"));
    }
    let shown = cx.new_object();
    for &key in keys {
        let value = this.get(cx, key)?;
        shown.put(cx, key, value, Attributes::PLAIN);
    }
    let body = inspect::inspect(cx, shown.into(), &options)?;
    new_text(cx, format!("{class} {body}"))
}
