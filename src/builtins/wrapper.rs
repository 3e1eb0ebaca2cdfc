//! What the classes that box a primitive have in common.

use crate::heap::{Class, Heap, ObjectRef, Value, WrapperData};
use crate::runtime::*;

/// A prototype that is itself a boxed primitive.
pub(super) fn boxed_prototype<'gc>(
    heap: &Heap<'gc>,
    parent: Option<ObjectRef<'gc>>,
    primitive: Value<'gc>,
) -> ObjectRef<'gc> {
    heap.new_intrinsic(parent, Class::Wrapper, WrapperData(primitive))
}

/// What a constructor gives: the primitive, boxed if it was called with `new`.
pub(super) fn box_if_new(
    cx: &mut Context,
    args: Args,
    fallback: &'static Intrinsic,
    primitive: Local,
) -> Result<Local> {
    let Some(new_target) = args.new_target() else { return Ok(primitive) };
    let prototype = new_target.prototype_for_instance(cx, fallback)?;
    Ok(cx.new_wrapper(prototype, primitive).into())
}

/// The primitive that `this` is or boxes, which must be of the type that `narrow` accepts.
#[inline]
pub(super) fn this_primitive<T>(
    cx: &Context,
    args: Args,
    class: &str,
    narrow: impl Fn(Local) -> Option<T>,
) -> Result<T> {
    narrow(args.this(cx).unwrapped(cx)).ok_or_else(|| wrong_receiver(cx, args, class))
}

#[cold]
fn wrong_receiver(cx: &Context, args: Args, class: &str) -> Throw {
    let method = cx.name_of(args.callee(cx).inside(cx)).unwrap_or_default();
    cx.type_error(format!("{class}.prototype.{method} requires that 'this' be a {class}"))
}
