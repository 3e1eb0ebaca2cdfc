//! Calls: finding out what is called, and calling a closure that is not inlined.

use super::prelude::*;
use crate::heap::{BoundData, Leaf};
use crate::vm::frame::{FIRST_LOCAL_SLOT, THIS_SLOT};

/// A call through more bound functions and uses of `call` than this is left to the VM.
const MAX_FORWARDS: usize = 4;
const MAX_TOLD_APART: usize = 4;

#[derive(Clone)]
pub struct Invocation {
    /// The slot for the callee. Nothing from there up is in use.
    pub window: u32,
    pub callee: NodeId,
    pub this: NodeId,
    pub arguments: Inputs,
    pub finish: Finish,
    pub new_target: Option<NodeId>,
}

/// What an operation has called so far.
#[derive(Clone, Copy)]
pub enum Expected<'gc> {
    /// Closures of one function.
    Code(Code<'gc>),
    Closures,
    /// One leaf, and then the closures that it has passed the call on to, if they had one function.
    Leaf(Leaf, Option<Code<'gc>>),
    Anything,
}

/// Whether the VM ever does a call of this leaf without calling the builtin.
fn forwards_or_runs(leaf: Leaf) -> bool {
    matches!(leaf, Leaf::FunctionCall | Leaf::FunctionApply)
        || crate::vm::handlers::leaf::effect(leaf).is_some()
}

impl<'gc> Builder<'gc, '_> {
    fn expected_callee(&self) -> Expected<'gc> {
        let operation = self.operation();
        let code = operation.code().filter(|_| !self.has_met(Feedback::SEVERAL));
        match operation.opcode.get() {
            _ if !self.trusts() => Expected::Anything,
            Opcode::CallNative => Expected::Leaf(Leaf::from_number(operation.detail.get()), code),
            _ if self.has_met(Feedback::OTHER) => Expected::Anything,
            _ => code.map_or(Expected::Closures, Expected::Code),
        }
    }

    pub(super) fn call(&mut self) -> Built<NodeId> {
        let operation = self.operation();
        if !self.has_met(Feedback::VISITED) {
            return self.leave(Reason::Unreached);
        }
        let callee = self.first();
        if let Some(built) = self.object_of(callee).and_then(|it| self.callback_loop(it)) {
            return built;
        }
        let builtin = self.object_of(callee).and_then(ObjectRef::native);
        if builtin.is_some_and(|it| it.short_cut.is_none() && !forwards_or_runs(it.leaf)) {
            let kind = Kind::CallBuiltin(self.frame().position(self.frame().index));
            return Ok(self.call_out(kind, Form::Boxed, Types::VALUE));
        }
        let this = if operation.form.is_flagged() {
            self.undefined()
        } else {
            self.get(operation.first + THIS_SLOT)
        };
        let arguments = self.window_arguments();
        let call = self.invocation(operation.first, this, arguments);
        self.invoke(call, self.expected_callee())
    }

    pub(super) fn window_arguments(&mut self) -> Inputs {
        let operation = self.operation();
        (0..operation.second.get())
            .map(|index| self.get(operation.first + FIRST_LOCAL_SLOT + index))
            .collect()
    }

    /// A plain call of what is in a slot of this frame.
    pub(super) fn invocation(&mut self, slot: u32, this: NodeId, arguments: Inputs) -> Invocation {
        let (window, callee) = (self.frame().base + slot, self.get(slot));
        Invocation { window, callee, this, arguments, finish: Finish::empty(), new_target: None }
    }

    /// The elements of a virtual array, if they have no holes.
    pub(super) fn known_list(&self, array: NodeId) -> Option<Inputs> {
        self.virtual_elements(array)
            .filter(|list| list.iter().all(|&it| !self.types(it).contains(Types::HOLE)))
    }

    /// `f(...list)` and `f.apply(x, arguments)`.
    pub(super) fn call_with_list(&mut self) -> Built<NodeId> {
        let (operation, first) = (self.operation(), self.operation().first);
        let is_spread = operation.opcode.get() == Opcode::CallSpread;
        let last = self.get(first + 2);
        let arguments = if is_spread { self.known_list(last) } else { self.known_arguments() };
        let Some(arguments) = arguments.filter(|_| !operation.form.is_flagged() && self.trusts())
        else {
            return self.routine();
        };
        let call = if is_spread {
            let this = self.get(first + THIS_SLOT);
            self.invocation(first, this, arguments)
        } else {
            let apply = self.first();
            self.expect_leaf(apply, Leaf::FunctionApply)?;
            self.expect_no_arguments_object(operation.second.get())?;
            self.invocation(first + 1, last, arguments)
        };
        self.invoke(call, Expected::Anything)
    }

    /// Makes this operation's call. No slot has been changed, so its routine can still do it instead.
    pub(super) fn invoke(
        &mut self,
        mut call: Invocation,
        mut expected: Expected<'gc>,
    ) -> Built<NodeId> {
        for _ in 0..MAX_FORWARDS {
            let known = self.object_of(call.callee);
            if let Some(bound) = known.and_then(ObjectRef::payload::<BoundData<'gc>>) {
                (call.callee, call.this) =
                    (self.constant(bound.target.into()), self.constant(bound.this));
                let leading: Inputs =
                    bound.arguments.iter().map(|&argument| self.constant(argument)).collect();
                call.arguments.insert_from_slice(0, &leading);
                expected = Expected::Anything;
                continue;
            }
            let (leaf, next) = match (known, expected) {
                (Some(known), Expected::Leaf(_, next)) => (known.leaf(), next),
                (Some(known), _) => (known.leaf(), None),
                (None, Expected::Leaf(leaf, next)) => (leaf, next),
                (None, _) => (Leaf::None, None),
            };
            let forwarded = match (leaf, call.arguments.as_slice()) {
                (Leaf::None | Leaf::Opener | Leaf::ArrayValues, _)
                    if known
                        .and_then(ObjectRef::native)
                        .is_some_and(|it| it.short_cut.is_some()) =>
                {
                    let undefined = self.undefined();
                    let [first, second, third] =
                        [0, 1, 2].map(|at| call.arguments.get(at).copied().unwrap_or(undefined));
                    let result = self.helper(
                        &helpers::SHORT_CUT,
                        &[call.callee, call.this, first, second, third],
                    );
                    return self.or_routine(result);
                }
                (Leaf::None, _) if known.is_some_and(|known| known.closure().is_none()) => break,
                (Leaf::None, _) => return self.invoke_closure(call, expected),
                (Leaf::FunctionCall, [_, rest @ ..]) => Some(rest.into()),
                (Leaf::FunctionApply, &[_, list]) => self.known_list(list),
                _ => return self.call_leaf(leaf, call),
            };
            let Some(arguments) = forwarded else { break };
            self.expect_leaf(call.callee, leaf)?;
            let (window, callee, this) = (call.window + 1, call.this, call.arguments[0]);
            call = Invocation { window, callee, this, arguments, ..call };
            expected = next.map_or(Expected::Anything, Expected::Code);
        }
        self.routine()
    }

    /// The function of a node that is known to be a closure of just one.
    pub(super) fn known_code(&self, callee: NodeId) -> Option<Code<'gc>> {
        let layout = match self.graph[self.latest(callee)].kind {
            Kind::Allocate(layout) => Some(self.graph.layouts[layout as usize]),
            _ => self.state.virtual_of(self.latest(callee)).map(|contents| contents.layout),
        };
        match layout {
            Some(Layout::Closure(code)) => Some(code),
            _ => Some(self.object_of(callee)?.closure()?.code),
        }
    }

    /// The only `Call` in a builtin's loop is that of its callback.
    fn known_callback(&self) -> Option<Code<'gc>> {
        self.frame().callback.filter(|_| self.operation().opcode.get() == Opcode::Call)
    }

    pub(super) fn expect_code(&mut self, callee: NodeId, code: Code<'gc>) -> Built<()> {
        self.expect(callee, Types::OBJECT)?;
        let (callee, code) = (self.expect_boxed(callee, Types::CLOSURE)?, self.code_constant(code));
        self.guard(self.holds(fields::CODE, callee, Condition::Equal, code))
    }

    fn invoke_closure(&mut self, call: Invocation, expected: Expected<'gc>) -> Built<NodeId> {
        if let Some(code) = self.known_code(call.callee).or_else(|| self.known_callback()) {
            return self.enter(call, code);
        } else if let Some((methods, is_sure)) = self.constant_choices(call.callee) {
            return self.invoke_each(call, &methods, is_sure);
        }
        self.invoke_unknown(call, expected)
    }

    fn invoke_unknown(&mut self, call: Invocation, expected: Expected<'gc>) -> Built<NodeId> {
        match expected {
            Expected::Code(code) => {
                self.expect_code(call.callee, code)?;
                self.enter(call, code)
            }
            Expected::Closures => {
                self.expect(call.callee, Types::OBJECT)?;
                self.expect(call.callee, Types::CLOSURE)?;
                self.call_closure(call, None)
            }
            Expected::Leaf(..) => self.routine(),
            Expected::Anything => {
                let is_closure = self.is(call.callee, Types::CLOSURE);
                self.alternatives(|this, ends| {
                    this.case(ends, is_closure, |this| this.call_closure(call, None))?;
                    this.routine()
                })
            }
        }
    }

    /// The closures that a callee is probably one of, as a method of a few classes is, and whether it
    /// surely is.
    fn constant_choices(&self, callee: NodeId) -> Option<(Inputs, bool)> {
        let Node { kind, inputs, .. } = &self.graph[callee];
        let is_closure =
            |input: &NodeId| self.object_of(*input).is_some_and(|it| it.closure().is_some());
        let closures: Inputs = inputs.iter().copied().filter(is_closure).collect();
        // The phi of a loop that is still being built has one input, and so is not among these.
        let is_choice =
            *kind == Kind::Phi && inputs.len() > 1 && closures.len() + 1 >= inputs.len();
        let is_sure = closures.len() == inputs.len();
        (is_choice && closures.len() <= MAX_TOLD_APART).then_some((closures, is_sure))
    }

    fn invoke_each(
        &mut self,
        call: Invocation,
        methods: &[NodeId],
        is_sure: bool,
    ) -> Built<NodeId> {
        self.alternatives(|this, ends| {
            for (position, &callee) in methods.iter().enumerate() {
                let is_last = position + 1 == methods.len() && is_sure;
                let is_it =
                    if is_last { Check::Known(true) } else { this.is_same(call.callee, callee) };
                let call = Invocation { callee, ..call.clone() };
                this.case(ends, is_it, |this| this.invoke_closure(call, Expected::Anything))?;
            }
            // The graph has no call here until one has been needed.
            if this.trusts() {
                return this.leave(Reason::Guard);
            }
            this.rarely();
            this.invoke_unknown(call, Expected::Anything)
        })
    }

    /// Calls a closure that is known to be of this function.
    pub(super) fn enter(&mut self, call: Invocation, code: Code<'gc>) -> Built<NodeId> {
        match self.worth_inlining(code, &call) {
            Some(lowered) => self.inline(call, code, lowered, None),
            None => self.call_closure(call, Some(code)),
        }
    }

    /// Puts the callee, `this` and the arguments in their slots, and forgets what the call outdates.
    pub(super) fn fill_window(&mut self, call: &Invocation) -> Call {
        let frame = self.frame();
        let (flow, lowered, index, base) =
            (frame.flow.clone(), frame.lowered, frame.index, frame.base);
        let (caller, count) = (frame.position(index), call.arguments.len() as u32);
        for (slot, &node) in
            (call.window..).zip([call.callee, call.this].iter().chain(&call.arguments))
        {
            self.write_slot(slot, node);
        }
        let window = call.window..call.window + FIRST_LOCAL_SLOT + count;
        self.prune(|slot| {
            window.contains(&(base + slot))
                || (base + slot < call.window && flow.outlasts(lowered, index, slot))
        });
        Call { caller, window: call.window, count, finish: call.finish }
    }

    /// Calls what is known to be a closure.
    pub(super) fn call_closure(
        &mut self,
        call: Invocation,
        code: Option<Code<'gc>>,
    ) -> Built<NodeId> {
        let code = match code {
            Some(code) => self.code_constant(code),
            None => {
                let callee = self.boxed(call.callee);
                self.load_address(fields::CODE, callee, Form::Address)
            }
        };
        let inputs: Inputs =
            [code].into_iter().chain(call.new_target.map(|it| self.boxed(it))).collect();
        let made = self.fill_window(&call);
        self.write_frames();
        let mut result = self.append(Kind::Call(made), &inputs, Form::Boxed, Types::VALUE);
        self.forget_all();
        if call.finish.contains(Finish::CONSTRUCT) {
            let this = self.read_slot(call.window + THIS_SLOT);
            result = self.object_or(result, this);
        }
        self.state.slots.truncate(call.window as usize);
        Ok(result)
    }
}
