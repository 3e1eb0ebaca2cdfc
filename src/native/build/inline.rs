//! Building a callee's operations in its caller's graph.
//!
//! An inlined frame has the slots that the interpreter would give it. It gets a record only when a
//! call or an exit needs one.

use super::call::Invocation;
use super::prelude::*;
use crate::bytecode::FunctionFlags;
use crate::vm::frame::FIRST_LOCAL_SLOT;
use crate::vm::lowered::Lowered;

/// How many operations may be inlined in all.
pub const BUDGET: usize = 600;
const MAX_OPERATIONS: usize = 200;
/// The cost of calling a function is soon lost among the rounds of a loop in it.
const MAX_WITH_LOOPS: usize = 50;
/// A function this short takes about as much code to call as to inline.
const TINY: usize = 12;
const MAX_DEPTH: usize = 8;
const MAX_ARGUMENTS: usize = 16;
/// A call that has been made less often than this is not worth growing the code for.
const MIN_CALLS: u8 = 100;

impl<'gc> Builder<'gc, '_> {
    pub(super) fn worth_inlining(
        &mut self,
        code: Code<'gc>,
        call: &Invocation,
    ) -> Option<&'gc Lowered<'gc>> {
        let lowered = Lowered::of(code).filter(|lowered| !lowered.is_traced)?;
        let (size, operation) = (lowered.operations.len(), self.operation());
        let recursion = self.frames.iter().filter(|frame| frame.code == code).count();
        let is_possible = size <= MAX_OPERATIONS
            && self.frames.len() <= MAX_DEPTH
            && (recursion == 0 || (recursion == 1 && size <= 3 * TINY))
            && !self.state.is_cold
            && call.arguments.len() <= MAX_ARGUMENTS
            && !code.function.can_suspend();
        is_possible.then_some(())?;
        if size <= TINY
            && self.graph.nodes.len() < 18 * BUDGET
            && (self.effort == Effort::Thorough || self.frames.len() <= 2)
        {
            return Some(lowered);
        }
        let is_frequent = operation.opcode.get() != Opcode::Call
            || operation.detail.get() >= MIN_CALLS
            || self.tier.is_eager();
        let mut operands =
            [call.callee, call.this].into_iter().chain(call.arguments.iter().copied());
        let spares_allocation = operands.any(|operand| self.form(operand) == Form::Virtual);
        let repays = is_frequent
            && size <= self.inlining_budget
            && (size <= MAX_WITH_LOOPS || spares_allocation || !lowered.has_loops());
        (repays && self.takes_pains()).then_some(lowered)
    }

    /// Whether a builtin's loop may be inlined here, with a callback inside it.
    pub(super) fn has_room_for_loop(&self) -> bool {
        !self.state.is_cold
            && self.frames.len() < MAX_DEPTH
            && self.inlining_budget > MAX_WITH_LOOPS
    }

    /// Whether to do something that costs compiling time. If not, the graph notes that it could be better.
    pub(super) fn takes_pains(&mut self) -> bool {
        self.graph.could_be_better |= self.effort == Effort::Quick;
        self.effort == Effort::Thorough
    }

    pub(super) fn inline(
        &mut self,
        invocation: Invocation,
        code: Code<'gc>,
        lowered: &'gc Lowered<'gc>,
        callback: Option<Code<'gc>>,
    ) -> Built<NodeId> {
        self.inlining_budget = self.inlining_budget.saturating_sub(lowered.operations.len());
        let call = self.fill_window(&invocation);
        let passed = FIRST_LOCAL_SLOT + call.count;
        let is_variadic = code.function.flags.contains(FunctionFlags::VARIADIC);
        let base = if is_variadic { call.window + passed } else { call.window };
        for slot in 0..FIRST_LOCAL_SLOT + code.function.parameter_count {
            let value =
                if slot < passed { self.read_slot(call.window + slot) } else { self.undefined() };
            self.write_slot(base + slot, value);
        }
        // Whatever an extra argument has left there is not worth keeping.
        self.put_slot(base + lowered.hidden_slot(), Slot::UNKNOWN);
        if let Some(new_target) = invocation.new_target {
            self.write_slot(base + lowered.hidden_slot(), new_target);
        }

        self.push_frame(code, lowered, base, Some(call));
        self.frame_mut().callback = callback;
        if self.machine.is_metered.get() {
            self.poll_at(0);
        }
        self.build_range(0..lowered.operations.len(), None);
        let callee = self.frames.pop().expect("it was just pushed");
        self.graph.inlined.push(code);
        Ok(self.merge(callee.returns)?.expect("each return has a value"))
    }
}
