//! Loads, stores and addresses. Two that come together and touch adjacent words become one.

use super::encode::{Field, low_bits};
use super::{Assembler, SCRATCH, STACK, STAGING, ZERO, immediates};
use crate::machine_code::Size::{self, *};
use crate::machine_code::{Address, Input, Operator, Register};

/// What an access does, as the bits that say so.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Transfer {
    Store = 0,
    Load = 1 << 22,
    LoadSignedTo64 = 2 << 22,
    LoadSignedTo32 = 3 << 22,
    StoreFloat = 1 << 26,
    LoadFloat = 1 << 26 | 1 << 22,
}

/// An access of 64 bits, with no index.
#[derive(Clone, Copy)]
pub(super) struct Single {
    transfer: Transfer,
    register: Field,
    address: Address,
}

const UNSCALED_OFFSET: u32 = 0x3800_0000;
const SCALED_OFFSET: u32 = 0x3900_0000;
const REGISTER_OFFSET: u32 = 0x3820_6800;
const SCALES_REGISTER: u32 = 1 << 12;
const PAIR: u32 = 0xA900_0000;
const FLOAT_PAIR: u32 = 0x6900_0000;
const ADD_SHIFTED: u32 = 0x8B00_0000;
/// Unlike the last, this can add to the stack pointer.
const ADD_EXTENDED: u32 = 0x8B20_6000;

/// The instruction that adds this offset itself, if there is one.
fn with_offset(size: Size, offset: i32) -> Option<u32> {
    let elements = offset >> size as u32;
    if elements << size as u32 == offset && (0..0x1000).contains(&elements) {
        return Some(SCALED_OFFSET | elements.cast_unsigned() << 10);
    }
    (-256..256).contains(&offset).then(|| UNSCALED_OFFSET | low_bits(offset, 9) << 12)
}

/// The fields of an instruction that loads or stores two words.
pub(super) fn pair_fields(low: Field, high: Field, address: Address) -> u32 {
    low_bits(address.offset / 8, 7) << 15 | high.0 << 10 | Field::from(address.base).0 << 5 | low.0
}

impl Single {
    /// One instruction that does this and then `next`, if there is one.
    fn joined(self, next: Self) -> Option<u32> {
        let (opcode, is_independent) = match self.transfer {
            Transfer::Store => (PAIR, true),
            Transfer::StoreFloat => (FLOAT_PAIR, true),
            Transfer::LoadFloat => (FLOAT_PAIR, self.register != next.register),
            _ => {
                (PAIR, self.register != next.register && self.register != next.address.base.into())
            }
        };
        let (low, high) =
            if self.address.offset < next.address.offset { (self, next) } else { (next, self) };
        let fits = (-512..512).contains(&low.address.offset) && low.address.offset % 8 == 0;
        let is_alike = self.transfer == next.transfer && low.address.plus(8) == high.address;
        (fits && is_independent && is_alike).then(|| {
            opcode | self.transfer as u32 | pair_fields(low.register, high.register, low.address)
        })
    }
}

impl Assembler {
    /// May change the scratch register, which a store therefore cannot take its value from.
    pub(super) fn access(
        &mut self,
        transfer: Transfer,
        size: Size,
        register: impl Into<Field>,
        address: Address,
    ) {
        let (register, Address { base, index, offset }) = (register.into(), address);
        let what = (size as u32) << 30 | transfer as u32;
        match (index, with_offset(size, offset)) {
            (None, Some(opcode)) => {
                let single = (size == Bits64).then_some(Single { transfer, register, address });
                match self.unpaired.take().zip(single).and_then(|(last, next)| last.joined(next)) {
                    Some(pair) => *self.words.last_mut().expect("one has been written") = pair,
                    None => {
                        self.unary(opcode | what, register, base);
                        self.unpaired.set(single);
                    }
                }
            }
            (Some((index, scale)), _) if offset == 0 && (scale == Bits8 || scale == size) => {
                let scales = if scale == Bits8 { 0 } else { SCALES_REGISTER };
                self.binary(REGISTER_OFFSET | scales | what, register, base, index);
            }
            (Some((index, scale)), Some(opcode)) => {
                self.add_scaled(SCRATCH, base, index, scale);
                self.unary(opcode | what, register, SCRATCH);
            }
            (_, None) => {
                self.distance_from_base(address);
                self.binary(REGISTER_OFFSET | what, register, base, SCRATCH);
            }
        }
    }

    fn add_scaled(&mut self, target: Register, base: Register, index: Register, scale: Size) {
        let opcode = if base == STACK { ADD_EXTENDED } else { ADD_SHIFTED };
        self.binary(opcode | (scale as u32) << 10, target, base, index);
    }

    /// Leaves it in the scratch register.
    fn distance_from_base(&mut self, address: Address) {
        self.constant(SCRATCH, address.offset.into());
        if let Some((index, scale)) = address.index {
            self.add_scaled(SCRATCH, SCRATCH, index, scale);
        }
    }

    pub fn address_of(&mut self, target: Register, address: Address) {
        let Address { mut base, index, offset } = address;
        if immediates::arithmetic(offset.unsigned_abs().into()).is_none() {
            self.distance_from_base(address);
            return self.add_scaled(target, base, SCRATCH, Bits8);
        }
        if let Some((index, scale)) = index {
            self.add_scaled(target, base, index, scale);
            base = target;
        }
        if offset == 0 {
            self.copy(Bits64, target, base);
        } else {
            self.operate(Operator::Add, Bits64, target, base, i64::from(offset));
        }
    }

    pub fn load(&mut self, size: Size, target: Register, source: Address) {
        self.access(Transfer::Load, size, target, source);
    }

    pub fn load_signed(&mut self, size: Size, target: Register, source: Address) {
        let is_narrow = matches!(size, Bits8 | Bits16);
        let transfer = if is_narrow { Transfer::LoadSignedTo32 } else { Transfer::Load };
        self.access(transfer, size, target, source);
    }

    pub fn store(&mut self, size: Size, target: Address, source: impl Into<Input>) {
        let source = match source.into() {
            Input::Constant(0) => ZERO,
            other => self.in_register(size, other, STAGING),
        };
        self.access(Transfer::Store, size, source, target);
    }

    pub fn add_to_memory(&mut self, size: Size, target: Address, amount: i32) {
        self.load(size, STAGING, target);
        self.operate(Operator::Add, size, STAGING, STAGING, i64::from(amount));
        self.store(size, target, STAGING);
    }
}
