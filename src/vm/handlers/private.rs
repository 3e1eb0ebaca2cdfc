//! `#private` members, which live in ordinary slots under names that only their class has.

use super::prelude::*;
use crate::heap::Attributes;
use crate::vm::cache::Entry;

#[inline(always)]
fn operands<'gc>(frame: &Frame<'gc>) -> (Value<'gc>, Value<'gc>) {
    (frame.only(), frame.get(frame.operation().second.get()))
}

/// The field's slot, if the site has it.
#[inline(always)]
fn cached<'gc>(frame: &Frame<'gc>) -> Option<(ObjectRef<'gc>, *mut Value<'gc>)> {
    let (receiver, name) = operands(frame);
    let object = receiver.as_object().filter(|_| frame.site().key.get().bits() == name.bits())?;
    Some((object, object.slot_address(frame.site().find(object)?.slot)))
}

/// Has the site remember a shape, and where that has the name or is about to.
fn remember<'gc>(frame: Frame<'gc>, object: ObjectRef<'gc>, key: PropertyKey<'gc>, slot: u32) {
    let (site, operation) = (frame.site(), frame.operation());
    if site.key.replace(key) != key {
        operation.note(if operation.has_met(Feedback::VISITED) {
            Feedback::SEVERAL
        } else {
            Feedback::VISITED
        });
        frame.heap().keep(key);
        site.clear();
    }
    if site.find(object).is_none() {
        site.add(frame.heap(), Entry::own(object.shape(), slot), false);
    }
}

/// Finds the field, and remembers where it was.
fn find(frame: Frame<'_>) -> Option<(ObjectRef<'_>, u32)> {
    let (receiver, name) = operands(&frame);
    let (object, key) = (receiver.as_object()?, PropertyKey::exactly(name)?);
    let (slot, _) = object.shape().find(key)?;
    if frame.heap().fast_paths {
        remember(frame, object, key, slot);
    }
    Some((object, slot))
}

#[inline(always)]
pub fn get<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    match cached(frame) {
        // SAFETY: the cached shape has this slot.
        Some((_, slot)) => frame.write(unsafe { *slot }),
        None => slow!(get_miss),
    }
}

fn get_miss(frame: Frame<'_>) -> Next<'_> {
    match find(frame) {
        Some((object, slot)) => frame.finish(object.slot(slot)),
        None => frame.perform(&<[_; 2]>::from(operands(&frame))).conclude(),
    }
}

#[inline(always)]
pub fn set<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let Some((object, slot)) = cached(frame) else { return slow!(set_miss) };
    // SAFETY: the cached shape has this slot.
    unsafe { object.store(frame.heap(), slot, frame.third()) };
    Step::Next
}

fn set_miss(frame: Frame<'_>) -> Next<'_> {
    let Some((object, slot)) = find(frame) else {
        let (receiver, name) = operands(&frame);
        return frame.perform(&[receiver, name, frame.third()]).proceed();
    };
    object.set_slot(frame.heap(), slot, frame.third());
    frame.next()
}

pub fn define(frame: Frame<'_>) -> Next<'_> {
    let (receiver, name) = operands(&frame);
    match receiver.as_object().zip(PropertyKey::exactly(name)) {
        Some((object, key)) if object.shape().find(key).is_none() => {
            object.materialize(frame.heap());
            remember(frame, object, key, object.shape().slot_count());
            object.add_property(frame.heap(), key, frame.third(), Attributes::WRITABLE);
            frame.next()
        }
        _ => frame.fail(Task::Instruction(frame.instruction()), &[receiver, name]),
    }
}

pub fn check_brand(frame: Frame<'_>) -> Next<'_> {
    let (receiver, brand) = operands(&frame);
    match cached(&frame).map(drop).or_else(|| find(frame).map(drop)) {
        Some(()) => frame.next(),
        None => frame.fail(Task::Instruction(frame.instruction()), &[receiver, brand]),
    }
}
