//! Naming the slots, constants and jumps of a lowered operation, by the roles of its fields.

use crate::bytecode::disassembler::InstructionFormatter;
use crate::bytecode::{Instruction, LocalIndex};
use crate::heap::{Code, Heap};
use crate::inspect::listing::display_name;
use crate::inspect::preview::label;
use crate::vm::dispatch::Opcode;
use crate::vm::fields::Role;
use crate::vm::frame::{CALLEE_SLOT, FIRST_LOCAL_SLOT, THIS_SLOT};
use crate::vm::lowered::Lowered;

pub struct Namer<'a, 'gc> {
    heap: &'a Heap<'gc>,
    code: Code<'gc>,
    lowered: &'gc Lowered<'gc>,
    formatter: InstructionFormatter<'a>,
}

impl<'a, 'gc> Namer<'a, 'gc> {
    pub fn new(heap: &'a Heap<'gc>, code: &'a Code<'gc>, lowered: &'gc Lowered<'gc>) -> Self {
        Self { heap, code: *code, lowered, formatter: InstructionFormatter::new(&code.function) }
    }

    /// The slots that the operation at `index` writes.
    pub fn results(&self, index: usize) -> Vec<String> {
        let mut slots = Vec::new();
        self.lowered.operations[index].for_each_write(|slot| slots.push(slot));
        slots.dedup();
        slots.into_iter().map(|slot| self.slot(index, slot)).collect()
    }

    /// What it is about, then the values that it takes, then where it may jump.
    pub fn operands(&self, index: usize) -> Vec<String> {
        let operation = &self.lowered.operations[index];
        let mut operands = self.subject(index);
        operation.for_each_read(|slot| operands.push(self.slot(index, slot)));
        let constant = operation.constant().or(operation.second_constant(operation.form.second()));
        if let Some(constant) = constant {
            // An element's key comes before the value that is stored there.
            let has_third = operation.opcode.get().fields().target == Role::Read;
            operands.insert(operands.len() - usize::from(has_third), label(self.heap, constant));
        }
        if operation.opcode.get() == Opcode::Increment {
            operands.push(format!("{:+}", operation.second.get().cast_signed()));
        }
        operands.extend(self.lowered.destinations(index).map(|target| format!("@{target}")));
        operands
    }

    /// The property, variable or function that the instruction names and no slot does.
    fn subject(&self, index: usize) -> Vec<String> {
        use Opcode::*;
        let (operation, offset) = (&self.lowered.operations[index], self.lowered.offsets[index]);
        let instruction = self.code.function.instruction_at(offset);
        match operation.opcode.get() {
            Perform => {
                let performed = self.lowered.performed(operation);
                let words = std::iter::once(performed.description().mnemonic());
                let words = words.chain(self.formatter.operands(offset, performed));
                vec![words.collect::<Vec<_>>().join(" ")]
            }
            LoadCapture | LoadCapturedCell | StoreCapturedCell | InitializeCapturedCell => {
                vec![self.code.function.captures[operation.second.get() as usize].name.to_string()]
            }
            MakeFunction => {
                operation.code().iter().map(|nested| display_name(&nested.function)).collect()
            }
            LoadGlobal | StoreGlobal | HasBinding | GetBinding => {
                self.name(offset, instruction, "")
            }
            GetProperty | GetInherited | GetPolymorphic | GetMegamorphic | GetFromString
            | SetProperty | AddProperty | SetPolymorphic | SetMegamorphic => {
                self.name(offset, instruction, ".")
            }
            _ => Vec::new(),
        }
    }

    fn name(&self, offset: u32, instruction: Option<Instruction>, prefix: &str) -> Vec<String> {
        let operands = instruction.map(|instruction| self.formatter.operands(offset, instruction));
        operands.into_iter().flatten().take(1).map(|name| format!("{prefix}{name}")).collect()
    }

    fn slot(&self, index: usize, slot: u32) -> String {
        let lowered = self.lowered;
        match slot {
            CALLEE_SLOT => "callee".into(),
            THIS_SLOT => "this".into(),
            _ if slot >= lowered.first_temporary => format!("${}", slot - lowered.first_temporary),
            _ if slot == lowered.scratch_slot() => "_".into(),
            _ if slot == lowered.hidden_slot() => "%hidden".into(),
            _ => self.formatter.local(lowered.offsets[index], LocalIndex(slot - FIRST_LOCAL_SLOT)),
        }
    }
}
