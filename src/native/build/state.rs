//! All that is known at one point of the code being built: where each slot's value is, what has been
//! checked, and what has been computed.

use super::prelude::*;
use foldhash::HashMap;
use std::hash::{Hash, Hasher};

/// Beyond this many results the oldest are forgotten, which bounds the cost of a branch.
const MAX_REMEMBERED: usize = 400;

/// Beyond this many slots that the frames lack, the oldest are stored, which bounds the cost of an exit.
const MAX_DIRTY: usize = 28;

#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    /// Only the frame has the value.
    Stored(Types),
    /// The frame has it too.
    Clean(NodeId),
    /// The frame has something older.
    Dirty(NodeId),
}

impl Slot {
    pub const UNKNOWN: Self = Self::Stored(Types::ANY);

    pub fn node(self) -> Option<NodeId> {
        match self {
            Self::Stored(_) => None,
            Self::Clean(node) | Self::Dirty(node) => Some(node),
        }
    }
}

/// What checks have shown of a node.
#[derive(Clone, Copy)]
pub struct Fact<'gc> {
    pub types: Types,
    pub shape: Option<Shape<'gc>>,
}

/// A node by what it does, with up to two inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Computation(pub Kind, pub Form, pub [Option<NodeId>; 2]);

/// Few computations share their inputs, so most of a kind is not worth hashing.
impl Hash for Computation {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let [first, second] = self.2.map(|input| u64::from(input.map_or(u32::MAX, |it| it.0)));
        hasher.write_u64(first << u32::BITS | second);
        hasher.write_i32(if let Kind::Load(access) = self.0 { access.offset } else { 0 });
        std::mem::discriminant(&self.0).hash(hasher);
    }
}

impl Computation {
    pub fn new(kind: Kind, form: Form, inputs: &[NodeId]) -> Option<Self> {
        (inputs.len() <= 2).then(|| Self(kind, form, [0, 1].map(|at| inputs.get(at).copied())))
    }
}

#[derive(Clone, Default)]
pub struct State<'gc> {
    /// Those of every frame.
    pub slots: Vec<Slot>,
    pub facts: HashMap<NodeId, Fact<'gc>>,
    /// Results that can be used again. A guard here has passed.
    pub computed: HashMap<Computation, NodeId>,
    pub virtuals: Vec<Virtual<'gc>>,
    /// Objects that were virtual earlier in this operation, and the nodes that made them.
    pub made: Vec<(NodeId, NodeId)>,
    /// How many of the inlined frames have records.
    pub records: u32,
    /// For each enclosing loop, what this round of it has written.
    pub written: Vec<Regions>,
    pub is_cold: bool,
}

impl<'gc> State<'gc> {
    pub fn remember(&mut self, computation: Computation, node: NodeId) {
        if self.computed.len() >= MAX_REMEMBERED {
            let mut ages: Vec<NodeId> = self.computed.values().copied().collect();
            let (_, &mut median, _) = ages.select_nth_unstable(MAX_REMEMBERED / 2);
            self.computed.retain(|_, node| *node > median);
        }
        self.computed.insert(computation, node);
    }

    /// Forgets what was read from these regions.
    pub fn overwrite(&mut self, regions: Regions) {
        if regions.is_empty() {
            return;
        }
        if let Some(written) = self.written.last_mut() {
            *written |= regions;
        }
        self.computed.retain(|computation, _| !computation.0.reads().intersects(regions));
        if regions.contains(Regions::LAYOUT) {
            self.facts.values_mut().for_each(|fact| fact.shape = None);
        }
    }

    /// Notes that this point is outside all but `depth` loops.
    pub fn leave_loops(&mut self, depth: usize) {
        while self.written.len() > depth {
            let inner = self.written.pop().unwrap_or_default();
            self.written.last_mut().into_iter().for_each(|outer| *outer |= inner);
        }
    }

    pub fn virtual_of(&self, node: NodeId) -> Option<&Virtual<'gc>> {
        self.virtuals.iter().find(|object| object.node == node)
    }

    pub fn learn_shape(&mut self, node: NodeId, shape: Shape<'gc>) {
        self.facts.insert(node, Fact { types: Types::of_class(shape.class), shape: Some(shape) });
    }

    pub fn slot(&self, slot: u32) -> Slot {
        self.slots.get(slot as usize).copied().unwrap_or(Slot::UNKNOWN)
    }
}

/// These number slots from the start of the outermost frame.
impl<'gc> Builder<'gc, '_> {
    pub(super) fn read_slot(&mut self, slot: u32) -> NodeId {
        let types = match self.state.slot(slot) {
            Slot::Clean(node) | Slot::Dirty(node) => return node,
            Slot::Stored(types) => types,
        };
        let form = if types == Types::INT { Form::Int } else { Form::Boxed };
        let node = self.append(Kind::LoadSlot(slot), &[], form, types);
        self.put_slot(slot, Slot::Clean(node));
        node
    }

    pub(super) fn write_slot(&mut self, slot: u32, node: NodeId) {
        let node = self.latest(node);
        if self.state.slot(slot).node() != Some(node) {
            self.put_slot(slot, Slot::Dirty(node));
        }
    }

    pub(super) fn put_slot(&mut self, slot: u32, contents: Slot) {
        if slot as usize >= self.state.slots.len() {
            self.state.slots.resize(slot as usize + 1, Slot::UNKNOWN);
            self.graph.extent = self.graph.extent.max(slot + 1);
        }
        self.state.slots[slot as usize] = contents;
        self.exit = None;
    }

    pub(super) fn slot_types(&self, slot: Slot) -> Types {
        match slot {
            Slot::Stored(types) => types,
            Slot::Clean(node) | Slot::Dirty(node) => self.types(node),
        }
    }

    /// Forgets the current frame's slots other than those to `keep`, which numbers them as it does.
    pub(super) fn prune(&mut self, keep: impl Fn(u32) -> bool) {
        let base = self.frame().base as usize;
        for (slot, contents) in (0..).zip(self.state.slots.iter_mut().skip(base)) {
            if !keep(slot) {
                *contents = Slot::UNKNOWN;
            }
        }
    }

    /// Forgets what the operation at `index` has no use for.
    pub(super) fn prune_before(&mut self, index: usize) {
        let flow = self.frame().flow.clone();
        self.prune(|slot| flow.live_before(index).contains(slot));
    }

    /// Brings the frames and their records up to date, as the interpreter would have them.
    pub(super) fn write_frames(&mut self) {
        self.set_records(self.frames.len() as u32 - 1);
        (0..self.state.slots.len() as u32).for_each(|slot| self.store_slot(slot));
    }

    fn store_slot(&mut self, slot: u32) {
        if let Slot::Dirty(node) = self.state.slot(slot) {
            let boxed = self.boxed(node);
            self.append(Kind::StoreSlot(slot), &[boxed], Form::Nothing, Types::empty());
            self.put_slot(slot, Slot::Clean(self.latest(node)));
        }
    }

    /// Leaves a slot's value in the frame alone, and gives its types.
    pub(super) fn put_away(&mut self, slot: u32) -> Types {
        self.store_slot(slot);
        let types = self.slot_types(self.state.slot(slot));
        self.put_slot(slot, Slot::Stored(types));
        types
    }

    pub(super) fn limit_dirty_slots(&mut self) {
        let is_dirty = |slot: &&Slot| matches!(slot, Slot::Dirty(_));
        if self.state.slots.len() <= MAX_DIRTY
            || self.state.slots.iter().filter(is_dirty).count() <= MAX_DIRTY
        {
            return;
        }
        self.prune_before(self.frame().index);
        let slots = (0..).zip(&self.state.slots).filter(|(_, contents)| is_dirty(contents));
        let mut dirty: Vec<_> =
            slots.filter_map(|(slot, contents)| Some((contents.node()?, slot))).collect();
        dirty.retain(|&(node, _)| self.form(node) != Form::Virtual);
        dirty.sort_unstable();
        dirty.truncate(dirty.len().saturating_sub(MAX_DIRTY * 3 / 4));
        dirty.into_iter().for_each(|(_, slot)| self.store_slot(slot));
    }

    /// After a call, which may have changed or moved anything, only the frames have values.
    pub(super) fn forget_all(&mut self) {
        for slot in 0..self.state.slots.len() {
            let contents = self.state.slots[slot];
            debug_assert!(!matches!(contents, Slot::Dirty(_)));
            if contents.node().is_some_and(|node| self.graph.constant_bits(node).is_none()) {
                self.state.slots[slot] = Slot::Stored(self.slot_types(contents));
            }
        }
        self.state.computed.clear();
        self.state.facts.clear();
        self.state.virtuals.clear();
        self.state.overwrite(Regions::all());
        self.exit = None;
    }

    /// Pushes or pops records until this many of the inlined frames have them.
    pub(super) fn set_records(&mut self, wanted: u32) {
        if self.state.records > wanted {
            self.effect(Kind::PopRecords(self.state.records - wanted), &[]);
        }
        for depth in self.state.records..wanted {
            let Inlined { call, new_target } = self.inlined_frame(depth as usize + 1);
            let new_target = new_target.map(|slot| self.read_slot(slot)).map(|it| self.boxed(it));
            self.effect(Kind::PushRecord(call), new_target.as_slice());
        }
        (self.state.records, self.exit) = (wanted, None);
    }

    fn inlined_frame(&self, depth: usize) -> Inlined {
        let frame = &self.frames[depth];
        let call = frame.call.expect("only the outermost frame is not inlined");
        let is_construction = call.finish.contains(Finish::CONSTRUCT);
        Inlined {
            call,
            new_target: is_construction.then(|| frame.base + frame.lowered.hidden_slot()),
        }
    }

    /// An exit to the operation at `index`, which has not been started.
    pub(super) fn exit_to(&mut self, index: usize, reason: Reason) -> u32 {
        let frame = self.frame();
        let live = frame.flow.live_before(index);
        let is_live = |slot: u32| slot.checked_sub(frame.base).is_none_or(|own| live.contains(own));
        let slots: Vec<_> = (0..)
            .zip(&self.state.slots)
            .filter_map(|(slot, contents)| match *contents {
                Slot::Dirty(node) if is_live(slot) => Some((slot, node)),
                _ => None,
            })
            .collect();
        let exit = Exit {
            reason,
            at: frame.position(index),
            culprit: (frame.code, frame.position(index).operation),
            virtuals: self.virtuals_reached(&self.state, slots.iter().map(|&(_, node)| node)),
            slots,
            frames: (self.state.records as usize + 1..self.frames.len())
                .map(|depth| self.inlined_frame(depth))
                .collect(),
        };
        self.work += exit.slots.len() / 4;
        self.graph.exits.push(exit);
        self.graph.exits.len() as u32 - 1
    }

    /// The exit that starts this operation again, which must have had no effect so far.
    pub(super) fn guard_exit(&mut self) -> u32 {
        let exit = self.exit.unwrap_or_else(|| self.exit_to(self.frame().index, Reason::Guard));
        *self.exit.insert(exit)
    }

    pub(super) fn types(&self, node: NodeId) -> Types {
        let node = self.latest(node);
        self.state.facts.get(&node).map_or(self.graph[node].types, |fact| fact.types)
    }

    pub(super) fn narrow_types(&mut self, node: NodeId, to: Types) {
        let types = self.types(node) & to;
        self.state.facts.entry(node).or_insert(Fact { types, shape: None }).types = types;
    }

    pub(super) fn known_shape(&self, node: NodeId) -> Option<Shape<'gc>> {
        let node = self.latest(node);
        match self.state.virtual_of(node).map(|object| object.layout) {
            Some(Layout::Object { shape, .. } | Layout::Array { shape, .. }) => Some(shape),
            Some(Layout::Closure(code)) => Some(code.closure_shape),
            _ => self.state.facts.get(&node)?.shape,
        }
    }

    pub(super) fn learn_shape(&mut self, node: NodeId, shape: Shape<'gc>) {
        self.state.learn_shape(self.latest(node), shape);
    }
}
