//! What Map and Set have in common.

use crate::heap::{Collection, Cursor, Value};
use crate::runtime::*;

/// The table of an object that is known to be a Map or a Set.
#[inline]
pub fn collection(cx: &Context, object: Object) -> &Collection<'_> {
    object.inside(cx).payload().expect("the object was checked to be a collection")
}

/// Adds an entry to a Map, or a key to a Set.
#[inline]
pub fn insert(cx: &Context, object: Object, key: Local, value: Local) -> Result<()> {
    insert_inside(cx, collection(cx, object), key.inside(cx), value.inside(cx))
}

#[inline]
pub(super) fn insert_inside<'a>(
    cx: &'a Context,
    table: &Collection<'a>,
    key: Value<'a>,
    value: Value<'a>,
) -> Result<()> {
    match table.insert(cx.heap(), key, value) {
        true => Ok(()),
        false => Err(cx.range_error(format!("{} maximum size exceeded", class_name(table.is_set)))),
    }
}

fn class_name(is_set: bool) -> &'static str {
    if is_set { "Set" } else { "Map" }
}

pub(super) fn create(cx: &Context, prototype: Option<Object>, is_set: bool) -> Object {
    let prototype = prototype.map(|prototype| prototype.inside(cx));
    cx.root(cx.heap().new_collection(prototype, Collection::new(is_set)))
}

#[inline]
pub(super) fn this_table<const IS_SET: bool>(cx: &Context, args: Args) -> Result<&Collection<'_>> {
    table_of::<IS_SET>(args.this_inside(cx))
        .ok_or_else(|| args.incompatible_receiver(cx, class_name(IS_SET)))
}

pub(super) fn this_object<const IS_SET: bool>(cx: &Context, args: Args) -> Result<Object> {
    this_table::<IS_SET>(cx, args)?;
    args.this(cx).to_object(cx)
}

/// Runs `visit` on each key and value, each in a scope of its own, until it gives something.
pub(super) fn find_map<T: Escape>(
    cx: &mut Context,
    object: Object,
    mut visit: impl FnMut(&mut Context, Local, Local) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let mut cursor = Cursor::default();
    cx.repeat(|cx| {
        let Some((key, value)) = collection(cx, object).next(&mut cursor) else {
            return Ok(Some(None));
        };
        let (key, value) = (cx.root(key), cx.root(value));
        Ok(visit(cx, key, value)?.map(Some))
    })
}

pub(super) fn for_each_entry(
    cx: &mut Context,
    object: Object,
    mut visit: impl FnMut(&mut Context, Local, Local) -> Result<()>,
) -> Result<()> {
    find_map::<()>(cx, object, |cx, key, value| visit(cx, key, value).map(|()| None)).map(drop)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.has>
pub(super) fn has<const IS_SET: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(this_table::<IS_SET>(cx, args)?.contains(cx.heap(), args.inside(cx, 0)).into())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.delete>
pub(super) fn delete<const IS_SET: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(this_table::<IS_SET>(cx, args)?.remove(cx.heap(), args.inside(cx, 0)).into())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.clear>
pub(super) fn clear<const IS_SET: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    this_table::<IS_SET>(cx, args)?.clear();
    Ok(Local::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-get-map.prototype.size>
pub(super) fn size<const IS_SET: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(this_table::<IS_SET>(cx, args)?.len().into())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.foreach>
pub(super) fn for_each<const IS_SET: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    let object = this_object::<IS_SET>(cx, args)?;
    let (callback, this) = (args.callback(cx, 0)?, args.get(cx, 1));
    for_each_entry(cx, object, |cx, key, value| {
        cx.call_back(callback, this, &[value, key, object.into()]).map(drop)
    })?;
    Ok(Local::UNDEFINED)
}

#[inline(always)]
pub(super) fn table_of<const IS_SET: bool>(this: Value<'_>) -> Option<&Collection<'_>> {
    this.as_object()?.payload::<Collection<'_>>().filter(|table| table.is_set == IS_SET)
}
