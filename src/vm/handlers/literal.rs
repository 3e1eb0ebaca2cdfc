//! Making objects, arrays, closures and `arguments`.

use super::iteration;
use super::prelude::*;
use crate::bytecode::{CaptureSource, FunctionFlags};
use crate::heap::{Attributes, Code, Core, MAX_DENSE_LENGTH, Position, WellKnown};
use crate::name;
use crate::vm::frame::{CALLEE_SLOT, FIRST_LOCAL_SLOT, THIS_SLOT};

/// A longer spread of a builtin is left to the runtime, which keeps to the limits meanwhile.
const MAX_QUICK_SPREAD: usize = 256;

pub fn make_object(frame: Frame<'_>) -> Next<'_> {
    let root = frame.cached_shape().expect("lowering supplies the shape");
    frame.finish(frame.heap().new_object(root, frame.operation().second.get() as usize).into())
}

pub fn make_array(frame: Frame<'_>) -> Next<'_> {
    let root = frame.cached_shape().expect("lowering supplies the shape");
    frame.finish(frame.heap().new_array(root, frame.operation().second.get() as usize).into())
}

/// The second operand is a hole for `ADD_HOLE`.
#[inline(always)]
pub fn add_element<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (array, value) = frame.operands::<F>();
    match array.as_object() {
        Some(array) if array.try_push_dense(frame.heap(), value) => Step::Next,
        _ => slow!(add_element_with_room),
    }
}

fn add_element_with_room(frame: Frame<'_>) -> Next<'_> {
    let (array, value) = frame.both();
    match array.as_object().filter(|array| array.dense_len() < MAX_DENSE_LENGTH) {
        Some(array) => {
            array.push_dense(frame.heap(), value);
            frame.next()
        }
        None => frame.fail(Task::Instruction(Instruction::AddElement), &[]),
    }
}

pub fn copy_array(frame: Frame<'_>) -> Next<'_> {
    let (heap, (array, iterable)) = (frame.heap(), frame.both());
    if let (Some(array), Some(source)) = (array.as_object(), iterable.as_object())
        && source.array_length() == Some(source.dense_len() as u32)
        && array.dense_len() + source.dense_len() <= MAX_DENSE_LENGTH / 64
        && source.iterates_plainly(heap, frame.realm())
        && !source.dense_values().any(Value::is_hole)
    {
        array.extend_dense_from(heap, source, 0..source.dense_len());
        return frame.next();
    }
    match array.as_object().and_then(|array| spread_builtin(frame, array, iterable)) {
        Some(()) => frame.next(),
        None => frame.perform(&[array, iterable]).proceed(),
    }
}

/// Appends all that a builtin's iterator gives, if short cuts soon come to its end. Otherwise the
/// spread can be done in full, as if it had not been started or from where the iterator now is.
fn spread_builtin<'gc>(
    frame: Frame<'gc>,
    array: ObjectRef<'gc>,
    iterable: Value<'gc>,
) -> Option<()> {
    let (heap, start) = (frame.heap(), array.dense_len());
    let (iterator, next) = iteration::open_builtin(frame, iterable)?;
    for _ in start..MAX_QUICK_SPREAD {
        match iteration::step_quickly(heap, iterator, next) {
            Some(end) if end.is_marker() => return Some(()),
            Some(value) => array.push_dense(heap, value),
            None => break,
        }
    }
    if iterator != iterable {
        array.truncate_dense(heap, start);
    }
    None
}

pub fn make_function(frame: Frame<'_>) -> Next<'_> {
    // SAFETY: lowering puts the code there, and it is traced.
    let code = unsafe { Code::from_address(frame.operation().data.get() as usize) };
    let captures = &code.function.captures;
    let closure = frame.heap().new_closure(code, |index| match captures[index].source {
        CaptureSource::Local(local) => frame.get(FIRST_LOCAL_SLOT + local.0),
        CaptureSource::Capture(index) => frame.capture(index.0),
        CaptureSource::This => frame.get(THIS_SLOT),
        CaptureSource::Callee => frame.get(CALLEE_SLOT),
        CaptureSource::Module(_) => unreachable!("the linker supplies a module's cells"),
    });
    frame.finish(closure.into())
}

/// `second` counts the arguments to skip.
pub fn make_rest(frame: Frame<'_>) -> Next<'_> {
    let (heap, rest) = (frame.heap(), frame.arguments(frame.operation().second.get() as usize));
    let array = heap.new_array(frame.realm().array_shape(heap), rest.len());
    array.extend_dense(heap, rest);
    frame.finish(array.into())
}

pub fn load_arguments(frame: Frame<'_>) -> Next<'_> {
    frame.finish(arguments_object(frame, frame.operation().first))
}

/// The `arguments` object that the slot `cache` holds, made now if it does not.
pub(super) fn arguments_object(frame: Frame<'_>, cache: u32) -> Value<'_> {
    static SHAPES: [Position; 2] = [const { Position::new() }; 2];
    if frame.get(cache).is_object() {
        return frame.get(cache);
    }
    let (heap, realm) = (frame.heap(), frame.realm());
    let is_sloppy = frame.code().function.flags.contains(FunctionFlags::SLOPPY_ARGUMENTS);
    let shape = realm.cached_shape(&SHAPES[usize::from(is_sloppy)], || {
        let callee_attributes = if is_sloppy { Attributes::HIDDEN } else { Attributes::ACCESSOR };
        heap.root_shape(Some(realm.core(heap, Core::ObjectPrototype)), Class::Arguments)
            .with_property(heap, heap.length_key(), Attributes::HIDDEN)
            .with_property(heap, heap.static_key(name!("callee")), callee_attributes)
            .with_property(heap, heap.symbol_key(WellKnown::Iterator), Attributes::HIDDEN)
    });
    let callee = if is_sloppy {
        frame.get(CALLEE_SLOT)
    } else {
        let thrower = realm.core(heap, Core::ThrowTypeError).into();
        heap.new_accessor(thrower, thrower).into()
    };
    let slots =
        [frame.record().argument_count.into(), callee, realm.core(heap, Core::ArrayValues).into()];
    let object = heap.new_arguments(shape, slots, frame.arguments(0));
    frame.set(cache, object.into());
    object.into()
}
