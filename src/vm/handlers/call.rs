//! Calls and returns.

use super::literal::arguments_object;
use super::prelude::*;
use super::property_read::read_key;
use crate::heap::{Code, Leaf, ObjectFlags};
use crate::vm::MAX_ARGUMENTS;
use crate::vm::call_out::CallOut;
use crate::vm::dispatch::AnyForm;
use crate::vm::frame::{FIRST_LOCAL_SLOT, THIS_SLOT};

/// The `detail` of a call that has met more than one leaf.
pub const MIXED_LEAVES: u8 = u8::MAX;

/// Where the call's callee is, with `this` in place after it.
#[inline(always)]
fn base<'gc, F: KnownForm>(frame: &Frame<'gc>) -> *mut Value<'gc> {
    let first = frame.operation().first;
    if F::of(frame.operation()).is_flagged() {
        frame.set(first + THIS_SLOT, Value::UNDEFINED);
    }
    frame.address_of(first)
}

#[inline(always)]
pub fn call<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (machine, base, count) = (frame.machine, base::<F>(frame), frame.operation().second.get());
    let Some(closure) = frame.get(frame.operation().first).as_object().and_then(ObjectRef::closure)
    else {
        return slow!(call_miss);
    };
    let code = closure.code;
    let countdown = &machine.heap.memory.countdown;
    let (calls_left, work_left) = (code.warm_up.get().wrapping_sub(1), countdown.get() - 1);
    let operation = frame.operation();
    let is_new =
        operation.data.get() != code.address() as u64 && !operation.has_met(Feedback::SEVERAL);
    if is_new
        || !machine.is_frame_ready(code, base, count)
        || (i64::from(calls_left) | work_left) < 0
    {
        return slow!(call_any);
    }
    operation.detail.update(|calls| calls.saturating_add(1));
    code.warm_up.set(calls_left);
    countdown.set(work_left);
    machine.records.push(frame.here(), count, Finish::empty(), Value::UNDEFINED);
    (frame.operation, frame.slots) = (code.entry.get().cast(), base);
    Step::Continue
}

fn call_miss(frame: Frame<'_>) -> Next<'_> {
    let operation = frame.operation();
    match frame.only().as_object().and_then(ObjectRef::native) {
        Some(native) if !operation.has_met(Feedback::VISITED) => {
            operation.detail.set(native.leaf as u8);
            operation.specialize(Opcode::CallNative);
        }
        _ => operation.note(Feedback::OTHER),
    }
    operation.note(Feedback::VISITED);
    call_any(frame)
}

#[inline(never)]
pub fn call_any(frame: Frame<'_>) -> Next<'_> {
    call_window(frame, base::<AnyForm>(&frame), frame.operation().second.get(), Finish::empty())
}

#[inline]
pub fn call_native(frame: Frame<'_>) -> Next<'_> {
    let operation = frame.operation();
    match frame.only().as_object().and_then(ObjectRef::native) {
        Some(native) if native.leaf as u8 != operation.detail.get() => {
            operation.detail.set(MIXED_LEAVES)
        }
        Some(native) if native.leaf == Leaf::None && native.short_cut.is_none() => {
            return call_known_builtin(frame).conclude();
        }
        Some(native) if native.leaf.callback_loop().is_some() => {
            note_loop(frame);
            return call_known_builtin(frame).conclude();
        }
        Some(_) => {}
        None => {
            operation.note(Feedback::OTHER);
            operation.specialize(Opcode::Call);
        }
    }
    call_any(frame)
}

/// Notes whether compiled code could do the loop of this call's builtin, and with which callback.
#[inline]
fn note_loop(frame: Frame<'_>) {
    let operation = frame.operation();
    let is_usual = |array: ObjectRef<'_>| {
        array.shape().address() == frame.realm().array_shape(frame.heap()).address()
            && !array.has_flag(ObjectFlags::GUARDED)
            && array.array_length() == Some(array.dense_len() as u32)
            && (array.dense_len() == 0 || array.dense_element(0).is_some())
    };
    let has_usual_array = !operation.form.is_flagged()
        && frame.get(operation.first + THIS_SLOT).as_object().is_some_and(is_usual);
    let callback = (has_usual_array && operation.second.get() > 0)
        .then(|| frame.get(operation.first + FIRST_LOCAL_SLOT).as_object()?.closure());
    match callback.flatten() {
        Some(callback) => frame.note_callee(callback.code),
        None => operation.note(Feedback::UNUSUAL_LOOP),
    }
}

/// Does a call whose callee is known to be a builtin with no quicker way.
#[inline(always)]
pub fn call_known_builtin(frame: Frame<'_>) -> CallOut<'_, impl FnOnce() -> u64> {
    frame.call_builtin(base::<AnyForm>(&frame), frame.operation().second.get())
}

impl<'gc> Frame<'gc> {
    /// Has a `Call` remember which function it has come to, if it is always the same.
    #[inline(always)]
    fn note_callee(&self, code: Code<'gc>) {
        let operation = self.operation();
        match operation.opcode.get() {
            Opcode::Call => operation.detail.update(|calls| calls.saturating_add(1)),
            Opcode::CallNative => {}
            _ => return operation.note(Feedback::CALLED),
        }
        if operation.data.get() == 0 {
            self.heap().keep(code);
            operation.data.set(code.address() as u64);
            operation.note(Feedback::VISITED);
        } else if operation.data.get() != code.address() as u64 {
            operation.note(Feedback::SEVERAL);
        }
    }

    /// Writes values from `start` on, above everything in use, unless the stack would overflow.
    #[inline]
    pub(super) fn spread(
        &self,
        start: *mut Value<'gc>,
        values: impl ExactSizeIterator<Item = Value<'gc>>,
    ) -> Option<u32> {
        let count = values.len();
        if count > MAX_ARGUMENTS || !self.machine.stack.make_room(start.wrapping_add(count)) {
            return None;
        }
        for (index, value) in (0..count).zip(values) {
            // SAFETY: there is room for `count` values.
            unsafe { *start.add(index) = value.present().unwrap_or(Value::UNDEFINED) };
        }
        Some(count as u32)
    }
}

/// Calls whatever is at `base`, with the `this` and `count` arguments after it, above which nothing
/// is in use.
#[inline(always)]
fn call_window<'gc>(
    frame: Frame<'gc>,
    mut base: *mut Value<'gc>,
    mut count: u32,
    finish: Finish,
) -> Next<'gc> {
    let done = |result| if finish.is_empty() { frame.finish(result) } else { frame.next() };
    loop {
        // SAFETY: the window is on the stack, and nothing changes it while this is in use.
        let values = unsafe { std::slice::from_raw_parts(base, 2 + count as usize) };
        let Some(callee) = values[0].as_object().filter(|callee| callee.is_callable()) else {
            return frame.fail(Task::NotCallable, &[values[0]]);
        };
        if let Some(closure) = callee.closure() {
            frame.note_callee(closure.code);
            return frame.enter(closure.code, base, count, finish, Value::UNDEFINED);
        } else if callee.class() == Class::Bound {
            let Some(window) = frame.machine.stack.unbind(frame.window(base, count)) else {
                return frame.fail(Task::StackOverflow, &[]);
            };
            count = window.count;
            continue;
        }
        let Some(native) = callee.native() else {
            return frame.invoke(base, count, Value::UNDEFINED).then(finished_as(finish));
        };
        let calls_this = || values[1].as_object().is_some_and(|function| function.is_callable());
        match native.leaf {
            _ if !frame.heap().fast_paths => {}
            Leaf::None | Leaf::Opener | Leaf::ArrayValues => {
                let arguments =
                    [2, 3, 4].map(|slot| values.get(slot).copied().unwrap_or(Value::UNDEFINED));
                if let Some(result) = native.take_short_cut(frame.heap(), values[1], &arguments) {
                    return done(result);
                }
            }
            // The function and its `this` are already in order, one slot up.
            Leaf::FunctionCall if count > 0 && calls_this() => {
                (base, count) = (base.wrapping_add(1), count - 1);
                continue;
            }
            Leaf::FunctionApply if count == 2 && calls_this() => {
                // A call of `apply` itself goes through the driver, which bounds the recursion.
                if let Some(list) =
                    values[3].as_object().filter(|list| list.is_plain_list(frame.heap()))
                    && values[1].as_object().is_some_and(|function| {
                        function.class() == Class::Closure
                            || function.class() == Class::Native && function.leaf() == Leaf::None
                    })
                {
                    let Some(spread) = frame.spread(base.wrapping_add(3), list.dense_values())
                    else {
                        return frame.fail(Task::StackOverflow, &[]);
                    };
                    (base, count) = (base.wrapping_add(1), spread);
                    continue;
                }
            }
            leaf => {
                let arguments = &values[2..];
                if let Some(result) = super::leaf::run(frame.heap(), leaf, values[1], arguments) {
                    frame.operation().note(super::leaf::feedback(leaf, arguments, result));
                    return done(result);
                }
            }
        }
        return frame.call_builtin(base, count).then(finished_as(finish));
    }
}

#[inline(always)]
fn finished_as(finish: Finish) -> impl Rest {
    move |frame, outcome| {
        if finish.is_empty() { frame.conclude(outcome) } else { frame.proceed(outcome) }
    }
}

/// Calls a getter, or a setter if there is a value, in a frame above this one.
#[inline(never)]
pub(super) fn call_accessor<'gc>(
    frame: Frame<'gc>,
    function: Value<'gc>,
    this: Value<'gc>,
    value: Option<Value<'gc>>,
) -> Next<'gc> {
    let base = frame.end();
    frame.operation().note(Feedback::CALLED);
    if frame.spread(base, [function, this, value.unwrap_or(Value::UNDEFINED)].into_iter()).is_none()
    {
        return frame.fail(Task::StackOverflow, &[]);
    }
    call_window(
        frame,
        base,
        value.is_some().into(),
        if value.is_some() { Finish::DISCARD } else { Finish::empty() },
    )
}

/// Calls with the callee and `this` at `base`, and these arguments.
#[inline]
fn call_with<'gc>(
    frame: Frame<'gc>,
    base: *mut Value<'gc>,
    arguments: impl ExactSizeIterator<Item = Value<'gc>>,
) -> Next<'gc> {
    match frame.spread(base.wrapping_add(2), arguments) {
        Some(count) => call_window(frame, base, count, Finish::empty()),
        None => frame.fail(Task::StackOverflow, &[]),
    }
}

/// A flag says that the call may be a direct `eval`.
pub fn call_spread(frame: Frame<'_>) -> Next<'_> {
    let first = frame.operation().first;
    let [callee, this, arguments] = [0, 1, 2].map(|offset| frame.get(first + offset));
    let is_eval = |callee: ObjectRef<'_>| {
        callee.leaf() == Leaf::Eval
            && callee.function_realm().map(|realm| realm.address()) == Some(frame.realm().address())
    };
    if frame.operation().form.is_flagged() && callee.as_object().is_some_and(is_eval) {
        return frame.perform(&[callee, this, arguments]).conclude();
    }
    let arguments = arguments.as_object().expect("the assembler supplies an array");
    call_with(frame, frame.address_of(first), arguments.dense_values())
}

/// `first` is `apply`, then come the function and `this`; `second` is the local that caches the object.
pub fn apply_arguments(frame: Frame<'_>) -> Next<'_> {
    let (first, cache) = (frame.operation().first, frame.operation().second.get());
    let is_apply =
        frame.only().as_object().is_some_and(|apply| apply.leaf() == Leaf::FunctionApply);
    let is_callable =
        frame.get(first + 1).as_object().is_some_and(|function| function.is_callable());
    if is_apply && is_callable && !frame.get(cache).is_object() && frame.heap().fast_paths {
        return call_with(frame, frame.address_of(first + 1), frame.arguments(0));
    }
    call_with(
        frame,
        frame.address_of(first),
        [frame.get(first + 2), arguments_object(frame, cache)].into_iter(),
    )
}

#[inline(always)]
pub fn count_arguments<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    if frame.only().is_object() {
        return slow!(|frame: Frame<'gc>| read_key(frame, frame.only(), frame.heap().length_key()));
    }
    frame.write(Value::int(frame.record().argument_count as i32))
}

#[inline(always)]
pub fn get_argument<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let index =
        frame.get(frame.operation().second.get()).as_int().filter(|_| !frame.only().is_object());
    match index.and_then(|index| frame.argument(index as usize)) {
        Some(argument) => frame.write(argument),
        None => slow!(get_argument_miss),
    }
}

fn get_argument_miss(frame: Frame<'_>) -> Next<'_> {
    let (heap, operation) = (frame.heap(), frame.operation());
    let is_past_end = frame.get(operation.second.get()).as_int().is_some_and(|index| index >= 0)
        && !frame.only().is_object();
    operation.note(Feedback::MISSING);
    let objects = frame.realm().core(heap, crate::heap::Core::ObjectPrototype);
    if is_past_end && !objects.may_have_elements() {
        return frame.finish(Value::UNDEFINED);
    }
    arguments_object(frame, operation.first);
    super::element::get_any(frame)
}

#[inline(always)]
pub fn return_value<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    frame.leave(frame.first::<F>())
}

#[inline(always)]
pub fn return_undefined<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    frame.leave(Value::UNDEFINED)
}

#[inline(always)]
pub fn bind_this<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    if frame.get(THIS_SLOT).is_object() { Step::Next } else { slow!(box_this) }
}

fn box_this(frame: Frame<'_>) -> Next<'_> {
    let this = frame.get(THIS_SLOT);
    frame.operation().note(Feedback::OTHER);
    match this.is_nullish() {
        true => frame.finish(frame.realm().global(frame.heap()).into()),
        false => frame.ask(Task::Instruction(Instruction::ToObject), &[this]).conclude(),
    }
}
