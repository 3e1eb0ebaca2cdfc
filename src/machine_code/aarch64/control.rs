//! Branches, calls and stack frames.

use super::access::{Transfer, pair_fields};
use super::encode::{Field, UNUSED, wide};
use super::integer::{Logic, Sum};
use super::reach::Reach;
use super::{Assembler, LINK, SCRATCH, STACK, STAGING, ZERO, immediates};
use crate::machine_code::Condition::{self, *};
use crate::machine_code::Size::{self, *};
use crate::machine_code::{Address, Bits, Input, Label, Operator, Register};

pub(super) const JUMP: u32 = 0x1400_0000;
const CALL: u32 = 0x9400_0000;
const JUMP_ON_FLAGS: u32 = 0x5400_0000;
const JUMP_IF_ZERO: u32 = 0x3400_0000;
const JUMP_UNLESS_ZERO: u32 = 0x3500_0000;
const JUMP_TO_REGISTER: u32 = 0xD61F_0000;
const CALL_REGISTER: u32 = 0xD63F_0000;
const RETURN: u32 = 0xD65F_0000;
const ADDRESS_OF_LABEL: u32 = 0x1000_0000;
const SELECT_OR_INCREMENT: u32 = 0x1A80_0400;
const MULTIPLY_LONG: u32 = 0x9B20_7C00;
/// Compares 64 bits with 32 whose sign is extended.
const COMPARE_EXTENDED: u32 = 0xEB20_C000;
const PUSH_PAIR: u32 = 0xA980_0000;
const POP_PAIR: u32 = 0xA8C0_0000;
const NO_OPERATION: u32 = 0xD503_201F;
const UNDEFINED: u32 = 0;
/// The bits of an addition or a subtraction that hold its constant.
const AMOUNT: u32 = 0x1FFF << 10;

/// The processor's numbers for conditions that have no portable name. The lowest bit negates any.
pub(super) const NEGATIVE: u32 = 0x4;
pub(super) const OVERFLOW: u32 = 0x6;

pub(super) const fn code_of(condition: Condition) -> u32 {
    match condition {
        Equal => 0x0,
        NotEqual => 0x1,
        AboveOrEqual => 0x2,
        Below => 0x3,
        Above => 0x8,
        BelowOrEqual => 0x9,
        GreaterOrEqual => 0xA,
        Less => 0xB,
        Greater => 0xC,
        LessOrEqual => 0xD,
    }
}

/// Where an instruction waits to be told the size of its frame.
#[derive(Clone, Copy)]
pub struct FrameSize(usize);

/// The stack moves by 16 bytes at a time, so registers are saved in pairs, with the way back last.
fn pairs(saved: &[Register]) -> impl DoubleEndedIterator<Item = (Field, Field)> {
    let (pairs, rest) = saved.as_chunks();
    let last = [rest.first().copied().unwrap_or(ZERO), LINK];
    pairs.iter().copied().chain([last]).map(|[low, high]| (low.into(), high.into()))
}

impl Assembler {
    pub fn jump(&mut self, to: Label) {
        self.instruction(JUMP);
        self.refer(Reach::Far, to);
    }

    pub(super) fn jump_on(&mut self, code: u32, to: Label) {
        self.branch_to(JUMP_ON_FLAGS | code, to);
    }

    /// An operand that compares at 32 or 64 bits as `input` does at its own size.
    fn comparable(&mut self, size: Size, is_signed: bool, input: Input, spare: Register) -> Input {
        match (input, size, is_signed) {
            (_, Bits32 | Bits64, _) => return input,
            (Input::Constant(value), Bits8, true) => return i64::from(value as i8).into(),
            (Input::Constant(value), Bits8, false) => return i64::from(value as u8).into(),
            (Input::Constant(value), Bits16, true) => return i64::from(value as i16).into(),
            (Input::Constant(value), Bits16, false) => return i64::from(value as u16).into(),
            (Input::Register(register), ..) => self.widen(size, is_signed, spare, register),
            (Input::Memory(address), _, true) => self.load_signed(size, spare, address),
            (Input::Memory(address), _, false) => self.load(size, spare, address),
        }
        spare.into()
    }

    fn compared_operands(
        &mut self,
        size: Size,
        left: Input,
        condition: Condition,
        right: Input,
    ) -> (Size, Register, Input) {
        let is_signed = matches!(condition, Less | LessOrEqual | Greater | GreaterOrEqual);
        let widened = if size == Bits64 { Bits64 } else { Bits32 };
        let left = self.comparable(size, is_signed, left, STAGING);
        let left = self.in_register(widened, left, STAGING);
        (widened, left, self.comparable(size, is_signed, right, SCRATCH))
    }

    pub fn branch(
        &mut self,
        size: Size,
        left: impl Into<Input>,
        condition: Condition,
        right: impl Into<Input>,
        to: Label,
    ) {
        let (size, left, right) =
            self.compared_operands(size, left.into(), condition, right.into());
        let tested = wide(size) | Field::from(left).0;
        match (condition, right) {
            (Equal, Input::Constant(0)) => self.branch_to(JUMP_IF_ZERO | tested, to),
            (NotEqual, Input::Constant(0)) => self.branch_to(JUMP_UNLESS_ZERO | tested, to),
            _ => {
                self.sum(Sum::SubtractSettingFlags, size, ZERO, left, right);
                self.jump_on(code_of(condition), to);
            }
        }
    }

    pub fn set_if(
        &mut self,
        target: Register,
        size: Size,
        left: Register,
        condition: Condition,
        right: impl Into<Input>,
    ) {
        let (size, left, right) =
            self.compared_operands(size, left.into(), condition, right.into());
        self.sum(Sum::SubtractSettingFlags, size, ZERO, left, right);
        self.binary(SELECT_OR_INCREMENT | code_of(condition.negated()) << 12, target, ZERO, ZERO);
    }

    pub fn branch_on_bits(
        &mut self,
        size: Size,
        left: impl Into<Input>,
        wanted: Bits,
        mask: impl Into<Input>,
        to: Label,
    ) {
        let (size, left, mask) = self.compared_operands(size, left.into(), Equal, mask.into());
        self.logic(Logic::AndSettingFlags, size, ZERO, left, mask);
        self.jump_on(code_of(NotEqual.being(wanted == Bits::Any)), to);
    }

    pub fn operate_checked(
        &mut self,
        operator: Operator,
        target: Register,
        left: Register,
        right: impl Into<Input>,
        overflow: Label,
    ) {
        let which = match operator {
            Operator::Add => Sum::AddSettingFlags,
            Operator::Subtract => Sum::SubtractSettingFlags,
            Operator::Multiply => {
                self.with_input(MULTIPLY_LONG, Bits32, STAGING, left, right.into());
                self.binary(COMPARE_EXTENDED, ZERO, STAGING, STAGING);
                self.copy(Bits32, target, STAGING);
                return self.jump_on(code_of(NotEqual), overflow);
            }
            _ => unreachable!("no other operator overflows"),
        };
        self.sum(which, Bits32, target, left, right.into());
        self.jump_on(OVERFLOW, overflow);
    }

    pub fn count_down(&mut self, counter: Address, to: Label) {
        self.load(Bits64, STAGING, counter);
        self.sum(Sum::SubtractSettingFlags, Bits64, STAGING, STAGING, 1.into());
        self.store(Bits64, counter, STAGING);
        self.jump_on(NEGATIVE, to);
    }

    pub fn jump_through_table(&mut self, index: Register, labels: &[Label]) {
        let table = self.label();
        self.keep_together(4 + labels.len());
        self.address_of_label(STAGING, table);
        self.access(Transfer::LoadSignedTo64, Bits32, index, STAGING.indexed(index, Bits32));
        self.operate(Operator::Add, Bits64, index, index, STAGING);
        self.jump_to_register(index);
        self.bind(table);
        let reach = Reach::FromTable(self.words.len());
        for &label in labels {
            self.words.push(0);
            self.refer(reach, label);
        }
    }

    pub fn address_of_label(&mut self, target: Register, label: Label) {
        self.unary(ADDRESS_OF_LABEL, target, UNUSED);
        self.refer(Reach::Near, label);
    }

    pub fn jump_to_register(&mut self, address: Register) {
        self.unary(JUMP_TO_REGISTER, UNUSED, address);
    }

    pub fn call_register(&mut self, address: Register) {
        self.unary(CALL_REGISTER, UNUSED, address);
    }

    pub fn call(&mut self, function: *const ()) {
        self.constant(SCRATCH, function.expose_provenance() as i64);
        self.call_register(SCRATCH);
    }

    pub fn call_label(&mut self, label: Label) {
        self.instruction(CALL);
        self.refer(Reach::Far, label);
    }

    pub fn enter_frame(&mut self, saved: &[Register]) -> FrameSize {
        for (low, high) in pairs(saved) {
            self.instruction(PUSH_PAIR | pair_fields(low, high, STACK.at(-16)));
        }
        self.move_stack(Sum::Subtract)
    }

    pub fn leave_frame(&mut self, saved: &[Register]) -> FrameSize {
        let size = self.undo_frame(saved);
        self.return_without_frame();
        size
    }

    pub fn undo_frame(&mut self, saved: &[Register]) -> FrameSize {
        let size = self.move_stack(Sum::Add);
        for (low, high) in pairs(saved).rev() {
            self.instruction(POP_PAIR | pair_fields(low, high, STACK.at(16)));
        }
        size
    }

    pub fn return_without_frame(&mut self) {
        self.unary(RETURN, UNUSED, LINK);
    }

    fn move_stack(&mut self, direction: Sum) -> FrameSize {
        self.sum(direction, Bits64, STACK, STACK, 0.into());
        FrameSize(self.words.len() - 1)
    }

    pub fn set_frame_size(&mut self, FrameSize(word): FrameSize, bytes: usize) {
        // A large frame is rounded up further, so that one instruction still holds its size.
        let amount = [16, 0x1000]
            .into_iter()
            .find_map(|unit| immediates::arithmetic(bytes.next_multiple_of(unit) as u64));
        self.words[word] = self.words[word] & !AMOUNT | amount.expect("a frame is under 16 MiB");
    }

    pub fn align_loop(&mut self) {
        while !self.offset().is_multiple_of(16) {
            self.instruction(NO_OPERATION);
        }
    }

    pub fn trap(&mut self) {
        self.instruction(UNDEFINED);
    }
}
