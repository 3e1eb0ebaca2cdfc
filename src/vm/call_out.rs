//! Calling out of the VM, to what may run scripts and collect.
//!
//! A collection moves what bare values point to. So a call out ends its routine, and what remains to
//! be done is a [`Rest`], which cannot capture a value and has to read the frame again.

use super::frame::{Frame, Next};
use super::operation::Feedback;
use super::{Async, Task, Window};
use crate::bytecode::ResumeMode;
use crate::heap::{ObjectRef, Value};

/// The part of a routine that follows a call out. Its outcome is none if that threw.
pub trait Rest:
    'static + for<'after> FnOnce(Frame<'after>, Option<Value<'after>>) -> Next<'after>
{
}

impl<F> Rest for F where
    F: 'static + for<'after> FnOnce(Frame<'after>, Option<Value<'after>>) -> Next<'after>
{
}

#[must_use = "nothing has been called yet"]
pub struct CallOut<'gc, Call> {
    frame: Frame<'gc>,
    call: Call,
}

impl<'gc, Call: FnOnce() -> u64> CallOut<'gc, Call> {
    #[inline(always)]
    pub fn then(self, rest: impl Rest) -> Next<'gc> {
        let frame = Frame { top: Value::UNDEFINED, ..self.frame };
        // SAFETY: `rest` holds no value, and nor does the frame.
        rest(frame, unsafe { self.run() })
    }

    /// Makes the outcome the operation's result.
    #[inline(always)]
    pub fn conclude(self) -> Next<'gc> {
        self.then(|frame, outcome| frame.conclude(outcome))
    }

    /// Ends an operation that has no result.
    #[inline(always)]
    pub fn proceed(self) -> Next<'gc> {
        self.then(|frame, outcome| frame.proceed(outcome))
    }

    /// Calls out only if there is no quick result.
    #[inline(always)]
    pub fn unless(self, quick: Option<Value<'gc>>) -> Next<'gc> {
        match quick {
            Some(result) => self.frame.finish(result),
            None => self.conclude(),
        }
    }

    /// # Safety
    /// No value that was read before this may be used after it.
    #[inline(always)]
    pub unsafe fn run(self) -> Option<Value<'gc>> {
        // SAFETY: each call gives a live value or a hole.
        unsafe { Value::from_bits((self.call)()) }.present()
    }
}

impl<'gc> Frame<'gc> {
    /// Everything below `top` is in use during the call.
    #[inline(always)]
    fn call_out(
        self,
        top: *mut Value<'gc>,
        call: impl FnOnce() -> u64,
    ) -> CallOut<'gc, impl FnOnce() -> u64> {
        let call = move || {
            self.machine.position.set(self.here());
            self.machine.stack.top.set(top);
            call()
        };
        CallOut { frame: self, call }
    }

    /// Has the runtime do something for this operation.
    #[inline(always)]
    pub fn ask(self, task: Task, operands: &[Value<'gc>]) -> CallOut<'gc, impl FnOnce() -> u64> {
        let call = move || self.ask_now(task, operands);
        CallOut { frame: self, call }
    }

    #[inline(never)]
    fn ask_now(&self, task: Task, operands: &[Value<'gc>]) -> u64 {
        self.operation().note(Feedback::CALLED);
        (self.ask_with_top(self.end(), task, operands).call)()
    }

    /// `ask`, with all below `top` in use, for what is no part of the operation's own work.
    #[inline(always)]
    pub fn ask_with_top(
        self,
        top: *mut Value<'gc>,
        task: Task,
        operands: &[Value<'gc>],
    ) -> CallOut<'gc, impl FnOnce() -> u64> {
        self.call_out(top, move || {
            self.heap().enter_realm(self.realm());
            // SAFETY: the position is published, and a value is transparently its bits.
            unsafe {
                let operands = std::slice::from_raw_parts(operands.as_ptr().cast(), operands.len());
                (self.machine.routines.perform)(self.machine.driver.get(), task, operands)
            }
        })
    }

    /// Has the runtime do this operation's instruction in full.
    #[inline(always)]
    pub fn perform(self, operands: &[Value<'gc>]) -> CallOut<'gc, impl FnOnce() -> u64> {
        let call = move || self.ask_now(Task::Instruction(self.instruction()), operands);
        CallOut { frame: self, call }
    }

    /// Has the runtime make the error that a task stands for, and throws it.
    #[cold]
    pub fn fail(self, task: Task, operands: &[Value<'gc>]) -> Next<'gc> {
        self.ask(task, operands).then(|frame, outcome| {
            debug_assert!(outcome.is_none());
            frame.unwind()
        })
    }

    #[inline(always)]
    pub fn ask_async(
        self,
        task: Async,
        coroutine: ObjectRef<'gc>,
        value: Value<'gc>,
    ) -> CallOut<'gc, impl FnOnce() -> u64> {
        self.operation().note(Feedback::CALLED);
        self.call_out(self.end(), move || {
            self.heap().enter_realm(self.realm());
            let routine = self.machine.routines.asynchronous[task as usize];
            // SAFETY: the position is published.
            unsafe {
                routine(self.machine.driver.get(), Value::from(coroutine).bits(), value.bits())
            }
        })
    }

    /// Resumes a generator that is waiting for its next step.
    #[inline(always)]
    pub fn resume(self, generator: ObjectRef<'gc>) -> CallOut<'gc, impl FnOnce() -> u64> {
        self.operation().note(Feedback::CALLED);
        self.call_out(self.end(), move || {
            self.machine.resume(generator, ResumeMode::Next, Value::UNDEFINED).bits()
        })
    }

    #[inline(always)]
    pub(super) fn window(&self, base: *mut Value<'gc>, count: u32) -> Window {
        Window { base: self.machine.stack.index_of(base) as u32, count }
    }

    /// Calls the builtin at `base`.
    #[inline(always)]
    pub(super) fn call_builtin(
        self,
        base: *mut Value<'gc>,
        count: u32,
    ) -> CallOut<'gc, impl FnOnce() -> u64> {
        self.operation().note(Feedback::CALLED);
        let (machine, window) = (self.machine, self.window(base, count));
        // SAFETY: the position and the window are published.
        let call = move || unsafe { (machine.routines.call_native)(machine.driver.get(), window) };
        self.call_out(base.wrapping_add(2 + count as usize), call)
    }

    /// Has the driver call or construct anything.
    #[inline(always)]
    pub(super) fn invoke(
        self,
        base: *mut Value<'gc>,
        count: u32,
        new_target: Value<'gc>,
    ) -> CallOut<'gc, impl FnOnce() -> u64> {
        self.operation().note(Feedback::CALLED);
        let (machine, window) = (self.machine, self.window(base, count));
        self.call_out(base.wrapping_add(2 + count as usize), move || {
            self.heap().enter_realm(self.realm());
            // SAFETY: the position and the window are published.
            unsafe { (machine.routines.invoke)(machine.driver.get(), window, new_target.bits()) }
        })
    }
}
