//! The macro-assembler for x86-64: all that the compiler knows about the processor.

use crate::heap::encoding;
use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};

pub use dynasmrt::DynamicLabel as Label;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatRegister(u8);

/// Scratch, and a call's result.
pub const A: Register = Register(0);
/// Scratch, and the count of a shift.
pub const C: Register = Register(1);
/// Scratch, and the second word of a call's result.
pub const D: Register = Register(2);
pub const SLOTS: Register = Register(3);
pub const STACK: Register = Register(4);
pub const MACHINE: Register = Register(12);
/// Holds `encoding::NUMBER`.
pub const NUMBER: Register = Register(13);
/// Holds the bits that are all clear only in an object.
pub const NOT_OBJECT: Register = Register(14);
/// The registers that hold frame slots between calls.
pub const ALLOCATABLE: [Register; 8] = [
    Register(6),
    Register(7),
    Register(8),
    Register(9),
    Register(10),
    Register(11),
    Register(5),
    Register(15),
];
pub const ARGUMENTS: [Register; 5] = [Register(7), Register(6), D, C, Register(8)];

pub const FLOAT_A: FloatRegister = FloatRegister(0);
pub const FLOAT_B: FloatRegister = FloatRegister(1);
/// Scratch for boxing, which may happen while the other two are in use.
pub const FLOAT_C: FloatRegister = FloatRegister(2);

pub fn allocatable_floats() -> impl Iterator<Item = FloatRegister> {
    (3..16).map(FloatRegister)
}

/// A register plus an offset.
#[derive(Clone, Copy)]
pub struct Address(pub Register, pub i32);

/// A base register plus an index register times the size of an element.
#[derive(Clone, Copy)]
pub struct Indexed(pub Register, pub Register);

/// The second operand of an integer operation.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Register(Register),
    Constant(i32),
}

impl From<Register> for Input {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<i32> for Input {
    fn from(constant: i32) -> Self {
        Self::Constant(constant)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Bits32,
    Bits64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    And,
    Or,
    Xor,
    /// Only sets the condition, as a subtraction would.
    Compare,
    /// Only sets the condition, as an `And` would.
    Test,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shift {
    Left,
    Right,
    RightUnsigned,
}

#[derive(Clone, Copy)]
pub enum FloatOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
    Floor,
    /// Sets the unsigned conditions, or `Unordered` with `Equal` and `Below`.
    Compare,
}

/// How an element is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Int8,
    Uint8,
    Int16,
    Uint16,
    Bits32,
    Bits64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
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
    Negative,
    NotNegative,
    Overflow,
    NoOverflow,
    Unordered,
    Ordered,
}

impl Condition {
    pub const ZERO: Self = Self::Equal;
    pub const NOT_ZERO: Self = Self::NotEqual;

    /// This condition if `holds`, or else its opposite.
    pub fn when(self, holds: bool) -> Self {
        use Condition::*;
        const OPPOSITES: [Condition; 16] = [
            NotEqual,
            Equal,
            GreaterOrEqual,
            Less,
            LessOrEqual,
            Greater,
            AboveOrEqual,
            Below,
            BelowOrEqual,
            Above,
            NotNegative,
            Negative,
            NoOverflow,
            Overflow,
            Ordered,
            Unordered,
        ];
        if holds { self } else { OPPOSITES[self as usize] }
    }
}

pub fn can_round_floats() -> bool {
    is_x86_feature_detected!("sse4.1")
}

pub struct Assembler(VecAssembler<X64Relocation>);

macro_rules! emit {
    ($assembler:expr; $($instruction:tt)*) => { dynasm!($assembler.0; .arch x64; $($instruction)*) };
}

/// Emits an instruction with the short form of `address` where its offset allows.
macro_rules! emit_at {
    ($assembler:expr, $address:expr; [$($before:tt)*] [$($after:tt)*]) => {{
        let Address(Register(base), offset) = $address;
        match i8::try_from(offset) {
            Ok(short) => emit!($assembler; $($before)* [BYTE Rq(base) + short] $($after)*),
            Err(_) => emit!($assembler; $($before)* [Rq(base) + offset] $($after)*),
        }
    }};
}

/// Emits the instruction for an `Operator`, with the operands that `$emit` adds.
macro_rules! for_operator {
    ($operator:expr, $emit:ident) => {
        match $operator {
            Operator::Add => $emit!(add),
            Operator::Subtract => $emit!(sub),
            Operator::And => $emit!(and),
            Operator::Or => $emit!(or),
            Operator::Xor => $emit!(xor),
            Operator::Compare => $emit!(cmp),
            Operator::Test => $emit!(test),
        }
    };
}

// dynasm converts each register number, whatever its type.
#[expect(clippy::useless_conversion)]
impl Assembler {
    pub fn new(operations: usize) -> Self {
        Self(VecAssembler::new_with_capacity(
            0,
            operations * 64,
            0,
            0,
            operations * 2,
            0,
            operations * 4,
        ))
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.finalize().expect("every label that is used is bound")
    }

    pub fn offset(&self) -> usize {
        self.0.offset().0
    }

    pub fn label(&mut self) -> Label {
        self.0.new_dynamic_label()
    }

    pub fn bind(&mut self, label: Label) {
        emit!(self; =>label);
    }

    pub fn jump(&mut self, label: Label) {
        emit!(self; jmp =>label);
    }

    pub fn jump_if(&mut self, condition: Condition, label: Label) {
        match condition {
            Condition::Equal => emit!(self; je =>label),
            Condition::NotEqual => emit!(self; jne =>label),
            Condition::Less => emit!(self; jl =>label),
            Condition::GreaterOrEqual => emit!(self; jge =>label),
            Condition::Greater => emit!(self; jg =>label),
            Condition::LessOrEqual => emit!(self; jle =>label),
            Condition::Below => emit!(self; jb =>label),
            Condition::AboveOrEqual => emit!(self; jae =>label),
            Condition::Above => emit!(self; ja =>label),
            Condition::BelowOrEqual => emit!(self; jbe =>label),
            Condition::Negative => emit!(self; js =>label),
            Condition::NotNegative => emit!(self; jns =>label),
            Condition::Overflow => emit!(self; jo =>label),
            Condition::NoOverflow => emit!(self; jno =>label),
            Condition::Unordered => emit!(self; jp =>label),
            Condition::Ordered => emit!(self; jnp =>label),
        }
    }

    /// Jumps to the label at `index`, which is in `A` and in range. Uses `C`.
    pub fn jump_through(&mut self, labels: impl Iterator<Item = Label>) {
        let table = self.label();
        // Each entry is a five-byte jump.
        emit!(self; lea rcx, [=>table]; lea rax, [rax + rax * 4]; add rax, rcx; jmp rax; =>table);
        labels.for_each(|label| self.jump(label));
    }

    /// Calls a function by its address. Uses `A`.
    pub fn call(&mut self, function: usize) {
        self.constant(A, function as u64);
        self.call_register(A);
    }

    /// Calls `function(machine + offset, A, C)`, keeping every register.
    pub fn call_keeping_registers(&mut self, function: usize, offset: i32) {
        // With the return address of a call to this, they keep the stack aligned.
        const KEPT: [u8; 9] = [0, 1, 2, 6, 7, 8, 9, 10, 11];
        KEPT.into_iter().for_each(|kept| emit!(self; push Rq(kept)));
        emit!(self; sub rsp, 128);
        (0..16).for_each(|kept: u8| emit!(self; movsd [rsp + i32::from(kept) * 8], Rx(kept)));
        emit!(self; lea rdi, [r12 + offset]; mov rsi, rax; mov rdx, rcx);
        self.call(function);
        (0..16).for_each(|kept: u8| emit!(self; movsd Rx(kept), [rsp + i32::from(kept) * 8]));
        emit!(self; add rsp, 128);
        KEPT.into_iter().rev().for_each(|kept| emit!(self; pop Rq(kept)));
    }

    pub fn return_to_caller(&mut self) {
        emit!(self; ret);
    }

    pub fn call_register(&mut self, Register(function): Register) {
        emit!(self; call Rq(function));
    }

    pub fn call_label(&mut self, label: Label) {
        emit!(self; call =>label);
    }

    pub fn jump_to_register(&mut self, Register(place): Register) {
        emit!(self; jmp Rq(place));
    }

    /// Starts a native frame, which holds only the caller's `SLOTS`.
    pub fn push_frame(&mut self) {
        emit!(self; push rbx);
    }

    /// Ends a native frame, with its result in `A`.
    pub fn pop_frame(&mut self) {
        emit!(self; pop rbx; ret);
    }

    /// Leaves the condition as it was.
    pub fn constant(&mut self, Register(target): Register, bits: u64) {
        match u32::try_from(bits) {
            Ok(narrow) => emit!(self; mov Rd(target), narrow.cast_signed()),
            Err(_) => emit!(self; mov Rq(target), QWORD bits.cast_signed()),
        }
    }

    /// A 32-bit copy clears the upper half.
    pub fn copy(&mut self, width: Width, Register(target): Register, source: impl Into<Input>) {
        match (source.into(), width) {
            (Input::Register(Register(source)), Width::Bits32) => {
                emit!(self; mov Rd(target), Rd(source))
            }
            (Input::Register(Register(source)), Width::Bits64) => {
                emit!(self; mov Rq(target), Rq(source))
            }
            (Input::Constant(constant), Width::Bits32) => emit!(self; mov Rd(target), constant),
            (Input::Constant(constant), Width::Bits64) => {
                self.constant(Register(target), i64::from(constant).cast_unsigned())
            }
        }
    }

    pub fn copy_if(
        &mut self,
        condition: Condition,
        Register(target): Register,
        Register(source): Register,
    ) {
        match condition {
            Condition::Less => emit!(self; cmovl Rd(target), Rd(source)),
            Condition::Greater => emit!(self; cmovg Rd(target), Rd(source)),
            _ => unreachable!("only the signed orderings choose between values"),
        }
    }

    pub fn sign_extend(&mut self, Register(target): Register, Register(source): Register) {
        emit!(self; movsxd Rq(target), Rd(source));
    }

    /// `target = left + right`, leaving the condition as it was.
    pub fn sum(
        &mut self,
        Register(target): Register,
        Register(left): Register,
        right: impl Into<Input>,
    ) {
        match right.into() {
            Input::Register(Register(right)) => emit!(self; lea Rq(target), [Rq(left) + Rq(right)]),
            Input::Constant(offset) => {
                emit_at!(self, Address(Register(left), offset); [lea Rq(target),] [])
            }
        }
    }

    pub fn load(&mut self, width: Width, Register(target): Register, address: Address) {
        match width {
            Width::Bits32 => emit_at!(self, address; [mov Rd(target),] []),
            Width::Bits64 => emit_at!(self, address; [mov Rq(target),] []),
        }
    }

    pub fn load_16(&mut self, Register(target): Register, address: Address) {
        emit_at!(self, address; [movzx Rd(target), WORD] []);
    }

    /// A 64-bit constant is sign-extended.
    pub fn store(&mut self, width: Width, address: Address, source: impl Into<Input>) {
        match (source.into(), width) {
            (Input::Register(Register(source)), Width::Bits32) => {
                emit_at!(self, address; [mov] [, Rd(source)])
            }
            (Input::Register(Register(source)), Width::Bits64) => {
                emit_at!(self, address; [mov] [, Rq(source)])
            }
            (Input::Constant(constant), Width::Bits32) => {
                emit_at!(self, address; [mov DWORD] [, constant])
            }
            (Input::Constant(constant), Width::Bits64) => {
                emit_at!(self, address; [mov QWORD] [, constant])
            }
        }
    }

    /// Narrow elements are extended to 32 bits.
    pub fn load_element(
        &mut self,
        element: Element,
        Register(target): Register,
        Indexed(Register(base), Register(index)): Indexed,
    ) {
        match element {
            Element::Int8 => emit!(self; movsx Rd(target), BYTE [Rq(base) + Rq(index)]),
            Element::Uint8 => emit!(self; movzx Rd(target), BYTE [Rq(base) + Rq(index)]),
            Element::Int16 => emit!(self; movsx Rd(target), WORD [Rq(base) + Rq(index) * 2]),
            Element::Uint16 => emit!(self; movzx Rd(target), WORD [Rq(base) + Rq(index) * 2]),
            Element::Bits32 => emit!(self; mov Rd(target), [Rq(base) + Rq(index) * 4]),
            Element::Bits64 => emit!(self; mov Rq(target), [Rq(base) + Rq(index) * 8]),
        }
    }

    pub fn store_element(
        &mut self,
        element: Element,
        Indexed(Register(base), Register(index)): Indexed,
        Register(source): Register,
    ) {
        match element {
            Element::Int8 | Element::Uint8 => emit!(self; mov [Rq(base) + Rq(index)], Rb(source)),
            Element::Int16 | Element::Uint16 => {
                emit!(self; mov [Rq(base) + Rq(index) * 2], Rw(source))
            }
            Element::Bits32 => emit!(self; mov [Rq(base) + Rq(index) * 4], Rd(source)),
            Element::Bits64 => emit!(self; mov [Rq(base) + Rq(index) * 8], Rq(source)),
        }
    }

    pub fn operate(
        &mut self,
        operator: Operator,
        width: Width,
        Register(target): Register,
        source: impl Into<Input>,
    ) {
        let source = source.into();
        macro_rules! with_operands {
            ($name:ident) => {
                match (source, width) {
                    (Input::Register(Register(source)), Width::Bits32) => emit!(self; $name Rd(target), Rd(source)),
                    (Input::Register(Register(source)), Width::Bits64) => emit!(self; $name Rq(target), Rq(source)),
                    (Input::Constant(constant), Width::Bits32) => emit!(self; $name Rd(target), constant),
                    (Input::Constant(constant), Width::Bits64) => emit!(self; $name Rq(target), constant),
                }
            };
        }
        for_operator!(operator, with_operands);
    }

    /// Compares what is in memory with a register or a constant.
    pub fn compare_memory(&mut self, width: Width, address: Address, other: impl Into<Input>) {
        match (other.into(), width) {
            (Input::Register(Register(other)), Width::Bits32) => {
                emit_at!(self, address; [cmp] [, Rd(other)])
            }
            (Input::Register(Register(other)), Width::Bits64) => {
                emit_at!(self, address; [cmp] [, Rq(other)])
            }
            (Input::Constant(constant), Width::Bits32) => {
                emit_at!(self, address; [cmp DWORD] [, constant])
            }
            (Input::Constant(constant), Width::Bits64) => {
                emit_at!(self, address; [cmp QWORD] [, constant])
            }
        }
    }

    pub fn compare_byte(&mut self, address: Address, byte: u8) {
        emit_at!(self, address; [cmp BYTE] [, byte.cast_signed()]);
    }

    pub fn test_byte(&mut self, address: Address, mask: u8) {
        emit_at!(self, address; [test BYTE] [, mask.cast_signed()]);
    }

    pub fn add_to_memory(&mut self, width: Width, address: Address, amount: i32) {
        match width {
            Width::Bits32 => emit_at!(self, address; [add DWORD] [, amount]),
            Width::Bits64 => emit_at!(self, address; [add QWORD] [, amount]),
        }
    }

    pub fn multiply(&mut self, width: Width, Register(target): Register, source: impl Into<Input>) {
        match (source.into(), width) {
            (Input::Register(Register(source)), Width::Bits32) => {
                emit!(self; imul Rd(target), Rd(source))
            }
            (Input::Register(Register(source)), Width::Bits64) => {
                emit!(self; imul Rq(target), Rq(source))
            }
            (Input::Constant(constant), Width::Bits32) => {
                emit!(self; imul Rd(target), Rd(target), constant)
            }
            (Input::Constant(constant), Width::Bits64) => {
                emit!(self; imul Rq(target), Rq(target), constant)
            }
        }
    }

    /// Divides `A` by `C`, both unsigned 32-bit. The quotient is in `A` and the remainder in `D`.
    pub fn divide(&mut self, width: Width) {
        match width {
            Width::Bits32 => emit!(self; xor edx, edx; div ecx),
            Width::Bits64 => emit!(self; xor edx, edx; div rcx),
        }
    }

    /// A count in a register goes through `C`. A 32-bit shift takes it modulo 32.
    pub fn shift(
        &mut self,
        shift: Shift,
        width: Width,
        Register(target): Register,
        count: impl Into<Input>,
    ) {
        let count = count.into();
        macro_rules! with_operands {
            ($name:ident) => {
                match (count, width) {
                    (Input::Constant(count), Width::Bits32) => emit!(self; $name Rd(target), (count & 31) as i8),
                    (Input::Constant(count), Width::Bits64) => emit!(self; $name Rq(target), (count & 63) as i8),
                    (Input::Register(Register(count)), Width::Bits32) => emit!(self; mov ecx, Rd(count); $name Rd(target), cl),
                    (Input::Register(Register(count)), Width::Bits64) => emit!(self; mov ecx, Rd(count); $name Rq(target), cl),
                }
            };
        }
        match shift {
            Shift::Left => with_operands!(shl),
            Shift::Right => with_operands!(sar),
            Shift::RightUnsigned => with_operands!(shr),
        }
    }

    pub fn float_copy(
        &mut self,
        FloatRegister(target): FloatRegister,
        FloatRegister(source): FloatRegister,
    ) {
        if target != source {
            emit!(self; movaps Rx(target), Rx(source));
        }
    }

    pub fn float_operate(
        &mut self,
        operator: FloatOperator,
        FloatRegister(target): FloatRegister,
        FloatRegister(source): FloatRegister,
    ) {
        match operator {
            FloatOperator::Add => emit!(self; addsd Rx(target), Rx(source)),
            FloatOperator::Subtract => emit!(self; subsd Rx(target), Rx(source)),
            FloatOperator::Multiply => emit!(self; mulsd Rx(target), Rx(source)),
            FloatOperator::Divide => emit!(self; divsd Rx(target), Rx(source)),
            FloatOperator::SquareRoot => emit!(self; sqrtsd Rx(target), Rx(source)),
            FloatOperator::Floor => emit!(self; roundsd Rx(target), Rx(source), 9),
            FloatOperator::Compare => emit!(self; ucomisd Rx(target), Rx(source)),
        }
    }

    pub fn float_from_bits(
        &mut self,
        FloatRegister(target): FloatRegister,
        Register(source): Register,
    ) {
        emit!(self; movq Rx(target), Rq(source));
    }

    pub fn float_to_bits(
        &mut self,
        Register(target): Register,
        FloatRegister(source): FloatRegister,
    ) {
        emit!(self; movq Rq(target), Rx(source));
    }

    /// From the bits of a single-precision number.
    pub fn float_from_single(
        &mut self,
        FloatRegister(target): FloatRegister,
        Register(source): Register,
    ) {
        emit!(self; movd Rx(target), Rd(source); cvtss2sd Rx(target), Rx(target));
    }

    /// To the bits of a single-precision number. Uses `FLOAT_C`.
    pub fn float_to_single(
        &mut self,
        Register(target): Register,
        FloatRegister(source): FloatRegister,
    ) {
        emit!(self; xorps xmm2, xmm2; cvtsd2ss xmm2, Rx(source); movd Rd(target), xmm2);
    }

    pub fn float_from_integer(
        &mut self,
        width: Width,
        FloatRegister(target): FloatRegister,
        Register(source): Register,
    ) {
        // Clearing the target first breaks the conversion's dependence on it.
        match width {
            Width::Bits32 => {
                emit!(self; xorps Rx(target), Rx(target); cvtsi2sd Rx(target), Rd(source))
            }
            Width::Bits64 => {
                emit!(self; xorps Rx(target), Rx(target); cvtsi2sd Rx(target), Rq(source))
            }
        }
    }

    /// Rounds toward zero to 64 bits, or jumps if the number is out of range or NaN.
    pub fn float_truncate(
        &mut self,
        Register(target): Register,
        FloatRegister(source): FloatRegister,
        out_of_range: Label,
    ) {
        // The result is then the one integer that overflows when 1 is taken from it.
        emit!(self; cvttsd2si Rq(target), Rx(source); cmp Rq(target), 1; jo =>out_of_range);
    }
}

/// The code of the VM's `Trampoline`.
pub fn trampoline() -> Vec<u8> {
    let mut assembler = Assembler::new(4);
    let frame = assembler.label();
    emit!(assembler; push rbx; push rbp; push r12; push r13; push r14; push r15; push rax);
    assembler.copy(Width::Bits64, SLOTS, ARGUMENTS[0]);
    assembler.copy(Width::Bits64, MACHINE, ARGUMENTS[1]);
    assembler.constant(NUMBER, encoding::NUMBER);
    assembler.constant(NOT_OBJECT, encoding::NUMBER | encoding::TAG);
    emit!(assembler; call =>frame; pop rcx; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx; ret);
    emit!(assembler; =>frame; push rbx; jmp rdx);
    assembler.finish()
}
