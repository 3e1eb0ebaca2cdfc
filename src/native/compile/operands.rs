//! Getting operands into registers, guarding their types, and giving results.
//!
//! Loading may use `C`, so an operation loads all its operands before it computes anything.

use super::prelude::*;
use super::registers::Tracked;

/// An operand that is in a register or is a constant.
#[derive(Clone, Copy)]
pub struct Operand<'gc> {
    /// Absent for a constant that is part of the operation.
    pub slot: Option<u32>,
    pub place: Place<'gc>,
    pub fact: Fact,
}

impl<'gc> Operand<'gc> {
    pub fn constant(value: Value<'gc>) -> Self {
        Self { slot: None, place: Place::Constant(value), fact: Fact::Unknown }
    }

    pub fn as_constant(self) -> Option<Value<'gc>> {
        if let Place::Constant(value) = self.place { Some(value) } else { None }
    }

    pub fn is_int(self) -> bool {
        self.fact == Fact::Int
            || matches!(self.place, Place::Int(_))
            || self.as_constant().is_some_and(Value::is_int)
    }

    pub fn is_double(self) -> bool {
        matches!(self.place, Place::Double(_))
            || self.as_constant().is_some_and(|value| value.is_number() && !value.is_int())
    }

    pub fn is_wide(self) -> bool {
        matches!(self.place, Place::Wide(_))
    }

    pub fn is_object(self) -> bool {
        matches!(self.fact, Fact::Object | Fact::Shaped(_) | Fact::Typed(_))
    }
}

impl<'gc> Compiler<'gc, '_> {
    pub(super) fn load(&mut self, slot: u32) -> Operand<'gc> {
        let mut tracked = self.registers.get(slot);
        if tracked.place == Place::Frame {
            let register = self.allocate();
            self.out.load(Bits64, register, layout::slot(slot));
            tracked = Tracked { place: Place::Boxed(register), ..tracked };
        }
        self.track(tracked);
        Operand { slot: Some(slot), place: tracked.place, fact: tracked.fact }
    }

    pub(super) fn first(&mut self) -> Operand<'gc> {
        self.load(self.operation.first)
    }

    pub(super) fn second(&mut self) -> Operand<'gc> {
        match self.operation.second_constant(self.operation.form.second()) {
            Some(value) => Operand::constant(value),
            None => self.load(self.operation.second.get()),
        }
    }

    pub(super) fn third(&mut self) -> Operand<'gc> {
        self.load(self.operation.target.get())
    }

    /// Remembers what a guard has proved, unless its failure carries on in native code.
    pub(super) fn conclude(&mut self, operand: Operand<'gc>, fact: Fact) {
        if let Some(slot) = operand.slot.filter(|_| self.is_speculating()) {
            self.learn(slot, fact);
        }
    }

    /// Fails unless the operand is an int32, which the lower half of the result then is. Uses `A`.
    pub(super) fn int(&mut self, operand: Operand<'gc>) -> Input {
        match operand.place {
            Place::Int(register) => register.into(),
            Place::Boxed(register) => {
                if !operand.is_int() {
                    self.out.operate(Operator::Compare, Bits64, register, NUMBER);
                    self.fail_if(Below);
                    self.conclude(operand, Fact::Int);
                }
                register.into()
            }
            Place::Wide(register) => {
                self.out.sign_extend(A, register);
                self.out.operate(Operator::Compare, Bits64, A, register);
                self.fail_if(NotEqual);
                register.into()
            }
            _ => operand
                .as_constant()
                .and_then(Value::as_int)
                .unwrap_or_else(|| {
                    self.fail();
                    0
                })
                .into(),
        }
    }

    /// Fails unless the operand is a number, which is then in its own register or in `scratch`. Uses `A`.
    pub(super) fn double(
        &mut self,
        operand: Operand<'gc>,
        scratch: FloatRegister,
    ) -> FloatRegister {
        match operand.place {
            Place::Double(register) => return register,
            Place::Wide(register) => self.out.float_from_integer(Bits64, scratch, register),
            Place::Int(register) => self.out.float_from_integer(Bits32, scratch, register),
            Place::Boxed(register) if operand.is_int() => {
                self.out.float_from_integer(Bits32, scratch, register)
            }
            Place::Boxed(register) => {
                let (is_int, done) = (self.out.label(), self.out.label());
                self.out.operate(Operator::Compare, Bits64, register, NUMBER);
                self.out.jump_if(AboveOrEqual, is_int);
                self.out.operate(Operator::Test, Bits64, register, NUMBER);
                self.fail_if(Condition::ZERO);
                self.out.sum(A, register, NUMBER);
                self.out.float_from_bits(scratch, A);
                self.out.bind(done);
                self.out_of_line(is_int, move |this| {
                    this.out.float_from_integer(Bits32, scratch, register);
                    this.out.jump(done);
                });
            }
            _ => match operand.as_constant().and_then(Value::as_number) {
                Some(number) => {
                    self.out.constant(A, number.to_bits());
                    self.out.float_from_bits(scratch, A);
                }
                None => self.fail(),
            },
        }
        scratch
    }

    /// Fails unless the operand is a number whose int32 is easy to find. That is then the lower half
    /// of the result, which may be `scratch`. Uses `A`.
    pub(super) fn truncated(
        &mut self,
        operand: Operand<'gc>,
        scratch: Register,
        expects_doubles: bool,
    ) -> Input {
        match operand.place {
            Place::Wide(register) => register.into(),
            Place::Constant(value) if value.is_number() => {
                crate::base::number::to_int32(value.as_number().unwrap_or(0.0)).into()
            }
            Place::Double(register) => {
                let failure = self.failure();
                self.out.float_truncate(scratch, register, failure);
                scratch.into()
            }
            Place::Boxed(register) if expects_doubles && !operand.is_int() => {
                let (is_double, done, failure) =
                    (self.out.label(), self.out.label(), self.failure());
                self.out.operate(Operator::Compare, Bits64, register, NUMBER);
                self.out.jump_if(Below, is_double);
                self.out.copy(Bits32, scratch, register);
                self.out.bind(done);
                self.out_of_line(is_double, move |this| {
                    this.out.operate(Operator::Test, Bits64, register, NUMBER);
                    this.out.jump_if(Condition::ZERO, failure);
                    this.out.sum(scratch, register, NUMBER);
                    this.out.float_from_bits(FLOAT_A, scratch);
                    this.out.float_truncate(scratch, FLOAT_A, failure);
                    this.out.jump(done);
                });
                scratch.into()
            }
            _ => self.int(operand),
        }
    }

    /// Fails unless the operand is an integer, which is then in `D` as 64 bits. Uses `A`.
    pub(super) fn index(&mut self, operand: Operand<'gc>) {
        if let Place::Wide(register) = operand.place {
            return self.out.copy(Bits64, D, register);
        } else if operand.is_double()
            || (self.operation.has_met(Feedback::DOUBLE) && !operand.is_int())
        {
            let (number, failure) = (self.double(operand, FLOAT_A), self.failure());
            self.out.float_truncate(D, number, failure);
            self.out.float_from_integer(Bits64, FLOAT_B, D);
            self.out.float_operate(FloatOperator::Compare, number, FLOAT_B);
            return self.fail_if(NotEqual);
        }
        match self.int(operand) {
            Input::Register(register) => self.out.sign_extend(D, register),
            constant => self.out.copy(Bits64, D, constant),
        }
    }

    /// The register of an operand that is boxed. If it is a number in any other form, this fails.
    fn pointer(&mut self, operand: Operand<'gc>) -> Register {
        match operand.place {
            Place::Boxed(register) => register,
            _ => {
                self.fail();
                NUMBER
            }
        }
    }

    /// Fails unless the operand is an object.
    pub(super) fn object(&mut self, operand: Operand<'gc>) -> Register {
        let register = self.pointer(operand);
        if !operand.is_object() {
            self.out.operate(Operator::Test, Bits64, register, NOT_OBJECT);
            self.fail_if(Condition::NOT_ZERO);
            self.conclude(operand, Fact::Object);
        }
        register
    }

    /// Fails unless the operand is an object of a class.
    pub(super) fn object_of(&mut self, operand: Operand<'gc>, class: Class) -> Register {
        let register = self.object(operand);
        self.out.compare_byte(layout::class(register), class as u8);
        self.fail_if(NotEqual);
        register
    }

    /// Fails unless the operand is a string that is not a constant. Uses `A`.
    pub(super) fn string(&mut self, operand: Operand<'gc>) -> Register {
        let register = self.pointer(operand);
        if operand.fact != Fact::String {
            self.test_tag(register, Tag::String);
            self.fail_if(Condition::NOT_ZERO);
            self.conclude(operand, Fact::String);
        }
        register
    }

    /// Sets the condition to zero if a boxed value has a tag. Uses `A`.
    pub(super) fn test_tag(&mut self, value: Register, tag: Tag) {
        self.out.sum(A, value, -(tag as i32));
        self.out.operate(Operator::Test, Bits64, A, NOT_OBJECT);
    }

    /// Gives the operation's result, which is in a scratch register other than `C`, or is a constant.
    pub(super) fn result(&mut self, place: Place<'gc>, fact: Fact) {
        let slot = self.operation.target.get();
        self.registers.forget(slot);
        // A slow path that carries on here may have any kind of value to bring.
        let (place, fact) = match self.will_rejoin() {
            true => (
                Place::Boxed(self.box_into(if place == Place::Wide(A) { D } else { A }, place)),
                Fact::Unknown,
            ),
            false => (place, fact),
        };
        let place = match place {
            Place::Boxed(source) => Place::Boxed(self.keep(Bits64, source)),
            Place::Int(source) => Place::Int(self.keep(Bits32, source)),
            Place::Wide(source) => Place::Wide(self.keep(Bits64, source)),
            Place::Double(source) => {
                let register = self.allocate_float();
                self.out.float_copy(register, source);
                Place::Double(register)
            }
            Place::Frame | Place::Constant(_) => place,
        };
        self.assign(slot, place, fact);
    }

    fn keep(&mut self, width: Width, source: Register) -> Register {
        let register = self.allocate();
        self.out.copy(width, register, source);
        register
    }

    pub(super) fn boxed_result(&mut self) {
        self.result(Place::Boxed(A), Fact::Unknown);
    }

    pub(super) fn int_result(&mut self) {
        self.result(Place::Int(A), Fact::Int);
    }

    pub(super) fn double_result(&mut self) {
        self.result(Place::Double(FLOAT_A), Fact::Unknown);
    }

    /// Makes a slot a copy of an operand, in the same register.
    pub(super) fn copy_operand(&mut self, slot: u32, operand: Operand<'gc>) {
        let fact = operand.slot.map_or(operand.fact, |source| self.registers.get(source).fact);
        self.assign(slot, operand.place, fact);
    }

    /// Gives an operand, unchanged, as the result.
    pub(super) fn pass_on(&mut self, operand: Operand<'gc>) {
        if self.will_rejoin() {
            let boxed = self.box_into(A, operand.place);
            self.result(Place::Boxed(boxed), Fact::Unknown);
        } else {
            self.copy_operand(self.operation.target.get(), operand);
        }
    }
}
