//! Suspending and waking generators and async functions.
//!
//! Such a function keeps its coroutine in the slot just after its locals.

use super::native;
use super::prelude::*;
use crate::bytecode::{FunctionFlags, ResumeMode};
use crate::heap::{Core, CoroutineState};
use crate::name;
use crate::vm::Async;
use crate::vm::frame::CALLEE_SLOT;

#[inline(always)]
fn coroutine_slot(frame: Frame<'_>) -> u32 {
    frame.lowered().hidden_slot()
}

fn coroutine(frame: Frame<'_>) -> ObjectRef<'_> {
    frame.get(coroutine_slot(frame)).as_object().expect("the function has started")
}

/// Leaves a frame that is to be resumed later.
#[inline]
pub fn suspend(frame: Frame<'_>) -> Next<'_> {
    save(frame, |frame, outcome| match outcome {
        Some(result) => frame.follow(|frame| frame.leave(result)),
        None => frame.unwind(),
    })
}

/// Does all of an operation that suspends, short of leaving, and hands on what to leave with.
#[inline]
pub fn save(frame: Frame<'_>, rest: impl Rest) -> Next<'_> {
    let (state, result) = match frame.operation().opcode.get() {
        Opcode::StartGenerator => (CoroutineState::Fresh, start_generator(frame)),
        // A flag says that the value is a result object already.
        Opcode::Yield if frame.operation().form.is_flagged() => {
            (CoroutineState::Delegating, frame.only())
        }
        Opcode::Yield => (CoroutineState::Yielded, frame.only()),
        _ => {
            return frame.ask_async(Async::Await, coroutine(frame), frame.only()).then(
                |frame, outcome| {
                    let promise = outcome.map(|_| {
                        save_as(frame, CoroutineState::Awaiting);
                        coroutine(frame).coroutine().companion.get()
                    });
                    rest(frame, promise)
                },
            );
        }
    };
    save_as(frame, state);
    rest(frame, Some(result))
}

#[inline(always)]
fn save_as(frame: Frame<'_>, state: CoroutineState) {
    let (object, count) = (coroutine(frame), frame.operation().second.get() as usize);
    // SAFETY: those slots are in the frame.
    object.save_frame(frame.heap(), unsafe { std::slice::from_raw_parts(frame.slots, count) });
    let coroutine = object.coroutine();
    coroutine.resume_at.set(frame.operation.cast());
    coroutine.state.set(state);
}

/// Finishes the operation that suspended the frame.
pub fn wake<'gc>(
    frame: Frame<'gc>,
    state: CoroutineState,
    mode: ResumeMode,
    value: Value<'gc>,
) -> Next<'gc> {
    match state {
        CoroutineState::Fresh => return native::after_resuming(frame),
        CoroutineState::Awaiting if mode == ResumeMode::Throw => {
            frame.heap().exception.set(value);
            return frame.unwind();
        }
        CoroutineState::Awaiting => {}
        _ => frame.set(frame.operation().target.get() + 1, Value::int(mode as i32)),
    }
    frame.finish(value);
    native::after_resuming(frame)
}

fn start_generator(frame: Frame<'_>) -> Value<'_> {
    let heap = frame.heap();
    let is_async = frame.code().function.flags.contains(FunctionFlags::ASYNC);
    // A generator function's own `prototype` can be neither deleted nor made a getter.
    let callee = frame.get(CALLEE_SLOT).as_object();
    let own = callee.and_then(|callee| callee.read_data(heap, heap.static_key(name!("prototype"))));
    let fallback = if is_async { Core::AsyncGeneratorPrototype } else { Core::GeneratorPrototype };
    let prototype =
        own.and_then(Value::as_object).unwrap_or_else(|| frame.realm().core(heap, fallback));
    let generator = heap.new_coroutine(Some(prototype), is_async).into();
    frame.set(coroutine_slot(frame), generator);
    generator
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
    let coroutine = frame.heap().new_coroutine(None, true);
    frame.set(coroutine_slot(frame), coroutine.into());
    frame.ask_async(Async::Start, coroutine, Value::UNDEFINED).proceed()
}

pub fn resolve_async(frame: Frame<'_>) -> Next<'_> {
    frame.ask_async(Async::Resolve, coroutine(frame), frame.only()).conclude()
}
