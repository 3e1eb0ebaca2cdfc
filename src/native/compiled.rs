//! A function's native code, and all that it keeps alive.

use crate::heap::{Code, Heap, Traced, Tracer, Validity};
use crate::machine_code::Placed;
use crate::vm::lowered::Lowered;
use crate::vm::operation::Operation;
use gc_arena::Gc;
use std::cell::Cell;
use std::rc::Rc;

pub struct Compiled<'gc> {
    /// Starts with the entry that native callers use.
    pub placed: Placed,
    /// Where the interpreter comes in at the start of the function.
    pub body_offset: usize,
    pub is_worth_calling: bool,
    /// Where it comes in at each loop, and after suspending: the operation's index, and the offset. In order.
    pub loop_offsets: Box<[(usize, usize)]>,
    /// The operation that the interpreter finds at the function's entry. Its `data` is the body's
    /// address, and its `detail` says whether native code may call that.
    pub entry: Operation,
    pub generation: u32,
    /// Spent by slow paths and failed guards. Once it is gone the function is compiled again.
    pub patience: Box<Cell<i32>>,
    /// The heap's pointers that are written into the code.
    pub pointers: Vec<Gc<'gc, ()>>,
    pub validities: Vec<Rc<Validity>>,
    /// The code that this replaced, which frames may still be running.
    pub earlier: Option<Gc<'gc, ()>>,
}

// SAFETY: every pointer in the machine code is in `pointers`, or is into the function's own code.
unsafe impl<'gc> Traced<'gc> for Compiled<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.pointers.trace(tracer);
        self.earlier.trace(tracer);
    }

    fn owned_bytes(&self) -> usize {
        self.size() + size_of_val(&*self.pointers) + size_of_val(&*self.validities)
    }
}

impl<'gc> Compiled<'gc> {
    #[inline]
    pub fn of(lowered: &Lowered<'gc>) -> Option<&'gc Self> {
        // SAFETY: only `install` sets the field.
        lowered.compiled.get().map(|compiled| Gc::as_ref(unsafe { Gc::cast::<Self>(compiled) }))
    }

    pub fn install(mut self, heap: &Heap<'gc>, code: Code<'gc>, lowered: &Lowered<'gc>) {
        self.earlier = lowered.compiled.get();
        heap.memory.charge(self.owned_bytes());
        let compiled = heap.allocate(self);
        compiled.entry.data.set(
            compiled.placed.address().expose_provenance() as u64 + compiled.body_offset as u64,
        );
        lowered.compiled.set(Some(Gc::erase(compiled)));
        if compiled.is_worth_calling {
            code.entry.set(std::ptr::from_ref(&compiled.entry).cast());
        }
        // A function that suspends goes back to the interpreter to do so, and would take its native
        // callers with it.
        if !code.function.can_suspend() {
            compiled.entry.detail.set(1);
            code.native_entry.set(compiled.placed.address().cast());
        }
    }

    pub fn size(&self) -> usize {
        self.placed.size
    }

    pub fn loop_entry(&self, operation: usize) -> Option<*const u8> {
        let position =
            self.loop_offsets.binary_search_by_key(&operation, |&(index, _)| index).ok()?;
        Some(self.placed.address().wrapping_add(self.loop_offsets[position].1))
    }
}
