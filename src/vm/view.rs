//! What the runtime can see of the running frames.

use super::Machine;
use super::activation::{Finish, Record};
use super::frame::{CALLEE_SLOT, FIRST_LOCAL_SLOT, Frame, THIS_SLOT};
use super::lowered::Lowered;
use crate::bytecode::{CaptureSource, ConstantIndex, Instruction, LocalIndex};
use crate::heap::{Code, Coroutine, CoroutineState, ObjectRef, Value};

/// One running frame, for as long as nothing runs or collects.
#[derive(Clone, Copy)]
pub struct FrameView<'gc> {
    frame: Frame<'gc>,
    record: *const Record<'gc>,
    pub code: Code<'gc>,
    pub is_construction: bool,
}

impl<'gc> Machine<'gc> {
    /// The frames of the running scripts, innermost first.
    pub fn frames(&'gc self) -> impl Iterator<Item = FrameView<'gc>> {
        let (mut position, mut record) =
            (self.position.get(), self.records.current.get().cast_const());
        std::iter::from_fn(move || {
            if record == self.records.base.as_ptr().cast_const() {
                return None;
            }
            // SAFETY: the VM publishes its position before it calls out, each record holds its
            // caller's, and there is one record for each frame.
            let (frame, own) = unsafe { (Frame::at(position, self), &*record) };
            let is_construction = own.finish.contains(Finish::CONSTRUCT);
            let view = FrameView { frame, record, code: frame.code(), is_construction };
            (position, record) = (own.caller, record.wrapping_sub(1));
            Some(view)
        })
    }

    /// The code and the offset of the latest `throw`, if it threw this value.
    pub fn where_thrown(&self, exception: Value<'gc>) -> Option<(Code<'gc>, u32)> {
        let (code, operation, _) =
            self.latest_throw.get().filter(|&(.., thrown)| thrown == exception)?;
        Some((
            code,
            super::lowered::Lowered::of(code)?.version_with(operation).offset_of(operation),
        ))
    }

    /// How many frames there are.
    pub fn depth(&self) -> usize {
        (self.records.current.get().addr() - self.records.base.addr().get())
            / size_of::<Record<'gc>>()
    }

    /// The frame that has asked the runtime for something.
    pub fn current_frame(&'gc self) -> FrameView<'gc> {
        self.frames().next().expect("a script is running")
    }
}

impl<'gc> Coroutine<'gc> {
    /// The callee and the `this` of a suspended coroutine.
    pub fn call(&self) -> Option<[Value<'gc>; 2]> {
        Some([self.slot(CALLEE_SLOT)?, self.slot(THIS_SLOT)?])
    }

    /// The code of a coroutine that is at an `await`, and the offset of that instruction.
    pub fn awaiting_at(&self) -> Option<(Code<'gc>, u32)> {
        if self.state.get() != CoroutineState::Awaiting {
            return None;
        }
        let code = self.slot(CALLEE_SLOT)?.as_object()?.closure()?.code;
        let operation = self.resume_at.get().cast();
        Some((code, Lowered::of(code)?.version_with(operation).offset_of(operation)))
    }
}

impl<'gc> FrameView<'gc> {
    /// The offset of the instruction that is running.
    pub fn offset(&self) -> u32 {
        self.frame.lowered().offset_of(self.frame.operation)
    }

    pub fn instruction(&self) -> Instruction {
        self.frame.instruction()
    }

    /// Where the frame starts on the stack of values. Whatever it calls lies above that.
    pub fn stack_position(&self) -> usize {
        self.frame.machine.stack.index_of(self.frame.slots)
    }

    /// The builtin whose loop this frame is, if it is one.
    pub fn builtin(&self) -> Option<ObjectRef<'gc>> {
        self.code.function.source.is_host.then(|| self.code.realm.stood_in_for(self.code))?
    }

    pub fn callee(&self) -> Value<'gc> {
        self.frame.get(CALLEE_SLOT)
    }

    pub fn this(&self) -> Value<'gc> {
        self.frame.get(THIS_SLOT)
    }

    pub fn argument_count(&self) -> usize {
        // SAFETY: the frame is still running, so its record is there.
        unsafe { (*self.record).argument_count as usize }
    }

    fn slot_of(&self, local: LocalIndex) -> u32 {
        assert!(local.0 < self.code.function.local_count);
        FIRST_LOCAL_SLOT + local.0
    }

    /// What a local holds: a value, a cell or a hole.
    pub fn local(&self, local: LocalIndex) -> Value<'gc> {
        self.frame.get(self.slot_of(local))
    }

    /// The coroutine of a generator or an async function that has started.
    pub fn coroutine(&self) -> Value<'gc> {
        assert!(self.code.function.can_suspend());
        self.frame.get(FIRST_LOCAL_SLOT + self.code.function.local_count)
    }

    /// Only for the locals that hold an iterator's state.
    pub fn set_local(&self, local: LocalIndex, value: Value<'gc>) {
        self.frame.set(self.slot_of(local), value);
    }

    /// A value on the operand stack, from the bottom. Only a traced function keeps them all there.
    pub fn operand(&self, depth: u32) -> Value<'gc> {
        assert!(depth < self.code.function.temporary_count);
        self.frame.get(self.frame.lowered().first_temporary + depth)
    }

    /// Gives the lower of the two results of an instruction that is being performed.
    pub fn set_first_result(&self, value: Value<'gc>) {
        self.frame.set(self.frame.operation().first, value);
    }

    /// What a closure made here would capture.
    pub fn capture(&self, source: CaptureSource) -> Value<'gc> {
        match source {
            CaptureSource::Local(local) => self.local(local),
            CaptureSource::Capture(index) => {
                self.frame.closure().captures()[usize::from(index)].get()
            }
            CaptureSource::This => self.this(),
            CaptureSource::Callee => self.callee(),
            CaptureSource::Module(_) => unreachable!("the linker supplies a module's cells"),
        }
    }

    /// A number, string or BigInt constant. The others are a hole until something is remembered.
    pub fn constant(&self, index: ConstantIndex) -> Value<'gc> {
        self.frame.lowered().constants[usize::from(index)].get()
    }

    /// Keeps the object that a template or a regexp literal has made.
    pub fn remember(&self, index: ConstantIndex, value: Value<'gc>) {
        self.frame.lowered().constants[usize::from(index)].set(value);
        self.frame.lowered().note_change(self.frame.heap());
    }
}
