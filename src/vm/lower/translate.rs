//! Which operations each instruction becomes.

use super::emit::{plain, plain_flagged, with_data};
use super::{Lowerer, Operand, Patch};
use crate::bytecode::{Count, Instruction, Label, LocalIndex, LocalPair, SwitchIndex};
use crate::heap::Value;
use crate::vm::dispatch::Opcode;
use crate::vm::frame::{CALLEE_SLOT, FIRST_LOCAL_SLOT, THIS_SLOT};
use crate::vm::handlers::comparison::Comparison;

fn slot(local: LocalIndex) -> u32 {
    FIRST_LOCAL_SLOT + local.0
}

fn first_slot(state: LocalPair) -> u32 {
    FIRST_LOCAL_SLOT + state.0
}

impl<'gc> Lowerer<'gc, '_> {
    pub(super) fn translate(&mut self, instruction: Instruction) {
        let is_done = self.move_values(instruction)
            || self.use_variable(instruction)
            || (self.machine.heap.fast_paths && self.operate(instruction))
            || self.transfer_control(instruction)
            || self.use_object(instruction)
            || self.use_function(instruction)
            || self.iterate_or_suspend(instruction);
        if !is_done {
            self.perform(instruction.inputs(), instruction.outputs());
        }
    }

    /// Leaves the instruction to the runtime, whose result is its last output.
    fn perform(&mut self, inputs: usize, outputs: usize) {
        let operation = plain(Opcode::Perform, self.pop_window(inputs), inputs as u32);
        let operation = with_data(operation, self.instructions.len() as u64);
        self.instructions
            .push(self.function.instruction_at(self.offset).expect("it is being lowered"));
        if outputs == 0 {
            return self.emit_into(self.scratch_slot(), operation);
        }
        (1..outputs).for_each(|_| self.stack.push(Operand::Slot(self.next_slot())));
        self.produce(operation);
    }

    fn push_constant(&mut self, value: Value<'gc>) {
        self.stack.push(Operand::Constant(value));
    }

    fn move_values(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        match instruction {
            Push { constant } => self.push_constant(self.constants[usize::from(constant)].get()),
            PushInteger { value } => self.push_constant(Value::int(value)),
            PushUndefined => self.push_constant(Value::UNDEFINED),
            PushNull => self.push_constant(Value::NULL),
            PushTrue => self.push_constant(Value::TRUE),
            PushFalse => self.push_constant(Value::FALSE),
            Pop => {
                self.pop();
            }
            Dup => self.stack.push(self.stack[self.stack.len() - 1]),
            Pick { depth } => {
                self.stack.push(self.stack[self.stack.len() - 1 - usize::from(depth)])
            }
            Swap => self.swap(),
            LoadLocal { local } => self.stack.push(Operand::Slot(slot(local))),
            LookupThis => self.stack.push(Operand::Slot(THIS_SLOT)),
            LookupCallee => self.stack.push(Operand::Slot(CALLEE_SLOT)),
            StoreLocal { local } => self.store_local(slot(local)),
            ClearLocal { local } => {
                self.push_constant(Value::HOLE);
                self.store_local(slot(local));
            }
            _ => return false,
        }
        true
    }

    fn swap(&mut self) {
        let depth = self.stack.len() - 2;
        let (lower, upper) = (self.slot_at(depth), self.slot_at(depth + 1));
        let is_elsewhere =
            |operand: Operand<'gc>| !matches!(operand, Operand::Slot(slot) if slot >= lower);
        if is_elsewhere(self.stack[depth]) {
            let (second, first) = (self.pop(), self.pop());
            self.copy_to(lower, second);
            self.stack.extend([Operand::Slot(lower), first]);
        } else {
            // The first is in its own slot, and `MoveTwo` reads both before it writes.
            let second = self.slot_of(0);
            let operation = self.with_operands(Opcode::MoveTwo, second, Operand::Slot(lower));
            self.emit_into(lower, operation);
            self.stack[depth + 1] = Operand::Slot(upper);
        }
    }

    fn store_local(&mut self, local: u32) {
        let value = self.pop();
        let is_fresh = self.can_retarget && self.last_result.map(Operand::Slot) == Some(value);
        match self
            .operations
            .last()
            .filter(|_| is_fresh && !self.stack.contains(&Operand::Slot(local)))
        {
            Some(producer) => {
                producer.target.set(local);
                self.stack
                    .iter_mut()
                    .filter(|copy| **copy == value)
                    .for_each(|copy| *copy = Operand::Slot(local));
                (self.last_result, self.can_retarget) = (Some(local), false);
            }
            None if value == Operand::Slot(local) => {}
            None => {
                self.detach(local);
                self.copy_to(local, value);
            }
        }
    }

    fn use_variable(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        let empty_cell = self.machine.empty_cell.lasting_address() as u64;
        let store = |this: &mut Self, opcode, second, data| {
            let operation = with_data(this.unary(opcode, second), data);
            this.emit(operation);
        };
        let rewrite = |this: &mut Self, opcode, local| {
            this.detach(slot(local));
            this.emit_into(slot(local), plain(opcode, slot(local), 0));
        };
        match instruction {
            CheckLocal { local, .. } => {
                self.emit(plain(Opcode::CheckInitialized, slot(local), 0));
            }
            MakeCell { local } => rewrite(self, Opcode::NewCell, local),
            BoxLocal { local } => rewrite(self, Opcode::MakeCell, local),
            CopyCell { local } => rewrite(self, Opcode::CopyCell, local),
            LoadCell { local, .. } => self.produce(plain(Opcode::LoadCell, slot(local), 0)),
            StoreCell { local, .. } => store(self, Opcode::StoreCell, slot(local), 0),
            InitializeCell { local } => store(self, Opcode::InitializeCell, slot(local), 0),
            LoadCapture { capture } => self.produce(plain(Opcode::LoadCapture, 0, capture.0)),
            LoadCapturedCell { capture } => {
                self.produce(plain(Opcode::LoadCapturedCell, 0, capture.0))
            }
            StoreCapturedCell { capture } => store(self, Opcode::StoreCapturedCell, capture.0, 0),
            InitializeCapturedCell { capture } => {
                store(self, Opcode::InitializeCapturedCell, capture.0, 0)
            }
            LoadGlobal { .. } | ProbeGlobal { .. } => {
                self.produce(with_data(plain(Opcode::LoadGlobal, 0, 0), empty_cell))
            }
            StoreGlobal { .. } => store(self, Opcode::StoreGlobal, 0, empty_cell),
            _ => return false,
        }
        true
    }

    /// The instructions that have an operation only as a fast path.
    fn operate(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        let operation = match instruction {
            Add => self.binary(Opcode::Add),
            Subtract => self.binary(Opcode::Subtract),
            Multiply => self.binary(Opcode::Multiply),
            Divide => self.binary(Opcode::Divide),
            Remainder => self.binary(Opcode::Remainder),
            BitAnd => self.binary(Opcode::BitAnd),
            BitOr => self.binary(Opcode::BitOr),
            BitXor => self.binary(Opcode::BitXor),
            ShiftLeft => self.binary(Opcode::ShiftLeft),
            ShiftRight => self.binary(Opcode::ShiftRight),
            ShiftRightUnsigned => self.binary(Opcode::ShiftRightUnsigned),
            Increment => self.unary(Opcode::Increment, 1),
            Decrement => self.unary(Opcode::Increment, (-1i32).cast_unsigned()),
            Negate => self.unary(Opcode::Negate, 0),
            BitNot => self.unary(Opcode::BitNot, 0),
            Not => self.unary(Opcode::Not, 0),
            TypeOf => self.unary(Opcode::TypeOf, 0),
            ToNumber | ToNumeric => self.unary(Opcode::ToNumber, 0),
            ToString => self.unary(Opcode::ToString, 0),
            ToPropertyKey => self.unary(Opcode::CheckValue, 0),
            CheckCoercible => self.unary(Opcode::CheckValue, 1),
            In => self.slots(Opcode::In),
            HasBinding { name } => self.unary(Opcode::HasBinding, name.0),
            GetBinding { name, .. } => self.unary(Opcode::GetBinding, name.0),
            InstanceOf => {
                let operation = self.slots(Opcode::InstanceOf);
                self.with_site(operation)
            }
            GetElement => self.binary(Opcode::GetElement),
            DeleteProperty { .. } => self.binary(Opcode::DeleteElement),
            SuperProperty => plain(Opcode::GetSuper, self.pop_window(3), 0),
            _ => return self.operate_with_effects(instruction),
        };
        self.produce(operation);
        true
    }

    fn operate_with_effects(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        match instruction {
            Less | LessOrEqual | Greater | GreaterOrEqual | Equal | StrictEqual => {
                self.compare(instruction, false)
            }
            NotEqual => self.compare(Equal, true),
            StrictNotEqual => self.compare(StrictEqual, true),
            SetElement { .. } => {
                let value = self.store_third(|this| this.binary(Opcode::SetElement));
                self.push_again(value);
            }
            DefineElement => self.keeping_object(2, |this| {
                this.store_third(|this| this.binary(Opcode::DefineElement));
            }),
            CopyArray => self.keeping_object(1, |this| {
                let operation = this.binary(Opcode::CopyArray);
                this.emit(operation);
            }),
            PrepareElement => self.keeping_object(1, |this| {
                let operation = this.slots(Opcode::PrepareElement);
                this.stack.push(Operand::Slot(operation.first));
                this.produce(operation);
            }),
            _ => return false,
        }
        true
    }

    /// Lowers an instruction whose lowest input, with `above` more over it, stays on the stack.
    fn keeping_object(&mut self, above: usize, lower: impl FnOnce(&mut Self)) {
        let (object, depth) = (self.slot_of(above), self.stack.len() - 1 - above);
        lower(self);
        if self.stack.len() == depth {
            self.stack.push(Operand::Slot(object));
        }
    }

    /// Emits an operation with three operands, the last of which goes in its `target`. Gives that one.
    fn store_third(
        &mut self,
        with_two: impl FnOnce(&mut Self) -> crate::vm::operation::Operation,
    ) -> Operand<'gc> {
        let value = self.slot_of(0);
        self.pop();
        let operation = with_two(self);
        self.emit(operation).target.set(value);
        Operand::Slot(value)
    }

    fn compare(&mut self, test: Instruction, is_negated: bool) {
        let (jump, jumps_unless) = match self.peek() {
            Some(Instruction::JumpIf { to }) => (Some(to), false),
            Some(Instruction::JumpUnless { to }) => (Some(to), true),
            _ => (None, false),
        };
        let comparison =
            Comparison { test, is_negated: is_negated != jumps_unless, jumps: jump.is_some() };
        let opcode = comparison.opcode().expect("only equalities have negated instructions");
        let Some(to) = jump else {
            let operation = self.binary(opcode);
            return self.produce(operation);
        };
        self.skip();
        self.spill_beneath(2);
        let operation = self.binary(opcode);
        self.emit_jump(operation, Patch::Target, to);
    }

    fn transfer_control(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        match instruction {
            Jump { to } => {
                self.spill_all();
                self.emit_jump(plain(Opcode::Jump, 0, 0), Patch::Target, to);
            }
            JumpIf { to } | JumpUnless { to } | JumpIfNullish { to } | JumpUnlessNullish { to } => {
                self.branch(instruction, to)
            }
            Switch { table } => self.switch(table),
            Return if self.stack.last() == Some(&Operand::Constant(Value::UNDEFINED)) => {
                self.emit(plain(Opcode::ReturnUndefined, 0, 0));
            }
            Return | Throw | ReturnDerived { .. } => {
                let operation = match instruction {
                    Return => self.unary(Opcode::Return, 0),
                    ReturnDerived { this } => self.unary(Opcode::ReturnDerived, slot(this)),
                    _ => self.unary(Opcode::Throw, 0),
                };
                self.emit(operation);
            }
            _ => return false,
        }
        true
    }

    fn branch(&mut self, instruction: Instruction, to: Label) {
        use Instruction::*;
        if !self.machine.heap.fast_paths && matches!(instruction, JumpIf { .. } | JumpUnless { .. })
        {
            self.perform(1, 1);
        }
        self.spill_beneath(1);
        let operation = match instruction {
            JumpIf { .. } => self.unary(Opcode::JumpIf, 0),
            JumpUnless { .. } => self.unary(Opcode::JumpUnless, 0),
            _ => {
                self.push_constant(Value::NULL);
                self.binary(if matches!(instruction, JumpIfNullish { .. }) {
                    Opcode::JumpIfEqual
                } else {
                    Opcode::JumpUnlessEqual
                })
            }
        };
        self.emit_jump(operation, Patch::Target, to);
    }

    fn switch(&mut self, table: SwitchIndex) {
        let cases = &self.function.switches[usize::from(table)];
        self.spill_beneath(1);
        let operation = self.unary(Opcode::Switch, cases.targets.len() as u32);
        let (index, table) = (self.operations.len(), self.switches.len());
        for (case, &label) in cases.targets.iter().chain([&cases.otherwise]).enumerate() {
            self.patches.push((index, Patch::Case { table, case }, label));
        }
        self.switches.push(vec![0; cases.targets.len() + 1].into());
        let distances = self.switches[table].as_ptr().expose_provenance();
        self.emit(with_data(operation, distances as u64)).target.set(cases.first.cast_unsigned());
    }

    fn use_object(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        let (heap, realm) = (&self.machine.heap, self.code.realm);
        let emit_binary = |this: &mut Self, opcode, detail| {
            this.free_data();
            let operation = this.binary(opcode);
            this.emit(operation).detail.set(detail);
        };
        match instruction {
            MakeObject { capacity } => {
                // An empty literal is about to be filled some other way.
                let capacity = if capacity.0 == 0 { 4 } else { capacity.0 };
                self.produce(with_data(
                    plain(Opcode::MakeObject, 0, capacity),
                    realm.object_shape(heap).address() as u64,
                ));
            }
            MakeArray { capacity } => self.produce(with_data(
                plain(Opcode::MakeArray, 0, capacity.0),
                realm.array_shape(heap).address() as u64,
            )),
            AddElement | AddHole => {
                if instruction == AddHole {
                    self.push_constant(Value::HOLE);
                }
                self.keeping_object(1, |this| {
                    let operation = this.binary(Opcode::AddElement);
                    this.emit(operation);
                });
            }
            DefineProperty { .. } => {
                self.keeping_object(1, |this| emit_binary(this, Opcode::SetProperty, 1))
            }
            SetProperty { .. } => {
                self.free_data();
                let value = self.stack[self.stack.len() - 1];
                emit_binary(self, Opcode::SetProperty, 0);
                self.push_again(value);
            }
            GetProperty { .. } => {
                let operation = self.unary(Opcode::GetProperty, 0);
                self.produce(operation);
            }
            GetMethod { .. } => {
                let operation = self.flagged(Opcode::GetProperty, 0, true);
                self.produce_two(operation);
            }
            GetElementMethod => {
                // [object key] becomes [object object key], and then [object function].
                self.slot_of(1);
                let key = self.pop();
                let key =
                    if key == Operand::Slot(self.next_slot()) { self.move_up(key) } else { key };
                self.stack.extend([self.stack[self.stack.len() - 1], key]);
                if !(self.machine.heap.fast_paths && self.operate(GetElement)) {
                    self.perform(2, 1);
                }
                self.swap();
            }
            SuperBase => {
                let operation = self.unary(Opcode::SuperBase, 0);
                self.produce(operation);
            }
            GetPrivate => {
                let operation = self.slots(Opcode::GetPrivate);
                let operation = self.with_site(operation);
                self.produce(operation);
            }
            SetPrivate => {
                let value = self.store_third(|this| {
                    let operation = this.slots(Opcode::SetPrivate);
                    this.with_site(operation)
                });
                self.push_again(value);
            }
            DefinePrivate => self.keeping_object(2, |this| {
                this.store_third(|this| {
                    let operation = this.slots(Opcode::DefinePrivate);
                    this.with_site(operation)
                });
            }),
            CheckBrand { .. } => self.keeping_object(1, |this| {
                let operation = this.slots(Opcode::CheckBrand);
                let operation = this.with_site(operation);
                this.emit(operation);
            }),
            _ => return false,
        }
        true
    }

    /// Moves a value that was just popped one slot up, to make room beneath it.
    fn move_up(&mut self, operand: Operand<'gc>) -> Operand<'gc> {
        self.copy_to(self.next_slot() + 1, operand);
        Operand::Slot(self.next_slot() + 1)
    }

    /// Emits an operation that writes its target and the slot after it.
    fn produce_two(&mut self, operation: crate::vm::operation::Operation) {
        self.produce(operation);
        self.stack.push(Operand::Slot(self.next_slot()));
        self.can_retarget = false;
    }

    /// A call whose second slot needs no store if `is_implied` holds of it.
    fn call(
        &mut self,
        opcode: Opcode,
        arguments: Count,
        is_implied: impl Fn(Operand<'gc>) -> bool,
        flag_if_implied: bool,
    ) {
        let this = self.stack.len() - usize::from(arguments) - 1;
        let is_implied = is_implied(self.stack[this]);
        if is_implied {
            self.stack[this] = Operand::Slot(self.slot_at(this));
        }
        let base = self.pop_window(2 + usize::from(arguments));
        let operation = plain_flagged(opcode, base, arguments.0, is_implied == flag_if_implied);
        let operation = if opcode == Opcode::New { self.with_site(operation) } else { operation };
        self.produce(operation);
    }

    fn use_function(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        let is_undefined = |this| this == Operand::Constant(Value::UNDEFINED);
        let operation = match instruction {
            Call { arguments } | New { arguments } | SuperCall { arguments } => {
                match instruction {
                    Call { .. } => self.call(Opcode::Call, arguments, is_undefined, true),
                    New { .. } => self.call(Opcode::New, arguments, |_| true, false),
                    _ => self.call(Opcode::New, arguments, |_| false, false),
                }
                return true;
            }
            BindThis | RequireNew => {
                self.detach(THIS_SLOT);
                let opcode =
                    if instruction == BindThis { Opcode::BindThis } else { Opcode::RequireNew };
                self.emit(plain(opcode, THIS_SLOT, 0)).target.set(THIS_SLOT);
                return true;
            }
            MakeFunction { function } => {
                let nested = self.function.functions[usize::from(function)].clone();
                with_data(
                    plain(Opcode::MakeFunction, 0, 0),
                    self.code.nested(&self.machine.heap, nested).address() as u64,
                )
            }
            CallSpread | CallEval { .. } => {
                plain_flagged(Opcode::CallSpread, self.pop_window(3), 0, instruction != CallSpread)
            }
            NewSpread | SuperCallSpread => {
                let base = self.pop_window(instruction.inputs());
                self.with_site(plain_flagged(
                    Opcode::NewSpread,
                    base,
                    0,
                    instruction == SuperCallSpread,
                ))
            }
            LookupNewTarget => plain(Opcode::LookupNewTarget, 0, 0),
            LoadArguments { cache } => plain(Opcode::LoadArguments, slot(cache), 0),
            CountArguments { cache } => plain(Opcode::CountArguments, slot(cache), 0),
            GetArgument { cache } => {
                let key = self.slot_of(0);
                self.pop();
                plain(Opcode::GetArgument, slot(cache), key)
            }
            ApplyArguments { cache } => {
                plain(Opcode::ApplyArguments, self.pop_window(3), slot(cache))
            }
            MakeRest { skip } => plain(Opcode::MakeRest, 0, skip.0),
            _ => return false,
        };
        self.produce(operation);
        true
    }

    fn iterate_or_suspend(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        let coroutine = Operand::Slot(self.first_temporary - 2);
        match instruction {
            OpenIterator { state } | OpenKeys { state } => {
                let opcode = if matches!(instruction, OpenKeys { .. }) {
                    Opcode::OpenKeys
                } else {
                    Opcode::OpenIterator
                };
                self.detach(first_slot(state));
                self.detach(first_slot(state) + 1);
                let operation = self.unary(opcode, first_slot(state));
                self.emit(operation);
            }
            StepIterator { state, done } | StepKeys { state, done } => {
                let opcode = if matches!(instruction, StepKeys { .. }) {
                    Opcode::StepKeys
                } else {
                    Opcode::StepIterator
                };
                self.spill_all();
                self.patches.push((self.operations.len(), Patch::Second, done));
                self.produce(plain(opcode, first_slot(state), 0));
                // The jump also writes the result.
                self.can_retarget = false;
            }
            CloseIterator { state } | AbandonIterator { state } => {
                self.emit(plain(Opcode::CloseIterator, first_slot(state), 0));
            }
            SkipIterator { state } => {
                self.emit(plain(Opcode::SkipIterator, first_slot(state), 0));
            }
            StartAsync => {
                self.emit(plain(Opcode::StartAsync, 0, 0));
            }
            StartGenerator => {
                self.emit(plain(Opcode::StartGenerator, 0, self.next_slot()));
            }
            Yield | YieldResult => {
                let operation =
                    self.flagged(Opcode::Yield, self.next_slot() - 1, instruction == YieldResult);
                self.produce_two(operation);
            }
            Await => {
                let operation = self.unary(Opcode::Await, self.next_slot() - 1);
                self.produce(operation);
            }
            Resume { on_return } => {
                self.spill_all();
                self.pop();
                self.emit_jump(
                    plain(Opcode::Resume, self.next_slot(), 0),
                    Patch::Target,
                    on_return,
                );
            }
            ResolveAsync => {
                let operation = self.unary(Opcode::ResolveAsync, 0);
                self.produce(operation);
            }
            RejectAsync => {
                self.stack.push(coroutine);
                self.perform(2, 1);
            }
            _ => return false,
        }
        true
    }
}
