//! `WeakRef`

use crate::heap::{Class, ObjectRef, Value, WeakRefData};
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("WeakRef", 1, construct, Some(&PROTOTYPE), &[]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("deref", 0, deref),
    to_string_tag("WeakRef"),
]);

pub fn create(cx: &Context, prototype: Option<Object>, target: Local, witness: Local) -> Object {
    let data = WeakRefData::new(target.inside(cx), witness.inside(cx));
    let prototype = prototype.map(|prototype| prototype.inside(cx));
    cx.root(cx.heap().new_object_with(prototype, Class::WeakRef, data))
}

/// The target of what [`create`] made, or `undefined` once it has died.
pub fn target(cx: &Context, reference: Object) -> Local {
    let reference = reference.inside(cx).payload::<WeakRefData<'_>>();
    cx.root(reference.expect("the object is a weak reference").target())
}

/// `what` names the value in the TypeError.
pub fn require_weak(cx: &Context, value: Local, what: &str) -> Result<Local> {
    match value.inside(cx).can_be_held_weakly() {
        true => Ok(value),
        false => Err(cx.type_error(format!("Invalid {what}: {}", cx.describe(value)))),
    }
}

/// <https://tc39.es/ecma262/#sec-weak-ref-target>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let target = require_weak(cx, args.get(cx, 0), "WeakRef target")?;
    let prototype = new_target.prototype_for_instance(cx, &PROTOTYPE)?;
    cx.heap().keep_target(target.inside(cx));
    Ok(create(cx, Some(prototype), target, Local::UNDEFINED).into())
}

/// <https://tc39.es/ecma262/#sec-weak-ref.prototype.deref>
fn deref(cx: &mut Context, args: Args) -> Result<Local> {
    let reference =
        args.this_inside(cx).as_object().and_then(ObjectRef::payload::<WeakRefData<'_>>);
    let target = reference.ok_or_else(|| args.incompatible_receiver(cx, "WeakRef"))?.target();
    if target != Value::UNDEFINED {
        cx.heap().keep_target(target);
    }
    Ok(cx.root(target))
}
