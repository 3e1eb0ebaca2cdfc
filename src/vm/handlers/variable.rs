//! Locals, cells, captures and globals.

use super::prelude::*;
use crate::heap::VariableCell;

#[inline(always)]
pub fn clear_slots<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    for slot in frame.operation().first..frame.operation().second.get() {
        // SAFETY: the slot is in the frame. A volatile write keeps the loop from being unrolled.
        unsafe { frame.address_of(slot).write_volatile(Value::UNDEFINED) };
    }
    Step::Next
}

#[inline(always)]
pub fn copy<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    frame.write(frame.first::<F>())
}

#[inline(always)]
pub fn copy_two<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (first, second) = frame.operands::<F>();
    frame.set(frame.operation().target.get() + 1, second);
    frame.write(first)
}

#[inline(always)]
pub fn constant<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    // SAFETY: lowering stores one of the function's constants there, which it keeps alive.
    frame.write(unsafe { Value::from_bits(frame.operation().data.get()) })
}

#[inline(always)]
pub fn check_initialized<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    if frame.first::<F>().is_hole() { slow!(uninitialized) } else { Step::Next }
}

fn uninitialized(frame: Frame<'_>) -> Next<'_> {
    frame.fail(Task::Instruction(frame.instruction()), &[])
}

#[inline(always)]
fn load<'gc>(frame: &mut Frame<'gc>, holder: Value<'gc>) -> Step {
    match frame.expect_cell(holder).get().present() {
        Some(value) => frame.write(value),
        None => slow!(uninitialized),
    }
}

#[inline(always)]
fn store<'gc, F: KnownForm>(frame: &mut Frame<'gc>, holder: Value<'gc>) -> Step {
    let cell = frame.expect_cell(holder);
    if cell.get().is_hole() {
        return slow!(uninitialized);
    }
    cell.set(frame.heap(), frame.first::<F>());
    Step::Next
}

#[inline(always)]
pub fn load_cell<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    load(frame, frame.first::<F>())
}

#[inline(always)]
pub fn store_cell<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    store::<F>(frame, frame.get(frame.operation().second.get()))
}

#[inline(always)]
pub fn initialize_cell<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    frame
        .expect_cell(frame.get(frame.operation().second.get()))
        .set(frame.heap(), frame.first::<F>());
    Step::Next
}

#[inline(always)]
fn captured<'gc>(frame: &Frame<'gc>) -> Value<'gc> {
    frame.capture(frame.operation().second.get())
}

#[inline(always)]
pub fn load_capture<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    frame.write(captured(frame))
}

#[inline(always)]
pub fn load_captured_cell<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    load(frame, captured(frame))
}

#[inline(always)]
pub fn store_captured_cell<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    store::<F>(frame, captured(frame))
}

#[inline(always)]
pub fn initialize_captured_cell<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    frame.expect_cell(captured(frame)).set(frame.heap(), frame.first::<F>());
    Step::Next
}

pub fn new_cell(frame: Frame<'_>) -> Next<'_> {
    frame.finish(frame.heap().new_cell(Value::HOLE).into())
}

pub fn make_cell(frame: Frame<'_>) -> Next<'_> {
    frame.finish(frame.heap().new_cell(frame.only()).into())
}

pub fn copy_cell(frame: Frame<'_>) -> Next<'_> {
    frame.finish(frame.heap().new_cell(frame.expect_cell(frame.only()).get()).into())
}

#[inline(always)]
fn global_cell<'gc>(frame: &Frame<'gc>) -> VariableCell<'gc> {
    // SAFETY: an operation on a global always has a cell there, which its code traces.
    unsafe { VariableCell::from_address(frame.operation().data.get() as usize) }
}

#[inline(always)]
pub fn load_global<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    match global_cell(frame).get().present() {
        Some(value) => frame.write(value),
        None => slow!(load_global_miss),
    }
}

#[inline(always)]
pub fn store_global<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let cell = global_cell(frame);
    if cell.get().is_hole() {
        return slow!(store_global_miss);
    }
    cell.set(frame.heap(), frame.first::<F>());
    Step::Next
}

/// Finds the global's cell, and caches it if it can be used directly.
fn link_global<'gc>(frame: Frame<'gc>, will_write: bool) -> Option<VariableCell<'gc>> {
    frame.operation().note(Feedback::VISITED);
    let found = frame
        .heap()
        .fast_paths
        .then(|| frame.realm().global_cell(frame.heap(), frame.property_name()))?;
    let (cell, _) = found
        .filter(|&(cell, is_writable)| !cell.get().is_hole() && (is_writable || !will_write))?;
    frame.heap().keep(cell);
    frame.operation().data.set(cell.lasting_address() as u64);
    Some(global_cell(&frame))
}

fn load_global_miss(frame: Frame<'_>) -> Next<'_> {
    match link_global(frame, false) {
        Some(cell) => frame.finish(cell.get()),
        None => frame.perform(&[]).conclude(),
    }
}

fn store_global_miss(frame: Frame<'_>) -> Next<'_> {
    match link_global(frame, true) {
        Some(cell) => {
            cell.set(frame.heap(), frame.only());
            frame.next()
        }
        None => frame.perform(&[frame.only()]).proceed(),
    }
}

/// The object of a `with`, and the name that is looked for in it.
fn binding<'gc>(frame: Frame<'gc>) -> Option<(ObjectRef<'gc>, PropertyKey<'gc>)> {
    let name = frame.lowered().constants[frame.operation().second.get() as usize].get();
    let object = frame.only().as_object().filter(|_| frame.heap().fast_paths)?;
    Some((object, name.as_string()?.to_key(frame.heap())))
}

pub fn has_binding(frame: Frame<'_>) -> Next<'_> {
    let heap = frame.heap();
    let answer = binding(frame).and_then(|(object, name)| {
        let is_there = object.try_has(heap, name).ok()?;
        let unscopables =
            || object.read_data(heap, heap.symbol_key(crate::heap::WellKnown::Unscopables));
        (!is_there || unscopables()?.is_undefined()).then_some(Value::boolean(is_there))
    });
    frame.perform(&[frame.only()]).unless(answer)
}

pub fn get_binding(frame: Frame<'_>) -> Next<'_> {
    let value = binding(frame).and_then(|(object, name)| object.read_data(frame.heap(), name));
    // `undefined` could mean that it has gone, which strict code must be told.
    let value = value.filter(|value| !value.is_undefined());
    frame.perform(&[frame.only()]).unless(value)
}
