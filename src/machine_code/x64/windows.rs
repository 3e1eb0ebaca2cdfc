//! Calling Rust on Windows: <https://learn.microsoft.com/cpp/build/x64-calling-convention>
//!
//! Machine code keeps System V's convention within itself, so each call of Rust moves its arguments.
//! Windows preserves every register that System V does. A function's arguments must be all floats or
//! all integers, since the two conventions number a mixture differently.

use super::integer::Basic;
use super::{ARGUMENTS, Assembler, RAX, RCX, RDX, STACK};
use crate::machine_code::Size::Bits64;
use crate::machine_code::{Input, Register};

const IN_REGISTERS: [Register; 4] = [RCX, RDX, Register(8), Register(9)];
/// The stack has a word for each argument, even those in registers, and then two for a result.
const PAIR: i32 = 8 * ARGUMENTS.len() as i32;
const ROOM: i64 = PAIR as i64 + 16;

impl Assembler {
    /// As `call_register`, for a function of Rust's. Changes the temporary.
    pub fn call(&mut self, function: *const ()) {
        self.basic(Basic::Subtract, Bits64, STACK.into(), Input::Constant(ROOM));
        self.pass_arguments(0);
        self.constant(RAX, function.expose_provenance() as i64);
        self.call_register(RAX);
        self.basic(Basic::Add, Bits64, STACK.into(), Input::Constant(ROOM));
    }

    /// As `call`, for a function of at most five arguments that gives two words.
    pub fn call_for_pair(&mut self, function: *const ()) {
        self.basic(Basic::Subtract, Bits64, STACK.into(), Input::Constant(ROOM));
        // A hidden first argument says where to put them.
        self.pass_arguments(1);
        self.address_of(IN_REGISTERS[0], STACK.at(PAIR));
        self.constant(RAX, function.expose_provenance() as i64);
        self.call_register(RAX);
        self.load(Bits64, RAX, STACK.at(PAIR));
        self.load(Bits64, RDX, STACK.at(PAIR + 8));
        self.basic(Basic::Add, Bits64, STACK.into(), Input::Constant(ROOM));
    }

    /// Going from the last, none is overwritten before it has been moved.
    fn pass_arguments(&mut self, first: usize) {
        for (position, argument) in (first..ARGUMENTS.len()).zip(ARGUMENTS).rev() {
            match IN_REGISTERS.get(position) {
                Some(&register) => self.copy(Bits64, register, argument),
                None => self.store(Bits64, STACK.at(8 * position as i32), argument),
            }
        }
    }
}
