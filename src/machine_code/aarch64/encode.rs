//! The fields that most instructions share.

use super::Assembler;
use crate::machine_code::{FloatRegister, Register, Size};

/// A register of either kind, as an instruction holds it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Field(pub u32);

/// For a field that an instruction does not have.
pub(super) const UNUSED: Field = Field(0);

impl From<Register> for Field {
    fn from(register: Register) -> Self {
        Self(u32::from(register.0 & 31))
    }
}

impl From<FloatRegister> for Field {
    fn from(register: FloatRegister) -> Self {
        Self(register.0.into())
    }
}

/// The bit that makes an integer instruction work on all 64 bits.
pub(super) fn wide(size: Size) -> u32 {
    u32::from(size == Size::Bits64) << 31
}

/// The low bits of a number, for a field in two's complement.
pub(super) fn low_bits(value: i32, count: u32) -> u32 {
    value.cast_unsigned() & ((1 << count) - 1)
}

impl Assembler {
    pub(super) fn instruction(&mut self, word: u32) {
        self.keep_together(1);
        self.unpaired.set(None);
        self.words.push(word);
    }

    pub(super) fn unary(
        &mut self,
        opcode: u32,
        target: impl Into<Field>,
        source: impl Into<Field>,
    ) {
        self.binary(opcode, target, source, UNUSED);
    }

    pub(super) fn binary(
        &mut self,
        opcode: u32,
        target: impl Into<Field>,
        left: impl Into<Field>,
        right: impl Into<Field>,
    ) {
        self.instruction(opcode | right.into().0 << 16 | left.into().0 << 5 | target.into().0);
    }
}
