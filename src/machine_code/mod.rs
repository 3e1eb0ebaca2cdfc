//! A portable assembler, and memory to run its code from.
//!
//! Instructions take three operands, and a comparison is one step with its branch, so that the same
//! calls suit any processor. A back end supplies [`Assembler`] and the registers' roles. It keeps
//! registers of its own for what takes more than one instruction.
//!
//! The roles overlap in ways that differ. [`RESULT`] may be the temporary or the first argument,
//! and [`SECOND_RESULT`] may be any other argument. [`STACK`] can be read, but not written.

// Its encodings are tested on every processor.
#[cfg(any(target_arch = "aarch64", test))]
#[cfg_attr(not(target_arch = "aarch64"), expect(dead_code, unused_imports))]
mod aarch64;
mod labels;
mod memory;
mod pages;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x64;

#[cfg(target_arch = "aarch64")]
use aarch64 as back_end;
#[cfg(target_arch = "x86_64")]
use x64 as back_end;

pub use back_end::{
    ARGUMENTS, Assembler, CALLEE_SAVED, CALLER_SAVED, FLOAT_ARGUMENTS, FLOAT_REGISTERS,
    FLOAT_TEMPORARY, FrameSize, REGISTER_COUNT, RESULT, SECOND_RESULT, STACK, TEMPORARY,
    is_supported,
};
pub use labels::Label;
pub use memory::{CodeSpace, Placed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(u8);

/// No call preserves any of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatRegister(u8);

impl Register {
    /// Less than [`REGISTER_COUNT`].
    pub const fn number(self) -> usize {
        self.0 as usize
    }

    pub const fn at(self, offset: i32) -> Address {
        Address { base: self, index: None, offset }
    }

    /// The place of element `index`, where elements of `size` start at this register.
    pub const fn indexed(self, index: Register, size: Size) -> Address {
        Address { base: self, index: Some((index, size)), offset: 0 }
    }
}

impl FloatRegister {
    /// Less than [`REGISTER_COUNT`].
    pub const fn number(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    base: Register,
    /// All 64 bits of the index count.
    index: Option<(Register, Size)>,
    offset: i32,
}

impl Address {
    pub const fn plus(self, bytes: i32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

/// The last operand of an integer instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Register(Register),
    Constant(i64),
    Memory(Address),
}

impl From<Register> for Input {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<i64> for Input {
    fn from(constant: i64) -> Self {
        Self::Constant(constant)
    }
}

impl From<Address> for Input {
    fn from(address: Address) -> Self {
        Self::Memory(address)
    }
}

/// The width of an operand. Arithmetic takes only the last two, and a 32-bit result clears the upper
/// half of its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    Bits8,
    Bits16,
    Bits32,
    Bits64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    /// A shift's count is taken modulo the width.
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

impl Operator {
    /// What the instruction gives for 32-bit operands.
    pub const fn apply(self, left: i32, right: i32) -> i32 {
        let count = right.cast_unsigned();
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.wrapping_shl(count),
            Self::ShiftRight => left.wrapping_shr(count),
            Self::ShiftRightUnsigned => left.cast_unsigned().wrapping_shr(count).cast_signed(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFunction {
    Negate,
    Absolute,
    SquareRoot,
    Floor,
    Ceiling,
    Truncate,
    /// Rounds to the nearest single-precision number.
    RoundToSingle,
}

/// `Below` and `Above` are unsigned. Of floats, only `NotEqual` holds when either is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    GreaterOrEqual,
    Greater,
    LessOrEqual,
    Below,
    AboveOrEqual,
    Above,
    BelowOrEqual,
}

impl Condition {
    /// The opposite condition, for integers.
    pub const fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::Greater => Self::LessOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Below => Self::AboveOrEqual,
            Self::AboveOrEqual => Self::Below,
            Self::Above => Self::BelowOrEqual,
            Self::BelowOrEqual => Self::Above,
        }
    }

    /// The condition that gives the same answer with the operands exchanged.
    pub const fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Greater => Self::Less,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Below => Self::Above,
            Self::AboveOrEqual => Self::BelowOrEqual,
            Self::Above => Self::Below,
            Self::BelowOrEqual => Self::AboveOrEqual,
        }
    }

    /// This condition if `holds`, and otherwise its opposite.
    pub const fn being(self, holds: bool) -> Self {
        if holds { self } else { self.negated() }
    }

    pub const fn holds_of(self, left: i64, right: i64) -> bool {
        let (low, high) = (left.cast_unsigned(), right.cast_unsigned());
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::GreaterOrEqual => left >= right,
            Self::Greater => left > right,
            Self::LessOrEqual => left <= right,
            Self::Below => low < high,
            Self::AboveOrEqual => low >= high,
            Self::Above => low > high,
            Self::BelowOrEqual => low <= high,
        }
    }
}

/// Whether a branch on masked bits is taken when any is set, or when none is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bits {
    Any,
    None,
}

impl Bits {
    pub const fn being(self, holds: bool) -> Self {
        if matches!(self, Self::Any) == holds { Self::Any } else { Self::None }
    }
}

/// The type by which Rust calls machine code, which on Windows too keeps System V's convention.
#[cfg(windows)]
macro_rules! entry_type {
    (fn $($signature:tt)*) => { unsafe extern "sysv64" fn $($signature)* };
}
/// The type by which Rust calls machine code.
#[cfg(not(windows))]
macro_rules! entry_type {
    (fn $($signature:tt)*) => { unsafe extern "C" fn $($signature)* };
}
pub(crate) use entry_type;

#[cfg(not(windows))]
impl Assembler {
    /// As `call`, for a function of at most five arguments that gives two words.
    pub fn call_for_pair(&mut self, function: *const ()) {
        self.call(function);
    }
}
