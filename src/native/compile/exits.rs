//! What happens when a guard fails, and calling the interpreter's routines.
//!
//! An operation that *speculates* leaves native code when a guard fails, so what its guards prove
//! stays true afterwards. Any other has the interpreter do the operation, and then *rejoins*.

use super::prelude::*;
use super::registers::Snapshot;
use crate::native::routines;
use crate::vm::frame::Routine;
use crate::vm::operation::Operation;

type Deferred<'gc> = Box<dyn for<'tier> FnOnce(&mut Compiler<'gc, 'tier>) + 'gc>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnFailure {
    Leave,
    /// Rejoin, and count toward compiling again, since the feedback may now be better.
    Learn,
    Rejoin,
}

pub struct Exits<'gc> {
    on_failure: OnFailure,
    /// Where the current operation's guards go, each with what was dirty at the time.
    failures: Vec<(Label, Snapshot<'gc>)>,
    deferred: Vec<(Label, usize, Deferred<'gc>)>,
    /// Takes an operation in the first argument's register.
    guard_failed: Label,
    /// Starts a native frame for the slots in `D`, at the address in `A`.
    enter_body: Label,
    /// Calls the heap's barrier for the holder in `A` and the place in `C`.
    barrier: Label,
    /// Returns a hole.
    pub leave: Label,
}

impl Exits<'_> {
    pub fn new(out: &mut Assembler) -> Self {
        let (guard_failed, leave) = (out.label(), out.label());
        Self {
            on_failure: OnFailure::Rejoin,
            failures: Vec::new(),
            deferred: Vec::new(),
            guard_failed,
            enter_body: out.label(),
            barrier: out.label(),
            leave,
        }
    }
}

pub fn address_of(operation: *const Operation) -> u64 {
    operation.expose_provenance() as u64
}

impl<'gc> Compiler<'gc, '_> {
    /// Has the current operation speculate if `is_promising`, where that is still allowed.
    pub(super) fn speculate_if(&mut self, is_promising: bool) {
        debug_assert!(self.exits.failures.is_empty());
        self.exits.on_failure =
            if is_promising && self.may_speculate { OnFailure::Leave } else { OnFailure::Rejoin };
    }

    /// Speculates if the current operation never has in vain.
    pub(super) fn speculate(&mut self) {
        self.speculate_if(!self.operation.has_met(Feedback::FAILED));
    }

    /// Has the current operation's slow path count toward compiling again, unless it speculates.
    pub(super) fn expect_to_learn(&mut self) {
        if self.exits.on_failure == OnFailure::Rejoin && self.may_speculate {
            self.exits.on_failure = OnFailure::Learn;
        }
    }

    pub(super) fn is_speculating(&self) -> bool {
        self.exits.on_failure == OnFailure::Leave
    }

    /// Whether a slow path will carry on at the end of the current operation.
    pub(super) fn will_rejoin(&self) -> bool {
        !self.is_speculating() && !self.exits.failures.is_empty()
    }

    /// Where to jump if a guard fails now. The operation must have had no effect yet.
    pub(super) fn failure(&mut self) -> Label {
        let dirty = self.registers.dirty();
        match self.exits.failures.last() {
            Some((label, known)) if *known == dirty => *label,
            _ => {
                let label = self.out.label();
                self.exits.failures.push((label, dirty));
                label
            }
        }
    }

    pub(super) fn fail_if(&mut self, condition: Condition) {
        let failure = self.failure();
        match self.tier.sabotages_guard() {
            true => self.out.jump(failure),
            false => self.out.jump_if(condition, failure),
        }
    }

    pub(super) fn fail(&mut self) {
        let failure = self.failure();
        self.out.jump(failure);
    }

    /// Emits rare code at `label`, after the function's body.
    pub(super) fn out_of_line(
        &mut self,
        label: Label,
        emit: impl for<'tier> FnOnce(&mut Compiler<'gc, 'tier>) + 'gc,
    ) {
        self.exits.deferred.push((label, self.index, Box::new(emit)));
    }

    /// Follows a store of `value` in a holder with these flags. `locate` must put the holder in `A`
    /// and the place in `C`. Uses both.
    pub(super) fn barrier(
        &mut self,
        flags: Address,
        value: Place<'gc>,
        locate: impl FnOnce(&mut Assembler) + 'gc,
    ) {
        match value {
            Place::Constant(constant) if constant.is_pointer() => {}
            Place::Boxed(_) => {}
            _ => return,
        }
        let (unlogged, done) = (self.out.label(), self.out.label());
        self.out.test_byte(flags, crate::heap::layout::UNLOGGED);
        self.out.jump_if(Condition::NOT_ZERO, unlogged);
        self.out.bind(done);
        self.out_of_line(unlogged, move |this| {
            if let Place::Boxed(register) = value {
                this.out.operate(Operator::Test, Bits64, register, NUMBER);
                this.out.jump_if(Condition::NOT_ZERO, done);
            }
            locate(&mut this.out);
            this.out.call_label(this.exits.barrier);
            this.out.jump(done);
        });
    }

    /// Stores in an object's slot or a cell, with the barrier. The place may be based on `A`.
    pub(super) fn store_in(
        &mut self,
        flags: Address,
        holder: Register,
        place: Address,
        value: Place<'gc>,
    ) {
        self.store_value(place, value);
        self.barrier(flags, value, move |out| {
            out.sum(C, place.0, place.1);
            out.copy(Bits64, A, holder);
        });
    }

    /// Sees to the guards of the operation that has just been compiled.
    pub(super) fn finish_operation(&mut self) {
        let on_failure = std::mem::replace(&mut self.exits.on_failure, OnFailure::Rejoin);
        if self.exits.failures.is_empty() {
            return;
        }
        let slow_path = (on_failure != OnFailure::Leave).then(|| self.out.label());
        let mut failures = std::mem::take(&mut self.exits.failures);
        let last = failures.len() - 1;
        let mut ending = slow_path.map(|label| (label, self.rejoin_here()));
        for (position, (label, dirty)) in failures.drain(..).enumerate() {
            let ending = ending.take_if(|_| position == last);
            self.out_of_line(label, move |this| {
                dirty.iter().for_each(|tracked| {
                    this.store_value(layout::slot(tracked.slot), tracked.place)
                });
                match (ending, slow_path) {
                    (Some((label, (rejoin, held))), _) => {
                        this.out.bind(label);
                        this.slow_path(on_failure, rejoin, &held);
                    }
                    (None, Some(slow_path)) => this.out.jump(slow_path),
                    (None, None) => {
                        this.out.constant(ARGUMENTS[0], address_of(this.operation));
                        this.out.jump(this.exits.guard_failed);
                    }
                }
            });
        }
        self.exits.failures = failures;
    }

    fn rejoin_here(&mut self) -> (Label, Snapshot<'gc>) {
        let rejoin = self.out.label();
        self.out.bind(rejoin);
        self.registers.forget_shapes();
        let mut held = self.registers.in_registers();
        let live = self.lowered.live_slots.get(self.index + 1).copied().unwrap_or(0);
        held.retain(|tracked| tracked.slot < live);
        (rejoin, held)
    }

    fn slow_path(&mut self, on_failure: OnFailure, rejoin: Label, held: &Snapshot<'gc>) {
        if on_failure == OnFailure::Learn {
            self.out.constant(A, self.patience_address());
            self.out.add_to_memory(Bits32, Address(A, 0), -1);
        }
        self.call_routine(self.routine());
        held.iter().for_each(|&tracked| self.restore(tracked));
        self.out.jump(rejoin);
    }

    /// What does all of the current operation.
    fn routine(&self) -> Routine {
        use Opcode::*;
        match self.operation.opcode.get() {
            // These change their opcode as they learn, and with it what their fields mean.
            GetProperty | GetInherited | GetPolymorphic | GetFromString | SetProperty
            | AddProperty | SetPolymorphic | GetElement | GetTypedElement | SetElement
            | SetTypedElement => routines::INTERPRET_ONE,
            opcode => crate::vm::dispatch::whole_routine(opcode),
        }
    }

    pub(super) fn patience_address(&self) -> u64 {
        self.patience.as_ptr().expose_provenance() as u64
    }

    /// Passes the current position as the first three arguments, and calls.
    pub(super) fn call_with_position(&mut self, function: usize) {
        self.out.constant(ARGUMENTS[0], address_of(self.operation));
        self.call_with_frame(function);
    }

    pub(super) fn call_with_frame(&mut self, function: usize) {
        self.out.copy(Bits64, ARGUMENTS[1], SLOTS);
        self.out.copy(Bits64, ARGUMENTS[2], MACHINE);
        self.out.call(function);
    }

    /// Jumps unless the routine that has just returned goes on at an operation of this frame.
    fn jump_unless_at(&mut self, index: usize, otherwise: Label) {
        self.out.constant(C, address_of(self.lowered.operations.as_ptr().wrapping_add(index)));
        self.out.operate(Operator::Compare, Bits64, A, C);
        self.out.jump_if(NotEqual, otherwise);
        // Only an exception goes on in another frame of the same function, and it goes to a handler.
        if self.lowered.catches.iter().any(|entry| entry.target as usize == index) {
            self.out.operate(Operator::Compare, Bits64, D, SLOTS);
            self.out.jump_if(NotEqual, otherwise);
        }
    }

    /// Calls a routine for the current operation, whose frame is up to date, and follows where it goes.
    pub(super) fn call_routine(&mut self, routine: Routine) {
        let (elsewhere, done) = (self.out.label(), self.out.label());
        self.call_with_position(routine as usize);
        self.jump_unless_at(self.index + 1, elsewhere);
        self.out.bind(done);
        self.out_of_line(elsewhere, move |this| {
            if let Some(destination) = this.lowered.destinations(this.index).next() {
                let other = this.out.label();
                this.jump_unless_at(destination, other);
                // The routine has counted a jump back already.
                this.out.jump(
                    this.targets[destination].expect("every destination has been found").label,
                );
                this.out.bind(other);
            }
            this.call_if_started(done);
            this.out.copy(Bits64, ARGUMENTS[3], A);
            this.out.copy(Bits64, ARGUMENTS[4], D);
            this.call_with_position(routines::transfer as *const () as usize);
            this.jump_if_true_or_leave(done);
        });
    }

    /// If a routine has just readied a plain call of a compiled function, makes that call.
    fn call_if_started(&mut self, done: Label) {
        use Opcode::*;
        let (Call | CallNative | CallSpread | ApplyArguments | GetPolymorphic | GetMegamorphic
        | GetSuper) = self.operation.opcode.get()
        else {
            return;
        };
        let otherwise = self.out.label();
        self.out.compare_byte(layout::operation_opcode(A), EnterNative as u8);
        self.out.jump_if(Condition::NotEqual, otherwise);
        self.out.compare_byte(layout::operation_detail(A), 0);
        self.out.jump_if(Condition::Equal, otherwise);
        self.out.compare_memory(Bits64, layout::NATIVE_STACK_LIMIT, STACK);
        self.out.jump_if(Above, otherwise);
        self.out.load(Bits64, A, layout::operation_data(A));
        self.out.call_label(self.exits.enter_body);
        self.out.operate(Operator::Compare, Bits64, A, encoding::HOLE as i32);
        self.out.jump_if(Condition::Equal, self.exits.leave);
        self.out.store(Bits64, layout::slot(self.operation.target.get()), A);
        self.out.jump(done);
        self.out.bind(otherwise);
    }

    fn jump_if_true_or_leave(&mut self, label: Label) {
        self.out.operate(Operator::Test, Bits32, A, 0xFF);
        self.out.jump_if(Condition::NOT_ZERO, label);
        self.out.jump(self.exits.leave);
    }

    /// Has the interpreter do the current operation.
    pub(super) fn interpret(&mut self) {
        self.interpret_with(self.routine());
    }

    pub(super) fn interpret_with(&mut self, routine: Routine) {
        self.write_back();
        self.call_routine(routine);
        self.forget_written();
    }

    /// Forgets the registers, and the slots that the current operation may have written.
    pub(super) fn forget_written(&mut self) {
        use Opcode::*;
        let (Call | CallNative | New | MakeObject | MakeArray | MakeFunction | MakeCell
        | GetAnyElement | SetAnyElement | SetMegamorphic | Concatenate | ToString | In) =
            self.operation.opcode.get()
        else {
            return self.registers.clear();
        };
        self.registers.forget_places();
        self.registers.forget(self.operation.target.get());
        // A call's frame starts among the temporaries.
        self.registers.forget_from(self.lowered.first_temporary);
    }

    /// Leaves for the interpreter to do the current operation and all that follows.
    pub(super) fn leave_to_interpreter(&mut self) {
        let operation = self.operation;
        debug_assert!(operation.opcode.get().routine().is_some(), "a routine needs no accumulator");
        self.write_back();
        self.out.constant(A, address_of(operation));
        self.out.store(Bits64, layout::POSITION_OPERATION, A);
        self.out.store(Bits64, layout::POSITION_SLOTS, SLOTS);
        self.out.jump(self.exits.leave);
    }

    /// Counts the jumps back to a loop, and polls when that is due.
    pub(super) fn loop_header(&mut self, back: Label, body: Label, is_reachable: bool) {
        let poll = self.out.label();
        if is_reachable {
            self.out.jump(body);
        }
        self.out.bind(back);
        self.out.add_to_memory(Bits64, layout::COUNTDOWN, -1);
        self.out.jump_if(Negative, poll);
        self.out_of_line(poll, move |this| {
            this.out.constant(ARGUMENTS[3], this.patience_address());
            this.call_with_position(routines::poll_at_loop as *const () as usize);
            this.jump_if_true_or_leave(body);
        });
    }

    pub(super) fn emit_exits(&mut self) {
        while let Some((label, index, emit)) = self.exits.deferred.pop() {
            (self.index, self.operation) = (index, &self.lowered.operations[index]);
            self.out.bind(label);
            emit(self);
        }
        self.out.bind(self.exits.barrier);
        let heap = layout::in_machine(self.machine, &self.machine.heap).1;
        self.out.call_keeping_registers(crate::heap::layout::barrier as *const () as usize, heap);
        self.out.return_to_caller();
        self.out.bind(self.exits.enter_body);
        self.out.push_frame();
        self.out.copy(Bits64, SLOTS, D);
        self.out.jump_to_register(A);
        self.out.bind(self.exits.guard_failed);
        self.out.constant(ARGUMENTS[3], self.patience_address());
        self.call_with_frame(routines::guard_failed as *const () as usize);
        self.out.bind(self.exits.leave);
        self.out.constant(A, encoding::HOLE);
        self.out.pop_frame();
    }
}
