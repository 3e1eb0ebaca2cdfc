//! Blocks: splitting the flow of control, and joining it again.

use super::prelude::*;
use super::state::{Fact, State};

/// A way to a place that has not been built yet. Its block is still open.
pub struct Edge<'gc> {
    pub block: BlockId,
    pub is_placed: bool,
    pub state: State<'gc>,
    /// A result that it carries.
    pub value: Option<NodeId>,
}

/// How a phi holds its value.
#[derive(Clone, Copy, PartialEq)]
pub struct Join {
    pub form: Form,
    pub types: Types,
    pub bounds: Bounds,
}

impl Join {
    /// The cheapest way to hold either.
    pub fn union(self, other: Self) -> Self {
        let (types, forms) = (self.types | other.types, [self.form, other.form]);
        let are_integers = forms.iter().all(|form| matches!(form, Form::Int | Form::Wide));
        let is_unboxed = forms.contains(&Form::Float) || forms.contains(&Form::Wide);
        let form = match types {
            Types::INT => Form::Int,
            Types::BOOLEAN => Form::Boolean,
            Types::MARKER => Form::Marker,
            _ if are_integers => Form::Wide,
            _ if types.is_within(Types::NUMBER) && is_unboxed => Form::Float,
            _ => Form::Boxed,
        };
        Self { form, types, bounds: self.bounds.union(other.bounds) }
    }
}

impl<'gc> Builder<'gc, '_> {
    pub(super) fn new_block(&mut self) -> BlockId {
        let (phis, nodes) = (Vec::new(), Vec::new());
        self.graph.blocks.push(Block {
            phis,
            nodes,
            end: End::Open,
            is_cold: false,
            loop_end: None,
        });
        BlockId(self.graph.blocks.len() as u32 - 1)
    }

    pub(super) fn start_block(&mut self, block: BlockId) {
        self.graph.order.push(block);
        self.graph[block].is_cold = self.state.is_cold;
        (self.block, self.is_reachable, self.exit) = (block, true, None);
    }

    pub(super) fn end_block(&mut self, end: End) {
        self.graph[self.block].end = end;
        self.is_reachable = false;
    }

    /// Stops building here for now.
    pub(super) fn depart(&mut self, value: Option<NodeId>) -> Edge<'gc> {
        let value = value.map(|value| self.latest(value));
        self.is_reachable = false;
        Edge { block: self.block, is_placed: true, state: std::mem::take(&mut self.state), value }
    }

    /// Goes back to adding to an edge's block.
    pub(super) fn reopen(&mut self, edge: Edge<'gc>) -> Option<NodeId> {
        self.state = edge.state;
        self.state.leave_loops(self.loop_depth);
        (self.block, self.is_reachable, self.exit) = (edge.block, true, None);
        if !edge.is_placed {
            self.start_block(edge.block);
        }
        edge.value
    }

    /// Runs `body` at the end of an edge.
    fn on_edge<T>(&mut self, edge: &mut Edge<'gc>, body: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.state, &mut edge.state);
        (self.block, self.exit) = (edge.block, None);
        let result = body(self);
        edge.value = edge.value.map(|value| self.latest(value));
        std::mem::swap(&mut self.state, &mut edge.state);
        result
    }

    /// An edge from the end of this block, which is about to have several.
    pub(super) fn fork(&mut self) -> Edge<'gc> {
        self.work += (self.state.slots.len() + self.state.computed.len()) / 16;
        Edge { block: self.new_block(), is_placed: false, state: self.state.clone(), value: None }
    }

    /// The ways on from here: if the check holds, and if it does not.
    pub(super) fn split(&mut self, check: Check) -> [Option<Edge<'gc>>; 2] {
        let (test, inputs, wanted) = match self.decide(check) {
            Check::Known(true) => return [Some(self.depart(None)), None],
            Check::Known(false) => return [None, Some(self.depart(None))],
            Check::Open(test, inputs, wanted) => (test, inputs, wanted),
        };
        let (from, mut if_so) = (self.block, self.fork());
        let mut if_not = Edge { block: self.new_block(), is_placed: false, ..self.depart(None) };
        self.on_edge(&mut if_so, |this| this.assume(test, &inputs, true));
        self.on_edge(&mut if_not, |this| this.assume(test, &inputs, false));
        self.graph[from].end =
            End::Branch { test, inputs, if_so: if_so.block, if_not: if_not.block };
        if wanted { [Some(if_so), Some(if_not)] } else { [Some(if_not), Some(if_so)] }
    }

    /// Builds each of some alternatives, within one operation, and gives the result of whichever runs.
    pub(super) fn alternatives(
        &mut self,
        build: impl FnOnce(&mut Self, &mut Vec<Edge<'gc>>) -> Built<NodeId>,
    ) -> Built<NodeId> {
        let (mut ends, was_cold) = (Vec::new(), self.state.is_cold);
        if let Ok(value) = build(self, &mut ends) {
            ends.push(self.depart(Some(value)));
        }
        let value = self.merge(ends)?;
        self.state.is_cold = was_cold;
        Ok(value.expect("each alternative has a result"))
    }

    /// One of the `alternatives`. Building goes on where the check does not hold.
    pub(super) fn case(
        &mut self,
        ends: &mut Vec<Edge<'gc>>,
        check: Check,
        build: impl FnOnce(&mut Self) -> Built<NodeId>,
    ) -> Built<()> {
        let [if_so, if_not] = self.split(check);
        if let Some(edge) = if_so {
            self.reopen(edge);
            if let Ok(value) = build(self) {
                ends.push(self.depart(Some(value)));
            }
        }
        self.merge(if_not.into_iter().collect()).map(drop)
    }

    /// Goes on where a check holds, and adds the way on where it does not to `others`.
    pub(super) fn require(
        &mut self,
        others: &mut Vec<Edge<'gc>>,
        check: impl FnOnce(&mut Self) -> Check,
    ) -> Built<()> {
        let check = check(self);
        let [if_so, if_not] = self.split(check);
        others.extend(if_not);
        self.merge(if_so.into_iter().collect()).map(drop)
    }

    /// Within `alternatives`: what follows is rarely run.
    pub(super) fn rarely(&mut self) {
        self.state.is_cold = true;
        self.graph[self.block].is_cold |= self.graph[self.block].nodes.is_empty();
    }

    /// `usual` if the check holds, and otherwise `rare`.
    pub(super) fn usually(
        &mut self,
        check: Check,
        usual: impl FnOnce(&mut Self) -> Built<NodeId>,
        rare: impl FnOnce(&mut Self) -> Built<NodeId>,
    ) -> Built<NodeId> {
        self.alternatives(|this, ends| {
            this.case(ends, check, usual)?;
            if !ends.is_empty() {
                this.rarely();
            }
            rare(this)
        })
    }

    pub(super) fn join_of(&self, node: NodeId) -> Join {
        let (node, form) = (self.unwrapped(node), self.natural_form(node));
        let is_integer =
            matches!(self.form(node), Form::Int | Form::Wide) || self.value_of(node).is_some();
        let bounds = match form {
            _ if is_integer => self.bounds(node),
            Form::Wide => Bounds::EXACT,
            _ => Bounds::INT,
        };
        Join { form, types: self.types(node), bounds }
    }

    pub(super) fn new_phi(&mut self, block: BlockId, join: Join, inputs: &[NodeId]) -> NodeId {
        let phi = self.new_node(Kind::Phi, inputs, join.form, join.types);
        if matches!(join.form, Form::Int | Form::Wide) {
            self.graph[phi].bounds = join.bounds;
        }
        self.graph[block].phis.push(phi);
        phi
    }

    /// Goes on from wherever these edges meet, and gives the value that they carry.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge<'gc>>) -> Built<Option<NodeId>> {
        if edges.len() <= 1 {
            let edge = edges.pop().ok_or(Unreachable)?;
            let is_behind = edge.is_placed && self.graph.order.last() != Some(&edge.block);
            let value = self.reopen(edge);
            if is_behind {
                let block = self.new_block();
                self.end_block(End::Jump(block, 0));
                self.start_block(block);
            }
            return Ok(value);
        }

        let block = self.new_block();
        let records = edges.iter().map(|edge| edge.state.records).min().unwrap_or(0);
        for (position, edge) in edges.iter_mut().enumerate() {
            edge.state.leave_loops(self.loop_depth);
            if !std::mem::replace(&mut edge.is_placed, true) {
                self.graph.order.push(edge.block);
                self.graph[edge.block].is_cold = edge.state.is_cold;
            }
            self.on_edge(edge, |this| this.set_records(records));
            self.graph[edge.block].end = End::Jump(block, position);
        }
        self.reconcile_virtuals(&mut edges);

        let mut state = State {
            records,
            written: vec![Regions::empty(); self.loop_depth],
            is_cold: true,
            ..State::default()
        };
        let slot_count = edges.iter().map(|edge| edge.state.slots.len()).max().unwrap_or(0);
        self.work += slot_count * edges.len() / 16;
        for slot in 0..slot_count as u32 {
            let merged = self.merge_slot(block, &mut edges, slot, &mut state);
            state.slots.push(merged);
        }
        for mut object in self.virtuals_in_use(&edges[0]) {
            for (position, field) in object.fields.iter_mut().enumerate() {
                let field_of =
                    |edge: &Edge<'gc>| Some(edge.state.virtual_of(object.node)?.fields[position]);
                let nodes: Inputs = edges.iter().filter_map(field_of).collect();
                *field = self.merge_nodes(block, &mut edges, &nodes, &mut state);
            }
            state.virtuals.push(object);
        }
        let values: Option<Inputs> = edges.iter().map(|edge| edge.value).collect();
        let value = values.map(|values| self.merge_nodes(block, &mut edges, &values, &mut state));
        merge_knowledge(edges, &mut state);
        self.state = state;
        self.start_block(block);
        Ok(value)
    }

    fn merge_slot(
        &mut self,
        block: BlockId,
        edges: &mut [Edge<'gc>],
        slot: u32,
        state: &mut State<'gc>,
    ) -> Slot {
        let first = edges[0].state.slot(slot);
        let all = || edges.iter().map(|edge| edge.state.slot(slot));
        if all().all(|contents| contents == first) {
            return first;
        }
        // Either the ways that have it in the frame load it, or the others store it.
        let usual = |test: fn(Slot) -> bool| {
            edges.iter().filter(|edge| !edge.state.is_cold && test(edge.state.slot(slot))).count()
        };
        if usual(|it| matches!(it, Slot::Dirty(_))) <= usual(|it| matches!(it, Slot::Stored(_))) {
            let types = edges.iter_mut().map(|edge| self.on_edge(edge, |this| this.put_away(slot)));
            return Slot::Stored(types.collect());
        }
        let nodes: Inputs =
            edges.iter_mut().map(|edge| self.on_edge(edge, |this| this.read_slot(slot))).collect();
        Slot::Dirty(self.merge_nodes(block, edges, &nodes, state))
    }

    /// The node that has the value of one of `nodes`, according to the edge.
    fn merge_nodes(
        &mut self,
        block: BlockId,
        edges: &mut [Edge<'gc>],
        nodes: &[NodeId],
        state: &mut State<'gc>,
    ) -> NodeId {
        if nodes.iter().all(|&node| node == nodes[0]) {
            return nodes[0];
        }
        let known: Vec<_> = (edges.iter_mut().zip(nodes))
            .map(|(edge, &node)| {
                self.on_edge(edge, |this| (this.join_of(node), this.known_shape(node)))
            })
            .collect();
        let join = known.iter().fold(known[0].0, |join, (other, _)| join.union(*other));
        let inputs: Inputs = (edges.iter_mut().zip(nodes))
            .map(|(edge, &node)| self.on_edge(edge, |this| this.converted(node, join.form)))
            .collect();
        let is_twin = |&&phi: &&NodeId| {
            self.graph[phi].inputs == inputs && self.graph[phi].types == join.types
        };
        let twin = self.graph[block].phis.iter().rev().take(8).find(is_twin).copied();
        let phi = twin.unwrap_or_else(|| self.new_phi(block, join, &inputs));
        if let Some(shape) = known[0].1.filter(|&shape| known.iter().all(|it| it.1 == Some(shape)))
        {
            state.facts.insert(phi, Fact { types: join.types, shape: Some(shape) });
        }
        phi
    }

    fn virtuals_in_use(&self, edge: &Edge<'gc>) -> Vec<Virtual<'gc>> {
        let slots = edge.state.slots.iter().filter_map(|slot| slot.node());
        self.virtuals_reached(&edge.state, slots.chain(edge.value))
    }

    /// Makes each virtual object that is not in the same places, and laid out alike, on every edge.
    fn reconcile_virtuals(&mut self, edges: &mut [Edge<'gc>]) {
        for edge in edges.iter_mut() {
            edge.state.virtuals = self.virtuals_in_use(edge);
        }
        let mut has_made = edges.iter().any(|edge| !edge.state.virtuals.is_empty());
        while std::mem::take(&mut has_made) {
            for position in 0..edges.len() {
                for object in self.virtuals_in_use(&edges[position]) {
                    let own = &edges[position];
                    let is_virtual = own.state.virtual_of(object.node).is_some();
                    if is_virtual && !edges.iter().all(|other| agree_on(object.node, own, other)) {
                        self.on_edge(&mut edges[position], |this| this.boxed(object.node));
                        has_made = true;
                    }
                }
            }
        }
    }
}

/// Whether `other` has the virtual object wherever `own` has, and with the same layout.
fn agree_on<'gc>(node: NodeId, own: &Edge<'gc>, other: &Edge<'gc>) -> bool {
    let (Some(first), Some(second)) = (own.state.virtual_of(node), other.state.virtual_of(node))
    else {
        return false;
    };
    let slots_agree = (0..).zip(&own.state.slots).all(|(slot, contents)| {
        contents.node() != Some(node) || other.state.slot(slot).node() == Some(node)
    });
    let fields_agree = own.state.virtuals.iter().all(|holder| {
        let others = other.state.virtual_of(holder.node).map_or(&[][..], |holder| &holder.fields);
        (0..).zip(&holder.fields).all(|(at, &field)| field != node || others.get(at) == Some(&node))
    });
    first.layout == second.layout
        && first.fields.len() == second.fields.len()
        && (own.value != Some(node) || other.value == Some(node))
        && slots_agree
        && fields_agree
}

/// Adds to `merged` what is known on every edge.
fn merge_knowledge<'gc>(edges: Vec<Edge<'gc>>, merged: &mut State<'gc>) {
    let mut states = edges.into_iter().map(|edge| edge.state);
    let Some(mut common) = states.next() else { return };
    for other in states {
        common.computed.retain(|computation, node| match other.computed.get(computation) {
            Some(same) => same == node || computation.1 == Form::Nothing,
            None => false,
        });
        common.facts.retain(|node, fact| {
            let Some(also) = other.facts.get(node) else { return false };
            *fact = Fact {
                types: fact.types | also.types,
                shape: fact.shape.filter(|_| fact.shape == also.shape),
            };
            true
        });
        common.written.iter_mut().zip(&other.written).for_each(|(all, more)| *all |= *more);
        common.is_cold &= other.is_cold;
    }
    common.facts.extend(merged.facts.drain());
    (merged.computed, merged.facts) = (common.computed, common.facts);
    (merged.written, merged.is_cold) = (common.written, common.is_cold);
}
