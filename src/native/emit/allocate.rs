//! Making objects in the nursery, as `heap::layout` describes.

use super::prelude::*;
use crate::heap::{Class, Shape};

impl<'gc> Emitter<'_, 'gc> {
    pub(super) fn allocate(&mut self, node: NodeId, layout: Layout<'gc>) {
        let (fields, thing) = (&self.graph[node].inputs, self.result(node));
        let count = fields.len();
        let first_field = match layout {
            Layout::Object { shape, capacity } => {
                let capacity = count.max(capacity as usize).max(2).next_multiple_of(2);
                self.take_from_nursery(thing, layout::object_size(capacity));
                self.write_header(
                    thing,
                    shape,
                    layout::object_word(Class::Ordinary, capacity as u16, 0),
                    None,
                );
                layout::PAYLOAD
            }
            Layout::Array { shape, capacity } => {
                let (capacity, length) =
                    (count.max(capacity as usize).next_multiple_of(2), count as u32);
                let first = layout::ARRAY_INLINE_ELEMENTS;
                self.take_from_nursery(thing, layout::array_size(capacity));
                self.write_header(
                    thing,
                    shape,
                    layout::object_word(Class::Array, 0, length),
                    Some(first),
                );
                self.write_word(thing, layout::ARRAY_LENGTH, layout::array_word(length));
                let header = first.wrapping_add_signed(layout::ELEMENT_CAPACITY);
                self.write_word(thing, header, layout::elements_word(capacity as u32));
                first
            }
            Layout::Closure(code) => {
                self.take_from_nursery(thing, layout::closure_size(count));
                self.write_header(
                    thing,
                    code.closure_shape,
                    layout::object_word(Class::Closure, 0, 0),
                    None,
                );
                let code = self.pins.code(code);
                self.write_word(thing, layout::CLOSURE_CODE, code as u64);
                self.write_pointer(
                    thing,
                    layout::CLOSURE_CAPTURES,
                    layout::CLOSURE_INLINE_CAPTURES,
                );
                self.write_word(thing, layout::CLOSURE_CAPTURE_COUNT, count as u64);
                layout::CLOSURE_INLINE_CAPTURES
            }
            Layout::Cell => {
                self.take_from_nursery(thing, layout::CELL_SIZE);
                self.write_word(thing, layout::CELL_FLAGS, 0);
                layout::CELL_VALUE
            }
        };
        for (offset, &field) in (first_field as i32..).step_by(8).zip(fields) {
            let value = self.input(field);
            self.out.store(Bits64, thing.at(offset), value);
        }
        if layout == Layout::Cell {
            self.out.operate(Operator::Add, Bits64, thing, thing, Tag::Cell as i64);
        }
    }

    fn take_from_nursery(&mut self, thing: Register, size: usize) {
        let stub = self.stub(Stub::Allocate);
        let (full, done) = self.detour(move |this| {
            this.call_stub(stub, &[(size as i64).into()]);
            this.out.copy(Bits64, thing, TEMPORARY);
        });
        self.out.load(Bits64, thing, NURSERY_TOP);
        self.out.address_of(TEMPORARY, thing.at(size as i32));
        self.out.branch(Bits64, TEMPORARY, Above, NURSERY_END, full);
        self.out.store(Bits64, NURSERY_TOP, TEMPORARY);
        self.out.bind(done);
    }

    fn write_header(
        &mut self,
        thing: Register,
        shape: Shape<'gc>,
        last_word: u64,
        elements: Option<usize>,
    ) {
        let shape = self.pins.shape(shape);
        self.write_word(thing, layout::SHAPE, shape as u64);
        self.write_pointer(thing, layout::SLOTS, layout::PAYLOAD);
        match elements {
            Some(offset) => self.write_pointer(thing, layout::ELEMENTS, offset),
            None => self.write_word(thing, layout::ELEMENTS, layout::no_elements() as u64),
        }
        self.write_word(thing, layout::DENSE_LENGTH, last_word);
    }

    fn write_word(&mut self, thing: Register, offset: usize, word: u64) {
        self.out.store(Bits64, thing.at(offset as i32), word.cast_signed());
    }

    /// Points one word of a thing at another.
    fn write_pointer(&mut self, thing: Register, offset: usize, target: usize) {
        self.out.address_of(TEMPORARY, thing.at(target as i32));
        self.out.store(Bits64, thing.at(offset as i32), TEMPORARY);
    }
}
