//! Turns a graph into machine code, allocating registers as it goes.

mod allocate;
mod call;
mod convention;
mod exits;
mod liveness;
mod memory;
mod node;
mod number;
mod registers;
mod stubs;
mod test;

pub use registers::Location;
pub use stubs::{Saved, Stubs};

/// What every file of the emitter uses.
mod prelude {
    pub(super) use super::Emitter;
    pub(super) use super::convention::*;
    pub use super::registers::Location;
    pub(super) use super::stubs::Stub;
    pub use crate::heap::{Tag, encoding, layout};
    pub use crate::machine_code::Condition::*;
    pub use crate::machine_code::Size::*;
    pub use crate::machine_code::*;
    pub use crate::native::graph::*;
}

use super::exit::ExitPoint;
use super::unit::Pins;
use crate::heap::Code;
use crate::vm::Machine;
use liveness::Liveness;
use prelude::*;
use registers::Places;
use std::ops::Range;

/// The native stack has this much to spare, and more, beyond the limit that code checks. Windows
/// grows it a page at a time, so there a frame and its call must not reach past the next page.
const MAX_FRAME_BYTES: usize = if cfg!(windows) { 4096 - 256 } else { 16 << 10 };

type OutOfLine<'a, 'gc> = Box<dyn FnOnce(&mut Emitter<'a, 'gc>) + 'a>;

struct Emitter<'a, 'gc> {
    graph: &'a Graph<'gc>,
    machine: &'gc Machine<'gc>,
    stubs: &'a Stubs,
    pins: &'a mut Pins<'gc>,
    out: Assembler,

    liveness: Liveness,
    /// For each node that the present block uses: the position of its last use there, or later.
    last_uses: Vec<u32>,
    position: u32,
    /// The positions of the innermost loop that has been started.
    loop_range: Option<Range<u32>>,
    places: Places,
    /// The registers that the present node is using, by their bits.
    locked: u64,
    /// A register that an input of the present node has given up.
    released: Option<usize>,
    /// Where things are at the start of each block that has been jumped to.
    entries: Vec<Option<Places>>,
    spill_offsets: Vec<Option<i32>>,
    spill_count: i32,
    /// Cleared if a node is used where it has not been computed.
    is_sound: bool,

    labels: Vec<Label>,
    /// Where the code so far goes on, unless that turns out to be what comes next.
    next_block: Option<BlockId>,
    out_of_line: Vec<(Label, OutOfLine<'a, 'gc>)>,
    frame_sizes: Vec<FrameSize>,
    exits: Vec<ExitPoint<'gc>>,
    /// Returns a hole, which tells the caller that the interpreter is to go on.
    leave: Label,
    take_exit: Label,
}

pub struct Emitted<'gc> {
    /// Starts with the entry for native callers, if there is one.
    pub code: Vec<u8>,
    /// Where the interpreter comes in.
    pub body_offset: usize,
    pub exits: Vec<ExitPoint<'gc>>,
}

/// `function` is given if the graph is of a whole function, which native code may call.
pub fn emit<'gc>(
    graph: &Graph<'gc>,
    machine: &'gc Machine<'gc>,
    stubs: &Stubs,
    pins: &mut Pins<'gc>,
    function: Option<Code<'gc>>,
) -> Option<Emitted<'gc>> {
    let mut out = Assembler::default();
    let mut emitter = Emitter {
        graph,
        machine,
        stubs,
        pins,
        liveness: Liveness::new(graph),
        last_uses: vec![0; graph.nodes.len()],
        position: 0,
        loop_range: None,
        places: Places::default(),
        locked: 0,
        released: None,
        entries: vec![None; graph.blocks.len()],
        spill_offsets: vec![None; graph.nodes.len()],
        spill_count: 0,
        is_sound: true,
        labels: graph.blocks.iter().map(|_| out.label()).collect(),
        next_block: None,
        out_of_line: Vec::new(),
        frame_sizes: Vec::new(),
        exits: Vec::new(),
        leave: out.label(),
        take_exit: out.label(),
        out,
    };
    function.into_iter().for_each(|code| emitter.call_entry(code));
    let body_offset = emitter.out.offset();
    emitter.enter_frame();
    emitter.emit_blocks();
    emitter.emit_out_of_line();

    let Emitter { mut out, frame_sizes, spill_count, is_sound, exits, .. } = emitter;
    let frame_bytes = spill_count as usize * 8;
    frame_sizes.into_iter().for_each(|place| out.set_frame_size(place, frame_bytes));
    (is_sound && frame_bytes <= MAX_FRAME_BYTES).then(|| Emitted {
        code: out.finish(),
        body_offset,
        exits,
    })
}

impl<'a, 'gc> Emitter<'a, 'gc> {
    fn emit_blocks(&mut self) {
        let graph = self.graph;
        self.entries[graph.order[0].0 as usize] = Some(Places::default());
        let (mut rare, mut loops) = (Vec::new(), Vec::<Range<u32>>::new());
        for (index, &block) in graph.order.iter().enumerate() {
            let positions = &self.liveness.positions;
            let start = positions[block.0 as usize].start;
            loops.retain(|range| range.contains(&start));
            loops.extend(graph[block].loop_end.map(|last| start..positions[last.0 as usize].end));
            if index > 0 && (graph[block].is_cold || self.entries[block.0 as usize].is_none()) {
                rare.push(block);
                continue;
            }
            self.loop_range = loops.last().cloned();
            self.emit_block(
                block,
                graph.order[index + 1..].iter().copied().find(|&it| !graph[it].is_cold),
            );
        }
        self.loop_range = None;
        for (index, &block) in rare.iter().enumerate() {
            self.emit_block(block, rare.get(index + 1).copied());
        }
        self.go_on_to(None);
    }

    /// Writes the jump that the code so far ends with, unless it is to this block.
    fn go_on_to(&mut self, block: Option<BlockId>) {
        if let Some(next) = self.next_block.take().filter(|&next| Some(next) != block) {
            self.out.jump(self.label_of(next));
        }
    }

    fn label_of(&self, block: BlockId) -> Label {
        self.labels[block.0 as usize]
    }

    fn emit_block(&mut self, id: BlockId, following: Option<BlockId>) {
        let block = &self.graph[id];
        let places = self.entries[id.0 as usize].clone().expect("an earlier block leads here");
        self.enter_block(id, places);
        if let End::Jump(target, _) = &block.end
            && block.nodes.is_empty()
            && block.loop_end.is_none()
            && self.moves_for_jump(id, *target).is_empty()
        {
            self.out.alias(self.label_of(id), self.label_of(*target));
            if self.next_block == Some(id) || id == self.graph.order[0] {
                self.next_block = Some(*target);
            }
            return;
        }
        self.go_on_to(Some(id));
        if block.loop_end.is_some() {
            self.out.align_loop();
        }
        self.out.bind(self.label_of(id));
        for &node in &block.nodes {
            self.emit_node(node);
            self.finish_node();
        }
        self.emit_end(id, following);
    }

    fn emit_end(&mut self, block: BlockId, following: Option<BlockId>) {
        match &self.graph[block].end {
            End::Open => unreachable!("the builder ends every block"),
            &End::Jump(target, _) => {
                let moves = self.moves_for_jump(block, target);
                self.copy_all(moves);
                self.next_block = Some(target);
            }
            End::Branch { test, inputs, if_so, if_not } => {
                let operands = self.test_operands(*test, inputs);
                let jumps_if = following == Some(*if_not)
                    || (following != Some(*if_so) && self.graph[*if_so].is_cold);
                let (taken, passed) = if jumps_if { (*if_so, *if_not) } else { (*if_not, *if_so) };
                self.branch_on(*test, operands, jumps_if, self.label_of(taken));
                self.next_block = Some(passed);
            }
            End::Switch { index, targets } => {
                let labels: Vec<_> = targets.iter().map(|&target| self.label_of(target)).collect();
                let (otherwise, cases) = labels.split_last().expect("a switch has a default");
                let index = self.input(*index);
                self.out.copy(Bits32, TEMPORARY, index);
                self.out.branch(Bits32, TEMPORARY, AboveOrEqual, cases.len() as i64, *otherwise);
                self.out.jump_through_table(TEMPORARY, cases);
            }
            &End::Return(result) => {
                let result = self.location(result);
                self.copy(Location::General(RESULT), result);
                self.out.add_to_memory(Bits64, CURRENT_RECORD, -RECORD_SIZE);
                self.leave_frame();
            }
            &End::Exit(exit) => {
                let number = self.record_exit(exit);
                self.jump_to_exit(number);
            }
        }
        if !matches!(self.graph[block].end, End::Jump(..)) {
            for next in self.graph.successors(block) {
                self.entries[next.0 as usize] = Some(self.places_for(next));
            }
        }
    }

    /// A label for code that will be written after all the blocks, and cannot allocate registers.
    fn out_of_line(&mut self, write: impl FnOnce(&mut Self) + 'a) -> Label {
        let label = self.out.label();
        self.out_of_line.push((label, Box::new(write)));
        label
    }

    /// `out_of_line` for code that comes back. Gives that label, and the one to bind where it does.
    fn detour(&mut self, write: impl FnOnce(&mut Self) + 'a) -> (Label, Label) {
        let back = self.out.label();
        let away = self.out_of_line(move |this| {
            write(this);
            this.out.jump(back);
        });
        (away, back)
    }

    fn emit_out_of_line(&mut self) {
        while !self.out_of_line.is_empty() {
            for (label, write) in std::mem::take(&mut self.out_of_line) {
                self.out.bind(label);
                write(self);
            }
        }
        self.emit_ways_out();
    }

    /// Takes the frame from the first argument.
    fn enter_frame(&mut self) {
        self.frame_sizes.push(self.out.enter_frame(&[SLOTS]));
        self.out.copy(Bits64, SLOTS, ARGUMENTS[0]);
    }

    fn leave_frame(&mut self) {
        self.frame_sizes.push(self.out.leave_frame(&[SLOTS]));
    }
}
