//! Reading and writing under computed keys.

use super::call::call_accessor;
use super::control::case_of;
use super::prelude::*;
use super::property_read::{read_key, typed_length};
use crate::heap::{Attributes, MAX_DENSE_LENGTH, ObjectFlags, Read, TypedArrayData, Write};

/// The `detail` of an operation that has met more than one kind of typed array.
pub const MIXED_KINDS: u8 = u8::MAX;

/// The `detail` of a general operation says whether it has met dense elements, and a typed array's.
pub const DENSE: u8 = 1 << 7;
pub const TYPED: u8 = 1 << 6;
/// Beneath those is the kind of the latest typed array.
pub const KIND: u8 = TYPED - 1;

/// Has a general operation note what it has met.
#[inline]
fn note_receiver(frame: Frame<'_>) {
    let (operation, (receiver, key)) = (frame.operation(), frame.both());
    let is_general =
        matches!(operation.opcode.get(), Opcode::GetAnyElement | Opcode::SetAnyElement);
    if let Some(object) = receiver.as_object().filter(|_| key.is_int() && is_general) {
        operation.detail.update(|met| match object.payload::<TypedArrayData<'_>>() {
            Some(typed) => met & DENSE | TYPED | typed.kind as u8,
            None => met | DENSE,
        });
    }
}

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

/// Records why a handler gave up, and chooses between the typed and general opcodes.
#[inline]
fn learn(frame: Frame<'_>, [typed, any]: [Opcode; 2]) {
    let (operation, (receiver, key)) = (frame.operation(), frame.both());
    let array = receiver.as_object().and_then(ObjectRef::payload::<TypedArrayData<'_>>);
    let is_first_miss = !operation.has_met(Feedback::VISITED);
    let is_typed = operation.opcode.get() == typed;
    let index = case_of(key).filter(|_| receiver.is_object());
    operation.note(if key.is_number() && !key.is_int() {
        Feedback::VISITED | Feedback::DOUBLE
    } else {
        Feedback::VISITED
    });
    match (index.map(|index| index as usize), array) {
        (Some(_), Some(array)) if is_first_miss => {
            operation.detail.set(array.kind as u8);
            operation.specialize(typed);
        }
        // The index, or what is stored, is not yet an integer.
        (Some(index), Some(array)) if is_typed && index < array.len() => {
            operation.note(Feedback::OVERFLOW)
        }
        (Some(index), None)
            if !is_typed
                && receiver.as_object().is_some_and(|it| it.dense_element(index).is_some()) => {}
        (Some(_), _) if array.is_some() == is_typed => operation.note(Feedback::MISSING),
        _ => {
            operation.detail.set(if is_typed {
                TYPED | operation.detail.get().min(KIND)
            } else {
                0
            });
            operation.specialize(any);
        }
    }
}

fn get_miss(frame: Frame<'_>) -> Next<'_> {
    learn(frame, [Opcode::GetTypedElement, Opcode::GetAnyElement]);
    get_any(frame)
}

fn set_miss(frame: Frame<'_>) -> Next<'_> {
    learn(frame, [Opcode::SetTypedElement, Opcode::SetAnyElement]);
    set_any(frame)
}

/// What reading a key comes to, unless that runs a script or throws.
#[inline]
fn read_without_script<'gc>(
    heap: &Heap<'gc>,
    object: ObjectRef<'gc>,
    key: PropertyKey<'gc>,
) -> Option<Value<'gc>> {
    match object.read(heap, key) {
        Read::Value(value) => Some(value),
        Read::Getter(getter) => typed_length(object.into(), getter),
        Read::Exotic(_) => None,
    }
}

/// `receiver[key]` for an object, or for an index in a string, unless that runs a script or throws.
#[inline]
pub fn read_quickly<'gc>(
    heap: &Heap<'gc>,
    receiver: Value<'gc>,
    key: Value<'gc>,
) -> Option<Value<'gc>> {
    let Some(object) = receiver.as_object() else {
        let (string, index) = (receiver.as_string()?, usize::try_from(case_of(key)?).ok()?);
        return match string.unit_at(heap, index) {
            Some(unit) => Some(heap.unit_string(unit).into()),
            None => heap.has_no_inherited_elements().then_some(Value::UNDEFINED),
        };
    };
    let typed = || object.payload::<TypedArrayData<'_>>()?.get_quickly(key.as_int()? as usize);
    typed().or_else(|| read_without_script(heap, object, PropertyKey::from_primitive(key, heap)?))
}

#[inline]
pub fn get_any(frame: Frame<'_>) -> Next<'_> {
    let (heap, (receiver, key)) = (frame.heap(), frame.both());
    note_receiver(frame);
    let quick = read_quickly(heap, receiver, key);
    frame.operation().note(match (receiver.as_string(), quick) {
        (Some(_), Some(Value::UNDEFINED)) => Feedback::STRING | Feedback::MISSING,
        (Some(_), Some(_)) => Feedback::STRING,
        _ => Feedback::OTHER,
    });
    if let Some(value) = quick {
        return frame.finish(value);
    }
    // Compiled code tries no more than that, so it must be ready to come here.
    frame.operation().note(Feedback::CALLED);
    match PropertyKey::from_primitive(key, heap) {
        Some(key) => read_key(frame, receiver, key),
        None => frame.ask(Task::Instruction(Instruction::GetElement), &[receiver, key]).conclude(),
    }
}

/// Stores an element among the dense ones or just after them, if that is all there is to do.
#[inline]
pub fn write_dense<'gc>(
    heap: &Heap<'gc>,
    object: ObjectRef<'gc>,
    index: u32,
    value: Value<'gc>,
) -> bool {
    let is_within_reach = index as usize <= object.dense_len().min(MAX_DENSE_LENGTH - 1);
    let is_plain =
        is_within_reach && object.class() <= Class::Arguments && object.can_add_elements(heap);
    if is_plain {
        object.set_dense(heap, index as usize, value);
    }
    is_plain
}

#[inline]
pub fn write_quickly<'gc>(
    heap: &Heap<'gc>,
    receiver: Value<'gc>,
    key: Value<'gc>,
    value: Value<'gc>,
) -> Write<'gc> {
    match receiver.as_object().zip(PropertyKey::from_primitive(key, heap)) {
        Some((object, key))
            if key.as_index().is_some_and(|index| write_dense(heap, object, index, value)) =>
        {
            Write::Done
        }
        Some((object, key)) => object.write(heap, key, value),
        None => Write::General,
    }
}

#[inline]
pub fn set_any(frame: Frame<'_>) -> Next<'_> {
    let ((receiver, key), value) = (frame.both(), frame.third());
    note_receiver(frame);
    match write_quickly(frame.heap(), receiver, key, value) {
        Write::Done => frame.next(),
        Write::Setter(setter) => call_accessor(frame, setter, receiver, Some(value)),
        Write::General => frame.perform(&[receiver, key, value]).proceed(),
    }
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
        _ => frame.perform(&[receiver, key, value]).proceed(),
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
        _ => frame.perform(&[receiver, key]).conclude(),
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
    frame.perform(&[frame.only(), frame.get(frame.operation().second.get())]).conclude()
}
