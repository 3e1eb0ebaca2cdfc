//! Moves and integer arithmetic.

use super::encode::{Encodable, Place};
use super::{Assembler, RAX, RCX, RDX};
use crate::machine_code::Size::{self, *};
use crate::machine_code::{Address, Input, Operator, Register};

/// The instructions that share one family of encodings, by their number in it.
#[derive(Clone, Copy)]
pub(super) enum Basic {
    Add = 0,
    Or = 1,
    And = 4,
    Subtract = 5,
    Xor = 6,
    Compare = 7,
}

impl Assembler {
    /// A 32-bit copy to the same register clears its upper half.
    pub fn copy(&mut self, size: Size, target: Register, source: impl Into<Input>) {
        match source.into() {
            Input::Register(source) if source == target && size == Bits64 => {}
            Input::Register(source) => self.encode(size, &[0x8B], target.0, source),
            Input::Memory(address) => self.load(size, target, address),
            Input::Constant(value) if size == Bits64 => self.constant(target, value),
            Input::Constant(value) => self.constant(target, i64::from(value as u32)),
        }
    }

    pub fn constant(&mut self, target: Register, value: i64) {
        if let Ok(small) = u32::try_from(value) {
            self.encode_short(Bits32, 0xB8, target);
            self.bytes(&small.to_le_bytes());
        } else if let Ok(negative) = i32::try_from(value) {
            self.encode(Bits64, &[0xC7], 0, target);
            self.immediate(Bits32, negative);
        } else {
            self.encode_short(Bits64, 0xB8, target);
            self.bytes(&value.to_le_bytes());
        }
    }

    /// Fills the rest of the register with zeros.
    pub fn load(&mut self, size: Size, target: Register, source: Address) {
        match size {
            Bits8 => self.encode(Bits32, &[0x0F, 0xB6], target.0, source),
            Bits16 => self.encode(Bits32, &[0x0F, 0xB7], target.0, source),
            _ => self.encode(size, &[0x8B], target.0, source),
        }
    }

    /// Extends the sign to 32 bits.
    pub fn load_signed(&mut self, size: Size, target: Register, source: Address) {
        match size {
            Bits8 => self.encode(Bits32, &[0x0F, 0xBE], target.0, source),
            Bits16 => self.encode(Bits32, &[0x0F, 0xBF], target.0, source),
            _ => self.load(size, target, source),
        }
    }

    /// From 32 bits to 64.
    pub fn extend_sign(&mut self, target: Register, source: Register) {
        self.encode(Bits64, &[0x63], target.0, source);
    }

    pub fn store(&mut self, size: Size, target: Address, source: impl Into<Input>) {
        let is_wider = u8::from(size != Bits8);
        match self.encodable(size, source.into()) {
            Encodable::Place(source) => {
                let source = self.in_register(size, source);
                self.encode(size, &[0x88 + is_wider], source, target);
            }
            Encodable::Immediate(value) => {
                self.encode(size, &[0xC6 + is_wider], 0, target);
                self.immediate(size, value);
            }
        }
    }

    pub fn address_of(&mut self, target: Register, address: Address) {
        self.encode(Bits64, &[0x8D], target.0, address);
    }

    /// Changes `left`, unless it only compares.
    pub(super) fn basic(&mut self, which: Basic, size: Size, left: Place, right: Input) {
        let (family, is_wider) = ((which as u8) << 3, u8::from(size != Bits8));
        match (left, self.encodable(size, right)) {
            (_, Encodable::Immediate(value @ -128..=127)) if size != Bits8 => {
                self.encode(size, &[0x83], which as u8, left);
                self.immediate(Bits8, value);
            }
            (_, Encodable::Immediate(value)) => {
                self.encode(size, &[0x80 + is_wider], which as u8, left);
                self.immediate(size, value);
            }
            (Place::Register(left), Encodable::Place(right)) => {
                self.encode(size, &[family + 2 + is_wider], left, right);
            }
            (Place::Memory(_), Encodable::Place(right)) => {
                let right = self.in_register(size, right);
                self.encode(size, &[family + is_wider], right, left);
            }
        }
    }

    /// An address in `right` must not use `target`, unless that is `left` too.
    pub fn operate(
        &mut self,
        operator: Operator,
        size: Size,
        target: Register,
        left: Register,
        right: impl Into<Input>,
    ) {
        let right = right.into();
        let sum = match (operator, right) {
            (Operator::Add, Input::Register(right)) => Some(left.indexed(right, Bits8)),
            (Operator::Add, Input::Constant(value)) => value.try_into().ok().map(|it| left.at(it)),
            _ => None,
        };
        match sum.filter(|_| target != left) {
            Some(sum) => self.encode(size, &[0x8D], target.0, sum),
            None => self.operate_setting_flags(operator, size, target, left, right),
        }
    }

    pub(super) fn operate_setting_flags(
        &mut self,
        operator: Operator,
        size: Size,
        target: Register,
        mut left: Register,
        mut right: Input,
    ) {
        let which = match operator {
            Operator::ShiftLeft => return self.shift(4, size, target, left, right),
            Operator::ShiftRightUnsigned => return self.shift(5, size, target, left, right),
            Operator::ShiftRight => return self.shift(7, size, target, left, right),
            Operator::Multiply => return self.multiply(size, target, left, right),
            Operator::Add => Basic::Add,
            Operator::Subtract => Basic::Subtract,
            Operator::And => Basic::And,
            Operator::Or => Basic::Or,
            Operator::Xor => Basic::Xor,
        };
        if right == target.into() && left != target {
            if operator == Operator::Subtract {
                self.copy(Bits64, RCX, target);
                right = RCX.into();
            } else {
                (left, right) = (target, left.into());
            }
        }
        self.copy(Bits64, target, left);
        self.basic(which, size, target.into(), right);
    }

    fn multiply(&mut self, size: Size, target: Register, left: Register, right: Input) {
        match self.encodable(size, right) {
            Encodable::Immediate(factor) => {
                self.encode(size, &[0x69], target.0, left);
                self.immediate(Bits32, factor);
            }
            Encodable::Place(Place::Register(right)) if right == target.0 => {
                self.encode(size, &[0x0F, 0xAF], target.0, left);
            }
            Encodable::Place(right) => {
                self.copy(Bits64, target, left);
                self.encode(size, &[0x0F, 0xAF], target.0, right);
            }
        }
    }

    fn shift(&mut self, which: u8, size: Size, target: Register, left: Register, count: Input) {
        if let Input::Constant(count) = count {
            self.copy(Bits64, target, left);
            self.encode(size, &[0xC1], which, target);
            return self.immediate(Bits8, count as i32 & 63);
        }
        self.copy(Bits32, RCX, count);
        self.copy(Bits64, target, left);
        self.encode(size, &[0xD3], which, target);
    }

    /// Signed, of 32 or 64 bits. The divisor must be neither 0 nor -1. Changes the temporary.
    pub fn remainder(&mut self, size: Size, target: Register, left: Register, right: Register) {
        self.copy(Bits64, RCX, right);
        self.copy(Bits64, RAX, left);
        self.encode_short(Bits32, 0x50, RDX);
        self.encode_short(size, 0x99, RAX);
        self.encode(size, &[0xF7], 7, RCX);
        self.copy(size, RAX, RDX);
        self.encode_short(Bits32, 0x58, RDX);
        self.copy(Bits64, target, RAX);
    }

    /// Of 32 bits.
    pub fn count_leading_zeros(&mut self, target: Register, source: Register) {
        // Finding the highest bit is undefined for zero, so one is put beneath all the others.
        self.copy(Bits32, RCX, source);
        self.address_of(RCX, RCX.indexed(RCX, Bits8).plus(1));
        self.encode(Bits64, &[0x0F, 0xBD], RCX.0, RCX);
        self.constant(target, 32);
        self.basic(Basic::Subtract, Bits32, target.into(), RCX.into());
    }

    /// The amount must fit in 32 bits.
    pub fn add_to_memory(&mut self, size: Size, target: Address, amount: i32) {
        self.basic(Basic::Add, size, target.into(), i64::from(amount).into());
    }
}
