//! The byte format that nearly all instructions share: prefixes, an opcode and two operands.

use super::{Assembler, RCX, Reference};
use crate::machine_code::{Address, FloatRegister, Input, Label, Register, Size};

/// The operand that may be in memory.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(u8),
    Memory(Address),
}

impl From<Register> for Place {
    fn from(register: Register) -> Self {
        Self::Register(register.0)
    }
}

impl From<FloatRegister> for Place {
    fn from(register: FloatRegister) -> Self {
        Self::Register(register.0)
    }
}

impl From<Address> for Place {
    fn from(address: Address) -> Self {
        Self::Memory(address)
    }
}

/// An input, in a form that an instruction can hold.
pub(super) enum Encodable {
    Place(Place),
    Immediate(i32),
}

const REX: u8 = 0x40;
const OPERAND_SIZE_PREFIX: u8 = 0x66;
/// As a base's low bits, says that a scale-index-base byte follows. As an index, that there is none.
const STACK_BITS: u8 = 4;
/// As a base's low bits, needs an offset even if that is zero.
const FRAME_BITS: u8 = 5;

impl Assembler {
    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        self.code.extend_from_slice(bytes);
    }

    /// `field` is a register's number, or more of the opcode.
    pub(super) fn encode(&mut self, size: Size, opcode: &[u8], field: u8, place: impl Into<Place>) {
        let place = place.into();
        let (base, index) = match place {
            Place::Register(number) => (number, 0),
            Place::Memory(at) => (at.base.0, at.index.map_or(0, |(index, _)| index.0)),
        };
        if size == Size::Bits16 {
            self.code.push(OPERAND_SIZE_PREFIX);
        }
        let is_wide = u8::from(size == Size::Bits64);
        let extension = is_wide << 3 | (field >> 3) << 2 | (index >> 3) << 1 | base >> 3;
        // Without the prefix, some numbers would mean the second byte of another register.
        if extension != 0 || size == Size::Bits8 {
            self.code.push(REX | extension);
        }
        self.bytes(opcode);
        match place {
            Place::Register(number) => self.code.push(0xC0 | (field & 7) << 3 | number & 7),
            Place::Memory(address) => self.memory_operand(field & 7, address),
        }
    }

    fn memory_operand(&mut self, field: u8, Address { base, index, offset }: Address) {
        let base = base.0 & 7;
        let (mode, offset_bytes) = match offset {
            0 if base != FRAME_BITS => (0x00, 0),
            -128..=127 => (0x40, 1),
            _ => (0x80, 4),
        };
        if index.is_some() || base == STACK_BITS {
            let (index, scale) =
                index.map_or((STACK_BITS, 0), |(index, size)| (index.0 & 7, size as u8));
            self.bytes(&[mode | field << 3 | STACK_BITS, scale << 6 | index << 3 | base]);
        } else {
            self.code.push(mode | field << 3 | base);
        }
        self.bytes(&offset.to_le_bytes()[..offset_bytes]);
    }

    /// An instruction whose opcode has the register's number in its low bits.
    pub(super) fn encode_short(&mut self, size: Size, opcode: u8, register: Register) {
        let extension = u8::from(size == Size::Bits64) << 3 | register.0 >> 3;
        if extension != 0 {
            self.code.push(REX | extension);
        }
        self.code.push(opcode | register.0 & 7);
    }

    pub(super) fn immediate(&mut self, size: Size, value: i32) {
        self.bytes(&value.to_le_bytes()[..(1 << size as usize).min(4)]);
    }

    /// Puts a constant that no instruction can hold in the assembler's own register.
    pub(super) fn encodable(&mut self, size: Size, input: Input) -> Encodable {
        match input {
            Input::Register(register) => Encodable::Place(register.into()),
            Input::Memory(address) => Encodable::Place(address.into()),
            Input::Constant(value) if size != Size::Bits64 || i32::try_from(value).is_ok() => {
                Encodable::Immediate(value as i32)
            }
            Input::Constant(value) => {
                self.constant(RCX, value);
                Encodable::Place(RCX.into())
            }
        }
    }

    /// The number of a register that has the operand, which may be the assembler's own.
    pub(super) fn in_register(&mut self, size: Size, place: Place) -> u8 {
        match place {
            Place::Register(number) => number,
            Place::Memory(address) => {
                self.load(size, RCX, address);
                RCX.0
            }
        }
    }

    /// Ends an instruction with the distance from its end to a label.
    pub(super) fn distance_to(&mut self, label: Label) {
        let field = self.code.len();
        self.references.push(Reference { field, origin: field + 4, label });
        self.bytes(&[0; 4]);
    }
}
