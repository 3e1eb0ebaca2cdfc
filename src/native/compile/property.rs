//! Properties by name, private members and `instanceof`, from what their caches hold.

use super::exits::address_of;
use super::operands::Operand;
use super::prelude::*;
use crate::heap::{LookupLayout, Shape};
use crate::vm::activation::Finish;
use crate::vm::cache::{Access, Entry, SITE_ENTRIES, Site};
use crate::vm::handlers::membership::MAX_WALKED_LINKS;
use smallvec::SmallVec;
use std::rc::Rc;

type Entries<'gc> = SmallVec<[Entry<'gc>; 4]>;

impl<'gc> Compiler<'gc, '_> {
    fn site(&self) -> &'gc Site<'gc> {
        // SAFETY: callers ask only for an opcode that has a site, which the code owns.
        unsafe { &*std::ptr::with_exposed_provenance(self.operation.data.get() as usize) }
    }

    /// The cached cases that need no call. `own_slot` is where a site-less operation keeps its slot.
    fn entries(&mut self, own_slot: Option<u32>) -> Entries<'gc> {
        let all: Entries<'gc> = match (own_slot, self.operation.data.get() as usize) {
            (Some(_), 0) => Entries::new(),
            // SAFETY: such an operation has a shape there or nothing, and its code traces it.
            (Some(slot), shape) => {
                [Entry::own(unsafe { Shape::from_address(shape) }, slot)].into_iter().collect()
            }
            (None, _) => self.site().entries().collect(),
        };
        let is_direct = |entry: &Entry<'gc>| {
            matches!(
                entry.access,
                Access::Data | Access::Transition | Access::TypedLength | Access::Cell
            )
        };
        let direct: Entries<'gc> = all.iter().copied().filter(is_direct).collect();
        self.speculate_if(
            all.len() == 1 && direct.len() == 1 && !self.operation.has_met(Feedback::FAILED),
        );
        if direct.len() == all.len() {
            self.expect_to_learn();
        }
        direct
    }

    /// Fails unless the prototypes that an entry relies on are unchanged. Uses `A`.
    fn check_validity(&mut self, entry: &Entry<'gc>) {
        if entry.validity.is_null()
            || entry.validity == Rc::as_ptr(&self.machine.heap.lasting_validity())
        {
            return;
        }
        // SAFETY: the site holds a reference to the cell, and this takes another.
        self.validities.push(unsafe {
            Rc::increment_strong_count(entry.validity);
            Rc::from_raw(entry.validity)
        });
        self.out.constant(A, entry.validity.expose_provenance() as u64);
        self.out.compare_byte(Address(A, 0), 0);
        self.fail_if(Equal);
    }

    /// Compares an object's shape with an entry's. Uses `A`.
    fn compare_shape(&mut self, object: Register, entry: &Entry<'gc>) {
        let shape = self.embed(entry.shape.map_or(0, Shape::address));
        self.out.constant(A, shape);
        self.out.compare_memory(Bits64, layout::shape(object), A);
    }

    /// Emits `access` for each entry, under the guards that choose it.
    fn for_each_case(
        &mut self,
        receiver: Operand<'gc>,
        entries: &[Entry<'gc>],
        mut access: impl FnMut(&mut Self, Register, &Entry<'gc>),
    ) {
        let (object, done) = (self.object(receiver), self.out.label());
        let Some((last, others)) = entries.split_last() else { return self.fail() };
        for entry in others {
            let next = self.out.label();
            self.compare_shape(object, entry);
            self.out.jump_if(NotEqual, next);
            self.check_validity(entry);
            access(self, object, entry);
            self.out.jump(done);
            self.out.bind(next);
        }
        let shaped = Fact::Shaped(last.shape.map_or(0, Shape::address));
        if receiver.fact != shaped {
            self.compare_shape(object, last);
            self.fail_if(NotEqual);
        }
        if others.is_empty() {
            self.conclude(receiver, shaped);
        }
        self.check_validity(last);
        access(self, object, last);
        self.out.bind(done);
    }

    /// Where an entry's slot is. Uses `A`.
    fn slot_address(&mut self, object: Register, entry: &Entry<'gc>) -> Address {
        if entry.address.is_null() {
            self.out.load(Bits64, A, layout::slots(object));
            return Address(A, entry.slot as i32 * 8);
        }
        self.out.constant(A, entry.address.expose_provenance() as u64);
        Address(A, 0)
    }

    /// Into `A`.
    fn read_entry(&mut self, object: Register, entry: &Entry<'gc>) {
        if entry.access == Access::TypedLength {
            self.out.load(Bits64, A, layout::typed_length(object));
            self.out.operate(Operator::Compare, Bits64, A, i32::MAX);
            self.fail_if(Above);
            self.out.compare_byte(layout::typed_unsettled(object), 0);
            self.fail_if(NotEqual);
            return self.out.operate(Operator::Or, Bits64, A, NUMBER);
        }
        let address = self.slot_address(object, entry);
        self.out.load(Bits64, A, address);
        if entry.access == Access::Cell {
            self.out.load(Bits64, A, layout::cell_value(A));
            self.fail_if_hole(A);
        }
    }

    /// Gives a read's result, after which comes the object itself if a method is being called.
    fn deliver(&mut self, receiver: Operand<'gc>, place: Place<'gc>, fact: Fact) {
        if self.operation.form.is_flagged() {
            self.copy_operand(self.operation.target.get() + 1, receiver);
        }
        self.result(place, fact);
    }

    /// Finds the slot through the operation's own cache, whatever that holds by then. It is in `A`.
    fn through_own_cache(
        &mut self,
        receiver: Operand<'gc>,
        slot_field: fn(Register) -> Address,
    ) -> Register {
        let object = self.object(receiver);
        self.out.constant(D, address_of(self.operation));
        self.out.load(Bits64, A, layout::shape(object));
        self.out.compare_memory(Bits64, layout::operation_data(D), A);
        self.fail_if(NotEqual);
        self.out.load(Bits32, D, slot_field(D));
        self.out.load(Bits64, A, layout::slots(object));
        object
    }

    /// Calls the getter, or the setter if there is a value, at a site that has met only accessors.
    /// Says whether it is such a site.
    fn call_accessor(&mut self, receiver: Operand<'gc>, value: Option<Operand<'gc>>) -> bool {
        if !matches!(self.operation.opcode.get(), Opcode::GetPolymorphic | Opcode::SetPolymorphic) {
            return false;
        }
        let entries: Entries<'gc> = self.site().entries().collect();
        if entries.is_empty() || entries.iter().any(|entry| entry.access != Access::Accessor) {
            return false;
        }
        self.write_back();
        self.for_each_case(receiver, &entries, Self::read_entry);
        self.out.load(
            Bits64,
            D,
            if value.is_some() { layout::setter(A) } else { layout::getter(A) },
        );
        let failure = self.failure();
        self.find_native_entry(D, failure);
        let window = self.lowered.first_temporary + self.code.function.temporary_count;
        let places = [Some(Place::Boxed(D)), Some(receiver.place), value.map(|value| value.place)];
        for (slot, place) in (window..).zip(places.into_iter().flatten()) {
            self.store_value(layout::slot(slot), place);
        }
        if self.operation.form.is_flagged() {
            self.store_value(layout::slot(self.operation.target.get() + 1), receiver.place);
        }
        self.call_entry(
            window,
            value.is_some().into(),
            if value.is_some() { Finish::DISCARD } else { Finish::empty() },
        );
        self.forget_written();
        if value.is_none() {
            self.boxed_result();
        }
        true
    }

    pub(super) fn get_property(&mut self) {
        let (operation, receiver) = (self.operation, self.first());
        if self.call_accessor(receiver, None) {
            return;
        }
        let is_own = operation.opcode.get() == Opcode::GetProperty;
        let entries = self.entries(is_own.then(|| operation.second.get()));
        if is_own && entries.is_empty() {
            self.through_own_cache(receiver, layout::operation_second);
            self.out.load_element(Element::Bits64, A, Indexed(A, D));
        } else {
            self.for_each_case(receiver, &entries, Self::read_entry);
        }
        self.deliver(receiver, Place::Boxed(A), Fact::Unknown);
    }

    pub(super) fn get_from_string(&mut self) {
        let (receiver, entry) = (self.first(), *self.site().entry(0));
        self.speculate();
        self.expect_to_learn();
        if receiver.as_constant().is_none_or(|constant| constant.as_string().is_none()) {
            self.string(receiver);
        }
        let prototype = self.embed(entry.other);
        self.out.constant(D, prototype);
        self.compare_shape(D, &entry);
        self.fail_if(NotEqual);
        self.check_validity(&entry);
        self.read_entry(D, &entry);
        self.deliver(receiver, Place::Boxed(A), Fact::Unknown);
    }

    /// Probes the shared table, as `ObjectRef::cached_lookup` does.
    pub(super) fn get_megamorphic(&mut self) {
        let (key, heap) = (self.site().key.get().bits(), &self.machine.heap);
        let Some((table, epoch)) = heap.lookup_table() else { return self.interpret() };
        let receiver = self.first();
        let (object, is_inherited) = (self.object(receiver), self.out.label());
        self.out.load(Bits64, D, layout::shape(object));
        self.out.copy(Bits32, A, D);
        self.out.operate(Operator::Xor, Bits32, A, LookupLayout::mix_key(key).cast_signed());
        self.out.multiply(Bits32, A, LookupLayout::MULTIPLIER.cast_signed());
        self.out.shift(Shift::RightUnsigned, Bits32, A, LookupLayout::SHIFT as i32);
        self.out.shift(Shift::Left, Bits32, A, LookupLayout::ENTRY_SIZE.ilog2() as i32);
        self.out.constant(C, table as u64);
        self.out.operate(Operator::Add, Bits64, A, C);
        self.out.compare_memory(Bits64, Address(A, LookupLayout::SHAPE as i32), D);
        self.fail_if(NotEqual);
        self.out.constant(C, key);
        self.out.compare_memory(Bits64, Address(A, LookupLayout::KEY as i32), C);
        self.fail_if(NotEqual);
        self.out.load(Bits32, C, layout::in_machine(self.machine, epoch));
        self.out.compare_memory(Bits32, Address(A, LookupLayout::EPOCH as i32), C);
        self.fail_if(NotEqual);
        self.out.test_byte(Address(A, LookupLayout::ATTRIBUTES as i32), LookupLayout::INDIRECT);
        self.fail_if(Condition::NOT_ZERO);
        let done = self.out.label();
        self.out.load_16(D, Address(A, LookupLayout::SLOT as i32));
        self.out.load(Bits64, C, Address(A, LookupLayout::HOLDER as i32));
        self.out.compare_byte(Address(A, LookupLayout::IS_FOUND as i32), 0);
        self.out.constant(A, encoding::UNDEFINED);
        self.out.jump_if(Equal, done);
        self.out.operate(Operator::Test, Bits64, C, C);
        self.out.jump_if(Condition::NOT_ZERO, is_inherited);
        self.out.copy(Bits64, C, object);
        self.out.bind(is_inherited);
        self.out.load(Bits64, C, layout::slots(C));
        self.out.load_element(Element::Bits64, A, Indexed(C, D));
        self.out.bind(done);
        self.deliver(receiver, Place::Boxed(A), Fact::Unknown);
    }

    pub(super) fn get_length(&mut self) {
        let receiver = self.first();
        self.speculate_if(!self.operation.has_met(Feedback::OTHER | Feedback::FAILED));
        let done = self.out.label();
        if let (true, Place::Boxed(register)) =
            (self.operation.has_met(Feedback::STRING | Feedback::FAILED), receiver.place)
        {
            let not_string = self.out.label();
            self.test_tag(register, Tag::String);
            self.out.jump_if(Condition::NOT_ZERO, not_string);
            self.out.load(Bits32, A, layout::string_length(register));
            self.out.jump(done);
            self.out.bind(not_string);
        }
        // Nothing is concluded about a receiver that may have been a string.
        let unnamed = Operand {
            slot: receiver.slot.filter(|_| !self.operation.has_met(Feedback::STRING)),
            ..receiver
        };
        let array = self.object_of(unnamed, Class::Array);
        self.out.load(Bits32, A, layout::array_length(array));
        self.out.operate(Operator::Test, Bits32, A, A);
        self.fail_if(Negative);
        self.out.bind(done);
        self.deliver(receiver, Place::Int(A), Fact::Int);
    }

    pub(super) fn set_property(&mut self) {
        let (operation, receiver, value) = (self.operation, self.first(), self.second());
        if self.call_accessor(receiver, Some(value)) {
            return;
        }
        let is_own = operation.opcode.get() == Opcode::SetProperty;
        let entries = self.entries(is_own.then(|| operation.target.get()));
        if is_own && entries.is_empty() {
            let object = self.through_own_cache(receiver, layout::operation_target);
            return self.store_indexed(object, value);
        }
        // Growing the slots is too ordinary to leave native code for.
        let adds = entries.iter().any(|entry| entry.access == Access::Transition);
        if adds && operation.has_met(Feedback::OVERFLOW) {
            self.speculate_if(false);
        }
        self.for_each_case(receiver, &entries, |this, object, entry| {
            if entry.access == Access::Transition {
                this.out.load_16(A, layout::slot_capacity(object));
                this.out.operate(Operator::Compare, Bits32, A, entry.slot as i32);
                this.fail_if(BelowOrEqual);
                let next = this.embed(entry.other);
                this.out.constant(A, next);
                this.out.store(Bits64, layout::shape(object), A);
            }
            let address = this.slot_address(object, entry);
            this.store_in(layout::flags(object), object, address, value.place);
        });
        if adds {
            // Any other slot may hold the same object.
            self.registers.forget_shapes();
            if let [entry] = &*entries {
                self.conclude(receiver, Fact::Shaped(entry.other));
            }
        }
    }

    pub(super) fn use_private(&mut self) {
        let is_write = self.operation.opcode.get() == Opcode::SetPrivate;
        let (receiver, name) = (self.first(), self.load(self.operation.second.get()));
        let value = is_write.then(|| self.third());
        let entries = self.entries(None);
        let (key, name) = (self.site().key.get(), self.box_into(D, name.place));
        key.as_symbol().map(|symbol| self.embed(symbol.address()));
        self.out.constant(A, key.bits());
        self.out.operate(Operator::Compare, Bits64, A, name);
        self.fail_if(NotEqual);
        self.for_each_case(receiver, &entries, |this, object, entry| match value {
            Some(value) => {
                let address = this.slot_address(object, entry);
                this.store_in(layout::flags(object), object, address, value.place);
            }
            None => this.read_entry(object, entry),
        });
        if !is_write {
            self.boxed_result();
        }
    }

    pub(super) fn instance_of(&mut self) {
        let (value, constructor) = (self.first(), self.load(self.operation.second.get()));
        let guard = *self.site().entry(0);
        if guard.shape.is_none() {
            self.expect_to_learn();
        }
        self.for_each_case(constructor, guard.shape.map(|_| guard).as_slice(), Self::read_entry);
        self.out.operate(Operator::Test, Bits64, A, NOT_OBJECT);
        self.fail_if(Condition::NOT_ZERO);
        let [yes, no, end_of_chain, done] = [(); 4].map(|()| self.out.label());
        let boxed = self.box_into(D, value.place);
        self.out.copy(Bits64, D, boxed);
        self.out.operate(Operator::Test, Bits64, D, NOT_OBJECT);
        self.out.jump_if(Condition::NOT_ZERO, no);
        let answers = (1..SITE_ENTRIES).map(|position| *self.site().entry(position));
        for answer in answers.filter(|answer| answer.shape.is_some()).collect::<Entries<'gc>>() {
            let next = self.out.label();
            let (prototype, shape) =
                (self.embed(answer.other), self.embed(answer.shape.map_or(0, Shape::address)));
            self.out.constant(C, prototype);
            self.out.operate(Operator::Compare, Bits64, C, A);
            self.out.jump_if(NotEqual, next);
            self.out.constant(C, shape);
            self.out.compare_memory(Bits64, layout::shape(D), C);
            self.out.jump_if(NotEqual, next);
            self.check_validity(&answer);
            self.out.jump(if answer.slot == 0 { no } else { yes });
            self.out.bind(next);
        }
        for _ in 0..MAX_WALKED_LINKS {
            self.out.load(Bits64, C, layout::shape(D));
            self.out.load(Bits64, C, layout::prototype(C));
            self.out.operate(Operator::Compare, Bits64, C, A);
            self.out.jump_if(Equal, yes);
            self.out.operate(Operator::Test, Bits64, C, C);
            self.out.jump_if(Condition::ZERO, end_of_chain);
            self.out.copy(Bits64, D, C);
        }
        self.fail();
        self.out.bind(yes);
        self.out.constant(A, encoding::TRUE);
        self.out.jump(done);
        // A proxy's shape has no prototype.
        self.out.bind(end_of_chain);
        self.out.compare_byte(layout::class(D), Class::Proxy as u8);
        self.fail_if(AboveOrEqual);
        self.out.bind(no);
        self.out.constant(A, encoding::FALSE);
        self.out.bind(done);
        self.boxed_result();
    }
}
