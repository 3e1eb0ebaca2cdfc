//! Double-precision arithmetic and conversions.

use super::control::{UNORDERED, code_of};
use super::encode::Place;
use super::{Assembler, FLOAT_SCRATCH, RCX};
use crate::machine_code::Size::{self, *};
use crate::machine_code::{
    Address, Condition, FloatFunction, FloatOperator, FloatRegister, Label, Register,
};

/// The prefixes that choose among an opcode's meanings.
const DOUBLE: u8 = 0xF2;
const SINGLE: u8 = 0xF3;
const PACKED: u8 = 0x66;

impl Assembler {
    fn float(&mut self, prefix: u8, size: Size, opcode: u8, field: u8, place: impl Into<Place>) {
        self.bytes(&[prefix]);
        self.encode(size, &[0x0F, opcode], field, place);
    }

    pub fn copy_float(&mut self, target: FloatRegister, source: FloatRegister) {
        if target != source {
            self.encode(Bits32, &[0x0F, 0x28], target.0, source);
        }
    }

    pub fn float_constant(&mut self, target: FloatRegister, value: f64) {
        if value.to_bits() == 0 {
            return self.encode(Bits32, &[0x0F, 0x57], target.0, target);
        }
        self.constant(RCX, value.to_bits().cast_signed());
        self.float_from_bits(target, RCX);
    }

    /// A number of 32 bits is widened.
    pub fn load_float(&mut self, size: Size, target: FloatRegister, source: Address) {
        if size == Bits64 {
            return self.float(DOUBLE, Bits32, 0x10, target.0, source);
        }
        self.float(SINGLE, Bits32, 0x10, target.0, source);
        self.float(SINGLE, Bits32, 0x5A, target.0, target);
    }

    pub fn store_float(&mut self, size: Size, target: Address, source: FloatRegister) {
        if size == Bits64 {
            return self.float(DOUBLE, Bits32, 0x11, source.0, target);
        }
        self.copy_float(FLOAT_SCRATCH, source);
        self.float(DOUBLE, Bits32, 0x5A, FLOAT_SCRATCH.0, FLOAT_SCRATCH);
        self.float(SINGLE, Bits32, 0x11, FLOAT_SCRATCH.0, target);
    }

    pub fn float_from_bits(&mut self, target: FloatRegister, source: Register) {
        self.float(PACKED, Bits64, 0x6E, target.0, source);
    }

    pub fn bits_of_float(&mut self, target: Register, source: FloatRegister) {
        self.float(PACKED, Bits64, 0x7E, source.0, target);
    }

    /// From a signed integer of 32 or 64 bits.
    pub fn float_from_integer(&mut self, size: Size, target: FloatRegister, source: Register) {
        // The conversion keeps half of its target, and would wait for whatever last wrote that.
        self.float_constant(target, 0.0);
        self.float(DOUBLE, size, 0x2A, target.0, source);
    }

    /// Rounds toward zero. A NaN, or a number that does not fit, gives some integer or other.
    pub fn truncate(&mut self, size: Size, target: Register, source: FloatRegister) {
        self.float(DOUBLE, size, 0x2C, target.0, source);
    }

    /// Rounds toward zero, to 64 bits, or jumps if the number may not fit. A NaN may give zero.
    pub fn truncate_checked(&mut self, target: Register, source: FloatRegister, unfit: Label) {
        self.truncate(Bits64, target, source);
        // Failure gives the least integer, the only one that overflows when one is taken from it.
        self.encode(Bits64, &[0x83], 7, target);
        self.immediate(Bits8, 1);
        self.jump_on(0, unfit);
    }

    pub fn operate_float(
        &mut self,
        operator: FloatOperator,
        target: FloatRegister,
        mut left: FloatRegister,
        mut right: FloatRegister,
    ) {
        let (opcode, commutes) = match operator {
            FloatOperator::Add => (0x58, true),
            FloatOperator::Multiply => (0x59, true),
            FloatOperator::Subtract => (0x5C, false),
            FloatOperator::Divide => (0x5E, false),
        };
        if right == target && commutes {
            (left, right) = (right, left);
        } else if right == target && left != target {
            self.copy_float(FLOAT_SCRATCH, right);
            right = FLOAT_SCRATCH;
        }
        self.copy_float(target, left);
        self.float(DOUBLE, Bits32, opcode, target.0, right);
    }

    pub fn apply(&mut self, function: FloatFunction, target: FloatRegister, source: FloatRegister) {
        self.copy_float(target, source);
        let mut mask = |opcode, bits| {
            self.float_constant(FLOAT_SCRATCH, f64::from_bits(bits));
            self.float(PACKED, Bits32, opcode, target.0, FLOAT_SCRATCH);
        };
        match function {
            FloatFunction::Negate => mask(0x57, 1 << 63),
            FloatFunction::Absolute => mask(0x54, u64::MAX >> 1),
            FloatFunction::SquareRoot => self.float(DOUBLE, Bits32, 0x51, target.0, target),
            FloatFunction::Floor => self.round(1, target),
            FloatFunction::Ceiling => self.round(2, target),
            FloatFunction::Truncate => self.round(3, target),
            FloatFunction::RoundToSingle => {
                self.float(DOUBLE, Bits32, 0x5A, target.0, target);
                self.float(SINGLE, Bits32, 0x5A, target.0, target);
            }
        }
    }

    fn round(&mut self, direction: u8, target: FloatRegister) {
        const QUIETLY: u8 = 8;
        self.bytes(&[PACKED]);
        self.encode(Bits32, &[0x0F, 0x3A, 0x0B], target.0, target);
        self.bytes(&[direction | QUIETLY]);
    }

    pub fn branch_on_nan(&mut self, number: FloatRegister, to: Label) {
        self.float(PACKED, Bits32, 0x2E, number.0, number);
        self.jump_on(UNORDERED, to);
    }

    /// Jumps if whether the condition holds is as `wanted`.
    pub fn branch_float(
        &mut self,
        left: FloatRegister,
        condition: Condition,
        right: FloatRegister,
        wanted: bool,
        to: Label,
    ) {
        // A NaN reads as both below and equal, so only `Above` and `AboveOrEqual` reject it.
        let (left, right, read_as) = match condition {
            Condition::Greater => (left, right, Condition::Above),
            Condition::GreaterOrEqual => (left, right, Condition::AboveOrEqual),
            Condition::Less => (right, left, Condition::Above),
            Condition::LessOrEqual => (right, left, Condition::AboveOrEqual),
            equality => (left, right, equality),
        };
        self.float(PACKED, Bits32, 0x2E, left.0, right);
        match read_as.being(wanted) {
            Condition::Equal => {
                const BRANCH_BYTES: u8 = 6;
                self.bytes(&[
                    0x70 + UNORDERED,
                    BRANCH_BYTES,
                    0x0F,
                    0x80 + code_of(Condition::Equal),
                ]);
                self.distance_to(to);
            }
            Condition::NotEqual => {
                self.jump_on(UNORDERED, to);
                self.jump_on(code_of(Condition::NotEqual), to);
            }
            ordering => self.jump_on(code_of(ordering), to),
        }
    }
}
