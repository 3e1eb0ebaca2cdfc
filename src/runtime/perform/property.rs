//! Reading, writing and deleting properties of any value.

use super::{Inputs, culprit, object};
use crate::bytecode::Instruction::{GetProperty, LoadLocal, StoreLocal};
use crate::bytecode::{Constant, Strictness};
use crate::runtime::{Context, Hint, Local, Result, Throw};

/// The error for using a property of `null` or `undefined`, which comes before the key is converted.
#[cold]
fn no_properties(cx: &mut Context, base: Local, key: Local, verb: &str, doing: &str) -> Throw {
    let key = (!key.is_object()).then(|| key.to_property_key(cx).ok()).flatten();
    let detail = key.map(|key| format!(" ({doing} '{}')", key.describe(cx))).unwrap_or_default();
    cx.type_error(format!("Cannot {verb} properties of {}{detail}", cx.describe(base)))
}

#[cold]
pub(super) fn not_destructurable(cx: &Context, value: Local) -> Throw {
    let (value, source) = (cx.describe(value), culprit(cx));
    let property = first_pattern_key(cx).map(|name| format!("property '{name}' of "));
    cx.type_error(format!(
        "Cannot destructure {}'{}' as it is {value}.",
        property.unwrap_or_default(),
        source.as_ref().unwrap_or(&value)
    ))
}

/// The name that an object pattern reads first, from the code that follows its check.
fn first_pattern_key(cx: &Context) -> Option<String> {
    let frame = cx.machine().current_frame();
    let (function, check) = (&frame.code.function, frame.offset());
    let mut rest = function.instructions().filter(|&(at, _)| at > check).map(|(_, next)| next);
    let (StoreLocal { local: stored }, LoadLocal { local }, GetProperty { name }) =
        (rest.next()?, rest.next()?, rest.next()?)
    else {
        return None;
    };
    match &function.constants[usize::from(name)] {
        Constant::String(name) if local == stored => Some(cx.excerpt(Some(name.as_text()))),
        _ => None,
    }
}

pub(super) fn get(cx: &mut Context, base: Local, key: Local) -> Result<Local> {
    if base.is_nullish() {
        return Err(no_properties(cx, base, key, "read", "reading"));
    }
    let key = key.to_property_key(cx)?;
    base.get(cx, key)
}

#[inline]
pub(super) fn get_exotic(cx: &mut Context, &[holder, key, receiver, _]: &Inputs) -> Result<Local> {
    let key = key.to_property_key(cx)?;
    object(holder).get_exotic(cx, key, receiver)
}

pub(super) fn prepare(cx: &mut Context, base: Local, key: Local) -> Result<Local> {
    if base.is_nullish() {
        return Err(no_properties(cx, base, key, "read", "reading"));
    }
    key.to_primitive(cx, Hint::String)
}

pub(super) fn set(
    cx: &mut Context,
    base: Local,
    key: Local,
    value: Local,
    strictness: Strictness,
) -> Result<Local> {
    set_super(cx, &[base, base, key, value], strictness)
}

pub(super) fn set_super(
    cx: &mut Context,
    &[this, base, key, value]: &Inputs,
    strictness: Strictness,
) -> Result<Local> {
    if base.is_nullish() {
        return Err(no_properties(cx, base, key, "set", "setting"));
    }
    let key = key.to_property_key(cx)?;
    if !base.to_object(cx)?.try_set(cx, key, value, this)? && strictness == Strictness::Strict {
        return Err(cx.refused_assignment(this, key));
    }
    Ok(value)
}

pub(super) fn get_super(cx: &mut Context, &[this, base, key, _]: &Inputs) -> Result<Local> {
    let Some(base) = base.as_object() else {
        return Err(no_properties(cx, base, key, "read", "reading"));
    };
    let key = key.to_property_key(cx)?;
    base.get_for(cx, key, this)
}

pub(super) fn define(cx: &mut Context, target: Local, key: Local, value: Local) -> Result<Local> {
    let key = key.to_property_key(cx)?;
    object(target).create_data_property(cx, key, value).map(|()| target)
}

pub(super) fn delete(
    cx: &mut Context,
    base: Local,
    key: Local,
    strictness: Strictness,
) -> Result<bool> {
    let (object, key) = (base.to_object(cx)?, key.to_property_key(cx)?);
    match strictness {
        Strictness::Strict => object.delete(cx, key).map(|()| true),
        Strictness::Sloppy => object.try_delete(cx, key),
    }
}

pub(super) fn has(cx: &mut Context, key: Local, target: Local) -> Result<bool> {
    let Some(object) = target.as_object() else {
        let [key, target] = [key, target].map(|value| {
            value.as_string().map_or_else(|| cx.describe(value), |text| text.to_utf8(cx))
        });
        return Err(
            cx.type_error(format!("Cannot use 'in' operator to search for '{key}' in {target}"))
        );
    };
    let key = key.to_property_key(cx)?;
    object.has_property(cx, key)
}
