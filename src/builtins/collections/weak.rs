//! `WeakMap` and `WeakSet`

use super::{MAP, SET, fill};
use crate::heap::{Heap, Value, WeakTable};
use crate::runtime::*;

pub static MAP_CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("WeakMap", 0, construct::<MAP>, Some(&MAP_PROTOTYPE), &[]);

pub static SET_CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("WeakSet", 0, construct::<SET>, Some(&SET_PROTOTYPE), &[]);

pub static MAP_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &MAP_CONSTRUCTOR),
    method("delete", 1, delete::<MAP>),
    method("get", 1, get).short_cut(|_, this, &[key, ..]| {
        Some(table_of::<MAP>(this)?.get(key).unwrap_or(Value::UNDEFINED))
    }),
    intrinsic("set", &SET_METHOD),
    method("has", 1, has::<MAP>).short_cut(has_key::<MAP>),
    method("getOrInsert", 2, get_or_insert),
    method("getOrInsertComputed", 2, get_or_insert_computed),
    to_string_tag("WeakMap"),
]);

pub static SET_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &SET_CONSTRUCTOR),
    method("delete", 1, delete::<SET>),
    method("has", 1, has::<SET>).short_cut(has_key::<SET>),
    intrinsic("add", &ADD_METHOD),
    to_string_tag("WeakSet"),
]);

static SET_METHOD: Intrinsic = Intrinsic::function("set", 2, store::<MAP>);
static ADD_METHOD: Intrinsic = Intrinsic::function("add", 1, store::<SET>);

pub(super) fn create(cx: &Context, prototype: Option<Object>, is_set: bool) -> Object {
    let prototype = prototype.map(|prototype| prototype.inside(cx));
    cx.root(cx.heap().new_weak_table(prototype, is_set))
}

/// The table of an object that is known to have one.
pub(super) fn weak_table(cx: &Context, object: Object) -> &WeakTable<'_> {
    object.inside(cx).payload().expect("the object was checked to be a weak collection")
}

#[inline]
fn table_of<const IS_SET: bool>(this: Value<'_>) -> Option<&WeakTable<'_>> {
    this.as_object()?.payload::<WeakTable<'_>>().filter(|table| table.is_set == IS_SET)
}

fn has_key<'gc, const IS_SET: bool>(
    _: &Heap<'gc>,
    this: Value<'gc>,
    &[key, ..]: &[Value<'gc>; 3],
) -> Option<Value<'gc>> {
    Some(Value::boolean(table_of::<IS_SET>(this)?.get(key).is_some()))
}

#[inline]
fn this_table<const IS_SET: bool>(cx: &Context, args: Args) -> Result<&WeakTable<'_>> {
    table_of::<IS_SET>(args.this_inside(cx))
        .ok_or_else(|| args.incompatible_receiver(cx, if IS_SET { "WeakSet" } else { "WeakMap" }))
}

#[inline]
fn require_key<const IS_SET: bool>(cx: &Context, key: Value<'_>) -> Result<()> {
    match key.can_be_held_weakly() {
        true => Ok(()),
        false if IS_SET => Err(cx.type_error("Invalid value used in weak set")),
        false => Err(cx.type_error("Invalid value used as weak map key")),
    }
}

#[inline]
fn insert<'a, const IS_SET: bool>(
    cx: &'a Context,
    table: &WeakTable<'a>,
    key: Value<'a>,
    value: Value<'a>,
) -> Result<()> {
    require_key::<IS_SET>(cx, key)?;
    table.insert(cx.heap(), key, if IS_SET { Value::UNDEFINED } else { value });
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-weakmap-iterable>
fn construct<const IS_SET: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    let (fallback, adder) =
        if IS_SET { (&SET_PROTOTYPE, &ADD_METHOD) } else { (&MAP_PROTOTYPE, &SET_METHOD) };
    let prototype = args.require_new(cx)?.prototype_for_instance(cx, fallback)?;
    let object = create(cx, Some(prototype), IS_SET);
    fill::<IS_SET>(cx, object, args.get(cx, 0), adder, |cx, object, key, value| {
        insert::<IS_SET>(cx, weak_table(cx, object), key.inside(cx), value.inside(cx))
    })
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.set> and
/// <https://tc39.es/ecma262/#sec-weakset.prototype.add>
fn store<const IS_SET: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    insert::<IS_SET>(cx, this_table::<IS_SET>(cx, args)?, args.inside(cx, 0), args.inside(cx, 1))?;
    Ok(args.this(cx))
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.has>
fn has<const IS_SET: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(this_table::<IS_SET>(cx, args)?.get(args.inside(cx, 0)).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.delete>
fn delete<const IS_SET: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(this_table::<IS_SET>(cx, args)?.remove(args.inside(cx, 0)).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.get>
fn get(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(cx.root(this_table::<MAP>(cx, args)?.get(args.inside(cx, 0)).unwrap_or(Value::UNDEFINED)))
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.getorinsert>
fn get_or_insert(cx: &mut Context, args: Args) -> Result<Local> {
    let (table, key) = (this_table::<MAP>(cx, args)?, args.inside(cx, 0));
    if let Some(found) = table.get(key) {
        return Ok(cx.root(found));
    }
    insert::<MAP>(cx, table, key, args.inside(cx, 1))?;
    Ok(args.get(cx, 1))
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.getorinsertcomputed>
fn get_or_insert_computed(cx: &mut Context, args: Args) -> Result<Local> {
    let (table, key) = (this_table::<MAP>(cx, args)?, args.get(cx, 0));
    require_key::<MAP>(cx, key.inside(cx))?;
    let compute = args.callable(cx, 1)?;
    if let Some(found) = table.get(key.inside(cx)) {
        return Ok(cx.root(found));
    }
    let value = cx.call(compute, Local::UNDEFINED, &[key])?;
    this_table::<MAP>(cx, args)?.insert(cx.heap(), key.inside(cx), value.inside(cx));
    Ok(value)
}
