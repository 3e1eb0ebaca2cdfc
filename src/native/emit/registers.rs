//! Register allocation, done as the code is written.
//!
//! A node's result stays in its register until that is wanted for something needed sooner, and then
//! goes to a slot of the native frame. The first way into a block decides where things are there, and
//! the other ways move them to match.

use super::liveness::{for_each_use, phi_inputs};
use super::prelude::*;
use smallvec::SmallVec;
use std::ops::Range;

const GENERAL_COUNT: usize = ALLOCATABLE.len();
pub const CANDIDATE_COUNT: usize = GENERAL_COUNT + FLOAT_REGISTERS.len();
/// How many registers of each kind a loop starts with free.
const KEPT_FREE: usize = 2;

/// Where a value is, or is to go.
#[derive(Clone, Copy, PartialEq)]
pub enum Location {
    General(Register),
    Float(FloatRegister),
    /// At an offset in the native frame.
    Spilled(i32),
    Constant(u64),
}

impl Location {
    /// The register at a position among all that can be allocated.
    pub fn of_candidate(candidate: usize) -> Self {
        match candidate.checked_sub(GENERAL_COUNT) {
            None => Self::General(ALLOCATABLE[candidate]),
            Some(float) => Self::Float(FLOAT_REGISTERS[float]),
        }
    }

    fn general(self) -> Register {
        let Self::General(register) = self else { unreachable!("the node is not a float") };
        register
    }

    fn float(self) -> FloatRegister {
        let Self::Float(register) = self else { unreachable!("the node is a float") };
        register
    }
}

#[derive(Clone)]
pub struct Places {
    pub held: [Option<NodeId>; CANDIDATE_COUNT],
    /// The nodes whose slots have their values, whether or not a register has too.
    pub spilled: SmallVec<[NodeId; 8]>,
}

impl Default for Places {
    fn default() -> Self {
        Self { held: [None; _], spilled: SmallVec::new() }
    }
}

impl Places {
    fn find(&self, node: NodeId) -> Option<usize> {
        self.held.iter().position(|&held| held == Some(node))
    }
}

fn candidates_for(form: Form) -> Range<usize> {
    if form == Form::Float { GENERAL_COUNT..CANDIDATE_COUNT } else { 0..GENERAL_COUNT }
}

impl Emitter<'_, '_> {
    fn spill_slot(&mut self, node: NodeId) -> Location {
        let count = &mut self.spill_count;
        let offset = *self.spill_offsets[node.0 as usize].get_or_insert_with(|| {
            *count += 1;
            (*count - 1) * 8
        });
        Location::Spilled(offset)
    }

    /// Where a node is now.
    pub(super) fn location(&mut self, node: NodeId) -> Location {
        if let Some(bits) = self.graph.constant_bits(node) {
            return Location::Constant(bits);
        } else if let Some(candidate) = self.places.find(node) {
            return Location::of_candidate(candidate);
        }
        self.is_sound &= self.places.spilled.contains(&node);
        debug_assert!(self.is_sound, "v{} is not at hand:\n{}", node.0, self.graph);
        self.spill_slot(node)
    }

    /// Everywhere that a live node is.
    pub(super) fn live_locations(&mut self) -> Vec<(NodeId, Location)> {
        let held = self.places.held.iter().enumerate();
        let mut all: Vec<_> =
            held.filter_map(|(at, node)| Some(((*node)?, Location::of_candidate(at)))).collect();
        for node in self.places.spilled.clone() {
            all.push((node, self.spill_slot(node)));
        }
        all.retain(|&(node, _)| {
            self.last_uses[node.0 as usize] >= self.position
                && self.graph.constant_bits(node).is_none()
        });
        all
    }

    /// Notes where in a block each node is last used, and takes up the places that it is entered with.
    pub(super) fn enter_block(&mut self, block: BlockId, places: Places) {
        let (graph, positions) = (self.graph, self.liveness.positions[block.0 as usize].clone());
        let last_uses = &mut self.last_uses;
        let nodes = graph[block]
            .nodes
            .iter()
            .map(|&node| (graph[node].inputs.as_slice(), graph[node].exit));
        graph[block]
            .phis
            .iter()
            .chain(&graph[block].nodes)
            .for_each(|node| last_uses[node.0 as usize] = 0);
        for (position, (inputs, exit)) in
            positions.clone().zip(nodes.chain([graph.end_inputs(block)]))
        {
            for_each_use(graph, inputs, exit, |node| last_uses[node.0 as usize] = position);
        }
        let successors = graph.successors(block);
        let live_out = successors.iter().flat_map(|&next| self.liveness.live_in(next)).copied();
        for node in live_out.chain(phi_inputs(graph, block).map(|(_, input)| input)) {
            last_uses[node.0 as usize] = positions.end;
        }
        (self.places, self.position, self.locked) = (places, positions.start, 0);
    }

    /// Frees the registers of what is not needed after this node.
    pub(super) fn finish_node(&mut self) {
        for held in &mut self.places.held {
            held.take_if(|node| self.last_uses[node.0 as usize] <= self.position);
        }
        (self.position, self.locked) = (self.position + 1, 0);
    }

    /// How long it is until a node is wanted in a register.
    fn distance_to_use(&self, node: NodeId) -> u32 {
        let around = self.loop_range.as_ref().filter(|range| range.contains(&self.position));
        let next = self.liveness.next_use(node, self.position);
        let within = |from| {
            self.liveness
                .next_use(node, from)
                .filter(|at| around.is_none_or(|range| range.contains(at)))
        };
        match (within(self.position), around) {
            _ if self.graph.constant_bits(node).is_some() => u32::MAX,
            (Some(at), _) => at - self.position,
            (None, Some(range)) if let Some(at) = within(range.start) => {
                range.end - self.position + at - range.start
            }
            // It goes to a phi, which wants it in a register too.
            (None, Some(range)) if self.liveness.phi_of[node.0 as usize].is_some() => {
                range.end - self.position
            }
            _ => next.map_or(u32::MAX - 1, |at| at + u32::MAX / 2),
        }
    }

    fn evict(&mut self, candidate: usize) {
        let Some(node) = self.places.held[candidate].take() else { return };
        if self.graph.constant_bits(node).is_none() && !self.places.spilled.contains(&node) {
            let slot = self.spill_slot(node);
            self.copy(slot, Location::of_candidate(candidate));
            self.places.spilled.push(node);
        }
    }

    /// Takes a register for the rest of this node: one that is `preferred` if that is free.
    fn take_register(&mut self, form: Form, preferred: [Option<usize>; 2]) -> usize {
        let unlocked =
            || candidates_for(form).filter(|candidate| self.locked >> candidate & 1 == 0);
        let is_free = |candidate: &usize| self.places.held[*candidate].is_none();
        let preferred =
            preferred.into_iter().flatten().filter(|&it| unlocked().any(|other| other == it));
        let candidate = preferred.chain(unlocked()).find(is_free).unwrap_or_else(|| {
            let distance = |candidate: &usize| {
                self.places.held[*candidate].map(|node| self.distance_to_use(node))
            };
            unlocked().max_by_key(distance).expect("no node needs every register")
        });
        self.evict(candidate);
        self.locked |= 1 << candidate;
        candidate
    }

    fn load(&mut self, node: NodeId) -> Location {
        let candidate = self.places.find(node).unwrap_or_else(|| {
            let source = self.location(node);
            let candidate = self.take_register(self.graph[node].form, [None; 2]);
            self.copy(Location::of_candidate(candidate), source);
            self.places.held[candidate] = Some(node);
            candidate
        });
        self.locked |= 1 << candidate;
        Location::of_candidate(candidate)
    }

    /// A register that has a node, for the rest of this one. Getting it may write code, so all of a
    /// node's registers are got before any of its branches.
    pub(super) fn register(&mut self, node: NodeId) -> Register {
        self.load(node).general()
    }

    pub(super) fn float_register(&mut self, node: NodeId) -> FloatRegister {
        self.load(node).float()
    }

    /// A node that is not a float, wherever it is.
    pub(super) fn input(&mut self, node: NodeId) -> Input {
        match self.location(node) {
            Location::Constant(bits) => Input::Constant(bits.cast_signed()),
            Location::Spilled(offset) => STACK.at(offset).into(),
            _ => self.register(node).into(),
        }
    }

    pub(super) fn spare_register(&mut self) -> Register {
        Location::of_candidate(self.take_register(Form::Int, [None; 2])).general()
    }

    /// Lets a node's result take the register of an input that nothing will read afterwards.
    pub(super) fn release_inputs(&mut self, node: NodeId) {
        let exit = self.graph[node].exit.map(|exit| &self.graph.exits[exit as usize]);
        for &input in &self.graph[node].inputs {
            let is_needed = self.last_uses[input.0 as usize] > self.position
                || exit.is_some_and(|exit| exit.nodes().any(|saved| saved == input));
            if let Some(candidate) = self.places.find(input).filter(|_| !is_needed) {
                self.places.held[candidate] = None;
                self.locked &= !(1 << candidate);
                self.released.get_or_insert(candidate);
            }
        }
    }

    fn define(&mut self, node: NodeId) -> Location {
        let phi = self.liveness.phi_of[node.0 as usize];
        let of_phi =
            phi.and_then(|(phi, block)| self.entries[block.0 as usize].as_ref()?.find(phi));
        let released = self.released.take();
        let candidate = self.take_register(self.graph[node].form, [of_phi, released]);
        self.places.held[candidate] = Some(node);
        Location::of_candidate(candidate)
    }

    pub(super) fn result(&mut self, node: NodeId) -> Register {
        self.define(node).general()
    }

    pub(super) fn float_result(&mut self, node: NodeId) -> FloatRegister {
        self.define(node).float()
    }

    /// Spills what is needed after this node and is in a register that a call may change. Gives the
    /// node's inputs' locations, which hold until something else is written.
    pub(super) fn prepare_for_call(&mut self, node: NodeId) -> SmallVec<[Location; 4]> {
        let inputs = self.graph[node].inputs.iter().map(|&input| self.location(input)).collect();
        for candidate in 0..CANDIDATE_COUNT {
            let is_kept = matches!(Location::of_candidate(candidate), Location::General(it) if CALLEE_SAVED.contains(&it));
            if !is_kept {
                self.places.held[candidate]
                    .take_if(|node| self.last_uses[node.0 as usize] <= self.position);
                self.evict(candidate);
            }
        }
        inputs
    }

    pub(super) fn has_live_floats(&self) -> bool {
        self.places.held[GENERAL_COUNT..].iter().any(Option::is_some)
    }

    /// The present places of what a block needs.
    pub(super) fn places_for(&self, block: BlockId) -> Places {
        let is_live = |node: &NodeId| self.liveness.is_live_in(*node, block);
        let spilled = self.places.spilled.iter().copied().filter(is_live).collect();
        Places { held: self.places.held.map(|node| node.filter(is_live)), spilled }
    }

    /// Decides where things will be in a block that has not been jumped to before.
    fn choose_places(&self, from: BlockId, target: BlockId) -> Places {
        let mut places = self.places_for(target);
        let (mut wanted, start): (Vec<_>, _) = (
            phi_inputs(self.graph, from).collect(),
            self.liveness.positions[target.0 as usize].start,
        );
        if let Some(last) = self.graph[target].loop_end {
            // What the loop never reads would be evicted and fetched again in each round.
            let end = self.liveness.positions[last.0 as usize].end;
            let first_use = |node| self.liveness.next_use(node, start).filter(|&at| at < end);
            let live = self.liveness.live_in(target);
            let is_crowded = live.len() + wanted.len() + KEPT_FREE > GENERAL_COUNT;
            places = Places::default();
            places.spilled.extend(
                live.iter().copied().filter(|&node| is_crowded || first_use(node).is_none()),
            );
            wanted.extend(
                live.iter().filter(|&&node| first_use(node).is_some()).map(|&node| (node, node)),
            );
            let phi_count = self.graph[target].phis.len();
            wanted[phi_count..].sort_by_key(|&(node, _)| first_use(node));
        }
        let keeps_free = if self.graph[target].loop_end.is_some() { KEPT_FREE } else { 0 };
        let mut room = [Form::Int, Form::Float].map(|form| {
            candidates_for(form)
                .filter(|&it| places.held[it].is_none())
                .count()
                .saturating_sub(keeps_free)
        });
        let mut displaced = Vec::new();
        for (node, source) in wanted {
            let room = &mut room[usize::from(self.graph[node].form == Form::Float)];
            match self.places.find(source).filter(|&it| places.held[it].is_none()) {
                _ if *room == 0 && places.spilled.contains(&node) => {}
                _ if *room == 0 => places.spilled.push(node),
                Some(candidate) => places.held[candidate] = Some(node),
                None => displaced.push(node),
            }
            *room = room.saturating_sub(1);
        }
        for node in displaced {
            let free = candidates_for(self.graph[node].form).find(|&it| places.held[it].is_none());
            places.held[free.expect("there was room")] = Some(node);
        }
        places
    }

    /// The moves that a jump from one block to another takes, as targets and sources.
    pub(super) fn moves_for_jump(
        &mut self,
        from: BlockId,
        target: BlockId,
    ) -> Vec<(Location, Location)> {
        let wanted = self.entries[target.0 as usize]
            .clone()
            .unwrap_or_else(|| self.choose_places(from, target));
        let inputs: SmallVec<[_; 8]> = phi_inputs(self.graph, from).collect();
        let input_of = |node| inputs.iter().find(|&&(phi, _)| phi == node).map_or(node, |it| it.1);
        let mut moves = Vec::new();
        for (candidate, node) in wanted.held.iter().enumerate() {
            moves.extend(
                node.map(|node| (Location::of_candidate(candidate), self.location(input_of(node)))),
            );
        }
        for &node in &wanted.spilled {
            if input_of(node) != node || !self.places.spilled.contains(&node) {
                moves.push((self.spill_slot(node), self.location(input_of(node))));
            }
        }
        self.entries[target.0 as usize] = Some(wanted);
        moves.retain(|(target, source)| target != source);
        moves
    }

    /// Makes all of these moves as if at once.
    pub(super) fn copy_all(&mut self, mut moves: Vec<(Location, Location)>) {
        moves.retain(|(target, source)| target != source);
        while let Some(&(_, first_source)) = moves.first() {
            let is_unread = |&(target, _): &(Location, Location)| {
                moves.iter().all(|&(_, source)| source != target)
            };
            if let Some(position) = moves.iter().position(is_unread) {
                let (target, source) = moves.swap_remove(position);
                self.copy(target, source);
                continue;
            }
            // Only cycles are left, and setting one value aside opens one of them.
            let is_float = matches!(first_source, Location::Float(_));
            let aside = if is_float {
                Location::Float(FLOAT_TEMPORARY)
            } else {
                Location::General(TEMPORARY)
            };
            self.copy(aside, first_source);
            moves
                .iter_mut()
                .filter(|(_, source)| *source == first_source)
                .for_each(|it| it.1 = aside);
        }
    }

    pub(super) fn copy(&mut self, target: Location, source: Location) {
        use Location::*;
        let out = &mut self.out;
        match (target, source) {
            (General(target), General(source)) => out.copy(Bits64, target, source),
            (General(target), Spilled(offset)) => out.load(Bits64, target, STACK.at(offset)),
            (General(target), Constant(bits)) => out.constant(target, bits.cast_signed()),
            (General(target), Float(source)) => out.bits_of_float(target, source),
            (Float(target), Float(source)) => out.copy_float(target, source),
            (Float(target), Spilled(offset)) => out.load_float(Bits64, target, STACK.at(offset)),
            (Float(target), Constant(bits)) => out.float_constant(target, f64::from_bits(bits)),
            (Float(target), General(source)) => out.float_from_bits(target, source),
            (Spilled(offset), General(source)) => out.store(Bits64, STACK.at(offset), source),
            (Spilled(offset), Float(source)) => out.store_float(Bits64, STACK.at(offset), source),
            (Spilled(offset), Spilled(source)) => {
                out.store(Bits64, STACK.at(offset), STACK.at(source))
            }
            (Spilled(offset), Constant(bits)) => {
                out.store(Bits64, STACK.at(offset), bits.cast_signed())
            }
            (Constant(_), _) => unreachable!("a constant is not a place"),
        }
    }
}
