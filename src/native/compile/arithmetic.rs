//! Arithmetic and bitwise operators.

use super::operands::Operand;
use super::prelude::*;

/// An operation that has met fewer doubles than this is taken to work on integers.
const MIN_DOUBLES: u8 = 24;

impl<'gc> Compiler<'gc, '_> {
    /// Whether to compute with doubles. Doing so where integers are common would turn those into
    /// doubles for all the code that follows.
    pub(super) fn prefers_doubles(&self, operands: &[Operand<'gc>]) -> bool {
        operands.iter().any(|operand| operand.is_double())
            || self.operation.detail.get() >= MIN_DOUBLES
    }

    /// Speculates on integers if nothing else has been met.
    pub(super) fn expect_integers(&mut self) {
        let others = Feedback::DOUBLE | Feedback::OVERFLOW;
        self.speculate_if(!self.operation.has_met(others | Feedback::OTHER));
        if self.operation.has_met(others) {
            self.expect_to_learn();
        }
    }

    pub(super) fn expect_numbers(&mut self) {
        self.speculate_if(!self.operation.has_met(Feedback::OTHER));
    }

    pub(super) fn arithmetic(&mut self) {
        let (operation, opcode) = (self.operation, self.operation.opcode.get());
        let left = self.first();
        let right = match opcode {
            Opcode::Increment => {
                Operand::constant(Value::int(operation.second.get().cast_signed()))
            }
            _ => self.second(),
        };
        let (operator, float_operator) = match opcode {
            Opcode::Multiply => (None, FloatOperator::Multiply),
            Opcode::Subtract => (Some(Operator::Subtract), FloatOperator::Subtract),
            _ => (Some(Operator::Add), FloatOperator::Add),
        };
        let is_integer = |operand: Operand<'gc>| operand.is_int() || operand.is_wide();
        let can_overflow =
            operation.has_met(Feedback::OVERFLOW) || left.is_wide() || right.is_wide();
        let are_integers =
            (is_integer(left) && is_integer(right)) || !self.prefers_doubles(&[left, right]);
        match operator {
            Some(operator) if can_overflow && are_integers => self.add_wide(operator, left, right),
            _ if can_overflow || !are_integers => self.with_doubles(float_operator, left, right),
            _ => self.with_integers(operator, left, right),
        }
    }

    /// No operator is a multiplication.
    fn with_integers(
        &mut self,
        operator: Option<Operator>,
        left: Operand<'gc>,
        right: Operand<'gc>,
    ) {
        self.expect_integers();
        let (left, right) = (self.int(left), self.int(right));
        self.out.copy(Bits32, A, left);
        match operator {
            Some(operator) => self.out.operate(operator, Bits32, A, right),
            None => self.out.multiply(Bits32, A, right),
        }
        self.fail_if(Overflow);
        let is_positive = |input| matches!(input, Input::Constant(1..));
        if operator.is_none() && !is_positive(left) && !is_positive(right) {
            // Zero times a negative number is -0.
            let (is_zero, done, failure) = (self.out.label(), self.out.label(), self.failure());
            self.out.operate(Operator::Test, Bits32, A, A);
            self.out.jump_if(Condition::ZERO, is_zero);
            self.out.bind(done);
            self.out_of_line(is_zero, move |this| {
                this.out.copy(Bits32, D, left);
                this.out.operate(Operator::Or, Bits32, D, right);
                this.out.jump_if(Negative, failure);
                this.out.jump(done);
            });
        }
        self.int_result();
    }

    /// Sums of integers are exact in 64 bits, and are usually truncated straight away.
    fn add_wide(&mut self, operator: Operator, left: Operand<'gc>, right: Operand<'gc>) {
        let is_known = |operand: Operand<'gc>| operand.is_int() || operand.is_wide();
        self.speculate_if(
            !self.operation.has_met(Feedback::OTHER | Feedback::DOUBLE)
                || (is_known(left) && is_known(right)),
        );
        self.expect_to_learn();
        for (operand, register) in [(right, D), (left, A)] {
            match operand.place {
                Place::Wide(wide) => self.out.copy(Bits64, register, wide),
                _ => match self.int(operand) {
                    Input::Register(narrow) => self.out.sign_extend(register, narrow),
                    constant => self.out.copy(Bits64, register, constant),
                },
            }
        }
        self.out.operate(operator, Bits64, A, D);
        if left.is_wide() || right.is_wide() {
            // Past 53 bits a double would have rounded.
            self.out.copy(Bits64, D, A);
            self.out.shift(Shift::Right, Bits64, D, 53);
            self.out.operate(Operator::Add, Bits64, D, 1);
            self.out.operate(Operator::Compare, Bits64, D, 1);
            self.fail_if(Above);
        }
        self.result(Place::Wide(A), Fact::Unknown);
    }

    fn with_doubles(&mut self, operator: FloatOperator, left: Operand<'gc>, right: Operand<'gc>) {
        self.expect_numbers();
        let (left, right) = (self.double(left, FLOAT_A), self.double(right, FLOAT_B));
        self.out.float_copy(FLOAT_A, left);
        self.out.float_operate(operator, FLOAT_A, right);
        self.double_result();
    }

    pub(super) fn divide(&mut self) {
        let (left, right) = (self.first(), self.second());
        if self.operation.has_met(Feedback::DOUBLE | Feedback::OVERFLOW)
            || left.is_double()
            || right.is_double()
        {
            return self.with_doubles(FloatOperator::Divide, left, right);
        }
        self.speculate();
        self.expect_to_learn();
        let (left, right) = (self.double(left, FLOAT_A), self.double(right, FLOAT_B));
        self.out.float_copy(FLOAT_A, left);
        self.out.float_operate(FloatOperator::Divide, FLOAT_A, right);
        self.exact_int_result();
    }

    /// Fails unless `FLOAT_A` is an int32, which is then the result.
    pub(super) fn exact_int_result(&mut self) {
        let failure = self.failure();
        self.out.float_truncate(A, FLOAT_A, failure);
        self.out.float_from_integer(Bits32, FLOAT_B, A);
        // Comparing bits tells -0 from 0.
        self.out.float_to_bits(C, FLOAT_A);
        self.out.float_to_bits(D, FLOAT_B);
        self.out.operate(Operator::Compare, Bits64, C, D);
        self.fail_if(NotEqual);
        self.out.copy(Bits32, A, A);
        self.int_result();
    }

    pub(super) fn remainder(&mut self) {
        let (left, right) = (self.first(), self.second());
        self.speculate_if(
            !self.operation.has_met(Feedback::DOUBLE | Feedback::OTHER | Feedback::FAILED),
        );
        if self.operation.has_met(Feedback::DOUBLE) {
            return self.wide_remainder(left, right);
        }
        let (left, right) = (self.int(left), self.int(right));
        self.out.copy(Bits32, A, left);
        self.out.operate(Operator::Test, Bits32, A, A);
        self.fail_if(Negative);
        match right {
            Input::Constant(divisor @ 1..) if divisor.count_ones() == 1 => {
                self.out.operate(Operator::And, Bits32, A, divisor - 1)
            }
            _ => {
                self.out.copy(Bits32, C, right);
                self.out.operate(Operator::Test, Bits32, C, C);
                self.fail_if(LessOrEqual);
                self.out.divide(Bits32);
                self.out.copy(Bits32, A, D);
            }
        }
        self.int_result();
    }

    /// For whole numbers past int32, as in hashes and random number generators.
    fn wide_remainder(&mut self, left: Operand<'gc>, right: Operand<'gc>) {
        let is_wide = right.is_double() || right.is_wide();
        if is_wide {
            self.natural_number(right);
            self.out.copy(Bits64, C, A);
            self.out.shift(Shift::Right, Bits64, A, 53);
            self.out.operate(Operator::Test, Bits64, A, A);
            self.fail_if(NotEqual);
        } else {
            let divisor = self.int(right);
            self.out.copy(Bits32, C, divisor);
            self.out.sign_extend(C, C);
        }
        self.out.operate(Operator::Test, Bits64, C, C);
        self.fail_if(LessOrEqual);
        self.natural_number(left);
        self.out.divide(Bits64);
        self.out.copy(Bits64, A, D);
        if is_wide { self.result(Place::Wide(A), Fact::Unknown) } else { self.int_result() }
    }

    /// Fails unless the operand is whole and neither negative nor -0. It is then in `A`. Uses `D`.
    fn natural_number(&mut self, operand: Operand<'gc>) {
        let (number, failure) = (self.double(operand, FLOAT_A), self.failure());
        self.out.float_copy(FLOAT_A, number);
        self.out.float_truncate(A, FLOAT_A, failure);
        self.out.float_from_integer(Bits64, FLOAT_B, A);
        self.out.float_operate(FloatOperator::Subtract, FLOAT_A, FLOAT_B);
        self.out.float_to_bits(D, FLOAT_A);
        self.out.operate(Operator::Test, Bits64, D, D);
        self.fail_if(NotEqual);
        self.out.operate(Operator::Test, Bits64, A, A);
        self.fail_if(Negative);
    }

    pub(super) fn bitwise(&mut self) {
        let (operation, opcode) = (self.operation, self.operation.opcode.get());
        let left = self.first();
        let right = if opcode == Opcode::BitNot {
            Operand::constant(Value::int(-1))
        } else {
            self.second()
        };
        self.expect_numbers();
        let expects_doubles = operation.has_met(Feedback::DOUBLE);
        let (right, left) =
            (self.truncated(right, D, expects_doubles), self.truncated(left, A, expects_doubles));
        self.out.copy(Bits32, A, left);
        match opcode {
            _ if right == Input::Constant(0) && opcode != Opcode::BitAnd => {}
            Opcode::BitAnd => self.out.operate(Operator::And, Bits32, A, right),
            Opcode::BitOr => self.out.operate(Operator::Or, Bits32, A, right),
            Opcode::BitXor | Opcode::BitNot => self.out.operate(Operator::Xor, Bits32, A, right),
            Opcode::ShiftLeft => self.out.shift(Shift::Left, Bits32, A, right),
            Opcode::ShiftRight => self.out.shift(Shift::Right, Bits32, A, right),
            _ => self.out.shift(Shift::RightUnsigned, Bits32, A, right),
        }
        if opcode == Opcode::ShiftRightUnsigned
            && !matches!(right, Input::Constant(count) if count & 31 != 0)
        {
            return self.unsigned_result();
        }
        self.int_result();
    }

    /// Gives the uint32 in `A` as the result.
    pub(super) fn unsigned_result(&mut self) {
        if self.operation.has_met(Feedback::OVERFLOW | Feedback::FAILED) || !self.is_speculating() {
            return self.result(Place::Wide(A), Fact::Unknown);
        }
        self.out.operate(Operator::Test, Bits32, A, A);
        self.fail_if(Negative);
        self.int_result();
    }

    pub(super) fn unary_number(&mut self) {
        let (value, negates) = (self.first(), self.operation.opcode.get() == Opcode::Negate);
        match (negates, self.prefers_doubles(&[value]) || value.is_wide()) {
            (true, true) => {
                self.with_doubles(FloatOperator::Multiply, value, Operand::constant(Value::int(-1)))
            }
            (true, false) => self.with_integers(None, value, Operand::constant(Value::int(-1))),
            (false, _) if value.is_double() || value.is_wide() => self.pass_on(value),
            (false, _) if self.operation.has_met(Feedback::DOUBLE) => {
                self.expect_numbers();
                let boxed = self.box_into(A, value.place);
                self.out.operate(Operator::Test, Bits64, boxed, NUMBER);
                self.fail_if(Condition::ZERO);
                self.pass_on(value);
            }
            (false, _) => {
                self.expect_integers();
                self.int(value);
                self.pass_on(value);
            }
        }
    }
}
