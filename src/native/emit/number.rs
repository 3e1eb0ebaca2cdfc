//! Integer arithmetic, and putting numbers in boxes and taking them out.

use super::prelude::*;

impl Emitter<'_, '_> {
    fn binary(&mut self, node: NodeId) -> (Register, Input, Register) {
        let inputs = &self.graph[node].inputs;
        let (left, right) = (self.register(inputs[0]), self.input(inputs[1]));
        self.release_inputs(node);
        (left, right, self.result(node))
    }

    pub(super) fn integer(&mut self, node: NodeId, operator: Operator, size: Size) {
        let (left, right, result) = self.binary(node);
        self.out.operate(operator, size, result, left, right);
    }

    pub(super) fn checked(&mut self, node: NodeId, operator: Operator) {
        let (left, right, result) = self.binary(node);
        let exit = self.exit_label(node);
        self.out.operate_checked(operator, result, left, right, exit);
    }

    pub(super) fn remainder(&mut self, node: NodeId, size: Size) {
        let inputs = &self.graph[node].inputs;
        let left = self.register(inputs[0]);
        // Any other constant is behind a guard that always fails.
        let is_positive_int = |bits: &u64| size == Bits32 && (1..1 << 31).contains(bits);
        let Some(divisor) = self.graph.constant_bits(inputs[1]).filter(is_positive_int) else {
            let right = self.register(inputs[1]);
            self.release_inputs(node);
            let result = self.result(node);
            return self.out.remainder(size, result, left, right);
        };
        // With a dividend under 2³¹, this reciprocal is close enough for the quotient to be exact.
        let shift = 31 + divisor.next_power_of_two().ilog2();
        let reciprocal = (1u64 << shift).div_ceil(divisor);
        self.release_inputs(node);
        let result = self.result(node);
        self.out.operate(Operator::Multiply, Bits64, TEMPORARY, left, reciprocal.cast_signed());
        self.out.operate(
            Operator::ShiftRightUnsigned,
            Bits64,
            TEMPORARY,
            TEMPORARY,
            i64::from(shift),
        );
        self.out.operate(Operator::Multiply, Bits32, TEMPORARY, TEMPORARY, divisor.cast_signed());
        self.out.operate(Operator::Subtract, Bits32, result, left, TEMPORARY);
    }

    fn box_int(&mut self, result: Register, source: Register) {
        self.out.operate(Operator::Add, Bits64, result, source, NUMBER);
    }

    fn box_double(&mut self, result: Register, source: FloatRegister) {
        self.out.bits_of_float(result, source);
        self.out.operate(Operator::Subtract, Bits64, result, result, NUMBER);
    }

    pub(super) fn box_value(&mut self, node: NodeId) {
        let input = self.graph[node].inputs[0];
        if self.graph[input].form == Form::Float {
            return self.box_float(node, input);
        }
        let (source, result) = self.unary(node);
        let (shift, tag) = match self.graph[input].form {
            Form::Int => return self.box_int(result, source),
            Form::Wide => return self.box_wide(result, source),
            Form::Boolean => (encoding::SIBLING.ilog2(), encoding::FALSE),
            _ => (8, encoding::MARKER),
        };
        self.out.operate(Operator::ShiftLeft, Bits64, result, source, i64::from(shift));
        self.out.operate(Operator::Add, Bits64, result, result, tag as i64);
    }

    fn box_wide(&mut self, result: Register, source: Register) {
        let (large, done) = self.detour(move |this| {
            this.out.float_from_integer(Bits64, FLOAT_TEMPORARY, source);
            this.box_double(result, FLOAT_TEMPORARY);
        });
        self.out.extend_sign(TEMPORARY, source);
        self.out.branch(Bits64, TEMPORARY, NotEqual, source, large);
        self.out.copy(Bits32, result, source);
        self.box_int(result, result);
        self.out.bind(done);
    }

    fn box_float(&mut self, node: NodeId, input: NodeId) {
        let (source, result) = (self.float_register(input), self.result(node));
        if !self.graph[input].types.contains(Types::INT) {
            return self.box_double(result, source);
        }
        let (double, done) = (self.out.label(), self.out.label());
        self.int_of_float(result, source, false, double);
        self.box_int(result, result);
        self.out.jump(done);
        self.out.bind(double);
        self.box_double(result, source);
        self.out.bind(done);
    }

    /// Jumps to `inexact` unless the float is an int32.
    fn int_of_float(
        &mut self,
        result: Register,
        source: FloatRegister,
        allows_minus_zero: bool,
        inexact: Label,
    ) {
        self.out.truncate(Bits32, result, source);
        self.out.float_from_integer(Bits32, FLOAT_TEMPORARY, result);
        self.out.branch_float(source, NotEqual, FLOAT_TEMPORARY, true, inexact);
        if !allows_minus_zero {
            let (zero, back) = self.detour(move |this| {
                this.out.bits_of_float(TEMPORARY, source);
                this.out.branch(Bits64, TEMPORARY, NotEqual, 0, inexact);
            });
            self.out.branch(Bits32, result, Equal, 0, zero);
            self.out.bind(back);
        }
    }

    pub(super) fn exact_int(&mut self, node: NodeId, allows_minus_zero: bool) {
        let (source, result) = (self.float_register(self.graph[node].inputs[0]), self.result(node));
        let exit = self.exit_label(node);
        self.int_of_float(result, source, allows_minus_zero, exit);
    }

    fn unbox_double(&mut self, result: FloatRegister, source: Register) {
        self.out.operate(Operator::Add, Bits64, TEMPORARY, source, NUMBER);
        self.out.float_from_bits(result, TEMPORARY);
    }

    pub(super) fn unbox(&mut self, node: NodeId) {
        let input = self.graph[node].inputs[0];
        match self.graph[node].form {
            Form::Float => {
                let (source, result) = (self.register(input), self.float_result(node));
                let (int, done) =
                    self.detour(move |this| this.out.float_from_integer(Bits32, result, source));
                self.out.branch(Bits64, source, AboveOrEqual, NUMBER, int);
                self.unbox_double(result, source);
                self.out.bind(done);
            }
            Form::Marker => {
                let (source, result) = self.unary(node);
                self.out.operate(Operator::ShiftRightUnsigned, Bits64, result, source, 8);
            }
            _ => {
                let source = self.input(input);
                self.release_inputs(node);
                let result = self.result(node);
                self.out.copy(Bits32, result, source);
            }
        }
    }

    fn truncate_float(
        &mut self,
        result: Register,
        source: FloatRegister,
        stub: super::stubs::StubCall,
    ) {
        let (huge, back) = self.detour(move |this| {
            this.out.bits_of_float(TEMPORARY, source);
            this.call_stub(stub, &[TEMPORARY.into()]);
        });
        self.out.truncate_checked(TEMPORARY, source, huge);
        self.out.bind(back);
        self.out.copy(Bits32, result, TEMPORARY);
    }

    pub(super) fn truncate(&mut self, node: NodeId) {
        let input = self.graph[node].inputs[0];
        if self.graph[input].form == Form::Float {
            let (source, result) = (self.float_register(input), self.result(node));
            return self.truncate_float(result, source, self.stub(Stub::Truncate));
        }
        let (source, result) = self.unary(node);
        let (exit, stub) = (self.exit_label(node), self.stub(Stub::Truncate));
        let (double, done) = self.detour(move |this| {
            this.out.branch_on_bits(Bits64, source, Bits::None, NUMBER, exit);
            this.unbox_double(FLOAT_TEMPORARY, source);
            this.truncate_float(result, FLOAT_TEMPORARY, stub);
        });
        self.out.branch(Bits64, source, Below, NUMBER, double);
        self.out.copy(Bits32, result, source);
        self.out.bind(done);
    }
}
