//! `for…of`, destructuring and `for…in`.
//!
//! An iterator's two slots hold the iterator and its `next`; or an untouched array and a marker with
//! the next index; or, once it is finished, `undefined` twice.

use super::prelude::*;
use crate::heap::WellKnown;
use crate::heap::{Core, Coroutine, CoroutineState, KeyIterator, KeyList, Leaf};
use crate::name;

/// More keys than this are listed by the runtime, which keeps to the limits meanwhile.
const MAX_QUICK_KEYS: usize = 1 << 18;

#[inline(always)]
fn state<'gc>(frame: &Frame<'gc>) -> (Value<'gc>, Value<'gc>) {
    (frame.only(), frame.get(frame.operation().first + 1))
}

#[inline(always)]
fn set_state<'gc>(frame: &Frame<'gc>, first_slot: u32, (first, second): (Value<'gc>, Value<'gc>)) {
    frame.set(first_slot, first);
    frame.set(first_slot + 1, second);
}

const fn finished<'gc>() -> (Value<'gc>, Value<'gc>) {
    (Value::UNDEFINED, Value::UNDEFINED)
}

/// `second` is the state's first slot.
pub fn open<'gc>(frame: Frame<'gc>) -> Next<'gc> {
    let iterable = frame.only();
    frame.operation().note(Feedback::VISITED);
    if iterable.as_object().is_some_and(|array| array.iterates_plainly(frame.heap(), frame.realm()))
    {
        frame.operation().note(Feedback::ARRAY);
        set_state(&frame, frame.operation().second.get(), (iterable, Value::marker(0)));
        return frame.next();
    }
    match open_builtin(frame, iterable) {
        Some(state) => {
            frame.operation().note(Feedback::BUILTIN);
            set_state(&frame, frame.operation().second.get(), state);
            frame.next()
        }
        None => frame.perform(&[iterable]).proceed(),
    }
}

/// An iterator and its `next`, if a short cut makes it.
pub(super) fn open_builtin<'gc>(
    frame: Frame<'gc>,
    iterable: Value<'gc>,
) -> Option<(Value<'gc>, Value<'gc>)> {
    let heap = frame.heap();
    let string_prototype = || Some(frame.realm().core(heap, Core::StringPrototype));
    let iterator = iterator_of(heap, iterable, string_prototype)?;
    Some((iterator, iterator.as_object()?.read_data(heap, heap.static_key(name!("next")))?))
}

/// An object's or a string's iterator, if a short cut makes it.
#[inline]
pub fn iterator_of<'gc>(
    heap: &Heap<'gc>,
    iterable: Value<'gc>,
    string_prototype: impl FnOnce() -> Option<ObjectRef<'gc>>,
) -> Option<Value<'gc>> {
    let holder = iterable
        .as_object()
        .or_else(|| iterable.as_string().and_then(|_| string_prototype()))
        .filter(|_| heap.fast_paths)?;
    let method = holder.read_data(heap, heap.symbol_key(WellKnown::Iterator))?.as_object()?;
    // What any other short cut has done could not be done again, if the iterator then would not do.
    let method = method.native().filter(|method| method.leaf.opens())?;
    method.take_short_cut(heap, iterable, &[Value::UNDEFINED; 3])
}

/// The next value or a marker, if a short cut gives it.
#[inline]
pub fn step_quickly<'gc>(
    heap: &Heap<'gc>,
    iterator: Value<'gc>,
    next: Value<'gc>,
) -> Option<Value<'gc>> {
    let next = next.as_object()?.native().filter(|it| it.leaf.steps() && heap.fast_paths)?;
    next.take_short_cut(heap, iterator, &[Value::UNDEFINED; 3])
}

#[inline(always)]
pub fn step<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (array, position) = state(frame);
    if let (Some(array), Some(index)) = (array.as_object(), position.as_marker())
        && let Some(value) = array.dense_element(index as usize)
    {
        frame.set(frame.operation().first + 1, Value::marker(index + 1));
        return frame.write(value);
    }
    slow!(step_miss)
}

#[inline(always)]
fn end(frame: &mut Frame<'_>) -> Step {
    frame.write(Value::UNDEFINED);
    frame.jump(frame.operation().second.get())
}

#[inline]
pub fn step_miss(frame: Frame<'_>) -> Next<'_> {
    let (first_slot, (iterator, next)) = (frame.operation().first, state(&frame));
    match (iterator.as_object(), next.as_marker()) {
        (None, _) => frame.follow(end),
        (Some(array), Some(index)) if array.array_length().is_some_and(|length| index < length) => {
            frame.set(first_slot + 1, Value::marker(index + 1));
            frame
                .ask(Task::Instruction(Instruction::GetElement), &[iterator, index.into()])
                .then(stepped)
        }
        (Some(_), Some(_)) => stepped(frame, Some(next)),
        (Some(generator), None) if can_resume(frame, generator, next) => {
            frame.resume(generator).then(resumed)
        }
        (Some(_), None) => match step_quickly(frame.heap(), iterator, next) {
            Some(value) => {
                frame.operation().note(Feedback::BUILTIN);
                stepped(frame, Some(value))
            }
            None => frame.ask(Task::Step, &[iterator, next]).then(stepped),
        },
    }
}

/// The outcome is the next value, or a marker once there is none.
#[inline(always)]
fn stepped<'gc>(frame: Frame<'gc>, outcome: Option<Value<'gc>>) -> Next<'gc> {
    match outcome {
        Some(value) if !value.is_marker() => frame.finish(value),
        _ => {
            set_state(&frame, frame.operation().first, finished());
            if outcome.is_some() { frame.follow(end) } else { frame.unwind() }
        }
    }
}

/// Whether stepping is just resuming a generator.
#[inline]
fn can_resume<'gc>(frame: Frame<'gc>, iterator: ObjectRef<'gc>, next: Value<'gc>) -> bool {
    let is_waiting = |coroutine: &Coroutine<'gc>| {
        !coroutine.is_async
            && matches!(coroutine.state.get(), CoroutineState::Fresh | CoroutineState::Yielded)
    };
    next.as_object().is_some_and(|next| next.leaf() == Leaf::GeneratorNext)
        && iterator.payload().is_some_and(is_waiting)
        && frame.heap().fast_paths
        && !frame.machine.native_stack_limit.get().is_reached()
}

/// Ends a step with what the generator has yielded or returned.
#[inline(always)]
fn resumed<'gc>(frame: Frame<'gc>, outcome: Option<Value<'gc>>) -> Next<'gc> {
    let coroutine = frame.only().as_object().expect("it has been checked").coroutine();
    match (coroutine.state.get(), outcome) {
        (CoroutineState::Delegating, Some(result)) => {
            frame.ask(Task::ReadResult, &[result]).then(stepped)
        }
        (CoroutineState::Yielded | CoroutineState::Delegating, _) => stepped(frame, outcome),
        _ => {
            coroutine.finish();
            stepped(frame, outcome.map(|_| Value::marker(0)))
        }
    }
}

pub fn skip(frame: Frame<'_>) -> Next<'_> {
    frame.perform(&[]).proceed()
}

#[inline(always)]
pub fn close<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    if frame.only().is_undefined() { Step::Next } else { slow!(close_miss) }
}

fn close_miss(frame: Frame<'_>) -> Next<'_> {
    let (heap, (iterator, next)) = (frame.heap(), state(&frame));
    set_state(&frame, frame.operation().first, finished());
    let has_no_return = || {
        let prototype = frame.realm().core(heap, Core::ArrayIteratorPrototype);
        prototype.read_data(heap, heap.static_key(name!("return"))).is_some_and(Value::is_nullish)
    };
    if next.is_marker() && has_no_return() {
        frame.next()
    } else {
        frame.perform(&[iterator, next]).proceed()
    }
}

impl<'gc> KeyIterator<'gc> {
    /// An iterator over any keys of an object.
    pub fn over(
        heap: &Heap<'gc>,
        object: Option<ObjectRef<'gc>>,
        keys: KeyList<'gc>,
    ) -> ObjectRef<'gc> {
        heap.new_object_with(None, Class::KeyIterator, Self { object, keys, shape: None })
    }

    /// An iterator that needs no script to list its keys, if nothing that is inherited is enumerable.
    fn over_own_keys(heap: &Heap<'gc>, object: ObjectRef<'gc>) -> Option<ObjectRef<'gc>> {
        let names = |link: ObjectRef<'gc>| {
            link.materialize(heap);
            link.is_ordinary().then(|| link.shape().enumerable_keys(heap))
        };
        let mut prototypes = object.chain(heap).skip(1);
        let adds_nothing = |link: ObjectRef<'gc>| {
            !link.may_have_elements() && names(link).is_some_and(|list| list.keys.is_empty())
        };
        let keys = names(object).filter(|_| heap.fast_paths && prototypes.all(adds_nothing))?;
        if object.may_have_elements() {
            let is_enumerable = |key: &PropertyKey<'gc>| {
                key.as_symbol().is_none()
                    && object.get_own(heap, *key).is_some_and(|own| {
                        own.attributes.contains(crate::heap::Attributes::ENUMERABLE)
                    })
            };
            let stored = object.dense_len() + object.shape().slot_count() as usize;
            let is_quick = object.virtual_element_count() == 0 && stored <= MAX_QUICK_KEYS;
            let keys = is_quick.then(|| object.own_keys(heap))?;
            heap.memory.note_scan(stored);
            return Some(Self::over(
                heap,
                Some(object),
                KeyList::of(heap, keys.into_iter().filter(is_enumerable)),
            ));
        }
        object.shape().note_cached(false);
        Some(heap.new_object_with(
            None,
            Class::KeyIterator,
            Self { object: Some(object), keys, shape: Some(object.shape()) },
        ))
    }
}

/// `second` is the state's first slot.
pub fn open_keys(frame: Frame<'_>) -> Next<'_> {
    let quick = frame
        .only()
        .as_object()
        .and_then(|object| KeyIterator::over_own_keys(frame.heap(), object));
    match quick {
        Some(iterator) => opened_keys(frame, Some(iterator.into())),
        None => frame.perform(&[frame.only()]).then(opened_keys),
    }
}

fn opened_keys<'gc>(frame: Frame<'gc>, outcome: Option<Value<'gc>>) -> Next<'gc> {
    let Some(iterator) = outcome else { return frame.unwind() };
    set_state(&frame, frame.operation().second.get(), (iterator, Value::int(0)));
    frame.next()
}

/// The iterator, and the position of its next key.
#[inline(always)]
fn keys_state<'gc>(frame: &Frame<'gc>) -> Option<(&'gc KeyIterator<'gc>, i32)> {
    let (iterator, position) = state(frame);
    Some((iterator.as_object()?.payload()?, position.as_int()?))
}

/// The key at a position, or `undefined` past the last. None if it is gone, or only a proxy can tell.
#[inline]
pub fn key_at<'gc>(
    heap: &Heap<'gc>,
    iterator: &KeyIterator<'gc>,
    position: i32,
) -> Option<Value<'gc>> {
    let (Some(&(key, _)), Some(object)) =
        (iterator.keys.keys.get(position as usize), iterator.object)
    else {
        return Some(Value::UNDEFINED);
    };
    (iterator.shape == Some(object.shape()) || object.try_has(heap, key).ok()?)
        .then(|| key.to_value(heap))
}

#[inline(always)]
pub fn step_keys<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    if let Some((iterator, position)) = keys_state(frame)
        && let Some(name) =
            iterator.keys.keys.get(position as usize).and_then(|(key, _)| key.as_string())
        && iterator.object.is_some_and(|object| iterator.shape == Some(object.shape()))
    {
        frame.set(frame.operation().first + 1, Value::int(position + 1));
        return frame.write(name.into());
    }
    slow!(step_keys_miss)
}

fn step_keys_miss(frame: Frame<'_>) -> Next<'_> {
    let heap = frame.heap();
    while let Some((iterator, position)) = keys_state(&frame)
        && let (Some(&(key, _)), Some(object)) =
            (iterator.keys.keys.get(position as usize), iterator.object)
    {
        frame.set(frame.operation().first + 1, Value::int(position + 1));
        match object.try_has(heap, key) {
            Ok(true) => return frame.finish(key.to_value(heap)),
            Ok(false) => {}
            // Only a proxy can tell. The runtime gives the key back if it is still there.
            Err(_) => {
                return frame.perform(&[object.into(), key.to_value(heap)]).then(
                    |frame, outcome| match outcome {
                        Some(key) if key.is_undefined() => frame.restart(),
                        _ => frame.conclude(outcome),
                    },
                );
            }
        }
    }
    frame.follow(end)
}
