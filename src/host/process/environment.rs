//! `process.env`: a copy of the environment that holds only strings.
//!
//! It is a proxy, which the console, `util.types` and `structuredClone` take for a plain object.

use crate::builtins::date::set_time_zone;
use crate::heap::{ObjectRef, ProxyData, State};
use crate::host::errors::{self, put_text};
use crate::runtime::*;

const TIME_ZONE: &str = "TZ";

static TRAPS: Intrinsic = Intrinsic::object(&[
    method("defineProperty", 3, define_variable),
    method("deleteProperty", 2, delete_variable),
])
.without_prototype()
.with(if cfg!(windows) { &[CASELESS_TRAPS] } else { &[] });

/// On Windows, `PATH` and `Path` are one variable.
const CASELESS_TRAPS: &[Member] = &[
    method("get", 3, |cx, args| {
        find(cx, args).and_then(|(variables, name)| variables.get(cx, name))
    }),
    method("has", 2, |cx, args| {
        let (variables, name) = find(cx, args)?;
        variables.has_property(cx, name).map(Local::from)
    }),
];

/// A trap's object, and its key as that spells it.
fn find(cx: &mut Context, args: Args) -> Result<(Object, Key)> {
    let (variables, key) = (args.get(cx, 0).to_object(cx)?, args.get(cx, 1).to_property_key(cx)?);
    let Some(name) = key.as_name().filter(|_| cfg!(windows)) else { return Ok((variables, key)) };
    let (name, known) = (name.to_utf8(cx), variables.own_keys(cx)?);
    let is_alike = |other: &Key| other.describe(cx).eq_ignore_ascii_case(&name);
    Ok((variables, known.into_iter().find(is_alike).unwrap_or(key)))
}

/// Marks the proxy's handler.
struct Handler;

impl State for Handler {
    const NAME: &'static str = "Handler";
}

pub(super) fn create(cx: &Context) -> Result<Object> {
    let variables = cx.new_object();
    // Windows keeps each drive's directory under a name such as `=C:`.
    for (name, value) in std::env::vars_os().filter(|it| !it.0.as_encoded_bytes().starts_with(b"="))
    {
        put_text(cx, variables, &name.to_string_lossy(), &value.to_string_lossy())?;
    }
    Ok(cx.new_proxy(variables, cx.new_stateful(cx.intrinsic(&TRAPS), Handler, [])))
}

/// The plain object behind `process.env`, or any other object as it is.
pub fn undisguised(object: ObjectRef<'_>) -> ObjectRef<'_> {
    match object.payload::<ProxyData<'_>>().and_then(|proxy| proxy.parts()) {
        Some((variables, handler)) if handler.state::<Handler>().is_some() => variables,
        _ => object,
    }
}

/// Assignments end here too.
fn define_variable(cx: &mut Context, args: Args) -> Result<Local> {
    let (variables, key) = find(cx, args)?;
    let name = key.to_value(cx).to_string(cx)?;
    let descriptor = Descriptor::from_value(cx, args.get(cx, 2))?;
    let flags = [descriptor.writable, descriptor.enumerable, descriptor.configurable];
    let Some(value) = descriptor.value.filter(|_| !flags.contains(&Some(false))) else {
        let message = "'process.env' takes only plain values that can be changed";
        let code = "ERR_INVALID_OBJECT_DEFINE_PROPERTY";
        return Err(errors::coded(cx, ErrorKind::TypeError, code, message));
    };
    let text = value.to_string(cx)?;
    if name.length(cx) > 0 {
        variables.create_data_property(cx, name, text)?;
    }
    if name.text(cx) == TIME_ZONE {
        set_time_zone(cx, Some(&text.to_utf8(cx)));
    }
    Ok(true.into())
}

fn delete_variable(cx: &mut Context, args: Args) -> Result<Local> {
    let (variables, name) = find(cx, args)?;
    if name.is(cx, TIME_ZONE) {
        set_time_zone(cx, None);
    }
    variables.try_delete(cx, name).map(Local::from)
}
