//! Jumps, throws, polls, and handing an instruction to the runtime.

use super::arithmetic::unary_miss;
use super::comparison::truthiness;
use super::prelude::*;

/// A poll at a loop stands for about this many calls toward the native tier.
const CALLS_FOR_A_LOOP: i32 = 50;

#[inline(always)]
pub fn halt<F: KnownForm>(_: &mut Frame<'_>) -> Step {
    Step::Leave
}

#[inline(always)]
pub fn jump<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    frame.branch(true)
}

#[inline(always)]
pub fn jump_if<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    match truthiness(frame.first::<F>()) {
        Some(truth) => frame.branch(truth),
        None => slow!(branch_miss),
    }
}

#[inline(always)]
pub fn jump_unless<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    match truthiness(frame.first::<F>()) {
        Some(truth) => frame.branch(!truth),
        None => slow!(branch_miss),
    }
}

fn branch_miss(frame: Frame<'_>) -> Next<'_> {
    let is_taken = frame.only().to_boolean() == (frame.operation().opcode.get() == Opcode::JumpIf);
    frame.follow(|frame| frame.branch(is_taken))
}

#[inline(always)]
pub fn switch<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (operation, value) = (frame.operation(), frame.first::<F>());
    let integer = value.as_int().or_else(|| {
        value
            .as_number()
            .filter(|&number| f64::from(number as i32) == number)
            .map(|number| number as i32)
    });
    let count = operation.second.get();
    let case = integer.map_or(count, |integer| {
        integer.cast_unsigned().wrapping_sub(operation.target.get()).min(count)
    });
    let distances: *const u32 = std::ptr::with_exposed_provenance(operation.data.get() as usize);
    // SAFETY: the table has `count` distances and then the default, and the code owns it.
    frame.jump(unsafe { *distances.add(case as usize) })
}

#[inline(always)]
pub fn check_value<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let value = frame.first::<F>();
    let is_refused =
        value.is_nullish() || (value.is_object() && frame.operation().second.get() == 0);
    if is_refused { slow!(unary_miss) } else { frame.write(value) }
}

pub fn perform(frame: Frame<'_>) -> Next<'_> {
    let operation = frame.operation();
    let mut operands = [Value::UNDEFINED; 4];
    let operands = &mut operands[..operation.second.get() as usize];
    (operation.first..).zip(&mut *operands).for_each(|(slot, operand)| *operand = frame.get(slot));
    let instruction = frame.lowered().instructions[operation.data.get() as usize];
    frame.conclude(frame.ask(Task::Instruction(instruction), operands))
}

pub fn trace(frame: Frame<'_>) -> Next<'_> {
    frame.proceed(frame.ask(Task::Trace { depth: frame.operation().second.get() }, &[]))
}

pub fn throw(frame: Frame<'_>) -> Next<'_> {
    frame.heap().exception.set(frame.only());
    frame.machine.latest_throw.set(Some((frame.code(), frame.operation, frame.only())));
    frame.unwind()
}

/// Polls before a function's first operation.
pub fn poll_at_entry(frame: Frame<'_>) -> Next<'_> {
    match frame.ask(Task::Poll, &[]) {
        Some(_) => frame.machine.warmed(
            frame.code(),
            Next { operation: frame.code().entry.get().cast(), ..frame.here() },
        ),
        None => frame.unwind_from_caller(),
    }
}

/// Polls at the top of a loop, and carries on in native code if the loop is hot.
pub fn poll_at_loop(frame: Frame<'_>) -> Next<'_> {
    if frame.ask(Task::Poll, &[]).is_none() {
        return frame.unwind();
    }
    let code = frame.code();
    code.warm_up.update(|calls| calls.saturating_sub(CALLS_FOR_A_LOOP));
    if code.warm_up.get() < 0 {
        frame.machine.tier_up(code);
    }
    if frame.lowered().compiled.get().is_none() {
        return frame.here();
    }
    // Asking has published the position. Native code may have called this, so it must not enter itself.
    Next { operation: frame.machine.loop_entry(), ..frame.here() }
}

pub fn enter_native(mut frame: Frame<'_>) -> Next<'_> {
    let machine = frame.machine;
    let is_within = machine.is_loop_entry(frame.operation);
    let start = if is_within {
        frame.operation = machine.position.get().operation;
        machine.tier().and_then(|tier| tier.entry_at(frame))
    } else {
        frame.operation().native_body()
    };
    // SAFETY: the native tier gave that place for this operation.
    match start.and_then(|start| unsafe { machine.run_native(frame.slots, start) }) {
        None if is_within => frame.here(),
        None => Next { operation: frame.lowered().entry(), ..frame.here() },
        Some(result) if result.is_hole() => machine.position.get(),
        Some(result) => {
            // Native code has popped the record, but only a native caller has finished with it.
            machine.records.current.update(|record| record.wrapping_add(1));
            frame.follow(|frame| frame.leave(result))
        }
    }
}
