//! Loops.
//!
//! A loop is built on a guess of what its rounds change, and built again with a wider guess if that
//! proves wrong. An innermost loop that calls nothing has its first round built apart, so that what
//! is checked or loaded there, and never changes, is known throughout the others.

use super::merge::{Edge, Join};
use super::prelude::*;
use foldhash::HashMap;
use std::ops::Range;

const MAX_PEELED_OPERATIONS: usize = 400;
const MAX_PEELED_NODES: usize = 2500;
/// Any other slots that a loop carries go round in the frame.
const MAX_PHIS: usize = 20;
/// Wide enough for a sum of a few 32-bit integers, whether signed or not.
const WIDE_PHI: Bounds = Bounds(-(1 << 35), 1 << 35);

/// What is believed of a loop. It only ever widens, so building ends.
#[derive(Clone, Default, PartialEq)]
pub struct Guess {
    written: Regions,
    /// What comes round to the start, for each slot that the loop assigns.
    carried: HashMap<u32, Join>,
    is_unfit_to_peel: bool,
}

impl<'gc> Builder<'gc, '_> {
    pub(super) fn build_loop(&mut self, range: Range<usize>) {
        let start = range.start;
        self.fall_to(start);
        // Whatever comes in part-way runs the rest of that round in a copy of its own.
        if self.frame().pending.range(start + 1..range.end).next().is_some() {
            let from_above = self.take_edges(start);
            self.build_round(&range);
            self.frame_mut().pending.entry(start).or_default().extend(from_above);
        }
        let entries = self.take_edges(start);
        if self.merge(entries).is_err() {
            return;
        }
        self.loops_built += 1;
        let key = (self.frame().path, start);
        let mut guess = self.guesses.remove(&key).unwrap_or_default();
        let may_peel =
            range.len() <= MAX_PEELED_OPERATIONS && !self.frame().flow.has_loop_inside(&range);
        if may_peel && !guess.is_unfit_to_peel && self.folds && self.takes_pains() {
            self.peel(&range, &mut guess);
        }
        while self.is_reachable && !self.attempt(|this| this.try_loop(&range, &mut guess)) {}
        self.guesses.insert(key, guess);
    }

    fn build_round(&mut self, range: &Range<usize>) {
        self.build_range(range.clone(), Some(range.start));
        self.fall_to(range.end);
    }

    /// Builds one round, and gives the edges that go round again and what they have written.
    fn build_counted_round(&mut self, range: &Range<usize>) -> (Vec<Edge<'gc>>, Regions) {
        self.state.written.push(Regions::empty());
        self.loop_depth += 1;
        self.build_round(range);
        self.loop_depth -= 1;
        let edges = self.take_edges(range.start);
        let written = edges.iter().flat_map(|edge| &edge.state.written[self.loop_depth..]);
        let written = written.copied().collect();
        (edges, written)
    }

    /// Runs `build`, and undoes it unless it says that it has succeeded.
    fn attempt(&mut self, build: impl FnOnce(&mut Self) -> bool) -> bool {
        let (before, state, first) = (self.block, self.state.clone(), self.new_block());
        let (placed, inlined) = (self.graph.order.len(), self.graph.inlined.len());
        let budget = self.inlining_budget;
        self.end_block(End::Jump(first, 0));
        self.start_block(first);
        if build(self) || self.has_given_up() {
            return true;
        }
        let frame = self.frame_mut();
        frame.pending.values_mut().for_each(|edges| edges.retain(|edge| edge.block < first));
        frame.pending.retain(|_, edges| !edges.is_empty());
        frame.returns.retain(|edge| edge.block < first);
        self.graph.order.truncate(placed);
        self.graph.inlined.truncate(inlined);
        self.inlining_budget = budget;
        self.reopen(Edge { block: before, is_placed: true, state, value: None });
        false
    }

    fn peel(&mut self, range: &Range<usize>, guess: &mut Guess) {
        let (nodes, loops) = (self.graph.nodes.len(), self.loops_built);
        guess.is_unfit_to_peel = !self.attempt(|this| {
            let (edges, written) = this.build_counted_round(range);
            guess.written |= written;
            let is_fit = !written.contains(Regions::FRAMES)
                && this.loops_built == loops
                && this.graph.nodes.len() - nodes <= MAX_PEELED_NODES;
            if is_fit {
                // If nothing goes round again, there is no loop left to build.
                let _ = this.merge(edges);
            }
            is_fit
        });
    }

    /// The slots that the loop assigns and that carry a value from one round to the next, the most
    /// often assigned first.
    fn carried_slots(&self, range: &Range<usize>) -> Vec<u32> {
        let frame = self.frame();
        let mut slots = Vec::new();
        for operation in &frame.lowered.operations[range.clone()] {
            operation.for_each_write(|slot| slots.push(slot));
        }
        slots.sort_unstable();
        slots.retain(|&slot| frame.flow.live_before(range.start).contains(slot));
        let mut runs: Vec<_> = slots.chunk_by(|first, second| first == second).collect();
        runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
        runs.iter().map(|run| frame.base + run[0]).collect()
    }

    /// Says whether the guess has held. If not, it has been widened.
    fn try_loop(&mut self, range: &Range<usize>, guess: &mut Guess) -> bool {
        self.start_operation(range.start);
        let mut slots = self.carried_slots(range);
        let in_frame = slots.split_off(slots.len().min(MAX_PHIS));
        let mut stored = Vec::new();
        for &slot in &in_frame {
            let known = guess.carried.get(&slot).map_or(Types::empty(), |join| join.types);
            stored.push((slot, self.put_away(slot) | known));
            self.put_slot(slot, Slot::Stored(stored[stored.len() - 1].1));
        }
        let Ok(phis) = self.enter_loop(&slots, guess) else { return true };
        let (header, records) = (self.block, self.state.records);
        let (edges, written) = self.build_counted_round(range);

        let mut has_held = guess.written.contains(written);
        guess.written |= written;
        for (position, edge) in (1..).zip(edges) {
            self.reopen(edge);
            self.set_records(records);
            self.make_all();
            for &(slot, assumed) in &stored {
                let types = self.put_away(slot) | assumed;
                guess.carried.insert(slot, Join { form: Form::Boxed, types, bounds: Bounds::INT });
                has_held &= types == assumed;
            }
            for (&slot, &phi) in slots.iter().zip(&phis) {
                let node = self.read_slot(slot);
                let Node { form, types, bounds, .. } = self.graph[phi];
                let (held, arriving) = (Join { form, types, bounds }, self.loop_join(node));
                if node != phi {
                    let known = guess.carried.get(&slot).copied();
                    let carried = known.map_or(arriving, |known| widened(known.union(arriving)));
                    guess.carried.insert(slot, carried);
                    let could_unbox = known.is_none() && form == Form::Boxed && is_numeric(carried);
                    has_held &= widened(held.union(arriving)) == held && !could_unbox;
                }
                if has_held {
                    let input = self.converted(node, form);
                    self.graph[phi].inputs.push(input);
                }
            }
            self.end_block(End::Jump(header, position));
            self.graph[header].loop_end = self.graph.order.last().copied();
        }
        has_held
    }

    fn loop_join(&self, node: NodeId) -> Join {
        let join = self.join_of(node);
        widened(join.union(join))
    }

    /// Starts the loop's first block, knowing only what no round changes. Gives a phi for each slot.
    fn enter_loop(&mut self, slots: &[u32], guess: &Guess) -> Built<Vec<NodeId>> {
        self.make_all();
        let mut entering = Vec::new();
        for &slot in slots {
            let (node, carried) = (self.read_slot(slot), guess.carried.get(&slot).copied());
            // What arrives unknown is probably what the loop itself makes.
            let is_unknown =
                self.types(node).contains(Types::NUMBER) && self.form(node) == Form::Boxed;
            if let Some(carried) =
                carried.filter(|&it| is_unknown && is_numeric(it) && self.trusts())
            {
                self.expect(
                    node,
                    if carried.form == Form::Int { Types::INT } else { Types::NUMBER },
                )?;
            }
            let join = self.loop_join(node);
            let join = carried.map_or(join, |carried| widened(join.union(carried)));
            entering.push((join, self.converted(node, join.form)));
        }
        if guess.written.contains(Regions::FRAMES) {
            slots.iter().for_each(|&slot| self.put_slot(slot, Slot::UNKNOWN));
            self.write_frames();
            self.forget_all();
        }
        self.state.overwrite(guess.written);

        let header = self.new_block();
        self.end_block(End::Jump(header, 0));
        self.start_block(header);
        let mut phis = Vec::new();
        for (&slot, (join, input)) in slots.iter().zip(entering) {
            let phi = self.new_phi(header, join, &[input]);
            self.put_slot(slot, Slot::Dirty(phi));
            phis.push(phi);
        }
        Ok(phis)
    }
}

fn is_numeric(join: Join) -> bool {
    matches!(join.form, Form::Int | Form::Wide | Form::Float)
}

/// Rounds a join up to one of a few, so that a loop is not built again for each small step.
fn widened(join: Join) -> Join {
    match join.form {
        Form::Wide if join.bounds.is_within(WIDE_PHI) => Join { bounds: WIDE_PHI, ..join },
        Form::Wide => Join { form: Form::Float, bounds: Bounds::INT, ..join },
        Form::Boxed if join.types.intersects(Types::OBJECT) => {
            Join { types: join.types | Types::OBJECT, bounds: Bounds::INT, ..join }
        }
        _ => Join { bounds: Bounds::INT, ..join },
    }
}
