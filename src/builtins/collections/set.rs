//! `Set`

use super::iterator;
use super::table::{self, insert, insert_inside, this_table};
use super::{SET, fill, set_algebra};
use crate::heap::Value;
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("Set", 0, construct, Some(&PROTOTYPE), &[species()]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("has", 1, table::has::<SET>).leaf(Leaf::SetHas),
    intrinsic("add", &ADD_METHOD),
    method("delete", 1, table::delete::<SET>).short_cut(|heap, this, &[key, ..]| {
        Some(Value::boolean(table::table_of::<SET>(this)?.remove(heap, key)))
    }),
    method("clear", 0, table::clear::<SET>),
    iterator::opener::<SET, { IterationKind::Entries as u8 }>("entries"),
    method("forEach", 1, table::for_each::<SET>),
    getter("size", table::size::<SET>)
        .short_cut(|_, this, _| Some(Value::int(table::table_of::<SET>(this)?.len() as i32))),
    iterator::opener::<SET, { IterationKind::Values as u8 }>("values"),
    alias("keys", "values"),
    to_string_tag("Set"),
    symbol_alias(WellKnown::Iterator, "values"),
])
.with(&[set_algebra::METHODS]);

static ADD_METHOD: Intrinsic = Intrinsic::function("add", 1, add).leaf(Leaf::SetAdd);

/// `new Set()`
pub fn create(cx: &Context) -> Object {
    table::create(cx, Some(cx.intrinsic(&PROTOTYPE)), SET)
}

/// <https://tc39.es/ecma262/#sec-set-iterable>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = args.require_new(cx)?.prototype_for_instance(cx, &PROTOTYPE)?;
    let set = table::create(cx, Some(prototype), SET);
    fill::<SET>(cx, set, args.get(cx, 0), &ADD_METHOD, insert)
}

/// <https://tc39.es/ecma262/#sec-set.prototype.add>
fn add(cx: &mut Context, args: Args) -> Result<Local> {
    insert_inside(cx, this_table::<SET>(cx, args)?, args.inside(cx, 0), Value::UNDEFINED)?;
    Ok(args.this(cx))
}
