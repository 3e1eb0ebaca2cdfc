//! Dense and typed elements, and iterating over arrays.

use super::operands::Operand;
use super::prelude::*;
use crate::heap::{ElementKind, ObjectFlags};

const KINDS: [(ElementKind, Element); 9] = [
    (ElementKind::Int8, Element::Int8),
    (ElementKind::Uint8, Element::Uint8),
    (ElementKind::Uint8Clamped, Element::Uint8),
    (ElementKind::Int16, Element::Int16),
    (ElementKind::Uint16, Element::Uint16),
    (ElementKind::Int32, Element::Bits32),
    (ElementKind::Uint32, Element::Bits32),
    (ElementKind::Float32, Element::Bits32),
    (ElementKind::Float64, Element::Bits64),
];

impl<'gc> Compiler<'gc, '_> {
    fn expect_elements(&mut self) {
        self.speculate_if(!self.operation.has_met(Feedback::MISSING | Feedback::FAILED));
        // An operation that has not run yet may turn out to be for another kind of element.
        if !self.operation.has_met(Feedback::MISSING) {
            self.expect_to_learn();
        }
    }

    /// Compares the index in `D` with an object's dense length. Uses `A`.
    fn compare_with_dense_length(&mut self, object: Register) {
        self.out.load(Bits32, A, layout::dense_length(object));
        self.out.operate(Operator::Compare, Bits64, D, A);
    }

    /// Fails unless the index in `D` has a dense element, which is then in `A`.
    fn load_dense(&mut self, object: Register) {
        self.compare_with_dense_length(object);
        self.fail_if(AboveOrEqual);
        self.out.load(Bits64, A, layout::elements(object));
        self.out.load_element(Element::Bits64, A, Indexed(A, D));
        self.fail_if_hole(A);
    }

    pub(super) fn get_dense(&mut self) {
        let (receiver, key) = (self.first(), self.second());
        self.expect_elements();
        let object = self.object(receiver);
        self.index(key);
        self.load_dense(object);
        self.boxed_result();
    }

    /// Stores at the index in `D`. Uses `A` and `C`.
    fn store_dense(&mut self, object: Register, value: Operand<'gc>) {
        self.out.load(Bits64, A, layout::elements(object));
        self.store_indexed(object, value);
    }

    /// Stores among the object's slots or elements in `A`, at the index in `D`. Uses `A` and `C`.
    pub(super) fn store_indexed(&mut self, object: Register, value: Operand<'gc>) {
        let boxed = self.box_into(C, value.place);
        self.out.store_element(Element::Bits64, Indexed(A, D), boxed);
        self.barrier(layout::flags(object), value.place, move |out| {
            out.copy(Bits64, C, D);
            out.shift(Shift::Left, Bits64, C, 3);
            out.operate(Operator::Add, Bits64, C, A);
            out.copy(Bits64, A, object);
        });
    }

    /// Fails unless assigning to a missing element of the object just adds it.
    pub(super) fn check_can_add(&mut self, object: Register) {
        self.out.test_byte(layout::flags(object), ObjectFlags::GUARDED.bits());
        self.fail_if(Condition::NOT_ZERO);
        self.out.compare_byte(
            layout::in_machine(self.machine, self.machine.heap.inherited_elements_flag()),
            0,
        );
        self.fail_if(NotEqual);
    }

    /// Fails unless an array is all dense and has room for one more element, and then counts it.
    /// Its index is in `D`, and the new length in `A`.
    pub(super) fn extend_array(&mut self, array: Register) {
        self.out.load(Bits32, D, layout::dense_length(array));
        self.out.compare_memory(Bits32, layout::array_length(array), D);
        self.fail_if(NotEqual);
        self.out.load(Bits64, A, layout::elements(array));
        self.out.compare_memory(Bits32, layout::element_capacity(A), D);
        self.fail_if(BelowOrEqual);
        self.out.sum(A, D, 1);
        self.out.store(Bits32, layout::dense_length(array), A);
        self.out.store(Bits32, layout::array_length(array), A);
    }

    pub(super) fn set_dense(&mut self) {
        let (receiver, key, value) = (self.first(), self.second(), self.third());
        self.expect_elements();
        let object = self.object(receiver);
        self.index(key);
        if self.operation.has_met(Feedback::MISSING) {
            let within = self.out.label();
            // In other classes a hole may stand for a property, such as a string's character.
            self.out.compare_byte(layout::class(object), Class::Arguments as u8);
            self.fail_if(Above);
            self.check_can_add(object);
            self.compare_with_dense_length(object);
            self.out.jump_if(Below, within);
            self.fail_if(Above);
            self.out.compare_byte(layout::class(object), Class::Array as u8);
            self.fail_if(NotEqual);
            self.extend_array(object);
            self.out.bind(within);
        } else {
            self.load_dense(object);
            self.out.test_byte(layout::flags(object), ObjectFlags::FROZEN.bits());
            self.fail_if(Condition::NOT_ZERO);
        }
        self.store_dense(object, value);
    }

    pub(super) fn add_element(&mut self) {
        let (array, value) = (self.first(), self.second());
        let array = self.object(array);
        self.append(array, value);
    }

    /// The value's index is in `D` afterwards.
    pub(super) fn append(&mut self, array: Register, value: Operand<'gc>) {
        self.extend_array(array);
        self.store_dense(array, value);
    }

    fn typed_kind(&self) -> Option<(ElementKind, Element)> {
        KINDS.into_iter().find(|&(kind, _)| kind as u8 == self.operation.detail.get())
    }

    /// Fails unless the operands are a typed array of a kind and an index within it, which is then in `D`.
    fn typed_array(
        &mut self,
        receiver: Operand<'gc>,
        key: Operand<'gc>,
        kind: ElementKind,
    ) -> Register {
        let array = self.object(receiver);
        if receiver.fact != Fact::Typed(kind) {
            self.out.compare_byte(layout::class(array), Class::TypedArray as u8);
            self.fail_if(NotEqual);
            self.out.compare_byte(layout::typed_kind(array), kind as u8);
            self.fail_if(NotEqual);
            self.conclude(receiver, Fact::Typed(kind));
        }
        self.index(key);
        self.out.compare_memory(Bits64, layout::typed_length(array), D);
        self.fail_if(BelowOrEqual);
        array
    }

    pub(super) fn get_typed(&mut self) {
        let Some((kind, element)) = self.typed_kind() else { return self.interpret() };
        let (receiver, key) = (self.first(), self.second());
        self.expect_elements();
        let array = self.typed_array(receiver, key, kind);
        self.out.load(Bits64, A, layout::typed_elements(array));
        self.out.load_element(element, A, Indexed(A, D));
        match kind {
            ElementKind::Uint32 => return self.result(Place::Wide(A), Fact::Unknown),
            ElementKind::Float32 => self.out.float_from_single(FLOAT_A, A),
            ElementKind::Float64 => self.out.float_from_bits(FLOAT_A, A),
            _ => return self.int_result(),
        }
        // A NaN with a chosen payload could pass for a pointer once it is boxed.
        let (is_nan, done) = (self.out.label(), self.out.label());
        self.out.float_operate(FloatOperator::Compare, FLOAT_A, FLOAT_A);
        self.out.jump_if(Unordered, is_nan);
        self.out.bind(done);
        self.out_of_line(is_nan, move |this| {
            this.out.constant(A, f64::NAN.to_bits());
            this.out.float_from_bits(FLOAT_A, A);
            this.out.jump(done);
        });
        self.double_result();
    }

    pub(super) fn set_typed(&mut self) {
        let Some((kind, element)) = self.typed_kind() else { return self.interpret() };
        let (receiver, key, value) = (self.first(), self.second(), self.third());
        self.expect_elements();
        let array = self.typed_array(receiver, key, kind);
        match kind {
            ElementKind::Float32 | ElementKind::Float64 => {
                let number = self.double(value, FLOAT_A);
                if kind == ElementKind::Float32 {
                    self.out.float_to_single(C, number)
                } else {
                    self.out.float_to_bits(C, number)
                }
            }
            ElementKind::Uint8Clamped => {
                let integer = self.int(value);
                self.out.copy(Bits32, C, integer);
                for (bound, beyond) in [(0, Less), (255, Greater)] {
                    self.out.copy(Bits32, A, bound);
                    self.out.operate(Operator::Compare, Bits32, C, A);
                    self.out.copy_if(beyond, C, A);
                }
            }
            _ => {
                let integer = self.truncated(value, C, true);
                self.out.copy(Bits32, C, integer);
            }
        }
        self.out.load(Bits64, A, layout::typed_elements(array));
        self.out.store_element(element, Indexed(A, D), C);
    }

    pub(super) fn step_iterator(&mut self) {
        let position_slot = self.operation.first + 1;
        self.prepare_jump();
        let (array, position) = (self.first(), self.load(position_slot));
        let (array, position) = (self.object(array), self.box_into(C, position.place));
        // A marker has the index above its low byte.
        self.out.sum(D, position, -(encoding::MARKER as i32));
        self.out.operate(Operator::Test, Bits64, D, NOT_OBJECT);
        self.fail_if(Condition::NOT_ZERO);
        self.out.operate(Operator::Test, Bits32, D, 0xFF);
        self.fail_if(Condition::NOT_ZERO);
        self.out.shift(Shift::RightUnsigned, Bits64, D, 8);
        self.load_dense(array);
        self.out.sum(C, position, 1 << 8);
        self.out.store(Bits64, layout::slot(position_slot), C);
        self.registers.forget(self.operation.first);
        self.registers.forget(position_slot);
        self.boxed_result();
    }

    pub(super) fn close_iterator(&mut self) {
        self.write_back();
        self.registers.forget(self.operation.first);
        self.registers.forget(self.operation.first + 1);
        self.out.compare_memory(
            Bits64,
            layout::slot(self.operation.first),
            encoding::UNDEFINED as i32,
        );
        self.fail_if(NotEqual);
    }
}
