//! Dense elements, and reading and writing under computed keys.

use super::prelude::*;
use crate::heap::{Core, ElementKind};
use crate::vm::handlers::element::{DENSE, KIND, TYPED};

impl<'gc> Builder<'gc, '_> {
    /// The elements of an array that is virtual.
    pub(super) fn virtual_elements(&self, array: NodeId) -> Option<Inputs> {
        let contents = self.state.virtual_of(self.latest(array))?;
        matches!(contents.layout, Layout::Array { .. }).then(|| contents.fields.clone())
    }

    /// Of what is known to be an array.
    pub(super) fn array_length(&mut self, array: NodeId) -> Built<NodeId> {
        if let Some(elements) = self.virtual_elements(array) {
            return Ok(self.int_constant(elements.len() as i32));
        }
        let array = self.boxed(array);
        let length =
            self.compute(Kind::Load(fields::ARRAY_LENGTH), &[array], Form::Int, Types::INT);
        self.unsigned(length, !self.trusts())
    }

    /// Of what is known to be an object.
    pub(super) fn dense_length(&mut self, object: NodeId) -> NodeId {
        match self.virtual_elements(object) {
            Some(elements) => self.int_constant(elements.len() as i32),
            None => {
                let object = self.boxed(object);
                self.load_count(fields::DENSE_LENGTH, object)
            }
        }
    }

    pub(super) fn is_dense_index(&mut self, object: NodeId, index: NodeId) -> Check {
        let length = self.dense_length(object);
        self.compare(index, Condition::Below, length)
    }

    /// Where an element is, in the form that a load or a store takes.
    fn element_place(&mut self, object: NodeId, index: NodeId) -> (Access, Inputs) {
        let elements = self.load_address(fields::ELEMENTS, object, Form::Interior);
        match self.graph.constant_bits(index).filter(|&index| index < 1 << 20) {
            Some(index) => (
                Access { offset: index as i32 * 8, ..fields::ELEMENT },
                [elements].into_iter().collect(),
            ),
            None => (fields::ELEMENT, [elements, index].into_iter().collect()),
        }
    }

    /// The element, or the hole, at a dense index.
    pub(super) fn dense_element(&mut self, object: NodeId, index: NodeId) -> NodeId {
        let known = self.virtual_elements(object).zip(self.graph.constant_bits(index));
        if let Some(&element) =
            known.as_ref().and_then(|(elements, index)| elements.get(*index as usize))
        {
            return element;
        }
        let object = self.boxed(object);
        let (access, place) = self.element_place(object, index);
        self.load_value(access, &place, Types::VALUE | Types::HOLE)
    }

    fn store_element(&mut self, object: NodeId, index: NodeId, value: NodeId) {
        let (access, place) = self.element_place(object, index);
        self.store_value((Holder::Object, object), access, &place, value);
    }

    /// The shape of this realm's arrays, if nothing that they inherit from has elements. An array of
    /// that shape has no sparse elements either, so what is not dense is `undefined`.
    pub(super) fn plain_array_shape(&mut self) -> Built<Option<Shape<'gc>>> {
        let realm = self.frame().code.realm;
        let prototype = realm.core(self.heap, Core::ArrayPrototype);
        if prototype.chain(self.heap).any(ObjectRef::may_have_elements) {
            return Ok(None);
        }
        prototype.chain(self.heap).for_each(|link| link.materialize(self.heap));
        self.depend_on(prototype.heirs_validity(self.heap))?;
        Ok(Some(realm.array_shape(self.heap)))
    }

    fn is_plain_array(&mut self, object: NodeId) -> Built<Check> {
        Ok(self
            .plain_array_shape()?
            .map_or(Check::Known(false), |shape| self.has_shape(object, shape)))
    }

    /// The object and the index of an operation that has met nothing else.
    fn indexed(&mut self) -> Built<(NodeId, NodeId)> {
        let (object, key) = (self.first(), self.second());
        self.expect(object, Types::OBJECT)?;
        Ok((object, self.index(key, self.has_met(Feedback::DOUBLE))?))
    }

    pub(super) fn get_element(&mut self) -> Built<NodeId> {
        if !self.trusts() {
            return self.get_any_element();
        }
        let (object, index) = self.indexed()?;
        if !self.has_met(Feedback::MISSING) {
            return self.present_element(object, index);
        }
        let object = self.boxed(object);
        let element = self.element_or_hole(object, index)?;
        let is_hole = self.is(element, Types::HOLE);
        self.alternatives(|this, ends| {
            this.case(ends, !is_hole, |_| Ok(element))?;
            let is_plain = this.is_plain_array(object)?;
            this.case(ends, is_plain, |this| {
                // A negative index is a name, which a prototype could have.
                let is_index = this.compare_with(index, Condition::GreaterOrEqual, 0);
                this.usually(
                    is_index,
                    |this| Ok(this.undefined()),
                    |this| this.read_keyed(object, index),
                )
            })?;
            this.rarely();
            this.read_keyed(object, index)
        })
    }

    /// Guards that an object has a dense element at an index, and gives that.
    pub(super) fn present_element(&mut self, object: NodeId, index: NodeId) -> Built<NodeId> {
        let is_dense = self.is_dense_index(object, index);
        self.guard(is_dense)?;
        let element = self.dense_element(object, index);
        self.expect_present(element)
    }

    pub(super) fn element_or_hole(&mut self, object: NodeId, index: NodeId) -> Built<NodeId> {
        let is_dense = self.is_dense_index(object, index);
        self.alternatives(|this, ends| {
            this.case(ends, is_dense, |this| Ok(this.dense_element(object, index)))?;
            Ok(this.constant(Value::HOLE))
        })
    }

    fn read_keyed(&mut self, receiver: NodeId, key: NodeId) -> Built<NodeId> {
        let value = self.helper(&helpers::READ_KEYED, &[receiver, key]);
        self.or_routine(value)
    }

    pub(super) fn get_any_element(&mut self) -> Built<NodeId> {
        let (receiver, key) = (self.first(), self.second());
        let name = self.value_of(key).and_then(PropertyKey::exactly);
        if let Some(name) = name.filter(|name| name.as_index().is_none()) {
            return self.read_named(receiver, name);
        } else if self.trusts() && self.has_met(Feedback::STRING) && !self.has_met(Feedback::OTHER)
        {
            self.expect(receiver, Types::STRING)?;
            let index = self.index(key, self.has_met(Feedback::DOUBLE))?;
            return self.with_unit(receiver, index, Self::unit_string, |this| {
                this.read_keyed(receiver, index)
            });
        }
        let (receiver, key, met) = (self.boxed(receiver), self.latest(key), self.elements_met());
        let key = if self.form(key) == Form::Virtual { self.boxed(key) } else { key };
        let hole = self.constant(Value::HOLE);
        if met & (DENSE | TYPED) != 0 && self.trusts() && !self.has_met(Feedback::STRING) {
            self.expect(receiver, Types::OBJECT)?;
        }
        let is_object = self.is(receiver, Types::OBJECT);
        let value = self.alternatives(|this, ends| {
            this.case(ends, !is_object, |this| {
                Ok(this.helper(&helpers::READ_KEYED, &[receiver, key]))
            })?;
            if met & (DENSE | TYPED) == 0 {
                let key = this.boxed(key);
                return Ok(this.compute(
                    Kind::Lookup,
                    &[receiver, key],
                    Form::Boxed,
                    Types::VALUE | Types::HOLE,
                ));
            }
            let is_int = this.is(key, Types::INT);
            let stored =
                this.usually(is_int, |this| this.stored_element(receiver, key, met), |_| Ok(hole))?;
            let is_hole = this.is(stored, Types::HOLE);
            this.case(ends, !is_hole, |_| Ok(stored))?;
            if this.types(key) == Types::INT {
                this.rarely();
            }
            Ok(this.helper(&helpers::READ_KEYED, &[receiver, key]))
        })?;
        self.or_routine(value)
    }

    /// Which sorts of element this operation has met, as a general one's `detail` says.
    fn elements_met(&self) -> u8 {
        match self.operation().opcode.get() {
            Opcode::GetAnyElement | Opcode::SetAnyElement => self.operation().detail.get(),
            Opcode::GetElement | Opcode::SetElement => DENSE,
            _ => TYPED | KIND,
        }
    }

    /// An element of a sort that has been met, or else a hole.
    fn stored_element(&mut self, object: NodeId, key: NodeId, met: u8) -> Built<NodeId> {
        let index = self.index(key, false)?;
        self.alternatives(|this, ends| {
            if met & DENSE != 0 {
                let is_dense = this.is_dense_index(object, index);
                this.case(ends, is_dense, |this| Ok(this.dense_element(object, index)))?;
            }
            match ElementKind::ALL.get(usize::from(met & KIND)).filter(|_| met & TYPED != 0) {
                Some(&kind) => this.typed_element_or_hole(object, index, kind),
                None => Ok(this.constant(Value::HOLE)),
            }
        })
    }

    /// `within` with a string's code unit. If the operation has met an index past the end, `beyond`.
    pub(super) fn with_unit(
        &mut self,
        string: NodeId,
        index: NodeId,
        within: fn(&mut Self, NodeId) -> NodeId,
        beyond: impl FnOnce(&mut Self) -> Built<NodeId>,
    ) -> Built<NodeId> {
        let length = self.string_length(string);
        let is_within = self.compare(index, Condition::Below, length);
        if !self.has_met(Feedback::MISSING) {
            self.guard(is_within.clone())?;
        }
        let read = |this: &mut Self| {
            let unit =
                this.compute_int(Kind::StringUnit, &[string, index], Bounds(0, u16::MAX.into()));
            Ok(within(this, unit))
        };
        if self.has_met(Feedback::MISSING) {
            self.usually(is_within, read, beyond)
        } else {
            read(self)
        }
    }

    pub(super) fn unit_string(&mut self, unit: NodeId) -> NodeId {
        self.compute(Kind::UnitString, &[unit], Form::Boxed, Types::STRING)
    }

    pub(super) fn set_element(&mut self) -> Built<NodeId> {
        if !self.trusts() {
            return self.set_any_element();
        }
        let ((object, index), value) = (self.indexed()?, self.third());
        let known = self.virtual_elements(object).zip(self.graph.constant_bits(index));
        if let Some((elements, index)) =
            known.filter(|(elements, index)| *index <= elements.len() as u64)
            && (elements
                .get(index as usize)
                .is_some_and(|&old| !self.types(old).contains(Types::HOLE))
                || self.plain_array_shape()?.is_some())
            && self.set_virtual_field(object, index as u32, value).is_some()
        {
            return Ok(value);
        }
        let object = self.boxed(object);
        let value =
            if self.form(value) == Form::Virtual { self.boxed(value) } else { self.latest(value) };
        let is_dense = self.is_dense_index(object, index);
        if !self.has_met(Feedback::MISSING) {
            self.guard(is_dense)?;
            self.guard(!self.has_flags(object, ObjectFlags::FROZEN))?;
            let old = self.dense_element(object, index);
            self.expect_present(old)?;
            self.store_element(object, index, value);
            return Ok(value);
        }
        let (is_plain, none) = (self.is_plain_array(object)?, self.undefined());
        let in_general = |this: &mut Self| {
            let outcome = this.helper(&helpers::WRITE_INDEXED, &[object, index, value]);
            this.or_routine(outcome).map(|_| none)
        };
        let into_array = |this: &mut Self| {
            this.guard(!this.has_flags(object, ObjectFlags::GUARDED))?;
            this.alternatives(|this, ends| {
                this.case(ends, is_dense, |this| {
                    this.store_element(object, index, value);
                    Ok(none)
                })?;
                let length = this.dense_length(object);
                let is_next = this.compare(index, Condition::Equal, length);
                this.usually(
                    is_next,
                    |this| this.append_element(object, value, true).map(|_| none),
                    in_general,
                )
            })
        };
        self.usually(is_plain, into_array, in_general)
    }

    /// Adds to an array's dense elements, and gives their new number. Its length is the old number,
    /// unless it `may_be_longer`.
    pub(super) fn append_element(
        &mut self,
        array: NodeId,
        value: NodeId,
        may_be_longer: bool,
    ) -> Built<NodeId> {
        let (index, one) = (self.dense_length(array), self.int_constant(1));
        let known = self.graph.constant_bits(index).filter(|_| self.form(array) == Form::Virtual);
        if known.is_some_and(|index| self.set_virtual_field(array, index as u32, value).is_some()) {
            return Ok(self.dense_length(array));
        }
        let (array, none) = (self.boxed(array), self.undefined());
        let value =
            if self.form(value) == Form::Virtual { self.boxed(value) } else { self.latest(value) };
        let elements = self.load_address(fields::ELEMENTS, array, Form::Interior);
        let has_room = self.holds(fields::ELEMENT_CAPACITY, elements, Condition::Above, index);
        self.usually(
            has_room,
            |_| Ok(none),
            |this| {
                let outcome = this.helper(&helpers::GROW_ELEMENTS, &[array]);
                this.expect_present(outcome).map(|_| none)
            },
        )?;
        let count = self.compute_int(
            Kind::Integer(Operator::Add, Size::Bits32),
            &[index, one],
            Bounds::INT,
        );
        let mut length = count;
        if may_be_longer {
            let old =
                self.compute(Kind::Load(fields::ARRAY_LENGTH), &[array], Form::Int, Types::INT);
            let is_longer = self.compare(old, Condition::Above, count);
            length = self.choose(is_longer, old, count);
        }
        self.set_lengths(array, count, length);
        self.store_element(array, index, value);
        Ok(count)
    }

    pub(super) fn set_lengths(&mut self, array: NodeId, dense: NodeId, length: NodeId) {
        self.store(fields::DENSE_LENGTH, &[array], dense);
        self.store(fields::ARRAY_LENGTH, &[array], length);
        self.remember(Kind::Load(fields::ARRAY_LENGTH), &[array], Form::Int, length);
    }

    pub(super) fn set_any_element(&mut self) -> Built<NodeId> {
        let operands = [self.first(), self.second(), self.third()].map(|operand| {
            if self.form(operand) == Form::Virtual {
                self.boxed(operand)
            } else {
                self.latest(operand)
            }
        });
        let [receiver, key, value] = operands;
        let in_general = |this: &mut Self| Ok(this.helper(&helpers::WRITE_KEYED, &operands));
        if self.elements_met() & DENSE == 0 {
            return in_general(self).and_then(|outcome| self.or_routine(outcome));
        }
        let outcome = self.alternatives(|this, ends| {
            let mut others = Vec::new();
            let mut replace = |this: &mut Self| {
                this.require(&mut others, |this| this.is(receiver, Types::OBJECT))?;
                this.require(&mut others, |this| this.is(key, Types::INT))?;
                let (object, index) = (this.boxed(receiver), this.index(key, false)?);
                this.require(&mut others, |this| this.is_dense_index(object, index))?;
                this.require(&mut others, |this| !this.has_flags(object, ObjectFlags::FROZEN))?;
                let old = this.dense_element(object, index);
                this.require(&mut others, |this| !this.is(old, Types::HOLE))?;
                this.store_element(object, index, value);
                Built::Ok(this.undefined())
            };
            if let Ok(done) = replace(this) {
                ends.push(this.depart(Some(done)));
            }
            this.merge(others)?;
            if this.types(key) == Types::INT && this.elements_met() & TYPED == 0 {
                this.rarely();
            }
            in_general(this)
        })?;
        self.or_routine(outcome)
    }

    pub(super) fn prepare_element(&mut self) -> Built<NodeId> {
        if self.has_met(Feedback::OTHER) {
            return self.routine();
        }
        let (object, key) = (self.first(), self.second());
        self.expect(object, Types::OBJECT)?;
        let is_object = self.is(key, Types::OBJECT);
        self.guard(!is_object).map(|()| key)
    }
}
