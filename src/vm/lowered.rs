//! A function's lowered code, with the constants and caches that it owns.

use super::Machine;
use super::cache::Site;
use super::dispatch::Opcode;
use super::fields::Data;
use super::frame::FIRST_LOCAL_SLOT;
use super::operation::{Feedback, NativeStart, Operation};
use crate::bytecode::{CaptureSource, FunctionFlags, Instruction, LocalIndex, Operand};
use crate::heap::{Code, Heap, PropertyKey, Traced, Tracer, Value};
use gc_arena::Gc;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::pin::Pin;

pub struct CatchEntry {
    pub operations: Range<u32>,
    pub target: u32,
    /// Where the exception goes.
    pub slot: u32,
}

pub struct Lowered<'gc> {
    pub operations: Box<[Operation]>,
    /// The offset of each operation's instruction.
    pub offsets: Box<[u32]>,
    /// For each operation, the slot from which on everything is dead before it.
    pub live_slots: Box<[u32]>,
    /// In the order in which they end, and so innermost first.
    pub catches: Box<[CatchEntry]>,
    /// The distances that `Switch` operations point into, in order of address.
    pub switches: Box<[Box<[u32]>]>,
    /// The instructions of `Perform` operations, which would otherwise be decoded each time.
    pub instructions: Box<[Instruction]>,
    pub constants: Box<[Cell<Value<'gc>>]>,
    pub first_temporary: u32,
    /// The size of a frame.
    pub slot_count: u32,
    pub is_traced: bool,
    /// The lowering that this one replaced, which frames may still be running.
    pub earlier: Option<Gc<'gc, Lowered<'gc>>>,
    pub sites: RefCell<Vec<Pin<Box<Site<'gc>>>>>,
    /// The native tier's record of it.
    pub profile: Cell<Option<Gc<'gc, ()>>>,
}

// SAFETY: the constants, the sites and every pointer in an operation's `data` are traced.
unsafe impl<'gc> Traced<'gc> for Lowered<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.constants.trace(tracer);
        self.sites.borrow().iter().for_each(|site| site.trace(tracer));
        self.earlier.trace(tracer);
        self.profile.trace(tracer);
        self.operations.iter().for_each(|operation| operation.trace(tracer));
    }

    fn owned_bytes(&self) -> usize {
        let sites = self.sites.borrow().len() * size_of::<Site<'gc>>();
        size_of_val(&*self.operations)
            + 2 * size_of_val(&*self.offsets)
            + size_of_val(&*self.constants)
            + size_of_val(&*self.instructions)
            + sites
    }
}

impl<'gc> Lowered<'gc> {
    #[inline(always)]
    fn pointer(code: Code<'gc>) -> Option<Gc<'gc, Self>> {
        // SAFETY: only `install` sets the field.
        code.lowered.get().map(|lowered| unsafe { Gc::cast(lowered) })
    }

    #[inline(always)]
    pub fn of(code: Code<'gc>) -> Option<&'gc Self> {
        Self::pointer(code).map(Gc::as_ref)
    }

    /// The barrier for when this has gained a pointer.
    pub fn note_change(&'gc self, heap: &Heap<'gc>) {
        // SAFETY: only `install` gives a lowering this lifetime, by allocating it.
        heap.note_change(unsafe { Gc::from_ptr(self) });
    }

    /// Lowers a function, ready to be called.
    #[inline(never)]
    pub(crate) fn install(machine: &'gc Machine<'gc>, code: Code<'gc>) {
        let mut lowered = super::lower::lower(machine, code);
        lowered.earlier = Self::pointer(code);
        if lowered.earlier.is_none() {
            code.claim_deferred_body(&machine.heap);
        }
        machine.heap.memory.charge(lowered.owned_bytes());
        let lowered = machine.heap.allocate(lowered);
        code.lowered.set(Some(Gc::erase(lowered)));
        code.entry.set(lowered.entry().cast());
        code.frame_bytes.set(lowered.slot_count * size_of::<Value<'gc>>() as u32);
        code.warm_up.set(machine.tier().map_or(i32::MAX, |tier| tier.warm_up_calls()));
        code.native_entry.set(std::ptr::null());
        if !code.function.flags.contains(FunctionFlags::VARIADIC) {
            code.ready_argument_count.set(code.function.parameter_count);
        }
    }

    /// The first operation, which is the clearing of locals only if any need it.
    pub fn entry(&self) -> *const Operation {
        let clearing = &self.operations[0];
        self.operations.as_ptr().wrapping_add(usize::from(clearing.first == clearing.second.get()))
    }

    /// The operations that the one at `index` may jump to. A switch's default is last.
    pub fn destinations(&self, index: usize) -> impl Iterator<Item = usize> + use<'_, 'gc> {
        let operation = &self.operations[index];
        let table = (operation.opcode.get().fields().data == Data::Cases).then(|| {
            let address = operation.data.get() as usize;
            &self.switches[self.switches.partition_point(|table| table.as_ptr().addr() < address)]
        });
        let distances =
            operation.distance().into_iter().chain(table.into_iter().flatten().copied());
        distances.map(move |bytes| {
            index
                .wrapping_add_signed(bytes.cast_signed() as isize / size_of::<Operation>() as isize)
        })
    }

    /// The slots that the operation at `index` reads, whether or not its fields name them.
    pub fn for_each_read(&self, code: Code<'gc>, index: usize, mut visit: impl FnMut(u32)) {
        let operation = &self.operations[index];
        operation.for_each_read(&mut visit);
        let mut local = |local: LocalIndex| visit(FIRST_LOCAL_SLOT + local.0);
        match operation.opcode.get() {
            Opcode::Perform => self.performed(operation).for_each_operand(|operand| {
                if let Operand::Local(named) = operand {
                    local(named);
                }
            }),
            Opcode::MakeFunction => {
                let nested = operation.code().expect("lowering supplies it");
                for capture in &nested.function.captures {
                    if let CaptureSource::Local(captured) = capture.source {
                        local(captured);
                    }
                }
            }
            // A direct `eval` can capture any local.
            Opcode::CallSpread if operation.form.is_flagged() => {
                (0..code.function.local_count).map(LocalIndex).for_each(local);
            }
            _ => {}
        }
    }

    pub fn has_loops(&self) -> bool {
        (0..self.operations.len()).any(|index| self.destinations(index).any(|to| to <= index))
    }

    /// Says whether native code can take over at an operation, for a loop or a coroutine to find.
    pub fn set_entry(&self, index: usize, native: Option<&NativeStart>) {
        let mut feedback = self.operations[index].feedback.get();
        feedback.set(Feedback::HAS_ENTRY, native.is_some());
        self.operations[index].feedback.set(feedback);
        let before = &self.operations[index.saturating_sub(1)];
        if before.opcode.get().fields().data == Data::Native {
            before
                .data
                .set(native.map_or(0, |native| native.operation().expose_provenance() as u64));
        }
    }

    /// The instruction of a `Perform`.
    #[inline]
    pub fn performed(&self, operation: &Operation) -> Instruction {
        self.instructions[operation.data.get() as usize]
    }

    /// The slot after the locals, for a coroutine, or for `new.target` in a frame that has no record.
    pub fn hidden_slot(&self) -> u32 {
        self.first_temporary - 2
    }

    /// The slot for results that nobody wants.
    pub fn scratch_slot(&self) -> u32 {
        self.first_temporary - 1
    }

    /// The name that a property's or a global's operation is about.
    pub fn property_name(
        &self,
        heap: &Heap<'gc>,
        code: Code<'gc>,
        operation: &Operation,
    ) -> PropertyKey<'gc> {
        let mut name = None;
        let instruction = code.function.instruction_at(self.offset_of(operation));
        instruction.expect("lowering decoded it").for_each_operand(|operand| {
            if let Operand::Constant(index) = operand {
                name = self.constants[usize::from(index)].get().as_string();
            }
        });
        name.expect("the instruction has a name").to_key(heap)
    }

    /// This lowering, or the earlier one that an operation belongs to.
    #[inline(always)]
    pub fn version_with(&'gc self, operation: *const Operation) -> &'gc Self {
        if self.earlier.is_none() {
            return self;
        }
        let mut versions =
            std::iter::successors(Some(self), |version| version.earlier.map(Gc::as_ref));
        versions
            .find(|version| version.operations.as_ptr_range().contains(&operation))
            .unwrap_or(self)
    }

    #[inline(always)]
    pub fn index_of(&self, operation: *const Operation) -> usize {
        operation.addr().wrapping_sub(self.operations.as_ptr().addr()) / size_of::<Operation>()
    }

    /// The native tier's entry is in no table, and counts as the start.
    pub fn offset_of(&self, operation: *const Operation) -> u32 {
        self.offsets.get(self.index_of(operation)).copied().unwrap_or(0)
    }

    pub fn catch_at(&self, index: usize) -> Option<&CatchEntry> {
        let index = u32::try_from(index).ok()?;
        let ended = self.catches.partition_point(|entry| entry.operations.end <= index);
        self.catches[ended..].iter().find(|entry| entry.operations.contains(&index))
    }

    /// Where an exception thrown by an operation is caught, and the slot that takes it.
    pub fn handler_for(&self, operation: *const Operation) -> Option<(*const Operation, u32)> {
        let entry = self.catch_at(self.index_of(operation))?;
        Some((self.operations.as_ptr().wrapping_add(entry.target as usize), entry.slot))
    }

    /// Makes a site that lives as long as this code, and puts its address in the operation.
    pub fn attach_site(&self, heap: &Heap<'gc>, operation: &Operation, site: Site<'gc>) {
        heap.memory.charge(size_of::<Site<'gc>>());
        heap.keep(site.key.get());
        let site = Box::pin(site);
        operation.data.set(std::ptr::from_ref(&*site).expose_provenance() as u64);
        self.sites.borrow_mut().push(site);
    }
}
