//! Lowering: one pass from stack code to operations that name frame slots.
//!
//! Each depth of the operand stack has a slot. A push of a local or a constant emits nothing: it is
//! remembered, and folded into the operation that consumes it.

mod assignment;
mod emit;
mod translate;

use super::Machine;
use super::cache::Site;
use super::dispatch::Opcode;
use super::frame::{FIRST_LOCAL_SLOT, SPARE_SLOTS};
use super::lowered::{CatchEntry, Lowered};
use super::operation::{Form, Operation};
use crate::bytecode::{Constant, Function, Instruction, Label};
use crate::heap::{Code, Heap, Value};
use assignment::Assignments;
use std::cell::{Cell, RefCell};
use std::pin::Pin;

/// Where a value on the operand stack really is.
#[derive(Clone, Copy, PartialEq)]
enum Operand<'gc> {
    /// Its own slot, a local, or the slot of a value lower down.
    Slot(u32),
    Constant(Value<'gc>),
}

/// Which part of an operation is to be told a label's distance.
enum Patch {
    Target,
    Second,
    Case { table: usize, case: usize },
}

struct Lowerer<'gc, 'code> {
    machine: &'gc Machine<'gc>,
    code: Code<'gc>,
    function: &'code Function,
    constants: Box<[Cell<Value<'gc>>]>,
    first_temporary: u32,
    /// Whether anything may be left unspilled. Tracing shows the real stack, so it folds nothing.
    folds: bool,

    operations: Vec<Operation>,
    offsets: Vec<u32>,
    live_slots: Vec<u32>,
    sites: Vec<Pin<Box<Site<'gc>>>>,
    switches: Vec<Box<[u32]>>,
    instructions: Vec<Instruction>,
    patches: Vec<(usize, Patch, Label)>,

    /// The instruction being lowered, and the code after it up to the next boundary.
    offset: u32,
    ahead: &'code [u8],
    stack: Vec<Operand<'gc>>,
    /// Just past the highest slot that the instruction takes or has written.
    live_end: u32,
    /// The slot that the last operation wrote, whose value is therefore in the accumulator.
    last_result: Option<u32>,
    /// Whether that result could just as well go to another slot.
    can_retarget: bool,
    assignments: Assignments,
}

/// A place where folded values must be spilled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Boundary {
    HandlerEnd(usize),
    Label(Label),
    HandlerStart(usize),
}

pub(super) fn lower<'gc>(machine: &'gc Machine<'gc>, code: Code<'gc>) -> Lowered<'gc> {
    let function = &*code.function;
    let is_traced = machine.is_tracing.get() && !function.source.is_host;
    let estimate = function.code.len() / 3 + 2;
    let mut lowerer = Lowerer {
        machine,
        code,
        function,
        constants: function
            .constants
            .iter()
            .map(|constant| Cell::new(link(&machine.heap, constant)))
            .collect(),
        // The slot after the locals holds a coroutine, and the next takes results that nobody wants.
        first_temporary: FIRST_LOCAL_SLOT + function.local_count + 2,
        folds: !is_traced,
        operations: Vec::with_capacity(estimate),
        offsets: Vec::with_capacity(estimate),
        live_slots: Vec::with_capacity(estimate),
        sites: Vec::new(),
        switches: Vec::new(),
        instructions: Vec::new(),
        patches: Vec::new(),
        offset: 0,
        ahead: &[],
        stack: Vec::new(),
        live_end: 0,
        last_result: None,
        can_retarget: false,
        assignments: Assignments::new(function),
    };
    lowerer.emit(Operation::new(Opcode::ClearSlots, Form::default(), 0, 0));
    if is_traced {
        lowerer.assignments.read_all();
    }
    let (labels, catches) = lowerer.lower_body();
    lowerer.finish(&labels, catches)
}

fn link<'gc>(heap: &Heap<'gc>, constant: &Constant) -> Value<'gc> {
    match constant {
        Constant::Number(number) => Value::number(*number),
        Constant::String(text) => heap.literal_string(text.as_text()).into(),
        Constant::BigInt(number) => heap.new_old_bigint((**number).clone()).into(),
        Constant::Regexp { .. } | Constant::Template(_) | Constant::Declarations(_) => Value::HOLE,
    }
}

impl<'gc> Lowerer<'gc, '_> {
    fn boundaries(&self) -> Vec<(u32, Boundary)> {
        let labels = (0..)
            .zip(&self.function.labels)
            .map(|(index, label)| (label.offset, Boundary::Label(Label(index))));
        let handlers = self.function.handlers.iter().enumerate().flat_map(|(index, handler)| {
            [
                (handler.range.start, Boundary::HandlerStart(index)),
                (handler.range.end, Boundary::HandlerEnd(index)),
            ]
        });
        let mut boundaries: Vec<_> = labels.chain(handlers).collect();
        boundaries.sort_unstable();
        boundaries
    }

    /// Gives each label's operation, and each handler's range of operations.
    fn lower_body(&mut self) -> (Vec<u32>, Vec<std::ops::Range<u32>>) {
        let function = self.function;
        let mut labels = vec![0; function.labels.len()];
        let mut ranges = vec![0..0; function.handlers.len()];
        let mut is_reachable = true;
        let mut start = 0;
        let end_of_code = (function.code.len() as u32, None);
        for (end, boundary) in self
            .boundaries()
            .into_iter()
            .map(|(offset, boundary)| (offset, Some(boundary)))
            .chain([end_of_code])
        {
            let end = end.min(function.code.len() as u32);
            self.ahead = &function.code[start as usize..end as usize];
            while !self.ahead.is_empty() {
                self.offset = end - self.ahead.len() as u32;
                let instruction =
                    Instruction::decode(&mut self.ahead).expect("the assembler wrote it");
                if is_reachable {
                    self.lower_instruction(instruction);
                    is_reachable =
                        instruction.description().flow == crate::bytecode::Flow::Continues;
                }
            }
            start = end;
            if is_reachable {
                self.spill_all();
            }
            let here = self.operations.len() as u32;
            match boundary {
                Some(Boundary::Label(label)) => {
                    labels[usize::from(label)] = here;
                    self.assignments.arrive(label, is_reachable);
                    let depth = function.labels[usize::from(label)].depth;
                    self.stack.clear();
                    self.stack.extend(
                        (0..depth).map(|depth| Operand::Slot(self.first_temporary + depth)),
                    );
                    (self.last_result, is_reachable) = (None, true);
                }
                Some(Boundary::HandlerStart(index)) => {
                    ranges[index].start = here;
                    self.assignments.jump(function.handlers[index].target);
                }
                Some(Boundary::HandlerEnd(index)) => ranges[index].end = here,
                None => {}
            }
            self.can_retarget = false;
        }
        (labels, ranges)
    }

    fn lower_instruction(&mut self, instruction: Instruction) {
        self.live_end = self.next_slot();
        if !self.folds {
            self.spill_all();
            self.emit(Operation::new(Opcode::Trace, Form::default(), 0, self.stack.len() as u32));
        }
        self.assignments.note(instruction, self.function);
        self.translate(instruction);
    }

    fn finish(mut self, labels: &[u32], ranges: Vec<std::ops::Range<u32>>) -> Lowered<'gc> {
        for (index, patch, label) in &self.patches {
            let operations = i64::from(labels[usize::from(*label)]) - *index as i64;
            let distance = (operations * size_of::<Operation>() as i64) as i32;
            match *patch {
                Patch::Target => self.operations[*index].target.set(distance.cast_unsigned()),
                Patch::Second => self.operations[*index].second.set(distance.cast_unsigned()),
                Patch::Case { table, case } => {
                    self.switches[table][case] = distance.cast_unsigned()
                }
            }
        }
        let catches =
            self.function.handlers.iter().zip(ranges).map(|(handler, operations)| CatchEntry {
                operations,
                target: labels[usize::from(handler.target)],
                slot: self.first_temporary
                    + self.function.labels[usize::from(handler.target)].depth.saturating_sub(1),
            });
        let uninitialized = self.assignments.locals_to_clear();
        let (first, end) =
            (FIRST_LOCAL_SLOT + uninitialized.start, FIRST_LOCAL_SLOT + uninitialized.end);
        self.operations[0] = Operation::new(Opcode::ClearSlots, Form::default(), first, end);
        let mut slot_count = self.first_temporary + self.function.temporary_count + SPARE_SLOTS;
        if i32::try_from(size_of_val(&*self.operations)).is_err() {
            // Its jumps may have been cut short, so it must never run. No stack has room for this frame.
            slot_count = super::stack::CAPACITY as u32 + 1;
        }
        self.switches.sort_unstable_by_key(|table| table.as_ptr());
        Lowered {
            catches: catches.collect(),
            operations: self.operations.into(),
            offsets: self.offsets.into(),
            live_slots: self.live_slots.into(),
            switches: self.switches.into(),
            instructions: self.instructions.into(),
            constants: self.constants,
            first_temporary: self.first_temporary,
            slot_count,
            is_traced: !self.folds,
            earlier: None,
            sites: RefCell::new(self.sites),
            profile: Cell::new(None),
        }
    }
}
