//! Suspending and waking generators and async functions.
//!
//! Such a function keeps its coroutine in the slot just after its locals.

use super::prelude::*;
use crate::bytecode::{FunctionFlags, ResumeMode};
use crate::heap::{Core, CoroutineState};
use crate::name;
use crate::vm::frame::{CALLEE_SLOT, FIRST_LOCAL_SLOT};

fn coroutine_slot(frame: Frame<'_>) -> u32 {
    FIRST_LOCAL_SLOT + frame.code().function.local_count
}

fn coroutine(frame: Frame<'_>) -> ObjectRef<'_> {
    frame.get(coroutine_slot(frame)).as_object().expect("the function has started")
}

/// Copies the frame to the heap, and leaves it with `result`.
fn suspend<'gc>(frame: Frame<'gc>, state: CoroutineState, result: Value<'gc>) -> Next<'gc> {
    let (object, count) = (coroutine(frame), frame.operation().second.get() as usize);
    // SAFETY: those slots are in the frame.
    object.save_frame(frame.heap(), unsafe { std::slice::from_raw_parts(frame.slots, count) });
    let coroutine = object.coroutine();
    coroutine.resume_at.set(frame.operation.cast());
    coroutine.state.set(state);
    frame.follow(|frame| frame.leave(result))
}

/// Finishes the operation that suspended the frame.
pub fn wake<'gc>(
    frame: Frame<'gc>,
    state: CoroutineState,
    mode: ResumeMode,
    value: Value<'gc>,
) -> Next<'gc> {
    match state {
        CoroutineState::Fresh => carry_on(frame, frame.next()),
        CoroutineState::Awaiting if mode == ResumeMode::Throw => {
            frame.heap().exception.set(value);
            frame.unwind()
        }
        CoroutineState::Awaiting => carry_on(frame, frame.finish(value)),
        _ => {
            frame.set(frame.operation().target.get() + 1, Value::int(mode as i32));
            carry_on(frame, frame.finish(value))
        }
    }
}

/// Goes on in native code if the operation's `detail` says that there is some.
fn carry_on<'gc>(frame: Frame<'gc>, next: Next<'gc>) -> Next<'gc> {
    if frame.operation().detail.get() == 0 {
        return next;
    }
    frame.machine.position.set(next);
    Next { operation: frame.machine.loop_entry(), ..next }
}

pub fn start_generator(frame: Frame<'_>) -> Next<'_> {
    let heap = frame.heap();
    let is_async = frame.code().function.flags.contains(FunctionFlags::ASYNC);
    let own = frame
        .get(CALLEE_SLOT)
        .as_object()
        .and_then(|callee| callee.get_own(heap, heap.static_key(name!("prototype"))));
    let fallback = if is_async { Core::AsyncGeneratorPrototype } else { Core::GeneratorPrototype };
    let prototype = own
        .and_then(|own| own.value.as_object())
        .unwrap_or_else(|| frame.realm().core(heap, fallback));
    let generator = heap.new_coroutine(Some(prototype), is_async).into();
    frame.set(coroutine_slot(frame), generator);
    suspend(frame, CoroutineState::Fresh, generator)
}

/// A flag says that the value is a result object already.
pub fn yield_value(frame: Frame<'_>) -> Next<'_> {
    let state = if frame.operation().form.is_flagged() {
        CoroutineState::Delegating
    } else {
        CoroutineState::Yielded
    };
    suspend(frame, state, frame.only())
}

#[inline(always)]
pub fn resume<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let mode = frame.only();
    if mode == Value::int(ResumeMode::Throw as i32) {
        return slow!(throw_received);
    }
    frame.branch(mode == Value::int(ResumeMode::Return as i32))
}

fn throw_received(frame: Frame<'_>) -> Next<'_> {
    frame.heap().exception.set(frame.get(frame.operation().first - 1));
    frame.unwind()
}

pub fn start_async(frame: Frame<'_>) -> Next<'_> {
    let coroutine = frame.heap().new_coroutine(None, true).into();
    frame.set(coroutine_slot(frame), coroutine);
    frame.proceed(frame.ask(Task::Instruction(Instruction::StartAsync), &[coroutine]))
}

pub fn await_value(frame: Frame<'_>) -> Next<'_> {
    match frame.ask(
        Task::Instruction(Instruction::Await),
        &[frame.get(coroutine_slot(frame)), frame.only()],
    ) {
        Some(_) => {
            suspend(frame, CoroutineState::Awaiting, coroutine(frame).coroutine().companion.get())
        }
        None => frame.unwind(),
    }
}
