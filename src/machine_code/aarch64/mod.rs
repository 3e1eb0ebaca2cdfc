//! The back end for AArch64, under Arm's procedure call standard. It needs nothing past Armv8.0.
//!
//! It never touches x18, which the system may own, the frame pointer, or d8 to d15.

mod access;
#[cfg(target_arch = "aarch64")]
pub(super) mod cache;
mod control;
mod encode;
mod float;
mod immediates;
mod integer;
mod reach;
#[cfg(test)]
mod tests;

pub use control::FrameSize;

use super::labels::Labels;
use super::{FloatRegister, Label, Register};
use std::cell::Cell;

/// The assembler's own: for an address or a last operand that an instruction cannot hold.
const SCRATCH: Register = Register(16);
/// The assembler's own: for a first operand, or a value on its way to memory.
const STAGING: Register = Register(17);
const LINK: Register = Register(30);
/// Is encoded as [`STACK`] is: each field of an instruction takes only one of the two.
const ZERO: Register = Register(63);
/// The assembler's own.
const FLOAT_SCRATCH: FloatRegister = FloatRegister(31);

pub const REGISTER_COUNT: usize = 32;
pub const STACK: Register = Register(31);
pub const TEMPORARY: Register = Register(8);
pub const RESULT: Register = Register(0);
pub const SECOND_RESULT: Register = Register(1);
pub const ARGUMENTS: [Register; 6] = general([0, 1, 2, 3, 4, 5]);
pub const CALLER_SAVED: [Register; 14] = general([1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15]);
pub const CALLEE_SAVED: [Register; 10] = general([19, 20, 21, 22, 23, 24, 25, 26, 27, 28]);

pub const FLOAT_ARGUMENTS: [FloatRegister; 2] = [FloatRegister(0), FloatRegister(1)];
pub const FLOAT_TEMPORARY: FloatRegister = FloatRegister(30);
pub const FLOAT_REGISTERS: [FloatRegister; 22] = {
    let mut registers = [FloatRegister(0); _];
    let mut index = 0;
    while index < registers.len() {
        registers[index] = FloatRegister(if index < 8 { index } else { index + 8 } as u8);
        index += 1;
    }
    registers
};

const fn general<const COUNT: usize>(numbers: [u8; COUNT]) -> [Register; COUNT] {
    let mut registers = [ZERO; COUNT];
    let mut index = 0;
    while index < COUNT {
        registers[index] = Register(numbers[index]);
        index += 1;
    }
    registers
}

/// Whether this processor has every instruction that the assembler uses.
pub fn is_supported() -> bool {
    true
}

/// Each public method does what x86-64's does, and is described there.
#[derive(Default)]
pub struct Assembler {
    words: Vec<u32>,
    labels: Labels,
    pending: reach::Pending,
    /// The last instruction, if it is a load or a store that the next may join.
    unpaired: Cell<Option<access::Single>>,
}

impl Assembler {
    pub fn label(&mut self) -> Label {
        self.labels.fresh()
    }

    pub fn bind(&mut self, label: Label) {
        self.labels.bind(label, self.offset());
    }

    pub fn alias(&mut self, label: Label, other: Label) {
        self.labels.alias(label, other);
    }

    pub fn data(&mut self, bytes: &[u8]) {
        self.unpaired.set(None);
        for piece in bytes.chunks(4) {
            let mut word = [0; 4];
            word[..piece.len()].copy_from_slice(piece);
            self.words.push(u32::from_le_bytes(word));
        }
    }

    pub fn offset(&self) -> usize {
        // Something may jump here, so what comes next must start here.
        self.unpaired.set(None);
        self.words.len() * 4
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.resolve_all();
        self.words.into_iter().flat_map(u32::to_le_bytes).collect()
    }
}
