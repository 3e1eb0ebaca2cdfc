//! The functions of `Object` that walk an object's own enumerable properties.

use crate::heap::{Class, Heap, KeyList, Lookup, ObjectRef, PropertyKey, Value, Write};
use crate::runtime::*;

/// What to list for each property.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Key,
    Value,
    Entry,
}

impl Part {
    #[inline(always)]
    fn of<'gc>(self, heap: &Heap<'gc>, key: PropertyKey<'gc>, value: Value<'gc>) -> Value<'gc> {
        match self {
            Self::Key => key.to_value(heap),
            Self::Value => value,
            Self::Entry => heap.array_of([key.to_value(heap), value].into_iter()).into(),
        }
    }
}

/// <https://tc39.es/ecma262/#sec-object.keys>
pub(super) fn keys(cx: &mut Context, args: Args) -> Result<Local> {
    list_properties(cx, args, Part::Key)
}

/// The short cut for `keys`.
pub(super) fn few_keys<'gc>(
    heap: &Heap<'gc>,
    _: Value<'gc>,
    &[object, ..]: &[Value<'gc>; 3],
) -> Option<Value<'gc>> {
    const FEW: u32 = 64;
    let object = object
        .as_object_of(Class::Ordinary)
        .filter(|it| !it.shape().is_unique() && it.shape().slot_count() <= FEW)?;
    let list = object.simple_keys(heap)?;
    Some(heap.array_of(list.keys.iter().map(|&(key, _)| key.to_value(heap))).into())
}

/// <https://tc39.es/ecma262/#sec-object.values>
pub(super) fn values(cx: &mut Context, args: Args) -> Result<Local> {
    list_properties(cx, args, Part::Value)
}

/// <https://tc39.es/ecma262/#sec-object.entries>
pub(super) fn entries(cx: &mut Context, args: Args) -> Result<Local> {
    list_properties(cx, args, Part::Entry)
}

/// <https://tc39.es/ecma262/#sec-enumerableownproperties>
#[inline(always)]
fn list_properties(cx: &mut Context, args: Args, part: Part) -> Result<Local> {
    let object = args.get(cx, 0).to_object(cx)?;
    let (heap, inside) = (cx.heap(), object.inside(cx));
    let Some(list) = inside.simple_keys(heap) else { return list_any_properties(cx, object, part) };
    cx.work(list.keys.len())?;
    let parts = list.keys.iter().map(|&(key, slot)| part.of(heap, key, inside.slot(slot)));
    Ok(cx.root(heap.array_of(parts)).into())
}

fn list_any_properties(cx: &mut Context, object: Object, part: Part) -> Result<Local> {
    let list = List::new(cx);
    for key in object.own_keys(cx)?.into_iter().filter(|key| key.as_symbol().is_none()) {
        cx.scope(|cx| {
            if !object.has_enumerable_property(cx, key)? {
                return Ok(());
            }
            let value = if part == Part::Key { Local::UNDEFINED } else { object.get(cx, key)? };
            list.push(cx, cx.root(part.of(cx.heap(), key.inside(cx), value.inside(cx))))
        })?;
    }
    Ok(list.into())
}

/// <https://tc39.es/ecma262/#sec-object.assign>
pub(super) fn assign(cx: &mut Context, args: Args) -> Result<Local> {
    let target = args.get(cx, 0).to_object(cx)?;
    for index in 1..args.len() {
        if !args.inside(cx, index).is_nullish() {
            cx.scope(|cx| assign_from(cx, target, args.get(cx, index).to_object(cx)?))?;
        }
    }
    Ok(target.into())
}

fn assign_from(cx: &mut Context, target: Object, source: Object) -> Result<()> {
    let mut first_left = None;
    if let Some(list) = source.inside(cx).simple_keys(cx.heap()) {
        cx.work(list.keys.len())?;
        first_left = cx.root(assign_plainly(cx.heap(), target.inside(cx), source.inside(cx), list));
        if first_left.is_none() {
            return Ok(());
        }
    }
    let keys = source.own_keys(cx)?;
    let done = first_left.and_then(|first| keys.iter().position(|&key| key.is(cx, first)));
    keys[done.unwrap_or(0)..].iter().try_for_each(|&key| {
        cx.scope(|cx| {
            if !source.has_enumerable_property(cx, key)? {
                return Ok(());
            }
            let value = source.get(cx, key)?;
            target.set(cx, key, value)
        })
    })
}

/// Assigns until a script might run or the assignment might fail, and gives the key where it stopped.
fn assign_plainly<'gc>(
    heap: &Heap<'gc>,
    target: ObjectRef<'gc>,
    source: ObjectRef<'gc>,
    list: KeyList<'gc>,
) -> Option<PropertyKey<'gc>> {
    let is_empty = target.class() == Class::Ordinary && target.shape().slot_count() == 0;
    if is_empty
        && list.keys.iter().all(|&(key, _)| matches!(target.lookup(heap, key), Lookup::Absent))
        && target.adopt_layout(heap, source, list)
    {
        return None;
    }
    list.keys.iter().find_map(|&(key, slot)| match target.write(heap, key, source.slot(slot)) {
        Write::Done => None,
        Write::Setter(_) | Write::General => Some(key),
    })
}
