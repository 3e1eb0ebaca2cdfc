//! The back end for x86-64, under the System V calling convention.

mod control;
mod encode;
mod float;
mod integer;
#[cfg(windows)]
mod windows;

pub use control::FrameSize;

use super::labels::Labels;
use super::{FloatRegister, Label, Register};

const RAX: Register = Register(0);
/// The assembler's own, which any instruction may change.
const RCX: Register = Register(1);
const RDX: Register = Register(2);
/// The assembler's own.
const FLOAT_SCRATCH: FloatRegister = FloatRegister(15);

pub const REGISTER_COUNT: usize = 16;
pub const STACK: Register = Register(4);
/// Free for the assembler's user, but changed by a division and by a call of an address.
pub const TEMPORARY: Register = RAX;
pub const RESULT: Register = RAX;
pub const SECOND_RESULT: Register = RDX;
/// Only copies, constants and loads are sure to leave all of these alone.
pub const ARGUMENTS: [Register; 6] = [Register(7), Register(6), RDX, RCX, Register(8), Register(9)];
/// The general registers that a call may change, besides the temporary.
pub const CALLER_SAVED: [Register; 7] =
    [Register(6), Register(7), RDX, Register(8), Register(9), Register(10), Register(11)];
pub const CALLEE_SAVED: [Register; 6] =
    [Register(3), Register(12), Register(13), Register(5), Register(14), Register(15)];

/// The first is also a call's result.
pub const FLOAT_ARGUMENTS: [FloatRegister; 2] = [FloatRegister(0), FloatRegister(1)];
pub const FLOAT_TEMPORARY: FloatRegister = FloatRegister(14);
pub const FLOAT_REGISTERS: [FloatRegister; 14] = {
    let mut registers = [FloatRegister(0); 14];
    let mut number = 0;
    while number < registers.len() {
        registers[number] = FloatRegister(number as u8);
        number += 1;
    }
    registers
};

/// Whether this processor has every instruction that the assembler uses.
pub fn is_supported() -> bool {
    std::arch::is_x86_feature_detected!("sse4.1")
}

/// A 32-bit field that is to hold the distance from `origin` to a label.
struct Reference {
    field: usize,
    origin: usize,
    label: Label,
}

#[derive(Default)]
pub struct Assembler {
    code: Vec<u8>,
    labels: Labels,
    references: Vec<Reference>,
}

impl Assembler {
    pub fn label(&mut self) -> Label {
        self.labels.fresh()
    }

    pub fn bind(&mut self, label: Label) {
        self.labels.bind(label, self.code.len());
    }

    /// Makes `label` another name for `other`.
    pub fn alias(&mut self, label: Label, other: Label) {
        self.labels.alias(label, other);
    }

    /// Writes bytes for the code to read, at its end. With the code, they must be under 768 KiB.
    pub fn data(&mut self, bytes: &[u8]) {
        self.code.extend_from_slice(bytes);
    }

    /// How many bytes have been written.
    pub fn offset(&self) -> usize {
        self.code.len()
    }

    /// The code, which may be placed at any address. Every label that it uses must be bound.
    pub fn finish(mut self) -> Vec<u8> {
        for Reference { field, origin, label } in self.references {
            let target = self.labels.offset(label).expect("a label in use has been bound");
            let distance = target.wrapping_sub(origin) as i32;
            self.code[field..field + 4].copy_from_slice(&distance.to_le_bytes());
        }
        self.code
    }
}
