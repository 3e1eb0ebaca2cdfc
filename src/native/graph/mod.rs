//! The graph that a function is compiled through: blocks of nodes in static single assignment form.
//!
//! Nodes are close to machine instructions. The language's meaning has been spelled out in guards
//! and loads by the time one exists, so removing a repeated node removes a repeated check.

mod holes;
mod print;
mod types;
mod verify;

pub use types::{Bounds, Form, Regions, Types};

use super::helpers::Helper;
use crate::heap::{Code, Shape, Value};
use crate::machine_code::{Condition, FloatFunction, FloatOperator, Operator, Size};
use crate::vm::activation::Finish;
use crate::vm::dispatch::Opcode;
use crate::vm::operation::Operation;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockId(pub u32);

pub type Inputs = SmallVec<[NodeId; 4]>;

/// A few addresses, in order, and then zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Addresses([usize; Self::MAX]);

impl Addresses {
    pub const MAX: usize = 4;

    pub fn new(addresses: &[usize]) -> Self {
        let mut all = [0; Self::MAX];
        all[..addresses.len()].copy_from_slice(addresses);
        all[..addresses.len()].sort_unstable();
        Self(all)
    }

    pub fn as_slice(&self) -> &[usize] {
        &self.0[..self.0.partition_point(|&address| address != 0)]
    }
}

/// A question about one or two inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Compare(Size, Condition),
    CompareFloats(Condition),
    /// Whether a boxed value is of these types, which must be ones that one tag or class tells.
    Is(Types),
    /// `Is`, for a class, of what is known to be an object.
    IsClass(Types),
    IsCallable,
    /// The input is known to be of these types.
    IsTruthy(Types),
    /// `===` of any two boxed values.
    StrictEqual,
    /// Whether an address is one of these.
    IsAmong(Addresses),
    /// Compares memory, at an offset from the first input, with the second.
    Holds {
        size: Size,
        offset: i32,
        condition: Condition,
        region: Regions,
    },
    /// Whether any of these bits is set in the byte at an offset from the input.
    HasBits {
        offset: i32,
        mask: u8,
        region: Regions,
    },
}

impl Test {
    pub fn region(self) -> Regions {
        match self {
            Self::Holds { region, .. } | Self::HasBits { region, .. } => region,
            _ => Regions::empty(),
        }
    }
}

/// Memory at an offset from a base, and then at an index if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub size: Size,
    pub is_signed: bool,
    pub offset: i32,
    /// Empty for what never changes between calls.
    pub region: Regions,
}

impl Access {
    pub const fn new(size: Size, offset: i32, region: Regions) -> Self {
        Self { size, is_signed: false, offset, region }
    }

    pub const fn word(offset: i32, region: Regions) -> Self {
        Self::new(Size::Bits64, offset, region)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Object,
    Cell,
}

/// An operation of one of the frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub operation: *const Operation,
    /// Where the frame starts. All slots are numbered from the start of the outermost frame.
    pub base: u32,
}

/// A call whose callee, `this` and arguments are in the slots from `window` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub caller: Position,
    pub window: u32,
    pub count: u32,
    pub finish: Finish,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// In no block: it is made wherever it is used.
    Constant(u64),
    /// Has an input for each way into its block.
    Phi,
    /// In no block: the builder knows its contents.
    Virtual,
    /// Where the outermost frame starts.
    Frame,
    LoadSlot(u32),
    StoreSlot(u32),
    /// `[base, index?]`
    Load(Access),
    /// `[value, base, index?]`
    Store(Access),
    /// Tells the collector of a store: `[holder, value, base, index?]`.
    Barrier(Holder, Access),

    Integer(Operator, Size),
    /// Exits unless the result is an int32.
    Checked(Operator),
    /// The divisor is positive.
    Remainder(Size),
    LeadingZeros,
    Float(FloatOperator),
    FloatFunction(FloatFunction),

    /// Boxes any form.
    Box,
    /// Takes a value that is known to suit the node's form out of its box.
    Unbox,
    /// From `Int` to `Wide`.
    Widen,
    /// The low 32 bits, as an `Int` or a `Wide`.
    Narrow,
    ToFloat,
    /// Exits unless the float is an int32. Minus zero counts as one if the flag is set.
    ExactInt(bool),
    /// `ToInt32` of a float, or of a boxed value. Exits if that is not a number.
    Truncate,
    /// Replaces any NaN with the one that is safe to box.
    Purify,

    /// Whether a test comes out as the flag says.
    Test(Test, bool),
    /// Exits unless a test comes out as the flag says.
    Guard(Test, bool),
    /// `[if_so, if_not, …the test's inputs]`
    Choose(Test),

    /// Makes the object that this entry of `layouts` describes, with its fields as inputs.
    Allocate(u32),
    /// `[string, index]`, which is in bounds.
    StringUnit,
    /// The string of one code unit.
    UnitString,
    /// Reads data through the heap's shared table, or gives a hole: `[object, key]`.
    Lookup,
    /// Whether an object has a prototype in its chain. Exits at a proxy, or if the chain is long.
    Inherits,
    /// Calls Rust that neither runs a script nor collects.
    Helper(&'static Helper),

    /// Gives an inlined frame its record: `[new_target?]`.
    PushRecord(Call),
    PopRecords(u32),
    /// Calls a closure: `[code, new_target?]`.
    Call(Call),
    /// Has the VM do an operation. The result says whether it went anywhere but to the next.
    Routine {
        at: Position,
        opcode: Opcode,
        address: *const (),
        may_jump_to: Option<*const Operation>,
    },
    /// Calls the builtin of a call whose window has been filled.
    CallBuiltin(Position),
    /// Counts a call or a round of a loop. If a poll is due it is made, at the node's exit.
    Poll,
}

impl Kind {
    /// Whether the node must stay even if nothing uses its result.
    pub fn has_effect(self) -> bool {
        match self {
            Self::Helper(helper) => !helper.writes.is_empty(),
            Self::StoreSlot(_)
            | Self::Store(_)
            | Self::Barrier(..)
            | Self::Guard(..)
            | Self::PushRecord(_)
            | Self::PopRecords(_)
            | Self::Call(_)
            | Self::Routine { .. }
            | Self::CallBuiltin(_)
            | Self::Poll => true,
            // What follows these counts on their not having exited.
            Self::Checked(_) | Self::ExactInt(_) | Self::Truncate => true,
            _ => false,
        }
    }

    /// The memory that the result depends on.
    pub fn reads(self) -> Regions {
        match self {
            Self::Load(access) => access.region,
            Self::Test(test, _) | Self::Guard(test, _) | Self::Choose(test) => test.region(),
            Self::Helper(helper) => helper.reads,
            Self::Lookup => Regions::FIELDS | Regions::CELLS | Regions::LAYOUT | Regions::LENGTHS,
            Self::Inherits => Regions::LAYOUT,
            _ => Regions::empty(),
        }
    }
}

pub struct Node<'gc> {
    pub kind: Kind,
    pub inputs: Inputs,
    pub form: Form,
    pub types: Types,
    /// For the forms that are integers.
    pub bounds: Bounds,
    /// For a constant that stands for a value.
    pub value: Option<Value<'gc>>,
    /// An entry of `exits`.
    pub exit: Option<u32>,
}

#[derive(Clone, Debug)]
pub enum End {
    /// While the block is being built.
    Open,
    /// With the position of this block's inputs among those of the target's phis.
    Jump(BlockId, usize),
    /// Both targets have no other way in, here and in the next.
    Branch {
        test: Test,
        inputs: Inputs,
        if_so: BlockId,
        if_not: BlockId,
    },
    /// The last target is for an index out of range.
    Switch {
        index: NodeId,
        targets: Vec<BlockId>,
    },
    Return(NodeId),
    Exit(u32),
}

pub struct Block {
    pub phis: Vec<NodeId>,
    pub nodes: Vec<NodeId>,
    pub end: End,
    /// Rarely run, so laid out after all the rest.
    pub is_cold: bool,
    /// On the first block of a loop: its last.
    pub loop_end: Option<BlockId>,
}

/// What an allocation makes of its fields.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout<'gc> {
    Object { shape: Shape<'gc>, capacity: u32 },
    Array { shape: Shape<'gc>, capacity: u32 },
    Closure(Code<'gc>),
    Cell,
}

/// The contents, at some point, of an object that has not been made.
#[derive(Clone)]
pub struct Virtual<'gc> {
    pub node: NodeId,
    pub layout: Layout<'gc>,
    pub fields: Inputs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The operation met what it had not met before.
    Guard,
    /// The operation had never run.
    Unreached,
    /// A prototype or a variable that the code depends on has changed.
    Assumption,
    /// The interpreter is to take over as a matter of course, as for a `throw`.
    Handover,
}

/// An inlined frame that has no record yet.
#[derive(Clone, Copy)]
pub struct Inlined {
    pub call: Call,
    /// The slot that holds `new.target`, in a construction.
    pub new_target: Option<u32>,
}

/// What the interpreter needs, beyond what is in the frames already, to go on from an operation.
#[derive(Clone)]
pub struct Exit<'gc> {
    pub reason: Reason,
    pub at: Position,
    /// The operation that made the bet, which is a later one if its guard has been moved up.
    pub culprit: (Code<'gc>, *const Operation),
    pub slots: Vec<(u32, NodeId)>,
    pub virtuals: Vec<Virtual<'gc>>,
    /// Outermost first.
    pub frames: Vec<Inlined>,
}

impl Exit<'_> {
    /// The nodes that it reads, some of which may be virtual.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let fields = self.virtuals.iter().flat_map(|object| object.fields.iter().copied());
        self.slots.iter().map(|&(_, node)| node).chain(fields)
    }
}

#[derive(Default)]
pub struct Graph<'gc> {
    pub nodes: Vec<Node<'gc>>,
    pub blocks: Vec<Block>,
    /// The blocks in use. Each comes after those that jump to it, other than around a loop.
    pub order: Vec<BlockId>,
    pub exits: Vec<Exit<'gc>>,
    pub layouts: Vec<Layout<'gc>>,
    /// Each function that was inlined, as often as it was.
    pub inlined: Vec<Code<'gc>>,
    /// Whether more effort would have inlined or peeled anything more.
    pub could_be_better: bool,
    /// How many slots the frames reach to.
    pub extent: u32,
}

impl Graph<'_> {
    pub fn constant_bits(&self, node: NodeId) -> Option<u64> {
        if let Kind::Constant(bits) = self[node].kind { Some(bits) } else { None }
    }

    pub fn successors(&self, block: BlockId) -> SmallVec<[BlockId; 2]> {
        match &self[block].end {
            End::Jump(target, _) => [*target].into_iter().collect(),
            End::Branch { if_so, if_not, .. } => [*if_so, *if_not].into(),
            End::Switch { targets, .. } => targets.as_slice().into(),
            End::Open | End::Return(_) | End::Exit(_) => SmallVec::new(),
        }
    }

    /// What a block's end reads, apart from the inputs of phis, and its exit.
    pub fn end_inputs(&self, block: BlockId) -> (&[NodeId], Option<u32>) {
        match &self[block].end {
            End::Branch { inputs, .. } => (inputs, None),
            End::Switch { index: node, .. } | End::Return(node) => {
                (std::slice::from_ref(node), None)
            }
            End::Exit(exit) => (&[], Some(*exit)),
            End::Open | End::Jump(..) => (&[], None),
        }
    }

    /// Takes out the nodes that have no effect and whose results nothing needs.
    pub fn remove_unused(&mut self) {
        let mut is_used = vec![false; self.nodes.len()];
        let mut is_exit_used = vec![false; self.exits.len()];
        let mut pending = Vec::new();
        let mut read = |pending: &mut Vec<NodeId>, inputs: &[NodeId], exit: Option<u32>| {
            pending.extend(inputs);
            if let Some(exit) = exit
                && !std::mem::replace(&mut is_exit_used[exit as usize], true)
            {
                pending.extend(self.exits[exit as usize].nodes());
            }
        };
        for &block in &self.order {
            let (inputs, exit) = self.end_inputs(block);
            read(&mut pending, inputs, exit);
            pending.extend(self[block].nodes.iter().filter(|&&node| self[node].kind.has_effect()));
        }
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_used[node.0 as usize], true) {
                read(&mut pending, &self[node].inputs, self[node].exit);
            }
        }
        for block in &self.order {
            let block = &mut self.blocks[block.0 as usize];
            block.nodes.retain(|node| is_used[node.0 as usize]);
            block.phis.retain(|node| is_used[node.0 as usize]);
        }
    }
}

impl<'gc> Index<NodeId> for Graph<'gc> {
    type Output = Node<'gc>;

    fn index(&self, node: NodeId) -> &Node<'gc> {
        &self.nodes[node.0 as usize]
    }
}

impl<'gc> IndexMut<NodeId> for Graph<'gc> {
    fn index_mut(&mut self, node: NodeId) -> &mut Node<'gc> {
        &mut self.nodes[node.0 as usize]
    }
}

impl Index<BlockId> for Graph<'_> {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.0 as usize]
    }
}

impl IndexMut<BlockId> for Graph<'_> {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.0 as usize]
    }
}
