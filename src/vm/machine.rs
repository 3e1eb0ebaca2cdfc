//! The machine, which is the root of the heap, and the arena that owns it.

use super::Task;
use super::stack::{Stack, Window};
use crate::heap::{Core, Heap, Recipe};
use gc_arena::collect::Trace;
use gc_arena::{Collect, Gc, Rootable};
use std::cell::Cell;

/// The runtime's context, which the VM only passes back to it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Driver(pub *mut ());

/// All that the VM asks of the runtime. Each gives a value's bits, or a hole's if it threw.
///
/// Any of them may run scripts and collect. So the VM first records its position and the top of the
/// stack, and keeps nothing across the call but what is on the stack.
#[repr(C)]
pub struct Routines {
    /// Calls the builtin at the start of the window.
    pub call_native: unsafe fn(Driver, Window) -> u64,
    /// Calls any function, or constructs if `new.target` is an object.
    pub invoke: unsafe fn(Driver, Window, u64) -> u64,
    /// Does a task with these operands.
    pub perform: unsafe fn(Driver, Task, &[u64]) -> u64,
}

#[repr(C)]
pub struct Machine<'gc> {
    pub stack: Stack<'gc>,
    pub driver: Cell<Driver>,
    pub(crate) routines: &'static Routines,
    /// While set, an exception passes every handler.
    pub is_stopping: Cell<bool>,
    pub heap: Heap<'gc>,
}

// SAFETY: the stack and the heap's roots are all that the machine keeps alive.
unsafe impl<'gc> Collect<'gc> for Machine<'gc> {
    fn trace<T: Trace<'gc>>(&self, tracer: &mut T) {
        self.stack.trace(tracer);
        self.heap.trace_roots(tracer);
    }
}

pub struct Arena {
    arena: gc_arena::Arena<Rootable![Gc<'_, Machine<'_>>]>,
    machine: *const (),
}

impl Arena {
    pub fn new(
        recipes: fn(Core) -> &'static dyn Recipe,
        fast_paths: bool,
        routines: &'static Routines,
    ) -> Self {
        let arena = gc_arena::Arena::<Rootable![Gc<'_, Machine<'_>>]>::new(|mutation| {
            let machine = Machine {
                stack: Stack::default(),
                driver: Cell::new(Driver(std::ptr::null_mut())),
                routines,
                is_stopping: Cell::new(false),
                heap: Heap::new(mutation, recipes, fast_paths),
            };
            Gc::new(mutation, machine)
        });
        let machine = arena.mutate(|_, machine| Gc::as_ptr(*machine).cast());
        Self { arena, machine }
    }

    /// The machine, branded with this borrow in place of a `mutate` callback's lifetime.
    #[inline(always)]
    pub fn machine(&self) -> &Machine<'_> {
        // SAFETY: the machine is the root, so it lives as long as the arena and never moves.
        // Collecting takes `&mut self`, so no value with this brand can be held across it.
        unsafe { &*self.machine.cast() }
    }

    /// Runs a whole cycle, so that the arena is never left part-way through marking.
    pub fn collect(&mut self) {
        loop {
            let marked = self.arena.finish_marking().expect("no sweep is under way");
            let is_complete = marked.finalize(|finalization, machine| {
                let is_complete = !machine.heap.mark_ephemerons(finalization);
                if is_complete {
                    machine.heap.forget_dead(finalization);
                }
                is_complete
            });
            if is_complete {
                return self.arena.finish_cycle();
            }
        }
    }
}
