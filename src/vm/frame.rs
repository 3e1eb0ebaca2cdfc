//! The machine's registers, and all that a handler may do with them.
//!
//! A `Frame` exists only for an operation of lowered code in a frame that fits on the stack, and
//! lowering names only slots within that frame. That is what makes its methods safe.

use super::Machine;
use super::dispatch::{AnyForm, KnownForm};
use super::lowered::Lowered;
use super::operation::{Feedback, Operation, Source};
use crate::bytecode::Instruction;
use crate::heap::{ClosureData, Code, Heap, ObjectData, Realm, Value, VariableCell};

/// What a handler's body tells the dispatcher to do.
pub enum Step {
    /// Go on to the next operation.
    Next,
    /// Go on from where the registers now point.
    Continue,
    /// Have a routine do the operation. The handler has changed nothing.
    Slow(Routine),
    Leave,
}

/// A position to go on from. The accumulator is in the machine.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Next<'gc> {
    pub operation: *const Operation,
    pub slots: *mut Value<'gc>,
}

/// The out-of-line part of an operation. It reads its operands from their slots.
pub type Routine = for<'gc> unsafe extern "C-unwind" fn(
    *const Operation,
    *mut Value<'gc>,
    &'gc Machine<'gc>,
) -> Next<'gc>;

/// Makes a [`Routine`] of a `fn(Frame) -> Next`.
macro_rules! routine {
    ($body:expr) => {{
        #[inline(never)]
        unsafe extern "C-unwind" fn routine<'gc>(
            operation: *const $crate::vm::operation::Operation,
            slots: *mut $crate::heap::Value<'gc>,
            machine: &'gc $crate::vm::Machine<'gc>,
        ) -> $crate::vm::frame::Next<'gc> {
            let top = $crate::heap::Value::UNDEFINED;
            // SAFETY: routines are only ever called with a valid position.
            let frame = unsafe { $crate::vm::frame::Frame::new(operation, slots, machine, top) };
            $body(frame)
        }
        routine
    }};
}

/// Leaves an operation to a routine.
macro_rules! slow {
    ($body:expr) => {{
        std::hint::cold_path();
        $crate::vm::frame::Step::Slow($crate::vm::frame::routine!($body))
    }};
}
pub(crate) use {routine, slow};

#[derive(Clone, Copy)]
pub struct Frame<'gc> {
    pub(crate) operation: *const Operation,
    pub(crate) slots: *mut Value<'gc>,
    pub(crate) machine: &'gc Machine<'gc>,
    /// The accumulator: the value that the previous operation wrote.
    pub(crate) top: Value<'gc>,
}

pub const CALLEE_SLOT: u32 = 0;
pub const THIS_SLOT: u32 = 1;
pub const FIRST_LOCAL_SLOT: u32 = 2;
/// The slots after a frame's temporaries.
pub const SPARE_SLOTS: u32 = 3;

impl<'gc> Frame<'gc> {
    /// # Safety
    /// `operation` must belong to the closure in the first of `slots`, a frame on this machine.
    #[inline(always)]
    pub unsafe fn new(
        operation: *const Operation,
        slots: *mut Value<'gc>,
        machine: &'gc Machine<'gc>,
        top: Value<'gc>,
    ) -> Self {
        Self { operation, slots, machine, top }
    }

    /// # Safety
    /// As for [`Frame::new`].
    #[inline(always)]
    pub unsafe fn at(next: Next<'gc>, machine: &'gc Machine<'gc>) -> Self {
        Self {
            operation: next.operation,
            slots: next.slots,
            machine,
            top: machine.accumulator.get(),
        }
    }

    #[inline(always)]
    pub fn operation(&self) -> &'gc Operation {
        // SAFETY: the callee keeps its operations alive.
        unsafe { &*self.operation }
    }

    #[inline(always)]
    pub fn heap(&self) -> &'gc Heap<'gc> {
        &self.machine.heap
    }

    #[inline(always)]
    pub fn address_of(&self, slot: u32) -> *mut Value<'gc> {
        self.slots.wrapping_add(slot as usize)
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> Value<'gc> {
        debug_assert!(self.address_of(slot) < self.machine.stack.limit.get());
        // SAFETY: the slot is in the frame.
        unsafe { *self.slots.add(slot as usize) }
    }

    #[inline(always)]
    pub fn set(&self, slot: u32, value: Value<'gc>) {
        debug_assert!(self.address_of(slot) < self.machine.stack.limit.get());
        // SAFETY: the slot is in the frame.
        unsafe { *self.slots.add(slot as usize) = value }
    }

    #[inline(always)]
    pub fn first<F: KnownForm>(&self) -> Value<'gc> {
        match F::of(self.operation()).first() {
            Source::Top => self.top,
            _ => self.get(self.operation().first),
        }
    }

    #[inline(always)]
    pub fn second<F: KnownForm>(&self) -> Value<'gc> {
        let operation = self.operation();
        match F::of(operation).second() {
            Source::Top => self.top,
            source => operation
                .second_constant(source)
                .unwrap_or_else(|| self.get(operation.second.get())),
        }
    }

    #[inline(always)]
    pub fn operands<F: KnownForm>(&self) -> (Value<'gc>, Value<'gc>) {
        (self.first::<F>(), self.second::<F>())
    }

    /// Both operands, for a routine.
    #[inline(always)]
    pub fn both(&self) -> (Value<'gc>, Value<'gc>) {
        self.operands::<AnyForm>()
    }

    /// The first operand, for a routine.
    #[inline(always)]
    pub fn only(&self) -> Value<'gc> {
        self.first::<AnyForm>()
    }

    /// The operand of an operation that has three and no result.
    #[inline(always)]
    pub fn third(&self) -> Value<'gc> {
        self.get(self.operation().target.get())
    }

    /// Ends a handler with a result.
    #[inline(always)]
    pub fn write(&mut self, result: Value<'gc>) -> Step {
        self.set(self.operation().target.get(), result);
        self.top = result;
        Step::Next
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.operation = self.operation.wrapping_add(1);
    }

    /// Ends a handler by jumping. A jump back counts toward the next poll.
    #[inline(always)]
    pub fn jump(&mut self, distance: u32) -> Step {
        let distance = distance.cast_signed();
        self.operation = self.operation.wrapping_byte_offset(distance as isize);
        if distance <= 0
            && (self.machine.count_down() || self.operation().has_met(Feedback::HAS_ENTRY))
        {
            return slow!(super::handlers::control::poll_at_loop);
        }
        Step::Continue
    }

    #[inline(always)]
    pub fn branch(&mut self, is_taken: bool) -> Step {
        if is_taken { self.jump(self.operation().target.get()) } else { Step::Next }
    }

    #[inline(always)]
    pub fn closure(&self) -> &'gc ClosureData<'gc> {
        let address = self.get(CALLEE_SLOT).bits() as usize + ObjectData::PAYLOAD_OFFSET;
        // SAFETY: a frame's callee is a closure, and an object's value is its address.
        unsafe { &*std::ptr::with_exposed_provenance(address) }
    }

    #[inline(always)]
    pub fn capture(&self, index: u32) -> Value<'gc> {
        // SAFETY: lowering checks the index against the function's captures.
        unsafe { self.closure().captures().get_unchecked(index as usize) }.get()
    }

    /// The cell that the assembler has put in a local or a capture.
    #[inline(always)]
    pub fn expect_cell(&self, holder: Value<'gc>) -> VariableCell<'gc> {
        debug_assert!(holder.as_cell().is_some());
        let address = holder.bits() as usize - crate::heap::Tag::Cell as usize;
        // SAFETY: the assembler uses cell instructions only on variables that it made cells for.
        unsafe { VariableCell::from_address(address) }
    }

    #[inline(always)]
    pub fn code(&self) -> Code<'gc> {
        self.closure().code
    }

    #[inline(always)]
    pub fn realm(&self) -> Realm<'gc> {
        self.code().realm
    }

    #[inline(always)]
    pub fn lowered(&self) -> &'gc Lowered<'gc> {
        Lowered::of(self.code())
            .expect("a running function has been lowered")
            .version_with(self.operation)
    }

    /// The instruction that this operation was lowered from.
    pub fn instruction(&self) -> Instruction {
        let offset = self.lowered().offset_of(self.operation);
        self.code().function.instruction_at(offset).expect("lowering decoded it")
    }

    /// Just past the frame's last slot.
    #[inline(always)]
    pub fn end(&self) -> *mut Value<'gc> {
        self.slots.wrapping_byte_add(self.code().frame_bytes.get() as usize)
    }

    #[inline(always)]
    pub fn here(&self) -> Next<'gc> {
        Next { operation: self.operation, slots: self.slots }
    }

    /// The position of this operation, for when the one before it has not just run.
    pub fn restart(&self) -> Next<'gc> {
        let operation = self.operation();
        match (operation.form.first(), operation.form.second()) {
            (Source::Top, _) => self.machine.accumulator.set(self.get(operation.first)),
            (_, Source::Top) => self.machine.accumulator.set(self.get(operation.second.get())),
            _ => {}
        }
        self.here()
    }

    /// Ends a routine with no result.
    #[inline(always)]
    pub fn next(mut self) -> Next<'gc> {
        self.advance();
        self.here()
    }

    /// Ends a routine with a result.
    #[inline(always)]
    pub fn finish(self, result: Value<'gc>) -> Next<'gc> {
        self.set(self.operation().target.get(), result);
        self.machine.accumulator.set(result);
        self.next()
    }

    /// Ends a routine with what the runtime gave: a result, or none for an exception.
    #[inline(always)]
    pub fn conclude(self, outcome: Option<Value<'gc>>) -> Next<'gc> {
        match outcome {
            Some(result) => self.finish(result),
            None => self.unwind(),
        }
    }

    /// `conclude` for an operation that has no result.
    #[inline(always)]
    pub fn proceed(self, outcome: Option<Value<'gc>>) -> Next<'gc> {
        if outcome.is_some() { self.next() } else { self.unwind() }
    }

    /// Ends a routine with part of a handler.
    #[inline(always)]
    pub fn follow(mut self, body: impl FnOnce(&mut Self) -> Step) -> Next<'gc> {
        let step = body(&mut self);
        self.machine.accumulator.set(self.top);
        match step {
            Step::Next => self.next(),
            Step::Continue => self.here(),
            Step::Slow(routine) => self.run(routine),
            Step::Leave => self.machine.halt(self.top),
        }
    }

    #[inline(always)]
    pub fn run(self, routine: Routine) -> Next<'gc> {
        // SAFETY: a frame is a valid position.
        unsafe { routine(self.operation, self.slots, self.machine) }
    }
}
