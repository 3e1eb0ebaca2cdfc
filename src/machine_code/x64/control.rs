//! Branches, calls and stack frames.

use super::encode::{Encodable, Place};
use super::integer::Basic;
use super::{Assembler, RCX, Reference, STACK};
use crate::machine_code::Size::{self, *};
use crate::machine_code::{Address, Bits, Condition, Input, Label, Operator, Register};

/// The processor's numbers for conditions that have no portable name.
const OVERFLOW: u8 = 0x0;
const NEGATIVE: u8 = 0x8;
pub(super) const UNORDERED: u8 = 0xA;

pub(super) const fn code_of(condition: Condition) -> u8 {
    match condition {
        Condition::Below => 0x2,
        Condition::AboveOrEqual => 0x3,
        Condition::Equal => 0x4,
        Condition::NotEqual => 0x5,
        Condition::BelowOrEqual => 0x6,
        Condition::Above => 0x7,
        Condition::Less => 0xC,
        Condition::GreaterOrEqual => 0xD,
        Condition::LessOrEqual => 0xE,
        Condition::Greater => 0xF,
    }
}

/// Where an instruction waits to be told the size of its frame.
#[derive(Clone, Copy)]
pub struct FrameSize(usize);

impl Assembler {
    /// The distance from the end of a two-byte jump to a label that is near and behind it.
    fn short_distance(&self, label: Label) -> Option<u8> {
        let distance = self.labels.offset(label)?.wrapping_sub(self.offset() + 2).cast_signed();
        i8::try_from(distance).ok().map(i8::cast_unsigned)
    }

    pub fn jump(&mut self, to: Label) {
        if let Some(distance) = self.short_distance(to) {
            return self.bytes(&[0xEB, distance]);
        }
        self.bytes(&[0xE9]);
        self.distance_to(to);
    }

    pub(super) fn jump_on(&mut self, code: u8, to: Label) {
        if let Some(distance) = self.short_distance(to) {
            return self.bytes(&[0x70 + code, distance]);
        }
        self.bytes(&[0x0F, 0x80 + code]);
        self.distance_to(to);
    }

    fn left_place(&mut self, left: Input) -> Place {
        match left {
            Input::Register(register) => register.into(),
            Input::Memory(address) => address.into(),
            Input::Constant(_) => panic!("only the right operand can be a constant"),
        }
    }

    fn compare(&mut self, size: Size, left: Input, right: Input) {
        match (self.left_place(left), right) {
            (Place::Register(number), Input::Constant(0)) if matches!(size, Bits32 | Bits64) => {
                self.encode(size, &[0x85], number, Place::Register(number));
            }
            (left, _) => self.basic(Basic::Compare, size, left, right),
        }
    }

    /// Jumps if `left`, which is a register or an address, stands so to `right`.
    pub fn branch(
        &mut self,
        size: Size,
        left: impl Into<Input>,
        condition: Condition,
        right: impl Into<Input>,
        to: Label,
    ) {
        self.compare(size, left.into(), right.into());
        self.jump_on(code_of(condition), to);
    }

    /// Sets `target` to one if the condition holds, and otherwise to zero.
    pub fn set_if(
        &mut self,
        target: Register,
        size: Size,
        left: Register,
        condition: Condition,
        right: impl Into<Input>,
    ) {
        self.compare(size, left.into(), right.into());
        self.encode(Bits8, &[0x0F, 0x90 + code_of(condition)], 0, target);
        self.encode(Bits8, &[0x0F, 0xB6], target.0, target);
    }

    /// Jumps according to the bits of `mask` in `left`, which is a register or an address.
    pub fn branch_on_bits(
        &mut self,
        size: Size,
        left: impl Into<Input>,
        wanted: Bits,
        mask: impl Into<Input>,
        to: Label,
    ) {
        let (left, is_wider) = (self.left_place(left.into()), u8::from(size != Bits8));
        match (left, self.encodable(size, mask.into())) {
            (_, Encodable::Immediate(mask)) => {
                self.encode(size, &[0xF6 + is_wider], 0, left);
                self.immediate(size, mask);
            }
            (Place::Register(number), Encodable::Place(other)) => {
                self.encode(size, &[0x84 + is_wider], number, other);
            }
            (_, Encodable::Place(mask)) => {
                let mask = self.in_register(size, mask);
                self.encode(size, &[0x84 + is_wider], mask, left);
            }
        }
        self.jump_on(code_of(Condition::NotEqual.being(wanted == Bits::Any)), to);
    }

    /// Adds, subtracts or multiplies signed 32-bit integers, and jumps if the result does not fit.
    pub fn operate_checked(
        &mut self,
        operator: Operator,
        target: Register,
        left: Register,
        right: impl Into<Input>,
        overflow: Label,
    ) {
        self.operate_setting_flags(operator, Bits32, target, left, right.into());
        self.jump_on(OVERFLOW, overflow);
    }

    /// Takes one from a 64-bit counter, and jumps if that leaves it negative.
    pub fn count_down(&mut self, counter: Address, to: Label) {
        self.add_to_memory(Bits64, counter, -1);
        self.jump_on(NEGATIVE, to);
    }

    /// Jumps to the label at `index`, which must be in range. Changes `index`.
    pub fn jump_through_table(&mut self, index: Register, labels: &[Label]) {
        let table = self.label();
        self.address_of_label(RCX, table);
        self.encode(Bits64, &[0x63], index.0, RCX.indexed(index, Bits32));
        self.basic(Basic::Add, Bits64, index.into(), RCX.into());
        self.jump_to_register(index);
        self.bind(table);
        let origin = self.offset();
        for &label in labels {
            self.references.push(Reference { field: self.offset(), origin, label });
            self.bytes(&[0; 4]);
        }
    }

    /// The label must be within 1 MiB.
    pub fn address_of_label(&mut self, target: Register, label: Label) {
        self.bytes(&[0x48 | (target.0 >> 3) << 2, 0x8D, (target.0 & 7) << 3 | 5]);
        self.distance_to(label);
    }

    pub fn jump_to_register(&mut self, address: Register) {
        self.encode(Bits32, &[0xFF], 4, address);
    }

    /// Only within a frame, which keeps the stack aligned and the way back safe.
    pub fn call_register(&mut self, address: Register) {
        self.encode(Bits32, &[0xFF], 2, address);
    }

    /// As `call_register`, for a function of Rust's. Changes the temporary.
    #[cfg(not(windows))]
    pub fn call(&mut self, function: *const ()) {
        self.constant(super::RAX, function.expose_provenance() as i64);
        self.call_register(super::RAX);
    }

    /// As `call_register`.
    pub fn call_label(&mut self, label: Label) {
        self.bytes(&[0xE8]);
        self.distance_to(label);
    }

    /// Starts a function: saves registers, and makes room at [`STACK`] for `set_frame_size` to size.
    pub fn enter_frame(&mut self, saved: &[Register]) -> FrameSize {
        saved.iter().for_each(|&register| self.encode_short(Bits32, 0x50, register));
        self.move_stack(Basic::Subtract, saved)
    }

    /// Undoes `enter_frame` with the same registers, and returns.
    pub fn leave_frame(&mut self, saved: &[Register]) -> FrameSize {
        let size = self.undo_frame(saved);
        self.return_without_frame();
        size
    }

    /// `leave_frame` without returning.
    pub fn undo_frame(&mut self, saved: &[Register]) -> FrameSize {
        let size = self.move_stack(Basic::Add, saved);
        saved.iter().rev().for_each(|&register| self.encode_short(Bits32, 0x58, register));
        size
    }

    pub fn return_without_frame(&mut self) {
        self.bytes(&[0xC3]);
    }

    fn move_stack(&mut self, direction: Basic, saved: &[Register]) -> FrameSize {
        // With the return address, an even number of registers leaves the stack half aligned.
        let padding = if saved.len().is_multiple_of(2) { 8 } else { 0 };
        self.encode(Bits64, &[0x81], direction as u8, STACK);
        self.immediate(Bits32, padding);
        FrameSize(self.offset() - 4)
    }

    /// Gives a frame room for `bytes`, where it is entered or left. Unless told, it has none.
    pub fn set_frame_size(&mut self, FrameSize(field): FrameSize, bytes: usize) {
        let total = bytes.next_multiple_of(16) as u32 + u32::from(self.code[field] & 8);
        self.code[field..field + 4].copy_from_slice(&total.to_le_bytes());
    }

    /// Pads with instructions that do nothing, so that a loop starts where it is fetched quickest.
    pub fn align_loop(&mut self) {
        const FILLERS: [&[u8]; 8] = [
            &[0x90],
            &[0x66, 0x90],
            &[0x0F, 0x1F, 0x00],
            &[0x0F, 0x1F, 0x40, 0x00],
            &[0x0F, 0x1F, 0x44, 0x00, 0x00],
            &[0x66, 0x0F, 0x1F, 0x44, 0x00, 0x00],
            &[0x0F, 0x1F, 0x80, 0x00, 0x00, 0x00, 0x00],
            &[0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        ];
        while !self.offset().is_multiple_of(16) {
            self.bytes(FILLERS[(16 - self.offset() % 16).min(8) - 1]);
        }
    }

    /// Marks a place that is never reached.
    pub fn trap(&mut self) {
        self.bytes(&[0x0F, 0x0B]);
    }
}
