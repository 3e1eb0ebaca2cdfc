//! The compiler's one pass over a function's operations.

mod arithmetic;
mod call;
mod comparison;
mod element;
mod exits;
mod layout;
mod leaf;
mod operands;
mod property;
mod registers;
mod variable;

use super::NativeTier;
use super::compiled::Compiled;
use super::x64::{Assembler, Label};
use crate::heap::{Code, Validity};
use crate::vm::Machine;
use crate::vm::dispatch::Opcode;
use crate::vm::handlers::comparison::Comparison;
use crate::vm::lowered::Lowered;
use crate::vm::operation::{Form, Operation};
use exits::Exits;
use gc_arena::Gc;
use registers::Registers;
use std::cell::Cell;
use std::rc::Rc;

/// What every file of the compiler uses.
mod prelude {
    pub(super) use super::registers::{Fact, Place};
    pub(super) use super::{Compiler, layout};
    pub use crate::heap::{Class, Tag, Value, encoding};
    pub use crate::native::x64::Condition::{self, *};
    pub use crate::native::x64::Width::{Bits32, Bits64};
    pub use crate::native::x64::*;
    pub use crate::vm::dispatch::Opcode;
    pub use crate::vm::operation::Feedback;
}

/// How many slow paths any function may take before it is compiled again, and how many more for
/// each of its operations, since a longer function costs more to compile.
const BASE_PATIENCE: i32 = 200;
const PATIENCE_PER_OPERATION: i32 = 12;

/// How many operations a generator or async function must run in a row to gain from native code.
const MIN_STRETCH: usize = 12;

fn suspends(operation: &Operation) -> bool {
    matches!(operation.opcode.get(), Opcode::StartGenerator | Opcode::Yield | Opcode::Await)
}

/// An operation that is jumped to.
#[derive(Clone, Copy)]
struct Target {
    label: Label,
    /// Where jumps back arrive, to count toward a poll first.
    back: Option<Label>,
    /// Whether a coroutine that wakes here comes back into native code.
    is_waking_place: bool,
}

struct Compiler<'gc, 'tier> {
    tier: &'tier NativeTier,
    machine: &'gc Machine<'gc>,
    code: Code<'gc>,
    lowered: &'gc Lowered<'gc>,
    /// Whether a failed guard may leave native code.
    may_speculate: bool,
    out: Assembler,
    targets: Vec<Option<Target>>,
    /// The operation being compiled, and its index.
    operation: &'gc Operation,
    index: usize,
    registers: Registers<'gc>,
    exits: Exits<'gc>,
    patience: Box<Cell<i32>>,
    pointers: Vec<Gc<'gc, ()>>,
    validities: Vec<Rc<Validity>>,
}

pub(super) fn compile<'gc>(
    tier: &NativeTier,
    machine: &'gc Machine<'gc>,
    code: Code<'gc>,
    generation: u32,
    may_speculate: bool,
) -> Option<Compiled<'gc>> {
    let lowered = Lowered::of(code)?;
    let count = lowered.operations.len();
    let mut out = Assembler::new(count);
    let patience = (BASE_PATIENCE + PATIENCE_PER_OPERATION * count as i32) << generation;
    let mut compiler = Compiler {
        tier,
        machine,
        code,
        lowered,
        may_speculate,
        exits: Exits::new(&mut out),
        out,
        targets: vec![None; count + 1],
        operation: &lowered.operations[0],
        index: 0,
        registers: Registers::default(),
        patience: Box::new(Cell::new(patience)),
        pointers: Vec::new(),
        validities: Vec::new(),
    };
    compiler.find_targets();
    compiler.function_entry();
    let body_offset = compiler.out.offset();
    let loop_offsets = compiler.body();
    compiler.emit_exits();
    let is_worth_calling = compiler.is_worth_entering(0);
    Some(Compiled {
        placed: tier.space.place(&compiler.out.finish())?,
        body_offset,
        is_worth_calling,
        loop_offsets: loop_offsets.into(),
        entry: Operation::new(Opcode::EnterNative, Form::default(), 0, 0),
        generation,
        patience: compiler.patience,
        pointers: compiler.pointers,
        validities: compiler.validities,
        earlier: None,
    })
}

impl<'gc> Compiler<'gc, '_> {
    /// Whether enough would run from an operation on, before suspending again, to repay coming in.
    fn is_worth_entering(&self, index: usize) -> bool {
        let stretch = self.lowered.operations[index..].iter().take(MIN_STRETCH);
        let ends = |operation: &&Operation| {
            suspends(operation)
                || matches!(operation.opcode.get(), Opcode::Return | Opcode::ReturnUndefined)
        };
        !self.code.function.can_suspend()
            || stretch.take_while(|operation| !ends(operation)).count() == MIN_STRETCH
    }

    fn find_targets(&mut self) {
        for (index, operation) in self.lowered.operations.iter().enumerate() {
            if suspends(operation) && self.is_worth_entering(index + 1) {
                operation.detail.set(1);
                let label = self.out.label();
                self.targets[index + 1]
                    .get_or_insert(Target { label, back: None, is_waking_place: true })
                    .is_waking_place = true;
            }
            for destination in self.lowered.destinations(index) {
                let out = &mut self.out;
                let target = self.targets[destination].get_or_insert_with(|| Target {
                    label: out.label(),
                    back: None,
                    is_waking_place: false,
                });
                if destination <= index {
                    target.back.get_or_insert_with(|| out.label());
                }
            }
        }
    }

    /// Compiles each operation that can be reached without an exception. Gives the loops' offsets.
    fn body(&mut self) -> Vec<(usize, usize)> {
        let mut loop_offsets = Vec::new();
        let mut is_reachable = true;
        for index in self.lowered.index_of(self.lowered.entry())..self.lowered.operations.len() {
            (self.index, self.operation) = (index, &self.lowered.operations[index]);
            self.registers.forget_from(self.lowered.live_slots[index]);
            if let Some(target) = self.targets[index] {
                if is_reachable {
                    self.write_back();
                }
                self.registers.clear();
                if let Some(back) = target.back {
                    self.loop_header(back, target.label, is_reachable);
                }
                if target.back.is_some() || target.is_waking_place {
                    loop_offsets.push((index, self.out.offset()));
                }
                self.out.bind(target.label);
                is_reachable = true;
            }
            if is_reachable {
                is_reachable = self.translate();
                self.finish_operation();
            }
        }
        loop_offsets
    }

    /// Compiles the current operation, and says whether the next one follows it.
    fn translate(&mut self) -> bool {
        use Opcode::*;
        let opcode = self.operation.opcode.get();
        match opcode {
            Jump => {
                let label = self.prepare_jump();
                self.out.jump(label);
            }
            Switch => self.switch(),
            Return | ReturnUndefined | ReturnDerived => self.leave(),
            Throw | StartGenerator | Yield | Await => self.leave_to_interpreter(),
            _ => {
                self.translate_in_line(opcode);
                return true;
            }
        }
        false
    }

    fn translate_in_line(&mut self, opcode: Opcode) {
        use Opcode::*;
        match opcode {
            ClearSlots | Move | MoveTwo | Constant => self.move_values(),
            CheckInitialized
            | LoadCell
            | StoreCell
            | InitializeCell
            | LoadCapture
            | LoadCapturedCell
            | StoreCapturedCell
            | InitializeCapturedCell
            | LoadGlobal
            | StoreGlobal => self.use_variable(),
            Add | Subtract | Multiply | Increment => self.arithmetic(),
            Divide => self.divide(),
            Remainder => self.remainder(),
            BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | ShiftRightUnsigned | BitNot => {
                self.bitwise()
            }
            Negate | ToNumber => self.unary_number(),
            JumpIf | JumpUnless | Not => self.truthiness(),
            TypeOf => self.type_of(),
            CheckValue | PrepareElement => self.check_value(),
            GetProperty | GetInherited | GetPolymorphic => self.get_property(),
            GetFromString => self.get_from_string(),
            GetMegamorphic => self.get_megamorphic(),
            GetLength => self.get_length(),
            SetProperty | AddProperty | SetPolymorphic => self.set_property(),
            GetPrivate | SetPrivate => self.use_private(),
            InstanceOf => self.instance_of(),
            GetElement => self.get_dense(),
            SetElement => self.set_dense(),
            GetTypedElement => self.get_typed(),
            SetTypedElement => self.set_typed(),
            AddElement => self.add_element(),
            StepIterator => self.step_iterator(),
            CloseIterator => self.close_iterator(),
            Call => self.call(),
            CallNative => self.call_native(),
            New => self.construct(),
            BindThis | RequireNew | CountArguments => self.use_frame(),
            _ => match Comparison::of(opcode) {
                Some(comparison) => self.compare(comparison),
                None => self.interpret(),
            },
        }
    }

    /// Writes back what the destination of the current jump needs, and gives the label to jump to.
    fn prepare_jump(&mut self) -> Label {
        let destination =
            self.lowered.destinations(self.index).next().expect("the operation jumps");
        self.write_back_below(self.lowered.live_slots[destination]);
        self.label_of(destination)
    }

    fn label_of(&self, destination: usize) -> Label {
        let target = self.targets[destination].expect("every destination has been found");
        target.back.filter(|_| destination <= self.index).unwrap_or(target.label)
    }

    /// Keeps alive something of the heap's whose address is written into the code.
    fn embed(&mut self, address: usize) -> u64 {
        // SAFETY: callers take the address from a live shape, cell or object.
        self.pointers.push(unsafe { Gc::from_ptr(std::ptr::with_exposed_provenance(address)) });
        address as u64
    }
}
