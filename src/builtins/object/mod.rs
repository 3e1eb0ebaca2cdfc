//! `Object`: <https://tc39.es/ecma262/#sec-object-objects>

mod enumerate;
mod prototype;

pub use prototype::{PROTOTYPE, TO_STRING};

use crate::heap::{PropertyKey, Value};
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Object",
    1,
    construct,
    Some(&PROTOTYPE),
    &[
        method("assign", 2, enumerate::assign),
        method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
        method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
        method("getOwnPropertyNames", 1, get_own_property_names),
        method("getOwnPropertySymbols", 1, get_own_property_symbols),
        method("hasOwn", 2, has_own).short_cut(|heap, _, &[object, key, _]| {
            let object = object.as_object().filter(|object| object.is_ordinary())?;
            let key = PropertyKey::from_primitive(key, heap)?;
            Some(Value::boolean(object.has_own(heap, key)))
        }),
        method("is", 2, |cx, args| Ok(args.get(cx, 0).same_value(cx, args.get(cx, 1)).into()))
            .short_cut(|heap, _, &[left, right, _]| {
                (left.as_string().is_none() && left.as_bigint().is_none())
                    .then(|| Value::boolean(left.same_value(right, heap)))
            }),
        method("preventExtensions", 1, |cx, args| restrict(cx, args, Integrity::NotExtensible)),
        method("seal", 1, |cx, args| restrict(cx, args, Integrity::Sealed)),
        method("create", 2, create),
        method("defineProperties", 2, define_properties),
        method("defineProperty", 3, define_property),
        method("freeze", 1, |cx, args| restrict(cx, args, Integrity::Frozen)),
        method("getPrototypeOf", 1, get_prototype_of).short_cut(|_, _, [value, ..]| {
            Some(value.as_object().filter(|it| !it.is_proxy())?.prototype().into())
        }),
        method("setPrototypeOf", 2, set_prototype_of),
        method("isExtensible", 1, is_extensible),
        method("isFrozen", 1, |cx, args| is_restricted(cx, args, Attributes::HIDDEN)),
        method("isSealed", 1, |cx, args| is_restricted(cx, args, Attributes::CONFIGURABLE)),
        method("keys", 1, enumerate::keys).short_cut(enumerate::few_keys),
        method("entries", 1, enumerate::entries),
        method("fromEntries", 1, from_entries),
        method("values", 1, enumerate::values),
        method("groupBy", 2, group_by),
    ],
);

/// <https://tc39.es/ecma262/#sec-object-value>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let value = args.get(cx, 0);
    Ok(Local::from(match args.new_target() {
        Some(subclass) if !subclass.is(cx, args.callee(cx)) => {
            let prototype = subclass.prototype_for_instance(cx, &PROTOTYPE)?;
            cx.new_object_inheriting(Some(prototype))
        }
        _ if value.is_nullish() => cx.new_object(),
        _ => value.to_object(cx)?,
    }))
}

/// The first argument of a function that only works on objects.
pub(super) fn target(cx: &Context, args: Args, function: &str) -> Result<Object> {
    let target = args.get(cx, 0).as_object();
    target.ok_or_else(|| cx.type_error(format!("{function} called on non-object")))
}

/// An object, or none for `null`.
pub(super) fn require_prototype(cx: &Context, value: Local) -> Result<Option<Object>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    let value = cx.describe(value);
    Err(cx.type_error(format!("Object prototype may only be an Object or null: {value}")))
}

/// An own property's descriptor as an object, or `undefined`.
pub(super) fn describe_property(cx: &mut Context, object: Object, key: Key) -> Result<Local> {
    let descriptor = object.get_own_property(cx, key)?;
    Ok(descriptor.map_or(Local::UNDEFINED, |descriptor| descriptor.to_object(cx).into()))
}

/// An array of the own keys that are `wanted`.
pub(super) fn list_keys(
    cx: &mut Context,
    object: Object,
    wanted: impl Fn(&Key) -> bool,
) -> Result<Local> {
    let mut keys = object.own_keys(cx)?;
    keys.retain(wanted);
    let list = List::new(cx);
    for key in keys {
        cx.scope(|cx| list.push(cx, key.to_value(cx)))?;
    }
    Ok(list.into())
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptor>
fn get_own_property_descriptor(cx: &mut Context, args: Args) -> Result<Local> {
    let object = args.get(cx, 0).to_object(cx)?;
    let key = args.get(cx, 1).to_property_key(cx)?;
    describe_property(cx, object, key)
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptors>
fn get_own_property_descriptors(cx: &mut Context, args: Args) -> Result<Local> {
    let (object, descriptors) = (args.get(cx, 0).to_object(cx)?, cx.new_object());
    for key in object.own_keys(cx)? {
        cx.scope(|cx| match describe_property(cx, object, key)?.defined() {
            Some(descriptor) => descriptors.create_data_property(cx, key, descriptor),
            None => Ok(()),
        })?;
    }
    Ok(descriptors.into())
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertynames>
fn get_own_property_names(cx: &mut Context, args: Args) -> Result<Local> {
    list_keys(cx, args.get(cx, 0).to_object(cx)?, |key| key.as_symbol().is_none())
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertysymbols>
fn get_own_property_symbols(cx: &mut Context, args: Args) -> Result<Local> {
    list_keys(cx, args.get(cx, 0).to_object(cx)?, |key| key.as_symbol().is_some())
}

/// <https://tc39.es/ecma262/#sec-object.hasown>
fn has_own(cx: &mut Context, args: Args) -> Result<Local> {
    let object = args.get(cx, 0).to_object(cx)?;
    let key = args.get(cx, 1).to_property_key(cx)?;
    Ok(object.has_own_property(cx, key)?.into())
}

/// `preventExtensions`, `seal` and `freeze`.
fn restrict(cx: &mut Context, args: Args, level: Integrity) -> Result<Local> {
    let value = args.get(cx, 0);
    if let Some(object) = value.as_object()
        && !object.try_set_integrity(cx, level)?
    {
        return Err(cx.type_error(match level {
            _ if object.inside(cx).is_proxy() => {
                "'preventExtensions' on proxy: trap returned falsish"
            }
            Integrity::NotExtensible => "Cannot prevent extensions",
            Integrity::Sealed => "Cannot seal",
            Integrity::Frozen => "Cannot freeze",
        }));
    }
    Ok(value)
}

/// Whether nothing can be added, and no property has any of the `forbidden` attributes.
///
/// <https://tc39.es/ecma262/#sec-testintegritylevel>
fn is_restricted(cx: &mut Context, args: Args, forbidden: Attributes) -> Result<Local> {
    let Some(object) = args.get(cx, 0).as_object() else { return Ok(Local::TRUE) };
    if object.is_extensible(cx)? {
        return Ok(Local::FALSE);
    }
    let keys = object.own_keys(cx)?;
    let offence = cx.find_map(keys, |cx, key| {
        Ok(object.own_attributes(cx, key)?.filter(|found| found.intersects(forbidden)).map(drop))
    })?;
    Ok(offence.is_none().into())
}

/// <https://tc39.es/ecma262/#sec-object.isextensible>
fn is_extensible(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(object) = args.get(cx, 0).as_object() else { return Ok(Local::FALSE) };
    Ok(object.is_extensible(cx)?.into())
}

/// <https://tc39.es/ecma262/#sec-object.create>
fn create(cx: &mut Context, args: Args) -> Result<Local> {
    let object = cx.new_object_inheriting(require_prototype(cx, args.get(cx, 0))?);
    match args.get(cx, 1).defined() {
        Some(properties) => define_all(cx, object, properties),
        None => Ok(object.into()),
    }
}

/// <https://tc39.es/ecma262/#sec-object.defineproperties>
fn define_properties(cx: &mut Context, args: Args) -> Result<Local> {
    define_all(cx, target(cx, args, "Object.defineProperties")?, args.get(cx, 1))
}

/// <https://tc39.es/ecma262/#sec-objectdefineproperties>
fn define_all(cx: &mut Context, object: Object, properties: Local) -> Result<Local> {
    let properties = properties.to_object(cx)?;
    let mut definitions = Vec::new();
    for key in properties.own_keys(cx)? {
        let descriptor = cx.scope(|cx| {
            if !properties.has_enumerable_property(cx, key)? {
                return Ok(None);
            }
            let description = properties.get(cx, key)?;
            Descriptor::from_value(cx, description).map(Some)
        })?;
        definitions.extend(descriptor.map(|descriptor| (key, descriptor)));
    }
    for (key, descriptor) in definitions {
        cx.scope(|cx| object.define(cx, key, descriptor))?;
    }
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.defineproperty>
fn define_property(cx: &mut Context, args: Args) -> Result<Local> {
    let object = target(cx, args, "Object.defineProperty")?;
    let key = args.get(cx, 1).to_property_key(cx)?;
    let descriptor = Descriptor::from_value(cx, args.get(cx, 2))?;
    object.define(cx, key, descriptor)?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.getprototypeof>
fn get_prototype_of(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(args.get(cx, 0).to_object(cx)?.get_prototype(cx)?.into())
}

/// <https://tc39.es/ecma262/#sec-object.setprototypeof>
fn set_prototype_of(cx: &mut Context, args: Args) -> Result<Local> {
    let value = args.get(cx, 0);
    if value.is_nullish() {
        return Err(cx.type_error("Object.setPrototypeOf called on null or undefined"));
    }
    set_prototype(cx, value, require_prototype(cx, args.get(cx, 1))?)?;
    Ok(value)
}

/// Sets an object's prototype, and throws if that is refused. A primitive is left as it is.
fn set_prototype(cx: &mut Context, value: Local, prototype: Option<Object>) -> Result<()> {
    let Some(object) = value.as_object() else { return Ok(()) };
    if object.try_set_prototype(cx, prototype)? {
        return Ok(());
    }
    Err(cx.type_error(if object.inside(cx).is_proxy() {
        "'setPrototypeOf' on proxy: trap returned falsish".into()
    } else if cx.is_intrinsic(object, &PROTOTYPE) {
        "Immutable prototype object 'Object.prototype' cannot have their prototype set".into()
    } else if object.inside(cx).shape().is_extensible() {
        "Cyclic __proto__ value".into()
    } else {
        format!("{} is not extensible", cx.describe(object))
    }))
}

/// <https://tc39.es/ecma262/#sec-object.fromentries>
fn from_entries(cx: &mut Context, args: Args) -> Result<Local> {
    let object = cx.new_object();
    IteratorRecord::open(cx, args.get(cx, 0))?.for_each(cx, |cx, entry| {
        let Some(entry) = entry.as_object() else {
            let entry = cx.describe(entry);
            return Err(cx.type_error(format!("Iterator value {entry} is not an entry object")));
        };
        let (key, value) = (entry.get(cx, 0_u32)?, entry.get(cx, 1_u32)?);
        let key = key.to_property_key(cx)?;
        object.create_data_property(cx, key, value)
    })?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.groupby>
fn group_by(cx: &mut Context, args: Args) -> Result<Local> {
    let items = args.get(cx, 0);
    if items.is_nullish() {
        return Err(cx.type_error("Object.groupBy called on null or undefined"));
    }
    let (classify, groups) = (args.callable(cx, 1)?, cx.new_object_inheriting(None));
    let mut index = 0_u64;
    IteratorRecord::open(cx, items)?.for_each(cx, |cx, item| {
        let key = cx.call(classify, Local::UNDEFINED, &[item, index.into()])?;
        let key = key.to_property_key(cx)?;
        index += 1;
        match groups.get(cx, key)?.defined() {
            Some(group) => List::from_stored(group).push(cx, item),
            None => groups.create_data_property(cx, key, cx.new_array(&[item])),
        }
    })?;
    Ok(groups.into())
}
