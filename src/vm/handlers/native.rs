//! Handing hot code to the native tier, and entering what it has compiled.

use super::prelude::*;
use crate::vm::operation::NativeStart;

/// How many resumptions at one place count as much as a poll at a loop.
const RESUMPTIONS_FOR_A_POLL: u8 = 40;

/// The outcome that is handed on is none if the script has to stop.
fn compile(frame: Frame<'_>, is_within: bool, rest: impl Rest) -> Next<'_> {
    frame.ask_with_top(frame.end(), Task::EmptyNursery, &[]).then(move |frame, outcome| {
        if let (Some(tier), Some(_)) = (frame.machine.tier(), outcome) {
            tier.compile(frame, is_within);
        }
        rest(frame, outcome)
    })
}

/// Compiles a function that has become hot, ahead of its first operation.
#[cold]
pub fn compile_for_calls(frame: Frame<'_>) -> Next<'_> {
    fn start(frame: Frame<'_>) -> Next<'_> {
        Next { operation: frame.code().entry.get().cast(), ..frame.here() }
    }
    frame.code().warm_up.set(i32::MAX);
    if frame.machine.tier().is_none() || !frame.code().native_entry.get().is_null() {
        return start(frame);
    }
    compile(
        frame,
        false,
        |frame, outcome| if outcome.is_some() { start(frame) } else { frame.unwind_from_caller() },
    )
}

/// Counts toward compiling from this operation on, and then goes on from it.
pub fn warm_within(frame: Frame<'_>) -> Next<'_> {
    fn go_on(frame: Frame<'_>) -> Next<'_> {
        frame.restart();
        carry_on(frame)
    }
    if !frame.machine.tier().is_some_and(|tier| tier.is_hot_at(frame)) {
        return go_on(frame);
    }
    compile(
        frame,
        true,
        |frame, outcome| if outcome.is_some() { go_on(frame) } else { frame.unwind() },
    )
}

/// Goes on from this operation, in native code if there is any for it.
#[inline]
pub fn carry_on(frame: Frame<'_>) -> Next<'_> {
    let tier = frame.machine.tier().filter(|_| frame.operation().has_met(Feedback::HAS_ENTRY));
    let native = tier.and_then(|tier| tier.entry_at(frame));
    Next { operation: native.map_or(frame.operation, NativeStart::operation), ..frame.here() }
}

/// Goes on from the operation after the one that a coroutine was suspended at.
#[inline]
pub fn after_resuming(mut frame: Frame<'_>) -> Next<'_> {
    let (native, resumptions) = (frame.operation().data.get() as usize, &frame.operation().detail);
    if native != 0 {
        return Next { operation: std::ptr::with_exposed_provenance(native), ..frame.here() };
    }
    frame.advance();
    resumptions.update(|count| (count + 1) % RESUMPTIONS_FOR_A_POLL);
    let is_eager = || frame.machine.tier().is_some_and(|tier| tier.warm_up_calls() < 0);
    let is_counted = resumptions.get() == 0 || (resumptions.get() < 4 && is_eager());
    if is_counted { warm_within(frame) } else { frame.here() }
}

pub fn enter(frame: Frame<'_>) -> Next<'_> {
    let machine = frame.machine;
    // SAFETY: only a `NativeStart` has this opcode, and it is reached only in a frame that suits it.
    let (native, outcome) = unsafe {
        let native = NativeStart::of(frame.operation).expect("it has the opcode");
        (native, machine.run_native(frame.slots, native))
    };
    match outcome {
        None => Next { operation: native.instead, ..frame.here() },
        Some(result) if result.is_hole() => machine.position.get(),
        Some(result) => {
            // Native code has popped the record, but only a native caller has finished with it.
            machine.records.current.update(|record| record.wrapping_add(1));
            frame.follow(|frame| frame.leave(result))
        }
    }
}
