//! `Reflect`: <https://tc39.es/ecma262/#sec-reflect-object>

use super::function::argument_list;
use super::object::{describe_property, list_keys, require_prototype, target};
use crate::heap::{PropertyKey, Value};
use crate::runtime::*;

pub static REFLECT: Intrinsic = Intrinsic::object(&[
    method("defineProperty", 3, define_property),
    method("deleteProperty", 2, delete_property),
    method("apply", 3, apply),
    method("construct", 2, construct),
    method("get", 2, get).short_cut(|heap, _, &[object, key, _]| {
        object.as_object()?.read_data(heap, PropertyKey::exactly(key)?)
    }),
    method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    method("getPrototypeOf", 1, get_prototype_of),
    method("has", 2, has).short_cut(|heap, _, &[object, key, _]| {
        object.as_object()?.try_has(heap, PropertyKey::exactly(key)?).ok().map(Value::boolean)
    }),
    method("isExtensible", 1, is_extensible),
    method("ownKeys", 1, own_keys),
    method("preventExtensions", 1, prevent_extensions),
    method("set", 3, set),
    method("setPrototypeOf", 2, set_prototype_of),
    to_string_tag("Reflect"),
]);

fn target_and_key(cx: &mut Context, args: Args, function: &str) -> Result<(Object, Key)> {
    Ok((target(cx, args, function)?, args.get(cx, 1).to_property_key(cx)?))
}

/// An argument that stands in for the target when it is passed, even as `undefined`.
fn argument_or_target(cx: &Context, args: Args, index: usize) -> Local {
    args.get(cx, if index < args.len() { index } else { 0 })
}

fn apply(cx: &mut Context, args: Args) -> Result<Local> {
    let function = args.callable(cx, 0)?;
    let arguments = argument_list(cx, args.get(cx, 2))?;
    cx.call(function, args.get(cx, 1), &arguments)
}

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let constructor = args.get(cx, 0).require_constructor(cx)?;
    let new_target = argument_or_target(cx, args, 2).require_constructor(cx)?;
    let arguments = argument_list(cx, args.get(cx, 1))?;
    Ok(cx.construct_for(constructor, &arguments, new_target)?.into())
}

fn define_property(cx: &mut Context, args: Args) -> Result<Local> {
    let (object, key) = target_and_key(cx, args, "Reflect.defineProperty")?;
    let descriptor = Descriptor::from_value(cx, args.get(cx, 2))?;
    Ok(object.try_define(cx, key, descriptor)?.into())
}

fn delete_property(cx: &mut Context, args: Args) -> Result<Local> {
    let (object, key) = target_and_key(cx, args, "Reflect.deleteProperty")?;
    Ok(object.try_delete(cx, key)?.into())
}

fn get(cx: &mut Context, args: Args) -> Result<Local> {
    let (object, key) = target_and_key(cx, args, "Reflect.get")?;
    object.get_for(cx, key, argument_or_target(cx, args, 2))
}

fn get_own_property_descriptor(cx: &mut Context, args: Args) -> Result<Local> {
    let (object, key) = target_and_key(cx, args, "Reflect.getOwnPropertyDescriptor")?;
    describe_property(cx, object, key)
}

fn get_prototype_of(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(target(cx, args, "Reflect.getPrototypeOf")?.get_prototype(cx)?.into())
}

fn has(cx: &mut Context, args: Args) -> Result<Local> {
    let (object, key) = target_and_key(cx, args, "Reflect.has")?;
    Ok(object.has_property(cx, key)?.into())
}

fn is_extensible(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(target(cx, args, "Reflect.isExtensible")?.is_extensible(cx)?.into())
}

fn own_keys(cx: &mut Context, args: Args) -> Result<Local> {
    list_keys(cx, target(cx, args, "Reflect.ownKeys")?, |_| true)
}

fn prevent_extensions(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(target(cx, args, "Reflect.preventExtensions")?.try_prevent_extensions(cx)?.into())
}

fn set(cx: &mut Context, args: Args) -> Result<Local> {
    let (object, key) = target_and_key(cx, args, "Reflect.set")?;
    Ok(object.try_set(cx, key, args.get(cx, 2), argument_or_target(cx, args, 3))?.into())
}

fn set_prototype_of(cx: &mut Context, args: Args) -> Result<Local> {
    let object = target(cx, args, "Reflect.setPrototypeOf")?;
    Ok(object.try_set_prototype(cx, require_prototype(cx, args.get(cx, 1))?)?.into())
}
