//! The machine, which is the root of the heap, and the arena that owns it.

use super::activation::Records;
use super::dispatch::Opcode;
use super::frame::{Frame, Next};
use super::operation::{Form, NativeStart, Operation};
use super::stack::{Stack, Window};
use crate::base::stack::StackLimit;
use crate::bytecode::Instruction;
use crate::heap::{
    Code, Collector, Core, Heap, Recipe, Roots, Traced, Tracer, Value, VariableCell, encoding,
};
use std::any::Any;
use std::cell::{Cell, OnceCell};

/// The runtime's context, which the VM only passes back to it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Driver(pub *mut ());

/// What the VM has the runtime do, because it could run a script, collect or throw.
#[derive(Clone, Copy, Debug)]
pub enum Task {
    /// Do an instruction in full, given its inputs. The result is its last output.
    Instruction(Instruction),
    /// Collect if that is due, and check the limits.
    Poll,
    /// Leave nothing young, so that compiled code can hold the address of anything.
    EmptyNursery,
    /// Report the instruction that is about to run, with this many values on the operand stack.
    Trace {
        depth: u32,
    },
    /// Report that the pending exception has reached a traced frame.
    TraceException,
    /// Step an iterator, given it and its `next`. The result is a marker once it is done.
    Step,
    /// Read an iterator's result object, as `Step` would.
    ReadResult,
    /// Carry on a read at the proxy or namespace that it has reached, given that, the key and the receiver.
    ReadExotic,
    /// Throw for a stack overflow.
    StackOverflow,
    /// Throw for a value that cannot be called or constructed, naming it as the source does.
    NotCallable,
    NotConstructor,
}

/// The commonest of an async function's dealings with promises, which have a way of their own to the runtime.
#[derive(Clone, Copy)]
pub enum Async {
    Start,
    Await,
    Resolve,
}

/// When the native tier compiles a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TierMode {
    #[default]
    Normal,
    /// For testing: compiles every function on its first call.
    Eager,
    /// For testing: as `Eager`, but works out no constants and reuses no results.
    Unfolded,
    /// For testing: as `Eager`, and fails guards at random from this seed.
    FailingGuards(u64),
}

/// Takes a frame, the machine and a place in native code. Gives the function's result, with its
/// record popped, or else a hole if the interpreter is to go on from the machine's `position`.
#[cfg(native_tier)]
pub(crate) type Trampoline =
    crate::machine_code::entry_type!(fn(*mut u64, *const (), *const u8) -> u64);
#[cfg(not(native_tier))]
pub(crate) type Trampoline = unsafe fn(*mut u64, *const (), *const u8) -> u64;

/// The native tier, as the VM sees it.
pub trait Tier: Any {
    /// How many calls a function gets before it is compiled.
    fn warm_up_calls(&self) -> i32;

    /// Counts a poll at a loop, or a batch of resumptions. Says whether to compile from there.
    fn is_hot_at(&self, frame: Frame<'_>) -> bool;

    /// Compiles a running function, if it can: for its calls, or from the operation that it is within.
    /// Nothing may be young.
    fn compile(&self, frame: Frame<'_>, is_within: bool);

    /// The entry of native code that takes over from an operation, at a loop or after suspending.
    fn entry_at<'gc>(&self, frame: Frame<'gc>) -> Option<&'gc NativeStart>;
}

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
    /// By [`Async`]: does that for a coroutine, with a value.
    pub asynchronous: [unsafe fn(Driver, u64, u64) -> u64; 3],
    /// Does a poll if that takes no frames and no collection, and says whether it has.
    pub poll_quietly: unsafe fn(Driver) -> bool,
}

#[repr(C)]
pub struct Machine<'gc> {
    pub stack: Stack<'gc>,
    pub(crate) records: Records<'gc>,
    /// Where the innermost frame was when the VM last called out.
    pub(crate) position: Cell<Next<'gc>>,
    /// Carries the top of the stack from a routine to the next handler.
    pub(crate) accumulator: Cell<Value<'gc>>,
    pub driver: Cell<Driver>,
    pub(crate) routines: &'static Routines,
    pub native_stack_limit: Cell<StackLimit>,
    /// For machine code: the bits that are all clear only in an object, and room to pass words to a stub.
    pub(crate) not_object_mask: u64,
    pub(crate) stub_arguments: Cell<[u64; 3]>,
    /// Set once fuel has been limited. From then on, inlined calls count as other calls do.
    pub is_metered: Cell<bool>,
    tier: OnceCell<Box<dyn Tier>>,
    /// Set once there is any native code.
    pub(crate) trampoline: Cell<Option<Trampoline>>,
    /// The latest `throw`: its code, its operation, and what it threw, which may have been freed.
    pub(super) latest_throw: Cell<Option<(Code<'gc>, *const Operation, Value<'gc>)>>,
    /// While set, an exception passes every handler.
    pub is_stopping: Cell<bool>,
    /// Functions that are lowered while this is set report each instruction.
    pub is_tracing: Cell<bool>,
    /// Cleared if the native stack is ever seen to grow as handlers go from one to the next.
    pub has_tail_calls: Cell<bool>,
    #[cfg(tail_calls)]
    pub(super) dispatch_floor: Cell<usize>,
    /// What `typeof` gives, in the order of `TYPE_NAMES`.
    pub(crate) type_names: [Value<'gc>; TYPE_NAMES.len()],
    /// A cell that always holds a hole, for globals that have not been found yet.
    pub(crate) empty_cell: VariableCell<'gc>,
    halt: Operation,
    pub heap: Heap<'gc>,
}

pub(crate) const TYPE_NAMES: [&str; 8] =
    ["object", "function", "string", "undefined", "symbol", "bigint", "number", "boolean"];

impl<'gc> Roots<'gc> for Machine<'gc> {
    fn heap(&self) -> &Heap<'gc> {
        &self.heap
    }

    fn size(&self) -> usize {
        self.stack.index_of(self.stack.limit.get())
    }

    /// The accumulator is dead whenever the machine calls out.
    fn trace(&self, mut tracer: &mut dyn Tracer<'gc>) {
        let tracer = &mut tracer;
        self.stack.trace(tracer);
        self.records.trace(tracer);
        // These are old.
        { self.type_names }.trace(tracer);
        { self.empty_cell }.trace(tracer);
        if let Some((mut code, operation, mut thrown)) = self.latest_throw.get() {
            code.trace(tracer);
            if thrown.is_young() {
                thrown.trace(tracer);
                self.latest_throw.set(Some((code, operation, thrown)));
            }
        }
    }
}

impl<'gc> Machine<'gc> {
    fn new(heap: Heap<'gc>, routines: &'static Routines) -> Self {
        Self {
            stack: Stack::default(),
            records: Records::default(),
            position: Cell::new(Next { operation: std::ptr::null(), slots: std::ptr::null_mut() }),
            accumulator: Cell::new(Value::UNDEFINED),
            driver: Cell::new(Driver(std::ptr::null_mut())),
            routines,
            native_stack_limit: Cell::new(StackLimit::unreachable()),
            not_object_mask: encoding::NUMBER | encoding::TAG,
            stub_arguments: Cell::default(),
            is_metered: Cell::new(false),
            tier: OnceCell::new(),
            trampoline: Cell::new(None),
            latest_throw: Cell::new(None),
            is_stopping: Cell::new(false),
            is_tracing: Cell::new(false),
            has_tail_calls: Cell::new(cfg!(tail_calls)),
            #[cfg(tail_calls)]
            dispatch_floor: Cell::new(0),
            type_names: TYPE_NAMES.map(|name| heap.key_for_str(name).to_value(&heap)),
            empty_cell: heap.new_old_cell(Value::HOLE),
            halt: Operation::new(Opcode::Halt, Form::default(), 0, 0),
            heap,
        }
    }

    /// Counts a call or a round of a loop, and says whether a poll is due.
    #[inline(always)]
    pub(crate) fn count_down(&self) -> bool {
        let countdown = &self.heap.memory.countdown;
        countdown.update(|left| left - 1);
        countdown.get() < 0
    }

    /// Does a poll that is due, unless it needs the frames.
    #[cfg(native_tier)]
    pub(crate) fn polls_quietly(&self) -> bool {
        // SAFETY: a script is running, so the driver is set, and this neither collects nor throws.
        unsafe { (self.routines.poll_quietly)(self.driver.get()) }
    }

    /// The position that leaves the dispatch loop with `result`.
    pub(crate) fn halt(&self, result: Value<'gc>) -> Next<'gc> {
        self.accumulator.set(result);
        Next { operation: &raw const self.halt, slots: self.stack.slot(0) }
    }

    #[cfg(native_tier)]
    pub(crate) fn is_halt(&self, operation: *const Operation) -> bool {
        std::ptr::eq(operation, &self.halt)
    }

    #[inline]
    pub fn tier(&self) -> Option<&dyn Tier> {
        self.tier.get().map(Box::as_ref)
    }

    /// Runs native code as a [`Trampoline`] does, unless either stack is low.
    ///
    /// # Safety
    /// `start` must be a place in the code of the frame's function that expects nothing but the frame.
    #[inline(always)]
    pub(super) unsafe fn run_native(
        &self,
        slots: *mut Value<'gc>,
        start: &NativeStart,
    ) -> Option<Value<'gc>> {
        let has_room = !self.native_stack_limit.get().is_reached()
            && self.stack.make_room(slots.wrapping_add(start.extent() as usize));
        let trampoline = self.trampoline.get().filter(|_| has_room)?;
        // SAFETY: the caller's promise.
        Some(unsafe {
            Value::from_bits(trampoline(
                slots.cast(),
                std::ptr::from_ref(self).cast(),
                start.address(),
            ))
        })
    }

    /// The first tier that is set stays.
    pub fn set_tier(&self, tier: Box<dyn Tier>) {
        self.tier.get_or_init(|| tier);
    }

    /// Where to start a function that has just been counted as called: in native code if it is hot.
    #[inline(always)]
    pub(super) fn warmed(&'gc self, code: Code<'gc>, start: Next<'gc>) -> Next<'gc> {
        if code.warm_up.get() >= 0 {
            return start;
        }
        // SAFETY: the frame has been readied.
        super::handlers::native::compile_for_calls(unsafe { Frame::at(start, self) })
    }
}

pub struct Arena {
    collector: Collector,
    machine: *const (),
}

impl Arena {
    pub fn new(
        recipes: fn(Core) -> &'static dyn Recipe,
        fast_paths: bool,
        routines: &'static Routines,
    ) -> Self {
        let collector = Collector::new(|mutation| {
            Box::new(Machine::new(Heap::new(mutation, recipes, fast_paths), routines))
        });
        Self { machine: collector.roots(), collector }
    }

    /// The machine, branded with this borrow in place of a `mutate` callback's lifetime.
    #[inline(always)]
    pub fn machine(&self) -> &Machine<'_> {
        // SAFETY: the machine is the root, so it lives as long as the arena and never moves.
        // Collecting takes `&mut self`, so no value with this brand can be held across it.
        unsafe { &*self.machine.cast() }
    }

    /// Empties the nursery, and does as much work on the old generation as is due.
    pub fn collect_some(&mut self) {
        self.collector.collect_some();
        if self.machine().depth() == 0 {
            self.machine().stack.lower_limit();
        }
    }

    pub fn collect_while_idle(&mut self) {
        self.collector.collect_while_idle();
    }

    pub fn collect_all(&mut self) {
        self.collector.collect_all();
    }
}
