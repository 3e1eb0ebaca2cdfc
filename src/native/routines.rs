//! What native code calls, besides the interpreter's own routines.
//!
//! Native code leaves for good by returning a hole, through every native frame down to the
//! interpreter, which goes on from the machine's `position`.

use super::NativeTier;
use super::compiled::Compiled;
use crate::heap::{Code, Value};
use crate::vm::activation::Finish;
use crate::vm::frame::{Frame, Next, Routine, routine};
use crate::vm::handlers::{construct, control};
use crate::vm::lowered::Lowered;
use crate::vm::operation::{Feedback, Operation, Source};
use crate::vm::{Machine, Tier, dispatch};
use std::cell::Cell;

/// What a failed guard costs, in slow paths.
const FAILED_GUARD_COST: i32 = 40;

/// Does any one operation, as the interpreter would.
pub const INTERPRET_ONE: Routine = routine!(|frame: Frame<'gc>| frame.follow(dispatch::step));

pub const CALL_ANY: Routine = routine!(crate::vm::handlers::call::call_any);

/// # Safety
/// The arguments must be a position in the running frame.
#[inline(always)]
unsafe fn frame_at<'gc>(
    operation: *const Operation,
    slots: *mut Value<'gc>,
    machine: &'gc Machine<'gc>,
) -> Frame<'gc> {
    // SAFETY: the caller's promise.
    unsafe { Frame::new(operation, slots, machine, Value::UNDEFINED) }
}

/// Whether native code can carry on at `expected`. If not, the interpreter will at `next`.
fn arrives<'gc>(machine: &Machine<'gc>, next: Next<'gc>, expected: Next<'gc>) -> bool {
    let has_arrived = next.operation == expected.operation && next.slots == expected.slots;
    if !has_arrived {
        leave_to(machine, next);
    }
    has_arrived
}

fn leave_to<'gc>(machine: &Machine<'gc>, next: Next<'gc>) {
    // For the entry to a loop, the position already says which loop.
    if !machine.is_loop_entry(next.operation) {
        machine.position.set(next);
    }
}

/// Deals with a routine that did not go on to the next operation. If it has started a function, runs
/// that to its end. Says whether native code can carry on.
///
/// # Safety
/// The first three must be the position that the routine was called with, and the rest its result.
pub unsafe extern "C-unwind" fn transfer<'gc>(
    operation: *const Operation,
    slots: *mut Value<'gc>,
    machine: &'gc Machine<'gc>,
    next_operation: *const Operation,
    next_slots: *mut Value<'gc>,
) -> bool {
    let next = Next { operation: next_operation, slots: next_slots };
    let record = machine.records.current.get();
    // SAFETY: any record above the first belongs to a running frame.
    let has_called = machine.depth() > 0
        && unsafe { (*record).caller.operation == operation && (*record).caller.slots == slots };
    if !has_called
        || machine.is_halt(next_operation)
        || machine.native_stack_limit.get().is_reached()
    {
        leave_to(machine, next);
        return false;
    }
    // SAFETY: the routine has readied the callee's frame, and the flag brings its result back here.
    let (frame, finish, result) = unsafe {
        let finish = (*record).finish;
        (*record).finish = finish | Finish::DRIVER;
        (frame_at(operation, slots, machine), finish, dispatch::run(machine, next))
    };
    match result.present() {
        Some(_) if finish.contains(Finish::DISCARD) => {}
        Some(result) => frame.set(frame.operation().target.get(), result),
        None => leave_to(machine, frame.unwind()),
    }
    !result.is_hole()
}

/// Compiles the function again if this code is its latest and has run out of patience. Says whether
/// this code is still the latest.
fn review(frame: Frame<'_>, patience: *const Cell<i32>) -> bool {
    let latest = || {
        Compiled::of(frame.lowered()).filter(|compiled| std::ptr::eq(&*compiled.patience, patience))
    };
    if let (Some(compiled), Some(tier)) = (latest(), NativeTier::of(frame.machine))
        && compiled.patience.get() < 0
    {
        compiled.patience.set(i32::MAX);
        tier.compile(frame.machine, frame.code());
    }
    latest().is_some()
}

/// Hands the frame to the interpreter, at an operation whose guard has failed.
///
/// # Safety
/// The first three must be a position in the running frame, and `patience` that of its code.
pub unsafe extern "C-unwind" fn guard_failed<'gc>(
    operation: *const Operation,
    slots: *mut Value<'gc>,
    machine: &'gc Machine<'gc>,
    patience: &Cell<i32>,
) {
    // SAFETY: the caller's promise.
    let frame = unsafe { frame_at(operation, slots, machine) };
    let operation = frame.operation();
    if let Some(tier) = NativeTier::of(machine) {
        tier.statistics.update(|statistics| super::Statistics {
            failed_guards: statistics.failed_guards + 1,
            ..statistics
        });
    }
    // The interpreter has seen this operation since it first failed, so its feedback is up to date.
    if operation.has_met(Feedback::FAILED) {
        patience.update(|left| left.saturating_sub(FAILED_GUARD_COST));
        review(frame, patience);
    }
    operation.note(Feedback::FAILED);
    match (operation.form.first(), operation.form.second()) {
        (Source::Top, _) => machine.accumulator.set(frame.get(operation.first)),
        (_, Source::Top) => machine.accumulator.set(frame.get(operation.second.get())),
        _ => {}
    }
    machine.position.set(frame.here());
}

/// Polls at the top of a loop. Says whether native code can carry on.
///
/// # Safety
/// As for [`guard_failed`].
pub unsafe extern "C-unwind" fn poll_at_loop<'gc>(
    operation: *const Operation,
    slots: *mut Value<'gc>,
    machine: &'gc Machine<'gc>,
    patience: &Cell<i32>,
) -> bool {
    // SAFETY: the caller's promise.
    let frame = unsafe { frame_at(operation, slots, machine) };
    if frame.ask(crate::vm::Task::Poll, &[]).is_none() {
        leave_to(machine, frame.unwind());
        return false;
    }
    // Asking has published the position, which is where the interpreter would go on from.
    review(frame, patience)
}

/// Readies the frame of a native call that is not the common case. Its record has been pushed.
/// Gives the frame, or null if native code cannot carry on.
///
/// # Safety
/// `base` must be the window of a call of `code`, and `patience` that of the code that was called.
pub unsafe extern "C-unwind" fn prepare_frame<'gc>(
    code: usize,
    base: *mut Value<'gc>,
    machine: &'gc Machine<'gc>,
    patience: &Cell<i32>,
) -> *mut Value<'gc> {
    // SAFETY: the caller's promise.
    let (code, record) = unsafe { (Code::from_address(code), *machine.records.current.get()) };
    let Some(start) = machine.prepare_frame(code, base, record.argument_count) else {
        machine.records.current.update(|record| record.wrapping_sub(1));
        // SAFETY: a native call's record names the calling operation.
        let caller = unsafe { Frame::at(record.caller, machine) };
        leave_to(machine, caller.fail(crate::vm::Task::StackOverflow, &[]));
        return std::ptr::null_mut();
    };
    let entry = Lowered::of(code).map_or(start.operation, Lowered::entry);
    if machine.count_down() {
        // SAFETY: the frame has just been readied.
        let frame = unsafe { Frame::at(start, machine) };
        if !arrives(machine, control::poll_at_entry(frame), start) {
            return std::ptr::null_mut();
        }
        review(frame, patience);
    }
    if machine.native_stack_limit.get().is_reached() {
        machine.position.set(Next { operation: entry, ..start });
        return std::ptr::null_mut();
    }
    start.slots
}

/// Makes `this` for a `new` of a compiled constructor, and gives its native entry. Otherwise gives
/// null, having done nothing.
///
/// # Safety
/// The arguments must be the position of a `New` in the running frame.
pub unsafe extern "C-unwind" fn prepare_construction<'gc>(
    operation: *const Operation,
    slots: *mut Value<'gc>,
    machine: &'gc Machine<'gc>,
) -> *const () {
    // SAFETY: the caller's promise.
    let frame = unsafe { frame_at(operation, slots, machine) };
    let entry = frame
        .only()
        .as_object()
        .and_then(|callee| callee.closure())
        .map(|closure| closure.code.native_entry.get());
    let Some((entry, (_, new_target))) = entry
        .filter(|entry| !entry.is_null())
        .and_then(|entry| Some((entry, construct::prepare(frame)?)))
    else {
        return std::ptr::null();
    };
    // SAFETY: there is always a record to spare, and the callee's entry fills in the rest of it.
    unsafe { (*machine.records.current.get().add(1)).new_target.write(new_target) };
    entry
}
