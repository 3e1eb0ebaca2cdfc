//! Jumps, returns, and handing one operation to the VM.

use super::prelude::*;
use crate::bytecode::Instruction;
use crate::native::helpers::routines;
use crate::vm::frame::{FIRST_LOCAL_SLOT, Routine, THIS_SLOT};

impl<'gc> Builder<'gc, '_> {
    /// Where this operation, which has one jump, jumps to.
    pub(super) fn destination(&self) -> usize {
        let frame = self.frame();
        frame.lowered.destinations(frame.index).next().expect("the operation jumps")
    }

    pub(super) fn jump(&mut self, to: usize) {
        if to <= self.frame().index {
            self.poll_at(to);
        }
        self.fall_to(to);
    }

    /// Counts toward the next poll, on the way to the operation at `index`.
    pub(super) fn poll_at(&mut self, index: usize) {
        let exit = self.exit_to(index, Reason::Handover);
        let poll = self.effect(Kind::Poll, &[]);
        self.graph[poll].exit = Some(exit);
    }

    /// Takes this operation's jump if the check holds.
    pub(super) fn branch(&mut self, check: Check) {
        let to = self.destination();
        let [taken, passed] = self.split(check);
        match taken {
            Some(edge) if to <= self.frame().index => {
                self.reopen(edge);
                self.jump(to);
            }
            Some(edge) => self.send(edge, to),
            None => {}
        }
        let _ = self.merge(passed.into_iter().collect());
    }

    /// Leaves an edge waiting for a later operation, without placing its block yet.
    fn send(&mut self, mut edge: super::Edge<'gc>, to: usize) {
        std::mem::swap(&mut self.state, &mut edge.state);
        self.prune_before(to);
        std::mem::swap(&mut self.state, &mut edge.state);
        self.frame_mut().pending.entry(to).or_default().push(edge);
    }

    pub(super) fn switch(&mut self) -> Built<()> {
        let (mut value, first_case) = (self.first(), self.operation().target.get().cast_signed());
        if !self.trusts() {
            // Anything but an int32 becomes one that is just before the first case.
            let none = self.int_constant(first_case.wrapping_sub(1));
            value = self.helper(&helpers::SWITCH_CASE, &[value, none]);
        }
        let (value, first_case) = (self.index(value, false)?, self.int_constant(first_case));
        let index = self.integer(Operator::Subtract, value, first_case);
        let cases: Vec<usize> = self.frame().lowered.destinations(self.frame().index).collect();
        if let Some(known) = self.graph.constant_bits(index) {
            self.jump(cases[(known as usize).min(cases.len() - 1)]);
            return Ok(());
        }
        let mut edges = std::collections::BTreeMap::new();
        let targets =
            cases.iter().map(|&to| edges.entry(to).or_insert_with(|| self.fork()).block).collect();
        self.end_block(End::Switch { index, targets });
        for (to, edge) in edges {
            if to <= self.frame().index {
                self.reopen(edge);
                self.jump(to);
            } else {
                self.send(edge, to);
            }
        }
        Ok(())
    }

    pub(super) fn return_value(&mut self) -> Built<()> {
        let result = match self.operation().opcode.get() {
            Opcode::ReturnUndefined => self.undefined(),
            Opcode::ReturnDerived => self.derived_result()?,
            _ => self.first(),
        };
        self.return_node(result);
        Ok(())
    }

    fn derived_result(&mut self) -> Built<NodeId> {
        let value = self.first();
        if self.types(value) != Types::UNDEFINED {
            return self.expect(value, Types::OBJECT).map(|()| value);
        }
        let this = self.binding(self.operation().second.get())?;
        self.expect(this, Types::OBJECT).map(|()| this)
    }

    /// What a slot holds, looking through a cell.
    fn binding(&mut self, slot: u32) -> Built<NodeId> {
        let held = self.get(slot);
        let is_cell = self.is(held, Types::CELL);
        self.alternatives(|this, ends| {
            this.case(ends, is_cell, |this| this.read_cell(held))?;
            Ok(held)
        })
    }

    pub(super) fn return_node(&mut self, mut result: NodeId) {
        let Some(call) = self.frame().call else {
            let boxed = self.boxed(result);
            return self.end_block(End::Return(boxed));
        };
        if call.finish.contains(Finish::CONSTRUCT) {
            let this = self.get(THIS_SLOT);
            result = self.object_or(result, this);
        }
        self.state.slots.truncate(call.window as usize);
        self.set_records(self.state.records.min(self.frames.len() as u32 - 2));
        let edge = self.depart(Some(result));
        self.frame_mut().returns.push(edge);
    }

    /// What `new` gives, if its constructor returns `result`.
    pub(super) fn object_or(&mut self, result: NodeId, this: NodeId) -> NodeId {
        match self.is(result, Types::OBJECT) {
            Check::Known(is_object) => {
                if is_object {
                    result
                } else {
                    this
                }
            }
            is_object => {
                let (result, this) = (self.boxed(result), self.boxed(this));
                let chosen = self.choose(is_object, result, this);
                self.graph[chosen].types = Types::OBJECT;
                chosen
            }
        }
    }

    /// Has the VM do all of this operation. Gives its result, or any node if it has none.
    pub(super) fn routine(&mut self) -> Built<NodeId> {
        self.call_routine(self.general_routine(), None);
        Ok(match self.operation().result_slot() {
            Some(slot) => self.result_in(slot),
            None => self.undefined(),
        })
    }

    pub(super) fn general_routine(&self) -> Routine {
        self.operation().opcode.get().routine().unwrap_or(routines::INTERPRET_ONE)
    }

    pub(super) fn result_in(&mut self, slot: u32) -> NodeId {
        self.put_slot(self.frame().base + slot, Slot::UNKNOWN);
        self.get(slot)
    }

    /// Calls a routine that leaves its result in the frame's scratch slot.
    pub(super) fn routine_into_scratch(&mut self, routine: Routine) -> NodeId {
        self.call_routine(routine, None);
        self.result_in(self.frame().lowered.scratch_slot())
    }

    /// Gives whether it has jumped.
    pub(super) fn call_routine(&mut self, routine: Routine, may_jump_to: Option<usize>) -> NodeId {
        let frame = self.frame();
        let kind = Kind::Routine {
            at: frame.position(frame.index),
            opcode: self.operation().opcode.get(),
            address: routine as *const (),
            may_jump_to: may_jump_to.map(|to| frame.position(to).operation),
        };
        let form = if may_jump_to.is_some() { Form::Boolean } else { Form::Nothing };
        self.call_out(kind, form, Types::BOOLEAN)
    }

    /// Adds a node that does this operation from the frames, as the interpreter would.
    pub(super) fn call_out(&mut self, kind: Kind, form: Form, types: Types) -> NodeId {
        let frame = self.frame();
        let (index, base, flow, lowered) =
            (frame.index, frame.base, frame.flow.clone(), frame.lowered);
        self.prune_before(index);
        self.write_frames();
        let outcome = self.append(kind, &[], form, types);
        self.forget_all();
        // It may have used any slot that nothing will read.
        let successors: smallvec::SmallVec<[usize; 2]> =
            lowered.destinations(index).chain([index + 1]).collect();
        self.prune(|slot| successors.iter().any(|&next| flow.live_before(next).contains(slot)));
        self.operation().for_each_write(|slot| self.put_slot(base + slot, Slot::UNKNOWN));
        outcome
    }

    /// Goes on with a result unless it is a hole, in which case nothing has been done.
    pub(super) fn or_routine(&mut self, result: NodeId) -> Built<NodeId> {
        let is_hole = self.is(result, Types::HOLE);
        self.unless(!is_hole, |_| Ok(result))
    }

    /// `usual` if the check holds. Otherwise the VM does the operation: from here, if that has been
    /// needed before, and else after an exit, which keeps a call out of the graph.
    pub(super) fn unless(
        &mut self,
        check: Check,
        usual: impl FnOnce(&mut Self) -> Built<NodeId>,
    ) -> Built<NodeId> {
        if self.has_met(Feedback::CALLED) || !self.trusts() {
            return self.usually(check, usual, Self::routine);
        }
        self.guard(check)?;
        usual(self)
    }

    pub(super) fn perform(&mut self) -> Built<NodeId> {
        let operation = self.operation();
        match self.frame().lowered.performed(operation) {
            _ if !self.has_met(Feedback::CALLED) => self.leave(Reason::Unreached),
            Instruction::ThrowError { .. } => self.leave(Reason::Handover),
            Instruction::CheckUnbound { local } => {
                let this = self.binding(FIRST_LOCAL_SLOT + local.0)?;
                self.expect(this, Types::HOLE).map(|()| this)
            }
            Instruction::CheckIteratorResult => {
                let result = self.first();
                self.expect(result, Types::OBJECT).map(|()| result)
            }
            Instruction::MakeRegexp { literal }
                if let Some(model) =
                    self.frame().lowered.constants[usize::from(literal)].get().as_object() =>
            {
                let model = self.constant(model.into());
                let copy = self.helper(&helpers::COPY_STATEFUL, &[model]);
                self.narrow_types(copy, Types::OTHER_OBJECT);
                Ok(copy)
            }
            Instruction::PushTemplate { template }
                if let Some(strings) =
                    self.frame().lowered.constants[usize::from(template)].get().as_object() =>
            {
                Ok(self.constant(strings.into()))
            }
            Instruction::Exponentiate if self.trusts() => {
                let (base, exponent) = (self.first(), self.get(operation.first + 1));
                self.power(base, exponent)
            }
            _ => self.routine(),
        }
    }

    pub(super) fn check_value(&mut self) -> Built<NodeId> {
        let value = self.first();
        let is_nullish = self.is(value, Types::NULLISH);
        self.guard(!is_nullish)?;
        if self.operation().second.get() != 0 {
            return Ok(value);
        }
        let is_object = self.is(value, Types::OBJECT);
        self.unless(!is_object, |_| Ok(value))
    }
}
