//! `new`, `super()`, and the ends of constructors.

use super::prelude::*;
use crate::heap::{ClosureData, Code, Construction, Leaf, Shape};
use crate::vm::cache::Entry;
use crate::vm::frame::THIS_SLOT;

/// `new Array(n)` is left to the builtin beyond this length.
const MAX_QUICK_ARRAY_LENGTH: i32 = 1024;

#[inline]
pub fn construct(frame: Frame<'_>) -> Next<'_> {
    construct_window(frame, frame.operation().second.get())
}

/// The arguments are in an array, which follows `new.target` if there is one.
pub fn construct_spread(frame: Frame<'_>) -> Next<'_> {
    let operation = frame.operation();
    let array = frame.get(operation.first + 1 + u32::from(operation.form.is_flagged()));
    let array = array.as_object().expect("the assembler supplies an array");
    match frame.spread(frame.address_of(operation.first + 2), array.dense_values()) {
        Some(count) => construct_window(frame, count),
        None => frame.fail(Task::StackOverflow, &[]),
    }
}

#[inline(always)]
fn construct_window(frame: Frame<'_>, count: u32) -> Next<'_> {
    match prepare(frame) {
        Some((code, new_target)) => frame.enter(
            code,
            frame.address_of(frame.operation().first),
            count,
            Finish::CONSTRUCT,
            new_target,
        ),
        None => construct_other(frame, count, target_of(frame)),
    }
}

#[inline(always)]
fn target_of(frame: Frame<'_>) -> Value<'_> {
    let operation = frame.operation();
    frame.get(operation.first + u32::from(operation.form.is_flagged()))
}

/// Puts `this` in place for a closure that can be entered directly. Gives its code and `new.target`.
#[inline(always)]
fn prepare(frame: Frame<'_>) -> Option<(Code<'_>, Value<'_>)> {
    let (code, new_target) = (frame.only().as_object()?.closure()?.code, target_of(frame));
    let (heap, site) = (frame.heap(), frame.site());
    if site.callee() != Some(code) && !frame.operation().has_met(Feedback::SEVERAL) {
        frame.operation().note(if site.callee().is_some() {
            Feedback::SEVERAL
        } else {
            Feedback::VISITED
        });
        site.set_callee(heap, code);
    }
    let this = initial_this(heap, code, new_target, |prototype| {
        let cached = site.entry(0).shape;
        cached.filter(|root| root.prototype == Some(prototype)).unwrap_or_else(|| {
            let root = heap.root_shape(Some(prototype), Class::Ordinary);
            match cached {
                Some(_) => frame.operation().note(Feedback::SEVERAL_ROOTS),
                None => site.put(heap, 0, Entry::own(root, 0), false),
            }
            root
        })
    })?;
    frame.set(frame.operation().first + THIS_SLOT, this);
    Some((code, new_target))
}

/// What a constructor's `this` starts as, unless it refuses or finding its prototype could run a script.
#[inline(always)]
pub fn initial_this<'gc>(
    heap: &Heap<'gc>,
    code: Code<'gc>,
    new_target: Value<'gc>,
    root_for: impl FnOnce(ObjectRef<'gc>) -> Shape<'gc>,
) -> Option<Value<'gc>> {
    if code.construction != Construction::Base {
        return (code.construction == Construction::Derived).then_some(Value::UNDEFINED);
    }
    let new_target = new_target.as_object_of(Class::Closure)?;
    new_target.materialize(heap);
    let root = root_for(new_target.slot(ClosureData::PROTOTYPE_SLOT).as_object()?);
    Some(heap.new_object(root, root.expected_slots()).into())
}

/// `new constructor(length)`, if that is `Array` and the length is modest.
#[inline]
pub fn new_array<'gc>(
    heap: &Heap<'gc>,
    constructor: ObjectRef<'gc>,
    length: Value<'gc>,
) -> Option<Value<'gc>> {
    let native =
        constructor.native().filter(|it| it.leaf == Leaf::ArrayConstructor && heap.fast_paths)?;
    let length =
        length.as_int().filter(|length| (0..=MAX_QUICK_ARRAY_LENGTH).contains(length))? as usize;
    let array = heap.new_array(native.realm.array_shape(heap), length);
    array.grow_dense(heap, length);
    Some(array.into())
}

#[inline(never)]
fn construct_other<'gc>(frame: Frame<'gc>, count: u32, new_target: Value<'gc>) -> Next<'gc> {
    let (heap, first, callee) = (frame.heap(), frame.operation().first, frame.only());
    frame.operation().note(Feedback::OTHER | Feedback::VISITED);
    let Some(constructor) = callee.as_object().filter(|callee| callee.is_constructor()) else {
        return frame.fail(Task::NotConstructor, &[callee]);
    };
    let length = if count == 0 { Value::int(0) } else { frame.get(first + 2) };
    if callee == new_target
        && count <= 1
        && let Some(array) = new_array(heap, constructor, length)
    {
        return frame.finish(array);
    }
    frame.set(first + THIS_SLOT, Value::UNDEFINED);
    frame.invoke(frame.address_of(first), count, new_target).conclude()
}

#[inline(always)]
pub fn require_new<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    if frame.record().finish.contains(Finish::CONSTRUCT) {
        return Step::Next;
    }
    slow!(|frame: Frame<'gc>| frame.fail(Task::Instruction(Instruction::RequireNew), &[]))
}

#[inline(always)]
pub fn new_target<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    frame.write(frame.record().new_target())
}

pub fn return_derived(frame: Frame<'_>) -> Next<'_> {
    let (value, binding) = (frame.only(), frame.get(frame.operation().second.get()));
    let this = binding.as_cell().map_or(binding, |cell| cell.get());
    let result = if value.is_undefined() { this } else { value };
    if result.is_object() {
        return frame.follow(|frame| frame.leave(result));
    }
    frame.perform(&[value]).then(|frame, _| frame.unwind_from_caller())
}
