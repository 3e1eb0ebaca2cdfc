//! Chooses the code for each kind of node.

use super::prelude::*;

impl Emitter<'_, '_> {
    pub(super) fn emit_node(&mut self, node: NodeId) {
        let inputs = self.graph[node].inputs.as_slice();
        match self.graph[node].kind {
            Kind::Constant(_) | Kind::Phi | Kind::Virtual => unreachable!("no block lists these"),
            Kind::Frame => {
                let result = self.result(node);
                self.out.copy(Bits64, result, SLOTS);
            }
            Kind::LoadSlot(number) => {
                let result = self.result(node);
                let size = if self.graph[node].form == Form::Int { Bits32 } else { Bits64 };
                self.out.load(size, result, slot(number));
            }
            Kind::StoreSlot(number) => {
                let value = self.input(inputs[0]);
                self.out.store(Bits64, slot(number), value);
            }
            Kind::Load(access) => self.load_from(node, access),
            Kind::Store(access) => self.store_to(node, access),
            Kind::Barrier(holder, access) => self.barrier(node, holder, access),

            Kind::Integer(operator, size) => self.integer(node, operator, size),
            Kind::Checked(operator) => self.checked(node, operator),
            Kind::Remainder(size) => self.remainder(node, size),
            Kind::LeadingZeros => {
                let (source, result) = self.unary(node);
                self.out.count_leading_zeros(result, source);
            }
            Kind::Float(operator) => {
                let (left, right) =
                    (self.float_register(inputs[0]), self.float_register(inputs[1]));
                self.release_inputs(node);
                let result = self.float_result(node);
                self.out.operate_float(operator, result, left, right);
            }
            Kind::FloatFunction(function) => {
                let (source, result) = self.float_unary(node);
                self.out.apply(function, result, source);
            }

            Kind::Box => self.box_value(node),
            Kind::Unbox => self.unbox(node),
            Kind::Widen => {
                let (source, result) = self.unary(node);
                self.out.extend_sign(result, source);
            }
            Kind::Narrow => {
                let (source, result) = self.unary(node);
                self.out.copy(Bits32, result, source);
            }
            Kind::ToFloat => {
                let (source, result) = (self.register(inputs[0]), self.float_result(node));
                let size = if self.graph[inputs[0]].form == Form::Wide { Bits64 } else { Bits32 };
                self.out.float_from_integer(size, result, source);
            }
            Kind::ExactInt(allows_minus_zero) => self.exact_int(node, allows_minus_zero),
            Kind::Truncate => self.truncate(node),
            Kind::Purify => {
                let (source, result) = self.float_unary(node);
                let (away, back) =
                    self.detour(move |this| this.out.float_constant(result, f64::NAN));
                self.out.copy_float(result, source);
                self.out.branch_on_nan(result, away);
                self.out.bind(back);
            }

            Kind::Test(test, wanted) => self.test_value(node, test, wanted),
            Kind::Guard(test, wanted) => {
                let operands = self.test_operands(test, inputs);
                let exit = self.exit_label(node);
                self.branch_on(test, operands, !wanted, exit);
            }
            Kind::Choose(test) => self.choose(node, test),

            Kind::Allocate(layout) => self.allocate(node, self.graph.layouts[layout as usize]),
            Kind::StringUnit => self.string_unit(node),
            Kind::UnitString => self.unit_string(node),
            Kind::Lookup => self.look_up(node),
            Kind::Inherits => self.inherits(node),
            Kind::Helper(helper) => self.call_helper(node, helper),

            Kind::PushRecord(call) => self.push_inlined_record(node, call),
            Kind::PopRecords(count) => {
                self.out.add_to_memory(Bits64, CURRENT_RECORD, -RECORD_SIZE * count as i32)
            }
            Kind::Call(call) => self.call(node, call),
            Kind::Routine { at, address, may_jump_to, .. } => {
                self.routine(node, at, address, may_jump_to)
            }
            Kind::CallBuiltin(at) => self.call_builtin(node, at),
            Kind::Poll => self.poll(node),
        }
    }

    /// The registers of a node's one input and of its result, which may be the same.
    pub(super) fn unary(&mut self, node: NodeId) -> (Register, Register) {
        let source = self.register(self.graph[node].inputs[0]);
        self.release_inputs(node);
        (source, self.result(node))
    }

    fn float_unary(&mut self, node: NodeId) -> (FloatRegister, FloatRegister) {
        let source = self.float_register(self.graph[node].inputs[0]);
        self.release_inputs(node);
        (source, self.float_result(node))
    }
}
