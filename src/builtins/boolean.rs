//! `Boolean`: <https://tc39.es/ecma262/#sec-boolean-objects>

use super::wrapper::{box_if_new, boxed_prototype, this_primitive};
use crate::heap::Value;
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("Boolean", 1, construct, Some(&PROTOTYPE), &[])
        .short_cut(|_, _, [value, ..]| Some(Value::boolean(value.to_boolean())));

pub static PROTOTYPE: Intrinsic = Intrinsic::custom(
    |heap, _, parent| boxed_prototype(heap, parent, Value::FALSE),
    &[
        intrinsic("constructor", &CONSTRUCTOR),
        method("toString", 0, |cx, args| Ok(this_boolean(cx, args)?.to_string(cx)?.into())),
        method("valueOf", 0, |cx, args| this_boolean(cx, args)),
    ],
);

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    box_if_new(cx, args, &PROTOTYPE, args.inside(cx, 0).to_boolean().into())
}

fn this_boolean(cx: &Context, args: Args) -> Result<Local> {
    this_primitive(cx, args, "Boolean", Local::as_boolean).map(Local::from)
}
