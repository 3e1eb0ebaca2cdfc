//! `Map`

use super::iterator;
use super::table::{self, collection, insert, insert_inside, this_object, this_table};
use super::{MAP, fill};
use crate::heap::Value;
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Map",
    0,
    construct,
    Some(&PROTOTYPE),
    &[method("groupBy", 2, group_by), species()],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("get", 1, get).leaf(Leaf::MapGet),
    intrinsic("set", &SET_METHOD),
    method("has", 1, table::has::<MAP>).leaf(Leaf::MapHas),
    method("delete", 1, table::delete::<MAP>).short_cut(|heap, this, &[key, ..]| {
        Some(Value::boolean(table::table_of::<MAP>(this)?.remove(heap, key)))
    }),
    method("clear", 0, table::clear::<MAP>),
    iterator::opener::<MAP, { IterationKind::Entries as u8 }>("entries"),
    method("forEach", 1, table::for_each::<MAP>),
    iterator::opener::<MAP, { IterationKind::Keys as u8 }>("keys"),
    getter("size", table::size::<MAP>)
        .short_cut(|_, this, _| Some(Value::int(table::table_of::<MAP>(this)?.len() as i32))),
    iterator::opener::<MAP, { IterationKind::Values as u8 }>("values"),
    method("getOrInsert", 2, get_or_insert),
    method("getOrInsertComputed", 2, get_or_insert_computed),
    to_string_tag("Map"),
    symbol_alias(WellKnown::Iterator, "entries"),
]);

static SET_METHOD: Intrinsic = Intrinsic::function("set", 2, set).leaf(Leaf::MapSet);

/// `new Map()`
pub fn create(cx: &Context) -> Object {
    table::create(cx, Some(cx.intrinsic(&PROTOTYPE)), MAP)
}

/// <https://tc39.es/ecma262/#sec-map-iterable>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = args.require_new(cx)?.prototype_for_instance(cx, &PROTOTYPE)?;
    let map = table::create(cx, Some(prototype), MAP);
    fill::<MAP>(cx, map, args.get(cx, 0), &SET_METHOD, insert)
}

/// <https://tc39.es/ecma262/#sec-map.groupby>
fn group_by(cx: &mut Context, args: Args) -> Result<Local> {
    let items = args.get(cx, 0).require_object_coercible(cx)?;
    let callback = args.callable(cx, 1)?;
    let groups = create(cx);
    let mut index = 0_u64;
    IteratorRecord::open(cx, items)?.for_each(cx, |cx, item| {
        let key = cx.call(callback, Local::UNDEFINED, &[item, index.into()])?;
        index += 1;
        match cx.root(collection(cx, groups).get(cx.heap(), key.inside(cx))) {
            Some(group) => List::from_stored(group).push(cx, item),
            None => insert(cx, groups, key, cx.new_array(&[item]).into()),
        }
    })?;
    Ok(groups.into())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.get>
fn get(cx: &mut Context, args: Args) -> Result<Local> {
    let found = this_table::<MAP>(cx, args)?.get(cx.heap(), args.inside(cx, 0));
    Ok(cx.root(found.unwrap_or(Value::UNDEFINED)))
}

/// <https://tc39.es/ecma262/#sec-map.prototype.set>
fn set(cx: &mut Context, args: Args) -> Result<Local> {
    insert_inside(cx, this_table::<MAP>(cx, args)?, args.inside(cx, 0), args.inside(cx, 1))?;
    Ok(args.this(cx))
}

/// <https://tc39.es/ecma262/#sec-map.prototype.getorinsert>
fn get_or_insert(cx: &mut Context, args: Args) -> Result<Local> {
    let (table, key) = (this_table::<MAP>(cx, args)?, args.inside(cx, 0));
    if let Some(found) = table.get(cx.heap(), key) {
        return Ok(cx.root(found));
    }
    insert_inside(cx, table, key, args.inside(cx, 1))?;
    Ok(args.get(cx, 1))
}

/// <https://tc39.es/ecma262/#sec-map.prototype.getorinsertcomputed>
fn get_or_insert_computed(cx: &mut Context, args: Args) -> Result<Local> {
    let (map, compute) = (this_object::<MAP>(cx, args)?, args.callable(cx, 1)?);
    let key = args.inside(cx, 0).to_collection_key();
    if let Some(found) = collection(cx, map).get(cx.heap(), key) {
        return Ok(cx.root(found));
    }
    let key = cx.root(key);
    let value = cx.call(compute, Local::UNDEFINED, &[key])?;
    insert(cx, map, key, value)?;
    Ok(value)
}
