//! Calls of builtins, with the hottest leaves in line.

use super::operands::Operand;
use super::prelude::*;
use crate::heap::{Leaf, StringData};
use crate::vm::frame::{FIRST_LOCAL_SLOT, THIS_SLOT};
use smallvec::SmallVec;

/// The leaves that have code here, each with the number of arguments that it is for.
const IN_LINE: [(Leaf, u32); 8] = [
    (Leaf::StringCharCodeAt, 1),
    (Leaf::ArrayPush, 1),
    (Leaf::MathFloor, 1),
    (Leaf::MathAbs, 1),
    (Leaf::MathSqrt, 1),
    (Leaf::MathImul, 2),
    (Leaf::MathMax, 2),
    (Leaf::MathMin, 2),
];

impl<'gc> Compiler<'gc, '_> {
    pub(super) fn call_native(&mut self) {
        let (operation, count) = (self.operation, self.operation.second.get());
        let found = IN_LINE
            .into_iter()
            .find(|&(leaf, arity)| leaf as u8 == operation.detail.get() && arity == count);
        let needs_this = |leaf| matches!(leaf, Leaf::StringCharCodeAt | Leaf::ArrayPush);
        let Some((leaf, _)) =
            found.filter(|&(leaf, _)| !(needs_this(leaf) && operation.form.is_flagged()))
        else {
            return self.interpret();
        };
        let callee = self.first();
        let this = if needs_this(leaf) {
            self.load(operation.first + THIS_SLOT)
        } else {
            Operand::constant(Value::UNDEFINED)
        };
        let arguments: SmallVec<[_; 2]> =
            (0..count).map(|index| self.load(operation.first + FIRST_LOCAL_SLOT + index)).collect();
        // Running out of room is too ordinary to leave native code for.
        self.speculate_if(leaf != Leaf::ArrayPush && !operation.has_met(Feedback::FAILED));
        let callee = self.object_of(callee, Class::Native);
        self.out.compare_byte(layout::leaf(callee), leaf as u8);
        self.fail_if(NotEqual);
        match (leaf, &*arguments) {
            (Leaf::StringCharCodeAt, &[index]) => self.char_code_at(this, index),
            (Leaf::ArrayPush, &[value]) => {
                let array = self.object_of(this, Class::Array);
                self.check_can_add(array);
                self.append(array, value);
                self.out.sum(A, D, 1);
                self.int_result();
            }
            (_, &[value]) => self.math_of_one(leaf, value),
            (_, &[left, right]) => self.math_of_two(leaf, left, right),
            _ => unreachable!("the table gives each leaf's arguments"),
        }
        // The callee's frame would have overwritten the rest of the window.
        (operation.first..operation.first + FIRST_LOCAL_SLOT + count)
            .filter(|&slot| slot != operation.target.get())
            .for_each(|slot| self.registers.forget(slot));
    }

    fn char_code_at(&mut self, string: Operand<'gc>, index: Operand<'gc>) {
        self.index(index);
        let string = match string.as_constant().filter(|constant| constant.as_string().is_some()) {
            Some(constant) => self.box_into(C, Place::Constant(constant)),
            None => self.string(string),
        };
        let (is_wide, done) = (self.out.label(), self.out.label());
        self.out.load(Bits32, A, layout::string_length(string));
        self.out.operate(Operator::Compare, Bits64, D, A);
        self.fail_if(AboveOrEqual);
        self.out.load(Bits64, A, layout::string_units(string));
        self.out.operate(Operator::Test, Bits64, A, A);
        self.fail_if(Condition::ZERO);
        self.out.test_byte(layout::string_flags(string), StringData::WIDE as u8);
        self.out.jump_if(Condition::NOT_ZERO, is_wide);
        self.out.load_element(Element::Uint8, A, Indexed(A, D));
        self.out.bind(done);
        self.out_of_line(is_wide, move |this| {
            this.out.load_element(Element::Uint16, A, Indexed(A, D));
            this.out.jump(done);
        });
        self.int_result();
    }

    fn math_of_one(&mut self, leaf: Leaf, value: Operand<'gc>) {
        let has_doubles =
            value.is_double() || value.is_wide() || self.operation.has_met(Feedback::DOUBLE);
        if leaf == Leaf::MathAbs && !has_doubles {
            let integer = self.int(value);
            self.out.copy(Bits32, D, integer);
            self.out.copy(Bits32, A, 0);
            self.out.operate(Operator::Subtract, Bits32, A, D);
            self.fail_if(Overflow);
            self.out.copy_if(Less, A, D);
            return self.int_result();
        }
        let number = self.double(value, FLOAT_A);
        self.out.float_copy(FLOAT_A, number);
        match leaf {
            Leaf::MathSqrt => self.out.float_operate(FloatOperator::SquareRoot, FLOAT_A, FLOAT_A),
            Leaf::MathAbs => {
                self.out.float_to_bits(A, FLOAT_A);
                self.out.shift(Shift::Left, Bits64, A, 1);
                self.out.shift(Shift::RightUnsigned, Bits64, A, 1);
                self.out.float_from_bits(FLOAT_A, A);
            }
            _ => {
                if can_round_floats() {
                    self.out.float_operate(FloatOperator::Floor, FLOAT_A, FLOAT_A);
                }
                return self.exact_int_result();
            }
        }
        self.double_result();
    }

    fn math_of_two(&mut self, leaf: Leaf, left: Operand<'gc>, right: Operand<'gc>) {
        let (right, left) = match leaf {
            Leaf::MathImul => (self.truncated(right, D, true), self.truncated(left, A, true)),
            _ => (self.int(right), self.int(left)),
        };
        self.out.copy(Bits32, D, right);
        self.out.copy(Bits32, A, left);
        if leaf == Leaf::MathImul {
            self.out.multiply(Bits32, A, D);
        } else {
            self.out.operate(Operator::Compare, Bits32, A, D);
            self.out.copy_if(if leaf == Leaf::MathMax { Less } else { Greater }, A, D);
        }
        self.int_result();
    }
}
