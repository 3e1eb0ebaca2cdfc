//! Jumps, throws, polls, and handing an instruction to the runtime.

use super::arithmetic::unary_miss;
use super::comparison::truthiness;
use super::native;
use super::prelude::*;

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

/// The int32 that a value is strictly equal to.
#[inline(always)]
pub fn case_of(value: Value<'_>) -> Option<i32> {
    value.as_int().or_else(|| {
        let number = value.as_number()?;
        (f64::from(number as i32) == number).then_some(number as i32)
    })
}

#[inline(always)]
pub fn switch<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (operation, integer) = (frame.operation(), case_of(frame.first::<F>()));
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
    let instruction = frame.lowered().performed(operation);
    frame.ask(Task::Instruction(instruction), operands).conclude()
}

pub fn trace(frame: Frame<'_>) -> Next<'_> {
    frame.ask(Task::Trace { depth: frame.operation().second.get() }, &[]).proceed()
}

pub fn throw(frame: Frame<'_>) -> Next<'_> {
    frame.heap().exception.set(frame.only());
    frame.machine.latest_throw.set(Some((frame.code(), frame.operation, frame.only())));
    frame.unwind()
}

/// Polls before a function's first operation.
pub fn poll_at_entry(frame: Frame<'_>) -> Next<'_> {
    frame.ask_with_top(frame.end(), Task::Poll, &[]).then(|frame, outcome| match outcome {
        Some(_) => frame.machine.warmed(
            frame.code(),
            Next { operation: frame.code().entry.get().cast(), ..frame.here() },
        ),
        None => frame.unwind_from_caller(),
    })
}

/// Polls at the top of a loop if that is due, and carries on in native code if the loop is hot.
pub fn poll_at_loop(frame: Frame<'_>) -> Next<'_> {
    if frame.heap().memory.countdown.get() >= 0 {
        return native::carry_on(frame);
    }
    frame.ask_with_top(frame.end(), Task::Poll, &[]).then(|frame, outcome| match outcome {
        Some(_) => native::warm_within(frame),
        None => frame.unwind(),
    })
}
