//! `Object.prototype`: <https://tc39.es/ecma262/#sec-properties-of-the-object-prototype-object>

use crate::heap::{Class, Core, Heap, ObjectRef, StaticName, Value};
use crate::runtime::*;

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &super::CONSTRUCTOR),
    method("__defineGetter__", 2, |cx, args| define_half(cx, args, |both| &mut both.get)),
    method("__defineSetter__", 2, |cx, args| define_half(cx, args, |both| &mut both.set)),
    method("hasOwnProperty", 1, has_own_property).leaf(Leaf::HasOwnProperty),
    method("__lookupGetter__", 1, |cx, args| look_up_half(cx, args, |both| both.get)),
    method("__lookupSetter__", 1, |cx, args| look_up_half(cx, args, |both| both.set)),
    method("isPrototypeOf", 1, is_prototype_of),
    method("propertyIsEnumerable", 1, property_is_enumerable),
    intrinsic("toString", &TO_STRING),
    method("valueOf", 0, |cx, args| Ok(args.this(cx).to_object(cx)?.into())),
    accessor("__proto__", get_proto, set_proto),
    method("toLocaleString", 0, |cx, args| args.this(cx).invoke(cx, name!("toString"), &[])),
])
.without_prototype();

/// <https://tc39.es/ecma262/#sec-object.prototype.hasownproperty>
fn has_own_property(cx: &mut Context, args: Args) -> Result<Local> {
    let key = args.get(cx, 0).to_property_key(cx)?;
    Ok(args.this(cx).to_object(cx)?.has_own_property(cx, key)?.into())
}

/// <https://tc39.es/ecma262/#sec-object.prototype.isprototypeof>
fn is_prototype_of(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(object) = args.get(cx, 0).as_object() else { return Ok(Local::FALSE) };
    Ok(object.inherits_from(cx, args.this(cx).to_object(cx)?)?.into())
}

/// <https://tc39.es/ecma262/#sec-object.prototype.propertyisenumerable>
fn property_is_enumerable(cx: &mut Context, args: Args) -> Result<Local> {
    let key = args.get(cx, 0).to_property_key(cx)?;
    Ok(args.this(cx).to_object(cx)?.has_enumerable_property(cx, key)?.into())
}

/// `Array.prototype.toString` falls back on this.
pub static TO_STRING: Intrinsic =
    Intrinsic::function("toString", 0, to_string).short_cut(|heap, this, _| untagged(heap, this));

/// <https://tc39.es/ecma262/#sec-object.prototype.tostring>
fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let this = args.this(cx);
    if this.is_nullish() {
        let text =
            if this.is_null() { name!("[object Null]") } else { name!("[object Undefined]") };
        return Ok(cx.static_string(text).into());
    }
    let object = this.to_object(cx)?;
    let builtin = if object.is_array(cx)? {
        name!("[object Array]")
    } else {
        builtin_description(object.inside(cx), object.local().unwrapped(cx).inside(cx))
    };
    let Some(tag) = object.get(cx, WellKnown::ToStringTag)?.as_string() else {
        return Ok(cx.static_string(builtin).into());
    };
    let opened = cx.concatenate(cx.static_string(name!("[object ")), tag)?;
    Ok(cx.concatenate(opened, cx.static_string(name!("]")))?.into())
}

/// `toString` of an object or a string that plainly has no `Symbol.toStringTag`.
fn untagged<'gc>(heap: &Heap<'gc>, this: Value<'gc>) -> Option<Value<'gc>> {
    let (holder, description) = match this.as_object() {
        Some(object) if object.is_proxy() || object.class() == Class::Wrapper => return None,
        Some(object) => (object, builtin_description(object, this)),
        None => (
            this.as_string().map(|_| heap.realm().core(heap, Core::StringPrototype))?,
            name!("[object String]"),
        ),
    };
    let tag = holder.read_data(heap, heap.symbol_key(WellKnown::ToStringTag))?;
    tag.is_undefined().then(|| heap.static_string(description).into())
}

/// What `toString` gives for an object with no `Symbol.toStringTag`, which may wrap a primitive.
fn builtin_description<'gc>(object: ObjectRef<'gc>, primitive: Value<'gc>) -> &'static StaticName {
    match object.class() {
        Class::Array => name!("[object Array]"),
        _ if object.is_callable() => name!("[object Function]"),
        Class::Arguments => name!("[object Arguments]"),
        Class::String => name!("[object String]"),
        Class::Wrapper if primitive.as_number().is_some() => name!("[object Number]"),
        Class::Wrapper if primitive.as_boolean().is_some() => name!("[object Boolean]"),
        _ => match object.state_name() {
            Some("Error") => name!("[object Error]"),
            Some("Date") => name!("[object Date]"),
            Some("RegExp") => name!("[object RegExp]"),
            _ => name!("[object Object]"),
        },
    }
}

/// <https://tc39.es/ecma262/#sec-get-object.prototype.__proto__>
fn get_proto(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(args.this(cx).to_object(cx)?.get_prototype(cx)?.into())
}

/// <https://tc39.es/ecma262/#sec-set-object.prototype.__proto__>
fn set_proto(cx: &mut Context, args: Args) -> Result<Local> {
    let (this, prototype) = (args.this(cx).require_object_coercible(cx)?, args.get(cx, 0));
    if prototype.is_object() || prototype.is_null() {
        super::set_prototype(cx, this, prototype.as_object())?;
    }
    Ok(Local::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__defineGetter__>, and the same for a setter.
fn define_half(
    cx: &mut Context,
    args: Args,
    half: fn(&mut Descriptor) -> &mut Option<Local>,
) -> Result<Local> {
    let object = args.this(cx).to_object(cx)?;
    let mut descriptor = Descriptor::generic(Attributes::PLAIN);
    *half(&mut descriptor) = Some(args.callable(cx, 1)?.into());
    let key = args.get(cx, 0).to_property_key(cx)?;
    object.define(cx, key, descriptor)?;
    Ok(Local::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__lookupGetter__>, and the same for a setter.
fn look_up_half(
    cx: &mut Context,
    args: Args,
    half: fn(Descriptor) -> Option<Local>,
) -> Result<Local> {
    let link = cx.new_variable(args.this(cx).to_object(cx)?);
    let key = args.get(cx, 0).to_property_key(cx)?;
    cx.repeat(|cx| {
        let Some(holder) = link.get(cx).as_object() else { return Ok(Some(Local::UNDEFINED)) };
        if let Some(descriptor) = holder.get_own_property(cx, key)? {
            return Ok(Some(half(descriptor).unwrap_or(Local::UNDEFINED)));
        }
        let next = holder.get_prototype(cx)?;
        link.set(cx, next);
        Ok(None)
    })
}
