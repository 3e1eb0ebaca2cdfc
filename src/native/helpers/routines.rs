//! What compiled code calls that may run scripts, besides the interpreter's own routines.
//!
//! Code that cannot go on returns a hole, and leaves the machine's `position` where the interpreter
//! is to. A native caller then has the interpreter finish that one call.

use crate::heap::{Code, ObjectRef, Value};
use crate::native::profile::Profile;
use crate::native::unit::Unit;
use crate::vm::activation::{Finish, Record};
use crate::vm::dispatch::AnyForm;
use crate::vm::frame::{Frame, Next, Routine, routine};
use crate::vm::handlers::{call, comparison, control, coroutine, iteration};
use crate::vm::lowered::Lowered;
use crate::vm::operation::Operation;
use crate::vm::{Machine, Task, dispatch};

/// Does any one operation, as the interpreter would.
pub const INTERPRET_ONE: Routine = routine!(|frame: Frame<'gc>| frame.follow(dispatch::step));

/// Leaves the answer of a comparison, before any negation, in the scratch slot.
pub const COMPARE: Routine =
    routine!(|frame: Frame<'gc>| comparison::compare_fully(frame, into_scratch));

pub const STEP_ITERATOR: Routine = routine!(|frame: Frame<'gc>| {
    let is_array = frame.get(frame.operation().first + 1).is_marker();
    if is_array { frame.follow(iteration::step::<AnyForm>) } else { iteration::step_miss(frame) }
});

/// Saves a coroutine's frame, and leaves what it is to return in the scratch slot.
pub const SUSPEND: Routine = routine!(|frame: Frame<'gc>| coroutine::save(frame, into_scratch));

fn into_scratch<'gc>(frame: Frame<'gc>, outcome: Option<Value<'gc>>) -> Next<'gc> {
    outcome.inspect(|&result| frame.set(frame.lowered().scratch_slot(), result));
    frame.proceed(outcome)
}

/// The record of the call that an operation has made, if that is still running.
fn callee_of<'gc>(frame: Frame<'gc>) -> Option<*mut Record<'gc>> {
    // SAFETY: each of these belongs to a running frame.
    let caller = |record: &*mut Record<'gc>| unsafe { (**record).caller };
    let mut records = frame.machine.records.innermost_first();
    let record = records.find(|record| caller(record).slots <= frame.slots)?;
    (caller(&record).slots == frame.slots && caller(&record).operation == frame.operation)
        .then_some(record)
}

/// Has the interpreter, from `next`, finish the call that an operation has made. Gives how that was to
/// be finished, and its result. If there is none, the caller must leave too.
#[inline(always)]
fn finish_call<'gc>(frame: Frame<'gc>, next: Next<'gc>) -> Option<(Finish, Value<'gc>)> {
    let machine = frame.machine;
    let can_nest =
        !machine.is_halt(next.operation) && !machine.native_stack_limit.get().is_reached();
    let Some(record) = can_nest.then(|| callee_of(frame)).flatten() else {
        machine.position.set(next);
        return None;
    };
    // SAFETY: `next` is in that call or a deeper one, and the flag brings its result back here.
    let (finish, result) = unsafe {
        let finish = (*record).finish;
        (*record).finish = finish | Finish::DRIVER;
        (finish, machine.run_from(next, finish))
    };
    if result.is_hole() {
        machine.position.set(frame.unwind());
    }
    Some((finish, result.present()?))
}

/// Deals with a routine that did not go on to the next operation. Says whether the code can.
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
    // SAFETY: the caller's promise.
    let frame = unsafe { Frame::at(Next { operation, slots }, machine) };
    let finished = finish_call(frame, Next { operation: next_operation, slots: next_slots });
    if let Some((_, result)) = finished.filter(|(finish, _)| !finish.contains(Finish::DISCARD)) {
        frame.set(frame.operation().target.get(), result);
    }
    finished.is_some()
}

/// Does a call whose callee is a builtin with no quicker way. Gives a hole if that throws.
///
/// # Safety
/// The arguments must be the position of the call.
pub unsafe extern "C-unwind" fn call_builtin<'gc>(
    operation: *const Operation,
    slots: *mut Value<'gc>,
    machine: &'gc Machine<'gc>,
) -> Value<'gc> {
    // SAFETY: the caller's promise. The frame holds no value, and none is kept across the call.
    let (frame, outcome) = unsafe {
        let frame = Frame::new(operation, slots, machine, Value::UNDEFINED);
        (frame, call::call_known_builtin(frame).run())
    };
    outcome.unwrap_or_else(|| {
        machine.position.set(frame.unwind());
        Value::HOLE
    })
}

/// Deals with a native call that has given a hole. Gives its result, or a hole again.
///
/// # Safety
/// The arguments must be the position of the call.
pub unsafe extern "C-unwind" fn finish_callee<'gc>(
    operation: *const Operation,
    slots: *mut Value<'gc>,
    machine: &'gc Machine<'gc>,
) -> Value<'gc> {
    // SAFETY: the caller's promise.
    let frame = unsafe { Frame::at(Next { operation, slots }, machine) };
    finish_call(frame, machine.position.get()).map_or(Value::HOLE, |(_, result)| result)
}

fn code_of(callee: Value<'_>) -> Code<'_> {
    callee.as_object().and_then(ObjectRef::closure).expect("the code checked for one").code
}

/// Stands in for the native entry of a function that has none.
///
/// # Safety
/// The arguments must be those of a native call of a closure.
pub unsafe extern "C-unwind" fn call_interpreted<'gc>(
    window: *mut Value<'gc>,
    count_and_finish: u64,
    operation: *const Operation,
    machine: &'gc Machine<'gc>,
    slots: *mut Value<'gc>,
) -> Value<'gc> {
    let (count, finish) =
        (count_and_finish as u32, Finish::from_bits_retain((count_and_finish >> 32) as u32));
    // SAFETY: the caller's promise, and for a construction it has written `new.target` in the next record.
    let (frame, callee, new_target) = unsafe {
        let new_target = match finish.contains(Finish::CONSTRUCT) {
            true => (*machine.records.current.get().add(1)).new_target.assume_init(),
            false => Value::UNDEFINED,
        };
        (Frame::at(Next { operation, slots }, machine), *window, new_target)
    };
    machine.position.set(frame.enter(code_of(callee), window, count, finish, new_target));
    Value::HOLE
}

/// Readies the frame of a native call that is not the common case. Its record has been pushed.
/// Gives the frame, or null if the code cannot go on.
///
/// # Safety
/// `window` must be that of a call of the unit's function.
pub unsafe extern "C-unwind" fn prepare_frame<'gc>(
    window: *mut Value<'gc>,
    machine: &'gc Machine<'gc>,
    unit: &Unit<'gc>,
) -> *mut Value<'gc> {
    // SAFETY: the caller's promise.
    let (record, code) = unsafe { (*machine.records.current.get(), unit.code) };
    let Some(start) = machine.prepare_frame(code, window, record.argument_count) else {
        machine.records.current.update(|record| record.wrapping_sub(1));
        // SAFETY: a native call's record names the calling operation.
        let caller = unsafe { Frame::at(record.caller, machine) };
        machine.position.set(caller.fail(Task::StackOverflow, &[]));
        return std::ptr::null_mut();
    };
    let entry =
        Next { operation: Lowered::of(code).map_or(start.operation, Lowered::entry), ..start };
    let is_poll_due = machine.count_down();
    if is_poll_due && !Profile::note_poll(unit) && !machine.polls_quietly() {
        // SAFETY: the frame has just been readied.
        let next = control::poll_at_entry(unsafe { Frame::at(start, machine) });
        if (next.operation, next.slots) != (start.operation, start.slots) {
            machine.position.set(next);
            return std::ptr::null_mut();
        }
    }
    if machine.native_stack_limit.get().is_reached()
        || !machine.stack.make_room(start.slots.wrapping_add(unit.entry.extent() as usize))
    {
        machine.position.set(entry);
        return std::ptr::null_mut();
    }
    start.slots
}
