//! Entering and leaving functions, and unwinding to a handler.
//!
//! Beside its frame of values each call has a record, on a stack of its own, which says how to get
//! back. Keeping the two apart means that the value stack holds nothing but values.

use super::frame::{CALLEE_SLOT, FIRST_LOCAL_SLOT, Frame, Next, Step, THIS_SLOT};
use super::lowered::Lowered;
use super::operation::NativeStart;
use super::{Machine, Task, Window, dispatch, stack};
use crate::bytecode::{FunctionFlags, ResumeMode};
use crate::heap::{Code, CoroutineState, ObjectRef, Tracer, Value};
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

bitflags::bitflags! {
    /// What to do with a function's result, beyond giving it to the calling operation.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct Finish: u32 {
        /// Use `this` unless the result is an object.
        const CONSTRUCT = 1;
        /// Leave the dispatch loop with it.
        const DRIVER = 1 << 1;
        /// Drop it: the function is a setter.
        const DISCARD = 1 << 2;
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Record<'gc> {
    /// The calling operation and its frame. For a call from the driver, the last place that a script
    /// called out from, if any.
    pub caller: Next<'gc>,
    pub argument_count: u32,
    pub finish: Finish,
    /// Written only for a construction.
    pub new_target: MaybeUninit<Value<'gc>>,
}

/// Each frame starts at least two slots above its caller's, so this many records are always enough.
const RECORD_CAPACITY: usize = stack::CAPACITY / 2 + 2;

#[repr(C)]
pub struct Records<'gc> {
    /// The running function's record, or `base` if there is none.
    pub(crate) current: Cell<*mut Record<'gc>>,
    pub(super) base: NonNull<Record<'gc>>,
}

impl Default for Records<'_> {
    fn default() -> Self {
        let base =
            NonNull::from(Box::leak(Box::<[Record<'_>]>::new_uninit_slice(RECORD_CAPACITY))).cast();
        Self { current: Cell::new(base.as_ptr()), base }
    }
}

impl Drop for Records<'_> {
    fn drop(&mut self) {
        let records = NonNull::slice_from_raw_parts(
            self.base.cast::<MaybeUninit<Record<'_>>>(),
            RECORD_CAPACITY,
        );
        // SAFETY: `default` allocated exactly this.
        drop(unsafe { Box::from_raw(records.as_ptr()) });
    }
}

impl<'gc> Records<'gc> {
    pub(super) fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        for record in self.innermost_first() {
            // SAFETY: the record belongs to a running frame.
            unsafe {
                if (*record).finish.contains(Finish::CONSTRUCT) {
                    tracer.value((*record).new_target.assume_init_mut());
                }
            }
        }
    }

    /// The records of the running frames.
    #[inline]
    pub(crate) fn innermost_first(&self) -> impl Iterator<Item = *mut Record<'gc>> {
        let all =
            std::iter::successors(Some(self.current.get()), |record| Some(record.wrapping_sub(1)));
        all.take_while(|&record| record != self.base.as_ptr())
    }

    /// Only for a frame that has been found to fit on the stack.
    #[inline(always)]
    pub(crate) fn push(
        &self,
        caller: Next<'gc>,
        argument_count: u32,
        finish: Finish,
        new_target: Value<'gc>,
    ) {
        let record = self.current.get().wrapping_add(1);
        // SAFETY: there is a record for every frame that fits.
        unsafe {
            (&raw mut (*record).caller).write(caller);
            (&raw mut (*record).argument_count).write(argument_count);
            (&raw mut (*record).finish).write(finish);
            if finish.contains(Finish::CONSTRUCT) {
                (&raw mut (*record).new_target).write(MaybeUninit::new(new_target));
            }
        }
        self.current.set(record);
    }
}

impl<'gc> Record<'gc> {
    #[inline(always)]
    pub fn new_target(&self) -> Value<'gc> {
        // SAFETY: `push` writes it for a construction.
        if self.finish.contains(Finish::CONSTRUCT) {
            unsafe { self.new_target.assume_init() }
        } else {
            Value::UNDEFINED
        }
    }
}

impl<'gc> Machine<'gc> {
    /// Whether [`prepare_frame`](Self::prepare_frame) would have nothing to do.
    #[inline(always)]
    pub(super) fn is_frame_ready(
        &self,
        code: Code<'gc>,
        base: *mut Value<'gc>,
        count: u32,
    ) -> bool {
        count >= code.ready_argument_count.get()
            && base.wrapping_byte_add(code.frame_bytes.get() as usize) <= self.stack.limit.get()
    }

    /// Readies the frame of a closure whose callee, `this` and `count` arguments start at `base`.
    /// Gives where it starts running, unless the stack would overflow.
    #[inline(always)]
    pub(crate) fn prepare_frame(
        &'gc self,
        code: Code<'gc>,
        base: *mut Value<'gc>,
        count: u32,
    ) -> Option<Next<'gc>> {
        if code.entry.get().is_null() {
            Lowered::install(self, code);
        }
        let function = &*code.function;
        let passed = (FIRST_LOCAL_SLOT + count) as usize;
        let wanted = (FIRST_LOCAL_SLOT + function.parameter_count) as usize;
        // A variadic function's frame goes above its arguments, so that they stay as they were passed.
        let is_variadic = function.flags.contains(FunctionFlags::VARIADIC);
        let slots = if is_variadic { base.wrapping_add(passed) } else { base };
        if !self.stack.make_room(slots.wrapping_byte_add(code.frame_bytes.get() as usize)) {
            return None;
        }
        // SAFETY: there is room for the frame, which includes its parameters. Volatile writes keep
        // these short loops from becoming calls.
        unsafe {
            if is_variadic {
                (0..passed.min(wanted))
                    .for_each(|slot| slots.add(slot).write_volatile(*base.add(slot)));
            }
            (passed..wanted).for_each(|slot| slots.add(slot).write_volatile(Value::UNDEFINED));
        }
        Some(Next { operation: code.entry.get().cast(), slots })
    }

    /// Runs until the frame whose record is for the driver has been left.
    ///
    /// # Safety
    /// `start` must be a position in that frame, or in one that it has called.
    #[inline(always)]
    pub(crate) unsafe fn run_from(&'gc self, start: Next<'gc>, finish: Finish) -> Value<'gc> {
        // SAFETY: the caller's promise, and a running frame has the current record.
        unsafe {
            let is_outermost = (*self.records.current.get()).finish.contains(Finish::DRIVER);
            // A function that has been compiled needs no dispatch loop.
            let native = NativeStart::of(start.operation)
                .filter(|_| is_outermost && !finish.contains(Finish::CONSTRUCT));
            match native.and_then(|native| self.run_native(start.slots, native)) {
                Some(result) if !result.is_hole() => result,
                Some(_) => dispatch::run(self, self.position.get()),
                None => dispatch::run(self, start),
            }
        }
    }

    /// Runs a frame that the driver has asked for, until it returns, throws or suspends.
    #[inline(always)]
    fn run_for_driver(
        &'gc self,
        start: impl FnOnce() -> Next<'gc>,
        count: u32,
        new_target: Value<'gc>,
    ) -> Value<'gc> {
        let (outer, top) = (self.position.get(), self.stack.top.get());
        let finish = if new_target.is_object() {
            Finish::DRIVER | Finish::CONSTRUCT
        } else {
            Finish::DRIVER
        };
        self.records.push(outer, count, finish, new_target);
        let start = start();
        // SAFETY: both callers have readied the frame that `start` names.
        let result = unsafe { self.run_from(start, finish) };
        self.position.set(outer);
        self.stack.top.set(top);
        result
    }

    #[inline(always)]
    fn run_window(&'gc self, window: Window, new_target: Value<'gc>) -> u64 {
        let callee = self.stack.get(window.base as usize).as_object().and_then(ObjectRef::closure);
        let code = callee.expect("the driver checks for a closure").code;
        code.warm_up.update(|calls| calls.saturating_sub(1));
        let base = self.stack.slot(window.base as usize);
        let start = if self.is_frame_ready(code, base, window.count) {
            Next { operation: code.entry.get().cast(), slots: base }
        } else if let Some(start) = self.prepare_frame(code, base, window.count) {
            start
        } else {
            return self.overflow();
        };
        self.run_for_driver(|| self.warmed(code, start), window.count, new_target).bits()
    }

    /// Throws a stack overflow for the driver.
    #[cold]
    fn overflow(&self) -> u64 {
        // SAFETY: the driver has called in, so the position and the top are still its own.
        unsafe { (self.routines.perform)(self.driver.get(), Task::StackOverflow, &[]) }
    }
}

/// Calls a closure. Gives the result's bits, or a hole's.
///
/// # Safety
/// `machine` must be a machine with its driver set, and the window must be at the top of its stack.
#[inline(always)]
pub unsafe fn call(machine: *const (), window: Window) -> u64 {
    // SAFETY: the caller's promise.
    unsafe { &*machine.cast::<Machine<'_>>() }.run_window(window, Value::UNDEFINED)
}

/// [`call`] for `new`. A base constructor's `this` must have been made.
///
/// # Safety
/// As for [`call`], and `new_target` must be an object that stays alive.
pub unsafe fn construct(machine: *const (), window: Window, new_target: u64) -> u64 {
    // SAFETY: the caller's promise.
    unsafe { (*machine.cast::<Machine<'_>>()).run_window(window, Value::from_bits(new_target)) }
}

/// Runs a suspended coroutine. Gives the bits of what it yields, awaits or returns, or a hole's.
/// If the coroutine is still running after that, the caller must finish it.
///
/// # Safety
/// `machine` must be a machine with its driver set, and the other two must be its live values.
pub unsafe fn resume(machine: *const (), coroutine: usize, mode: ResumeMode, value: u64) -> u64 {
    // SAFETY: the caller's promise.
    let (machine, object, value): (&Machine<'_>, _, _) =
        unsafe { (&*machine.cast(), ObjectRef::from_address(coroutine), Value::from_bits(value)) };
    machine.resume(object, mode, value).bits()
}

impl<'gc> Machine<'gc> {
    #[inline(always)]
    pub(super) fn resume(
        &'gc self,
        object: ObjectRef<'gc>,
        mode: ResumeMode,
        value: Value<'gc>,
    ) -> Value<'gc> {
        let coroutine = object.coroutine();
        let slots = self.stack.top.get();
        let callee = coroutine.slot(CALLEE_SLOT).and_then(|callee| callee.as_object()?.closure());
        let code = callee.expect("only a suspended coroutine is resumed").code;
        if !self.stack.make_room(slots.wrapping_byte_add(code.frame_bytes.get() as usize)) {
            coroutine.finish();
            self.overflow();
            return Value::HOLE;
        }
        // SAFETY: there is room for the frame, of which these are the first slots.
        let frame = unsafe {
            coroutine.restore_frame(slots);
            Frame::new(coroutine.resume_at.get().cast(), slots, self, value)
        };
        let state = coroutine.state.replace(CoroutineState::Running);
        let wake = || super::handlers::coroutine::wake(frame, state, mode, value);
        self.run_for_driver(wake, 0, Value::UNDEFINED)
    }
}

impl<'gc> Frame<'gc> {
    #[inline(always)]
    pub fn record(&self) -> &'gc Record<'gc> {
        // SAFETY: a running frame has the current record.
        unsafe { &*self.machine.records.current.get() }
    }

    /// An argument of a variadic function, as it was passed.
    #[inline(always)]
    pub fn argument(&self, index: usize) -> Option<Value<'gc>> {
        let count = self.record().argument_count as usize;
        // SAFETY: a variadic function's arguments lie just below its frame.
        (index < count).then(|| unsafe { *self.slots.sub(count - index) })
    }

    /// The arguments of a variadic function, from `first` on.
    pub fn arguments(self, first: usize) -> impl ExactSizeIterator<Item = Value<'gc>> {
        let count = self.record().argument_count as usize;
        (first.min(count)..count).map(move |index| self.argument(index).unwrap_or(Value::UNDEFINED))
    }

    /// Ends a routine by starting a closure, whose callee, `this` and arguments start at `base`.
    #[inline(always)]
    pub fn enter(
        self,
        code: Code<'gc>,
        base: *mut Value<'gc>,
        count: u32,
        finish: Finish,
        new_target: Value<'gc>,
    ) -> Next<'gc> {
        let Some(start) = self.machine.prepare_frame(code, base, count) else {
            return self.fail(Task::StackOverflow, &[]);
        };
        self.machine.records.push(self.here(), count, finish, new_target);
        code.warm_up.update(|calls| calls.saturating_sub(1));
        if self.machine.count_down() {
            // SAFETY: the frame has just been readied.
            return super::handlers::control::poll_at_entry(unsafe {
                Frame::at(start, self.machine)
            });
        }
        self.machine.warmed(code, start)
    }

    /// Pops this frame, leaving the registers at the operation that called it.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Finish {
        let Record { caller, finish, .. } = *self.record();
        self.machine.records.current.update(|record| record.wrapping_sub(1));
        (self.operation, self.slots) = (caller.operation, caller.slots);
        finish
    }

    /// Ends a handler by giving the function's result to its caller.
    #[inline(always)]
    pub fn leave(&mut self, mut result: Value<'gc>) -> Step {
        let callee_slots = self.slots;
        let finish = self.pop();
        if !finish.is_empty() {
            if finish.contains(Finish::CONSTRUCT) && !result.is_object() {
                // SAFETY: nothing has reused the popped frame.
                result = unsafe { *callee_slots.add(THIS_SLOT as usize) };
            }
            if finish.contains(Finish::DRIVER) {
                self.top = result;
                return Step::Leave;
            } else if finish.contains(Finish::DISCARD) {
                return Step::Next;
            }
        }
        self.write(result)
    }

    /// Ends a routine by taking the pending exception to its handler, or out to the driver.
    #[inline(always)]
    pub fn unwind(self) -> Next<'gc> {
        // Passing the frame whole would have every routine keep it in memory.
        // SAFETY: this is a frame's own position.
        unsafe { Self::unwind_from(self.operation, self.slots, self.machine) }
    }

    /// # Safety
    /// As for [`Frame::new`].
    #[cold]
    #[inline(never)]
    unsafe fn unwind_from(
        operation: *const super::operation::Operation,
        slots: *mut Value<'gc>,
        machine: &'gc Machine<'gc>,
    ) -> Next<'gc> {
        // SAFETY: the caller's promise.
        unsafe { Self::new(operation, slots, machine, Value::UNDEFINED) }.find_handler()
    }

    fn find_handler(mut self) -> Next<'gc> {
        loop {
            if self.lowered().is_traced && !self.machine.is_stopping.get() {
                // SAFETY: the exception is read afterwards.
                unsafe { self.ask(Task::TraceException, &[]).run() };
            }
            let handler = self
                .lowered()
                .handler_for(self.operation)
                .filter(|_| !self.machine.is_stopping.get());
            if let Some((target, slot)) = handler {
                self.set(slot, self.heap().exception.replace(Value::UNDEFINED));
                return Next { operation: target, slots: self.slots };
            }
            if self.pop().contains(Finish::DRIVER) {
                return self.machine.halt(Value::HOLE);
            }
        }
    }

    /// `unwind`, past this function's own handlers.
    pub fn unwind_from_caller(mut self) -> Next<'gc> {
        if self.pop().contains(Finish::DRIVER) {
            self.machine.halt(Value::HOLE)
        } else {
            self.unwind()
        }
    }
}
