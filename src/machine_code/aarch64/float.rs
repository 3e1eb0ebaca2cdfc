//! Double-precision arithmetic and conversions.

use super::access::Transfer;
use super::control::{NEGATIVE, OVERFLOW, code_of};
use super::encode::{Field, UNUSED, wide};
use super::integer::Sum;
use super::{Assembler, FLOAT_SCRATCH, ZERO, immediates};
use crate::machine_code::Size::{self, *};
use crate::machine_code::{
    Address, Condition, FloatFunction, FloatOperator, FloatRegister, Label, Register,
};

const COPY: u32 = 0x1E60_4000;
const CLEAR: u32 = 0x2F00_E400;
const MOVE_IMMEDIATE: u32 = 0x1E60_1000;
const LOAD_LITERAL: u32 = 0x5C00_0000;
const FROM_SINGLE: u32 = 0x1E22_C000;
const TO_SINGLE: u32 = 0x1E62_4000;
const FROM_BITS: u32 = 0x9E67_0000;
const TO_BITS: u32 = 0x9E66_0000;
const FROM_INTEGER: u32 = 0x1E62_0000;
const TO_INTEGER: u32 = 0x1E78_0000;
const COMPARE: u32 = 0x1E60_2000;
/// Unless the overflow flag is set already, sets it by adding one to a 64-bit integer.
const OR_INCREMENT_OVERFLOWS: u32 = 0xBA41_7801;

impl Assembler {
    pub fn copy_float(&mut self, target: FloatRegister, source: FloatRegister) {
        if target != source {
            self.unary(COPY, target, source);
        }
    }

    pub fn float_constant(&mut self, target: FloatRegister, value: f64) {
        match immediates::float(value) {
            Some(bits) => self.unary(MOVE_IMMEDIATE | bits, target, UNUSED),
            None if value.to_bits() == 0 => self.unary(CLEAR, target, UNUSED),
            None => self.load_literal(LOAD_LITERAL | Field::from(target).0, value.to_bits()),
        }
    }

    pub fn load_float(&mut self, size: Size, target: FloatRegister, source: Address) {
        self.access(Transfer::LoadFloat, size, target, source);
        if size != Bits64 {
            self.unary(FROM_SINGLE, target, target);
        }
    }

    pub fn store_float(&mut self, size: Size, target: Address, mut source: FloatRegister) {
        if size != Bits64 {
            self.unary(TO_SINGLE, FLOAT_SCRATCH, source);
            source = FLOAT_SCRATCH;
        }
        self.access(Transfer::StoreFloat, size, source, target);
    }

    pub fn float_from_bits(&mut self, target: FloatRegister, source: Register) {
        self.unary(FROM_BITS, target, source);
    }

    pub fn bits_of_float(&mut self, target: Register, source: FloatRegister) {
        self.unary(TO_BITS, target, source);
    }

    pub fn float_from_integer(&mut self, size: Size, target: FloatRegister, source: Register) {
        self.unary(FROM_INTEGER | wide(size), target, source);
    }

    pub fn truncate(&mut self, size: Size, target: Register, source: FloatRegister) {
        self.unary(TO_INTEGER | wide(size), target, source);
    }

    pub fn truncate_checked(&mut self, target: Register, source: FloatRegister, unfit: Label) {
        self.truncate(Bits64, target, source);
        // Failure gives the least integer or the greatest, the only ones that overflow by a step.
        self.sum(Sum::SubtractSettingFlags, Bits64, ZERO, target, 1.into());
        self.unary(OR_INCREMENT_OVERFLOWS, UNUSED, target);
        self.jump_on(OVERFLOW, unfit);
    }

    pub fn operate_float(
        &mut self,
        operator: FloatOperator,
        target: FloatRegister,
        left: FloatRegister,
        right: FloatRegister,
    ) {
        let opcode = match operator {
            FloatOperator::Multiply => 0x1E60_0800,
            FloatOperator::Divide => 0x1E60_1800,
            FloatOperator::Add => 0x1E60_2800,
            FloatOperator::Subtract => 0x1E60_3800,
        };
        self.binary(opcode, target, left, right);
    }

    pub fn apply(&mut self, function: FloatFunction, target: FloatRegister, source: FloatRegister) {
        let opcode = match function {
            FloatFunction::Absolute => 0x1E60_C000,
            FloatFunction::Negate => 0x1E61_4000,
            FloatFunction::SquareRoot => 0x1E61_C000,
            FloatFunction::Ceiling => 0x1E64_C000,
            FloatFunction::Floor => 0x1E65_4000,
            FloatFunction::Truncate => 0x1E65_C000,
            FloatFunction::RoundToSingle => {
                self.unary(TO_SINGLE, target, source);
                return self.unary(FROM_SINGLE, target, target);
            }
        };
        self.unary(opcode, target, source);
    }

    pub fn branch_on_nan(&mut self, number: FloatRegister, to: Label) {
        self.binary(COMPARE, UNUSED, number, number);
        self.jump_on(OVERFLOW, to);
    }

    pub fn branch_float(
        &mut self,
        left: FloatRegister,
        condition: Condition,
        right: FloatRegister,
        wanted: bool,
        to: Label,
    ) {
        // A NaN reads as `Less`, so two conditions are asked in another way.
        let code = match condition {
            Condition::Less => NEGATIVE,
            Condition::LessOrEqual => code_of(Condition::BelowOrEqual),
            other => code_of(other),
        };
        self.binary(COMPARE, UNUSED, left, right);
        self.jump_on(code ^ u32::from(!wanted), to);
    }
}
