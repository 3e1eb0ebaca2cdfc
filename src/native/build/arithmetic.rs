//! Arithmetic, bitwise operators, and joining strings.

use super::prelude::*;

/// An operation that has met doubles this often probably meets little else.
const USUALLY_DOUBLE: u8 = 48;

impl Builder<'_, '_> {
    /// The operands, with a constant for the second if the operation has only one.
    fn arithmetic_operands(&mut self) -> (NodeId, NodeId) {
        let left = self.first();
        let right = match self.operation().opcode.get() {
            Opcode::Increment => self.int_constant(self.operation().second.get().cast_signed()),
            Opcode::Negate | Opcode::BitNot => self.int_constant(-1),
            Opcode::ToNumber => self.int_constant(1),
            _ => self.second(),
        };
        (left, right)
    }

    /// `usual` if both operands are of these types, and otherwise the routine.
    pub(super) fn if_both(
        &mut self,
        (left, right): (NodeId, NodeId),
        types: Types,
        usual: impl FnOnce(&mut Self) -> Built<NodeId>,
        rare: impl FnOnce(&mut Self) -> Built<NodeId>,
    ) -> Built<NodeId> {
        self.alternatives(|this, ends| {
            let mut others = Vec::new();
            let suit = [left, right]
                .into_iter()
                .try_for_each(|operand| this.require(&mut others, |this| this.is(operand, types)));
            if let Ok(result) = suit.and_then(|()| usual(this)) {
                ends.push(this.depart(Some(result)));
            }
            others.iter_mut().for_each(|edge| edge.state.is_cold |= !ends.is_empty());
            this.merge(others)?;
            rare(this)
        })
    }

    pub(super) fn arithmetic(&mut self) -> Built<NodeId> {
        let (mut left, mut right) = self.arithmetic_operands();
        if self.has_met(Feedback::CALLED) || !self.trusts() {
            let of_numbers = |this: &mut Self| this.number_arithmetic(left, right);
            return self.if_both((left, right), Types::NUMBER, of_numbers, Self::routine);
        } else if self.has_met(Feedback::OTHER) {
            (left, right) = (self.loose_number(left)?, self.loose_number(right)?);
        }
        if self.has_met(Feedback::DOUBLE | Feedback::OVERFLOW) {
            return self.number_arithmetic(left, right);
        }
        let (left, right) = (self.int(left)?, self.int(right)?);
        match self.operation().opcode.get() {
            Opcode::Add | Opcode::Increment => self.checked(Operator::Add, left, right),
            Opcode::Subtract => self.checked(Operator::Subtract, left, right),
            Opcode::Multiply | Opcode::Negate => self.multiply_ints(left, right),
            Opcode::Divide => {
                let quotient = self.float_arithmetic(FloatOperator::Divide, left, right)?;
                self.int(quotient)
            }
            Opcode::Remainder => {
                self.expect_that(left, Condition::GreaterOrEqual, 0)?;
                self.expect_that(right, Condition::Greater, 0)?;
                Ok(self.remainder(left, right))
            }
            _ => Ok(left),
        }
    }

    /// Guards that a value is a number, a boolean, `null` or `undefined`, and gives it as a number.
    fn loose_number(&mut self, node: NodeId) -> Built<NodeId> {
        let is_number = self.is(node, Types::NUMBER);
        self.alternatives(|this, ends| {
            this.case(ends, is_number, |_| Ok(node))?;
            let is_boolean = this.is(node, Types::BOOLEAN);
            this.case(ends, is_boolean, |this| {
                let truth = this.converted(node, Form::Boolean);
                this.truncated(truth, false)
            })?;
            if !this.has_met(Feedback::DOUBLE) {
                return this.leave(Reason::Guard);
            }
            this.rarely();
            let number = this.helper(&helpers::LOOSE_NUMBER, &[node]);
            this.expect(number, Types::NUMBER).map(|()| number)
        })
    }

    fn bounds_after(&self, operator: Operator, left: NodeId, right: NodeId) -> Bounds {
        let operate = match operator {
            Operator::Add => i64::saturating_add,
            Operator::Subtract => i64::saturating_sub,
            _ => i64::saturating_mul,
        };
        self.bounds(left).combine(self.bounds(right), operate)
    }

    pub(super) fn checked(
        &mut self,
        operator: Operator,
        left: NodeId,
        right: NodeId,
    ) -> Built<NodeId> {
        let bounds = self.bounds_after(operator, left, right);
        if bounds.is_within(Bounds::INT) && self.folds {
            return Ok(self.integer(operator, left, right));
        }
        let result =
            self.compute_checked(Kind::Checked(operator), &[left, right], Form::Int, Types::INT);
        if bounds.0 <= Bounds::INT.1 && bounds.1 >= Bounds::INT.0 {
            self.graph[result].bounds = bounds.intersection(Bounds::INT);
        }
        Ok(result)
    }

    /// Whether a product of integers could be minus zero.
    fn may_give_minus_zero(&self, left: NodeId, right: NodeId) -> bool {
        let may = |zero: Bounds, negative: Bounds| zero.0 <= 0 && zero.1 >= 0 && negative.0 < 0;
        let (first, second) = (self.bounds(left), self.bounds(right));
        left != right && (may(first, second) || may(second, first))
    }

    fn multiply_ints(&mut self, left: NodeId, right: NodeId) -> Built<NodeId> {
        let product = self.checked(Operator::Multiply, left, right)?;
        if self.may_give_minus_zero(left, right) {
            let is_nonzero = self.compare_with(product, Condition::NotEqual, 0);
            let check_signs = |this: &mut Self| {
                let signs = this.integer(Operator::Or, left, right);
                this.expect_that(signs, Condition::GreaterOrEqual, 0).map(|()| product)
            };
            return self.usually(is_nonzero, |_| Ok(product), check_signs);
        }
        Ok(product)
    }

    /// Of two integers of one form, the first not negative and the second positive.
    fn remainder(&mut self, left: NodeId, right: NodeId) -> NodeId {
        let Bounds(least, divisor) = self.bounds(right);
        let bounds = Bounds(0, (divisor - 1).max(0));
        let is_power_of_two = least == divisor && divisor.count_ones() == 1;
        match (self.form(left), is_power_of_two) {
            (Form::Wide, true) => {
                let mask = self.wide_constant(divisor - 1);
                self.compute_wide(Kind::Integer(Operator::And, Size::Bits64), &[left, mask], bounds)
            }
            (Form::Wide, false) => {
                self.compute_wide(Kind::Remainder(Size::Bits64), &[left, right], bounds)
            }
            (_, true) => {
                let mask = self.int_constant(divisor as i32 - 1);
                self.integer(Operator::And, left, mask)
            }
            (_, false) => self.compute_int(Kind::Remainder(Size::Bits32), &[left, right], bounds),
        }
    }

    /// Guards that both are numbers.
    fn number_arithmetic(&mut self, left: NodeId, right: NodeId) -> Built<NodeId> {
        let opcode = self.operation().opcode.get();
        // If the interpreter has met no double, integers have overflowed.
        let only_overflows = !self.has_met(Feedback::DOUBLE | Feedback::OTHER) && self.trusts();
        let are_integers = self.is_integer(left) && self.is_integer(right);
        let (integer_operator, operator) = match opcode {
            Opcode::Add | Opcode::Increment => (Operator::Add, FloatOperator::Add),
            Opcode::Subtract => (Operator::Subtract, FloatOperator::Subtract),
            Opcode::Multiply | Opcode::Negate => (Operator::Multiply, FloatOperator::Multiply),
            Opcode::Divide => return self.float_arithmetic(FloatOperator::Divide, left, right),
            Opcode::Remainder => return self.number_remainder(left, right, are_integers),
            _ => return self.expect(left, Types::NUMBER).map(|()| left),
        };
        if are_integers || only_overflows {
            let (left, right) = (self.wide(left)?, self.wide(right)?);
            let bounds = self.bounds_after(integer_operator, left, right);
            let may_lose_sign =
                operator == FloatOperator::Multiply && self.may_give_minus_zero(left, right);
            if bounds.is_within(Bounds::EXACT) && !may_lose_sign {
                return Ok(self.compute_wide(
                    Kind::Integer(integer_operator, Size::Bits64),
                    &[left, right],
                    bounds,
                ));
            }
        }
        self.float_arithmetic(operator, left, right)
    }

    fn number_remainder(
        &mut self,
        left: NodeId,
        right: NodeId,
        are_integers: bool,
    ) -> Built<NodeId> {
        let in_general = |this: &mut Self| {
            let operands = [this.float(left)?, this.float(right)?];
            Ok(this.helper(&helpers::REMAINDER, &operands))
        };
        if !are_integers {
            return in_general(self);
        }
        let (left, right) = (self.wide(left)?, self.wide(right)?);
        if self.bounds(right).0 <= 0 {
            return in_general(self);
        }
        let is_natural = self.compare_with(left, Condition::GreaterOrEqual, 0);
        self.usually(is_natural, |this| Ok(this.remainder(left, right)), in_general)
    }

    pub(super) fn float_arithmetic(
        &mut self,
        operator: FloatOperator,
        left: NodeId,
        right: NodeId,
    ) -> Built<NodeId> {
        let (left, right) = (self.float(left)?, self.float(right)?);
        let operation = self.operation();
        // Whole results are stored as integers, unless the interpreter stores them as doubles too.
        let is_double = match operation.opcode.get() {
            Opcode::Divide => self.has_met(Feedback::DOUBLE),
            Opcode::CallNative => false,
            _ => operation.detail.get() >= USUALLY_DOUBLE,
        };
        let types = if is_double { Types::DOUBLE } else { Types::NUMBER };
        Ok(self.compute(Kind::Float(operator), &[left, right], Form::Float, types))
    }

    pub(super) fn float_function(&mut self, function: FloatFunction, float: NodeId) -> NodeId {
        let types = match function {
            FloatFunction::SquareRoot | FloatFunction::RoundToSingle => Types::DOUBLE,
            _ => Types::NUMBER,
        };
        self.compute(Kind::FloatFunction(function), &[float], Form::Float, types)
    }

    pub(super) fn power(&mut self, base: NodeId, exponent: NodeId) -> Built<NodeId> {
        let operands = [self.float(base)?, self.float(exponent)?];
        if self.value_of(exponent) == Some(Value::int(2)) {
            let square = Kind::Float(FloatOperator::Multiply);
            return Ok(self.compute(square, &[operands[0]; 2], Form::Float, Types::NUMBER));
        }
        Ok(self.helper(&helpers::POWER, &operands))
    }

    /// An operation on two `Int`s, which wraps.
    pub(super) fn integer(&mut self, operator: Operator, left: NodeId, right: NodeId) -> NodeId {
        use Operator::*;
        let (first, second) = (self.bounds(left), self.bounds(right));
        let known =
            |Bounds(least, greatest)| (least == greatest && self.folds).then_some(least as i32);
        let count = known(second).map(|count| count & 31);
        match (operator, known(first), known(second)) {
            (_, Some(left), Some(right)) => return self.int_constant(operator.apply(left, right)),
            (
                Add | Subtract | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned,
                _,
                Some(0),
            )
            | (And, _, Some(-1))
            | (Multiply, _, Some(1)) => return left,
            (Add | Multiply | And | Or | Xor, Some(_), None) => {
                return self.integer(operator, right, left);
            }
            _ => {}
        }
        let ones = |bounds: Bounds| (bounds.1 as u64 + 1).next_power_of_two() as i64 - 1;
        let bounds = match (operator, count) {
            (Add | Subtract | Multiply, _) => self.bounds_after(operator, left, right),
            (And, _) if first.0 >= 0 && second.0 >= 0 => Bounds(0, first.1.min(second.1)),
            (And, _) if first.0 >= 0 => Bounds(0, first.1),
            (And, _) if second.0 >= 0 => Bounds(0, second.1),
            (Or | Xor, _) if first.0 >= 0 && second.0 >= 0 => Bounds(0, ones(first.union(second))),
            (ShiftLeft, Some(count)) => Bounds(first.0 << count, first.1 << count),
            (ShiftRight, Some(count)) => Bounds(first.0 >> count, first.1 >> count),
            (ShiftRight | ShiftRightUnsigned, _) if first.0 >= 0 => {
                Bounds(0, first.1 >> count.unwrap_or(0))
            }
            (ShiftRightUnsigned, Some(count)) => Bounds(0, Bounds::UNSIGNED.1 >> count),
            _ => Bounds::INT,
        };
        let bounds = if bounds.is_within(Bounds::INT) { bounds } else { Bounds::INT };
        self.compute_int(Kind::Integer(operator, Size::Bits32), &[left, right], bounds)
    }

    pub(super) fn bitwise(&mut self) -> Built<NodeId> {
        let (left, right) = self.arithmetic_operands();
        if !self.has_met(Feedback::OTHER) && self.trusts() {
            return self.bitwise_of(left, right, self.has_met(Feedback::DOUBLE));
        } else if self.has_met(Feedback::CALLED) || !self.trusts() {
            let of_numbers = |this: &mut Self| this.bitwise_of(left, right, true);
            return self.if_both((left, right), Types::NUMBER, of_numbers, Self::routine);
        }
        let (left, right) = (self.loosely_truncated(left)?, self.loosely_truncated(right)?);
        self.bitwise_of(left, right, false)
    }

    /// `truncated`, allowing booleans, `null` and `undefined`.
    fn loosely_truncated(&mut self, node: NodeId) -> Built<NodeId> {
        if self.form(node) != Form::Boxed || self.types(node).is_within(Types::NUMBER) {
            return self.truncated(node, true);
        }
        let truncated = self.helper(&helpers::TRUNCATE, &[node]);
        self.int(truncated)
    }

    fn bitwise_of(&mut self, left: NodeId, right: NodeId, may_be_double: bool) -> Built<NodeId> {
        let (left, right) =
            (self.truncated(left, may_be_double)?, self.truncated(right, may_be_double)?);
        let operator = match self.operation().opcode.get() {
            Opcode::BitAnd => Operator::And,
            Opcode::BitOr => Operator::Or,
            Opcode::ShiftLeft => Operator::ShiftLeft,
            Opcode::ShiftRight => Operator::ShiftRight,
            Opcode::ShiftRightUnsigned => Operator::ShiftRightUnsigned,
            _ => Operator::Xor,
        };
        let result = self.integer(operator, left, right);
        if operator != Operator::ShiftRightUnsigned {
            return Ok(result);
        }
        self.unsigned(result, self.has_met(Feedback::OVERFLOW) || !self.trusts())
    }

    /// Reads an `Int` as unsigned. Unless it `may_be_large`, it must be an int32 either way.
    pub(super) fn unsigned(&mut self, bits: NodeId, may_be_large: bool) -> Built<NodeId> {
        if may_be_large && self.bounds(bits).0 < 0 {
            return Ok(self.compute_wide(Kind::Narrow, &[bits], Bounds::UNSIGNED));
        }
        self.expect_that(bits, Condition::GreaterOrEqual, 0).map(|()| bits)
    }

    pub(super) fn concatenate(&mut self) -> Built<NodeId> {
        let (left, right) = (self.first(), self.second());
        let has_string = self.types(left) == Types::STRING || self.types(right) == Types::STRING;
        let sum = self.helper(&helpers::ADD, &[left, right]);
        let sum = self.or_routine(sum)?;
        if has_string {
            self.narrow_types(sum, Types::STRING);
        }
        Ok(sum)
    }

    pub(super) fn convert_to_string(&mut self) -> Built<NodeId> {
        let value = self.first();
        if self.types(value) == Types::STRING {
            return Ok(value);
        }
        let string = self.helper(&helpers::TO_STRING, &[value]);
        let string = self.or_routine(string)?;
        self.narrow_types(string, Types::STRING);
        Ok(string)
    }
}
