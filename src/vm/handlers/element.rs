//! Reading and writing under computed keys.

use super::call::call_accessor;
use super::prelude::*;
use super::property_read::read_key;
use crate::heap::{Attributes, ObjectFlags, TypedArrayData, Write};

/// The `detail` of an operation that has met more than one kind of typed array.
pub const MIXED_KINDS: u8 = u8::MAX;

/// The object and the index. A negative index becomes one that is out of any bounds.
#[inline(always)]
fn indexed<'gc, F: KnownForm>(frame: &Frame<'gc>) -> Option<(ObjectRef<'gc>, usize)> {
    let (receiver, key) = frame.operands::<F>();
    Some((receiver.as_object()?, key.as_int()? as usize))
}

#[inline(always)]
fn typed<'gc, F: KnownForm>(frame: &Frame<'gc>) -> Option<(&'gc TypedArrayData<'gc>, usize)> {
    let (object, index) = indexed::<F>(frame)?;
    let typed = object.payload::<TypedArrayData<'gc>>()?;
    if frame.operation().detail.get() != typed.kind as u8 {
        std::hint::cold_path();
        frame.operation().detail.set(MIXED_KINDS);
    }
    Some((typed, index))
}

#[inline(always)]
pub fn get_dense<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    match indexed::<F>(frame).and_then(|(object, index)| object.dense_element(index)) {
        Some(value) => frame.write(value),
        None => slow!(get_miss),
    }
}

#[inline(always)]
pub fn get_typed<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    match typed::<F>(frame).and_then(|(typed, index)| typed.get_quickly(index)) {
        Some(value) => frame.write(value),
        None => slow!(get_miss),
    }
}

#[inline(always)]
pub fn set_dense<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    match indexed::<F>(frame) {
        Some((object, index)) if object.replace_element(frame.heap(), index, frame.third()) => {
            Step::Next
        }
        _ => slow!(set_miss),
    }
}

#[inline(always)]
pub fn set_typed<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    match typed::<F>(frame) {
        Some((typed, index)) if typed.set_quickly(index, frame.third()) => Step::Next,
        _ => slow!(set_miss),
    }
}

/// Records why a handler gave up, and chooses among the dense, typed and general opcodes.
#[inline]
fn learn(frame: Frame<'_>, [dense, typed, any]: [Opcode; 3]) {
    let (operation, (receiver, key)) = (frame.operation(), frame.both());
    let kind = receiver
        .as_object()
        .and_then(ObjectRef::payload::<TypedArrayData<'_>>)
        .map(|typed| typed.kind);
    let is_first_miss = (operation.feedback.get() - Feedback::FAILED).is_empty();
    let is_typed = operation.opcode.get() == typed;
    operation.note(Feedback::VISITED);
    match kind {
        _ if key.is_number() && !key.is_int() && receiver.is_object() => {
            operation.note(Feedback::DOUBLE)
        }
        Some(kind) if key.is_int() && is_first_miss => {
            operation.detail.set(kind as u8);
            operation.specialize(typed);
        }
        _ if key.is_int() && receiver.is_object() && kind.is_some() == is_typed => {
            operation.note(Feedback::MISSING)
        }
        _ => {
            debug_assert!(is_typed || operation.opcode.get() == dense);
            operation.note(if receiver.as_string().is_some() {
                Feedback::STRING
            } else {
                Feedback::OTHER
            });
            operation.specialize(any);
        }
    }
}

fn get_miss(frame: Frame<'_>) -> Next<'_> {
    learn(frame, [Opcode::GetElement, Opcode::GetTypedElement, Opcode::GetAnyElement]);
    get_any(frame)
}

fn set_miss(frame: Frame<'_>) -> Next<'_> {
    learn(frame, [Opcode::SetElement, Opcode::SetTypedElement, Opcode::SetAnyElement]);
    set_any(frame)
}

#[inline]
pub fn get_any(frame: Frame<'_>) -> Next<'_> {
    let (heap, (receiver, key)) = (frame.heap(), frame.both());
    if let Some(index) = key.as_int() {
        let character =
            || Some(heap.unit_string(receiver.as_string()?.unit_at(heap, index as usize)?).into());
        let typed =
            || receiver.as_object()?.payload::<TypedArrayData<'_>>()?.get_quickly(index as usize);
        if let Some(value) = character().or_else(typed) {
            return frame.finish(value);
        }
    }
    match PropertyKey::from_primitive(key, heap) {
        Some(key) => read_key(frame, receiver, key),
        None => {
            frame.conclude(frame.ask(Task::Instruction(Instruction::GetElement), &[receiver, key]))
        }
    }
}

#[inline]
pub fn set_any(frame: Frame<'_>) -> Next<'_> {
    let (heap, (receiver, key), value) = (frame.heap(), frame.both(), frame.third());
    if let Some((object, key)) = receiver.as_object().zip(PropertyKey::from_primitive(key, heap)) {
        let is_within_reach = key.as_index().is_some_and(|index| {
            index as usize <= object.dense_len().min(crate::heap::MAX_DENSE_LENGTH - 1)
        });
        if let Some(index) = key.as_index().filter(|_| {
            is_within_reach && object.class() <= Class::Arguments && object.can_add_elements(heap)
        }) {
            object.set_dense(heap, index as usize, value);
            return frame.next();
        }
        match object.write(heap, key, value) {
            Write::Done => return frame.next(),
            Write::Setter(setter) => return call_accessor(frame, setter, receiver, Some(value)),
            Write::General => {}
        }
    }
    frame.proceed(frame.perform(&[receiver, key, value]))
}

pub fn define(frame: Frame<'_>) -> Next<'_> {
    let (heap, (receiver, key), value) = (frame.heap(), frame.both(), frame.third());
    let open = receiver
        .as_object_of(Class::Ordinary)
        .filter(|object| !object.has_flag(ObjectFlags::GUARDED));
    match open.zip(PropertyKey::from_primitive(key, heap)) {
        Some((object, key)) if object.get_own(heap, key).is_none() => {
            object.put_own(heap, key, value, Attributes::PLAIN);
            frame.next()
        }
        _ => frame.proceed(frame.perform(&[receiver, key, value])),
    }
}

pub fn delete(frame: Frame<'_>) -> Next<'_> {
    let (heap, (receiver, key)) = (frame.heap(), frame.both());
    match receiver
        .as_object()
        .filter(|object| object.is_ordinary())
        .zip(PropertyKey::from_primitive(key, heap))
    {
        Some((object, key)) if object.delete_own(heap, key) => frame.finish(Value::TRUE),
        _ => frame.conclude(frame.perform(&[receiver, key])),
    }
}

/// `target` is the key's own slot, which a conversion replaces.
#[inline(always)]
pub fn prepare<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (receiver, key) = (frame.only(), frame.get(frame.operation().second.get()));
    if receiver.is_object() && !key.is_object() { frame.write(key) } else { slow!(prepare_miss) }
}

fn prepare_miss(frame: Frame<'_>) -> Next<'_> {
    frame.operation().note(Feedback::OTHER);
    frame.conclude(frame.perform(&[frame.only(), frame.get(frame.operation().second.get())]))
}
