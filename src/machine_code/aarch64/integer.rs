//! Moves and integer arithmetic.

use super::encode::{Field, UNUSED, wide};
use super::{Assembler, SCRATCH, STACK, STAGING, ZERO, immediates};
use crate::machine_code::Size::{self, *};
use crate::machine_code::{Input, Operator, Register};

/// Instructions that share their encodings, as the bits that tell them apart.
#[derive(Clone, Copy)]
pub(super) enum Sum {
    Add = 0,
    AddSettingFlags = 1 << 29,
    Subtract = 2 << 29,
    SubtractSettingFlags = 3 << 29,
}

#[derive(Clone, Copy)]
pub(super) enum Logic {
    And = 0,
    Or = 1 << 29,
    Xor = 2 << 29,
    AndSettingFlags = 3 << 29,
}

const SUM_IMMEDIATE: u32 = 0x1100_0000;
const SUM_REGISTER: u32 = 0x0B00_0000;
const LOGIC_IMMEDIATE: u32 = 0x1200_0000;
const LOGIC_REGISTER: u32 = 0x0A00_0000;
const MOVE_INVERTED: u32 = 0x1280_0000;
const MOVE_ZEROING: u32 = 0x5280_0000;
const MOVE_KEEPING: u32 = 0x7280_0000;
const LOAD_LITERAL: u32 = 0x5800_0000;
const SIGNED_BIT_FIELD: u32 = 0x1300_0000;
const UNSIGNED_BIT_FIELD: u32 = 0x5300_0000;
const SHIFT_LEFT: u32 = 0x1AC0_2000;
const SHIFT_RIGHT_UNSIGNED: u32 = 0x1AC0_2400;
const SHIFT_RIGHT: u32 = 0x1AC0_2800;
const MULTIPLY: u32 = 0x1B00_7C00;
const MULTIPLY_SUBTRACT: u32 = 0x1B00_8000;
const DIVIDE: u32 = 0x1AC0_0C00;
const COUNT_LEADING_ZEROS: u32 = 0x5AC0_1000;

impl Assembler {
    pub fn copy(&mut self, size: Size, target: Register, source: impl Into<Input>) {
        match source.into() {
            Input::Register(source) if source == target && size == Bits64 => {}
            Input::Register(STACK) => self.unary(SUM_IMMEDIATE | wide(size), target, STACK),
            Input::Register(source) => self.logic(Logic::Or, size, target, ZERO, source.into()),
            Input::Memory(address) => self.load(size, target, address),
            Input::Constant(value) if size == Bits64 => self.constant(target, value),
            Input::Constant(value) => self.constant(target, i64::from(value as u32)),
        }
    }

    /// Takes one or two instructions.
    pub fn constant(&mut self, target: Register, value: i64) {
        let bits = value.cast_unsigned();
        let (size, part_count) = if bits >> 32 == 0 { (Bits32, 2) } else { (Bits64, 4) };
        let part = |position: u32| (bits >> (16 * position)) as u16;
        let unlike =
            |filler: u16| (0..part_count).filter(move |&position| part(position) != filler);
        // The first move fills the other parts with zeros or with ones.
        let filler = if unlike(u16::MAX).count() < unlike(0).count() { u16::MAX } else { 0 };
        let move_count = unlike(filler).count();
        if move_count > 1
            && let Some(pattern) = immediates::logical(size, bits)
        {
            let opcode = LOGIC_IMMEDIATE | Logic::Or as u32 | wide(size);
            return self.unary(opcode | pattern, target, ZERO);
        } else if move_count > 2 {
            return self.load_literal(LOAD_LITERAL | Field::from(target).0, bits);
        }
        let mut write = |opcode: u32, position: u32, part: u16| {
            self.unary(opcode | wide(size) | position << 21 | u32::from(part) << 5, target, UNUSED);
        };
        let mut positions = unlike(filler);
        let first = positions.next().unwrap_or(0);
        write(if filler == 0 { MOVE_ZEROING } else { MOVE_INVERTED }, first, part(first) ^ filler);
        positions.for_each(|position| write(MOVE_KEEPING, position, part(position)));
    }

    /// A register that has the input: its own, or else `spare`.
    pub(super) fn in_register(&mut self, size: Size, input: Input, spare: Register) -> Register {
        match input {
            Input::Register(register) if register != STACK => register,
            _ => {
                self.copy(size, spare, input);
                spare
            }
        }
    }

    pub fn extend_sign(&mut self, target: Register, source: Register) {
        self.bit_field(SIGNED_BIT_FIELD, Bits64, target, source, (0, 31));
    }

    /// From 8 or 16 bits to 32.
    pub(super) fn widen(
        &mut self,
        size: Size,
        is_signed: bool,
        target: Register,
        source: Register,
    ) {
        let opcode = if is_signed { SIGNED_BIT_FIELD } else { UNSIGNED_BIT_FIELD };
        self.bit_field(opcode, Bits32, target, source, (0, (8 << size as u32) - 1));
    }

    fn bit_field(
        &mut self,
        opcode: u32,
        size: Size,
        target: Register,
        source: Register,
        (rotation, highest_bit): (u32, u32),
    ) {
        let width = wide(size) | u32::from(size == Bits64) << 22;
        self.unary(opcode | width | rotation << 16 | highest_bit << 10, target, source);
    }

    pub(super) fn sum(
        &mut self,
        which: Sum,
        size: Size,
        target: Register,
        left: Register,
        right: Input,
    ) {
        let opcode = which as u32 | wide(size);
        if let Input::Constant(value) = right {
            let value = if size == Bits64 { value } else { i64::from(value as i32) };
            if let Some(amount) = immediates::arithmetic(value.unsigned_abs()) {
                // The opposite operation sets the same flags.
                let opposite = if value < 0 { Sum::Subtract as u32 } else { 0 };
                return self.unary(SUM_IMMEDIATE | opcode ^ opposite | amount, target, left);
            }
        }
        let left = self.in_register(size, left.into(), STAGING);
        let right = self.in_register(size, right, SCRATCH);
        self.binary(SUM_REGISTER | opcode, target, left, right);
    }

    pub(super) fn logic(
        &mut self,
        which: Logic,
        size: Size,
        target: Register,
        left: Register,
        right: Input,
    ) {
        let opcode = which as u32 | wide(size);
        if let Input::Constant(value) = right
            && let Some(pattern) = immediates::logical(size, value.cast_unsigned())
        {
            return self.unary(LOGIC_IMMEDIATE | opcode | pattern, target, left);
        }
        self.with_input(LOGIC_REGISTER | opcode, size, target, left, right);
    }

    /// For an instruction that takes only registers.
    pub(super) fn with_input(
        &mut self,
        opcode: u32,
        size: Size,
        target: Register,
        left: Register,
        right: Input,
    ) {
        let right = self.in_register(size, right, SCRATCH);
        self.binary(opcode | wide(size), target, left, right);
    }

    pub fn operate(
        &mut self,
        operator: Operator,
        size: Size,
        target: Register,
        left: Register,
        right: impl Into<Input>,
    ) {
        let right = right.into();
        let left = match operator {
            Operator::Add | Operator::Subtract => left,
            _ => self.in_register(size, left.into(), STAGING),
        };
        match operator {
            Operator::Add => self.sum(Sum::Add, size, target, left, right),
            Operator::Subtract => self.sum(Sum::Subtract, size, target, left, right),
            Operator::Multiply => self.with_input(MULTIPLY, size, target, left, right),
            Operator::And => self.logic(Logic::And, size, target, left, right),
            Operator::Or => self.logic(Logic::Or, size, target, left, right),
            Operator::Xor => self.logic(Logic::Xor, size, target, left, right),
            Operator::ShiftLeft => self.shift(SHIFT_LEFT, size, target, left, right),
            Operator::ShiftRight => self.shift(SHIFT_RIGHT, size, target, left, right),
            Operator::ShiftRightUnsigned => {
                self.shift(SHIFT_RIGHT_UNSIGNED, size, target, left, right)
            }
        }
    }

    fn shift(&mut self, opcode: u32, size: Size, target: Register, left: Register, count: Input) {
        let Input::Constant(count) = count else {
            return self.with_input(opcode, size, target, left, count);
        };
        let top = if size == Bits64 { 63 } else { 31 };
        let count = count as u32 & top;
        let (opcode, bits) = match opcode {
            SHIFT_LEFT => (UNSIGNED_BIT_FIELD, (count.wrapping_neg() & top, top - count)),
            SHIFT_RIGHT => (SIGNED_BIT_FIELD, (count, top)),
            _ => (UNSIGNED_BIT_FIELD, (count, top)),
        };
        self.bit_field(opcode, size, target, left, bits);
    }

    pub fn remainder(&mut self, size: Size, target: Register, left: Register, right: Register) {
        self.binary(DIVIDE | wide(size), SCRATCH, left, right);
        let minuend = Field::from(left).0 << 10;
        self.binary(MULTIPLY_SUBTRACT | wide(size) | minuend, target, SCRATCH, right);
    }

    pub fn count_leading_zeros(&mut self, target: Register, source: Register) {
        self.unary(COUNT_LEADING_ZEROS, target, source);
    }
}
