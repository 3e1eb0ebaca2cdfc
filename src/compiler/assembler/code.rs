//! The code of one function as it is written: instructions, labels, stack depths and locals.

use super::constants::Constants;
use crate::bytecode::Instruction::*;
use crate::bytecode::LocationWriter;
use crate::bytecode::{
    Flow, Handler, HandlerKind, Instruction, Label, LabelTarget, LocalIndex, Location, SwitchIndex,
    SwitchTable,
};
use std::cell::RefCell;

/// How many sets of buffers a thread keeps for its next functions, and the most code in one.
const MAX_SPARES: usize = 8;
const MAX_SPARE_CAPACITY: usize = 4096;

thread_local! {
    #[expect(clippy::vec_box, reason = "they are moved in and out")]
    static SPARES: RefCell<Vec<Box<Code>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Copy, Default)]
struct Draft {
    /// Its place in the function's table, which it gets once something jumps to it.
    entry: Option<Label>,
    target: LabelTarget,
}

/// Where a stretch of code starts, and the depth of the stack there.
#[derive(Clone, Copy)]
pub struct Mark(LabelTarget);

#[derive(Default)]
pub struct Code {
    pub bytes: Vec<u8>,
    pub locations: LocationWriter,
    pub constants: Constants,
    pub labels: Vec<LabelTarget>,
    pub handlers: Vec<Handler>,
    pub switches: Vec<SwitchTable>,
    drafts: Vec<Draft>,
    /// Given to the instructions that follow.
    pub location: Location,
    depth: u32,
    pub deepest: u32,
    is_dead: bool,
    /// Locals are used as a stack: this one and those after it are free.
    pub next_local: u32,
    pub local_count: u32,
}

impl Code {
    pub fn spare() -> Box<Self> {
        SPARES.try_with(|spares| spares.borrow_mut().pop()).ok().flatten().unwrap_or_default()
    }

    /// Keeps buffers that have been [reset](Self::reset).
    pub fn recycle(self: Box<Self>) {
        let _ = SPARES.try_with(|spares| {
            let mut spares = spares.borrow_mut();
            if spares.len() < MAX_SPARES && self.bytes.capacity() <= MAX_SPARE_CAPACITY {
                spares.push(self);
            }
        });
    }

    /// Empties the buffers for another function.
    pub fn reset(&mut self) {
        self.bytes.clear();
        self.locations.clear();
        self.labels.clear();
        self.handlers.clear();
        self.drafts.clear();
        (self.depth, self.deepest, self.next_local, self.local_count) = (0, 0, 0, 0);
        self.is_dead = false;
    }

    pub fn offset(&self) -> u32 {
        self.bytes.len() as u32
    }

    pub fn depth(&self) -> u32 {
        self.depth
    }

    pub fn is_reachable(&self) -> bool {
        !self.is_dead
    }

    /// Drops what follows, as after a throw.
    pub fn cut_off(&mut self) {
        self.is_dead = true;
    }

    /// Appends an instruction, unless nothing can reach it.
    pub fn emit(&mut self, mut instruction: Instruction) {
        if self.is_dead {
            return;
        }
        self.depth = self.depth - instruction.inputs() as u32 + instruction.outputs() as u32;
        self.deepest = self.deepest.max(self.depth);
        if let Jump { to }
        | JumpIf { to }
        | JumpUnless { to }
        | JumpIfNullish { to }
        | JumpUnlessNullish { to }
        | StepIterator { done: to, .. }
        | StepKeys { done: to, .. }
        | Resume { on_return: to } = &mut instruction
        {
            *to = self.arrive(*to, self.depth);
        }
        self.locations.note(self.offset(), self.location);
        instruction.encode(&mut self.bytes);
        self.is_dead = instruction.description().flow == Flow::Ends;
    }

    pub fn emit_switch(&mut self, mut table: SwitchTable) {
        if self.is_dead {
            return;
        }
        self.emit(Switch { table: SwitchIndex(self.switches.len() as u32) });
        for label in table.targets.iter_mut().chain([&mut table.otherwise]) {
            *label = self.arrive(*label, self.depth);
        }
        self.switches.push(table);
    }

    pub fn new_label(&mut self) -> Label {
        self.drafts.push(Draft::default());
        Label(self.drafts.len() as u32 - 1)
    }

    /// Notes a way to reach the label, and gives its entry in the function's table.
    fn arrive(&mut self, label: Label, depth: u32) -> Label {
        let draft = &mut self.drafts[usize::from(label)];
        *draft.entry.get_or_insert_with(|| {
            self.labels.push(LabelTarget { depth, ..draft.target });
            Label(self.labels.len() as u32 - 1)
        })
    }

    pub fn is_used(&self, label: Label) -> bool {
        self.drafts[usize::from(label)].entry.is_some()
    }

    pub fn bind(&mut self, label: Label) {
        let offset = self.offset();
        let draft = &mut self.drafts[usize::from(label)];
        draft.target.offset = offset;
        if let Some(entry) = draft.entry {
            let target = &mut self.labels[usize::from(entry)];
            debug_assert!(self.is_dead || self.depth == target.depth);
            target.offset = offset;
            (self.depth, self.is_dead) = (target.depth, false);
        }
    }

    /// Jumps over a loop's body to its test, which is to jump back to `body`.
    pub fn jump_over(&mut self, body: Label, test: Label) {
        let was_dead = self.is_dead;
        self.emit(Jump { to: test });
        self.is_dead = was_dead;
        self.bind(body);
    }

    pub fn mark(&self) -> Mark {
        Mark(LabelTarget { offset: self.offset(), depth: self.depth })
    }

    /// Catches what the code since `start` throws. The label is reached with the exception pushed.
    pub fn protect(&mut self, Mark(start): Mark, kind: HandlerKind) -> Label {
        let handler = self.new_label();
        if start.offset < self.offset() {
            let target = self.arrive(handler, start.depth + 1);
            self.deepest = self.deepest.max(start.depth + 1);
            self.handlers.push(Handler { range: start.offset..self.offset(), target, kind });
        }
        handler
    }

    /// The local may still hold whatever its last user left there.
    pub fn new_local(&mut self) -> LocalIndex {
        self.next_local += 1;
        self.local_count = self.local_count.max(self.next_local);
        LocalIndex(self.next_local - 1)
    }

    /// A local that nothing has used, and so is `undefined`. Not for code that runs twice.
    pub fn fresh_local(&mut self) -> LocalIndex {
        self.next_local = self.local_count;
        self.new_local()
    }
}
