//! The elements of typed arrays.

use super::prelude::*;
use crate::heap::{ElementKind, TypedArrayData};

/// How an element of a kind is loaded and stored, and the integers that it can be.
fn layout_of(kind: ElementKind) -> Option<(Access, Option<Bounds>)> {
    use ElementKind::*;
    let (size, bounds) = match kind {
        Int8 => (Size::Bits8, Some(Bounds(i8::MIN.into(), i8::MAX.into()))),
        Uint8 | Uint8Clamped => (Size::Bits8, Some(Bounds(0, u8::MAX.into()))),
        Int16 => (Size::Bits16, Some(Bounds(i16::MIN.into(), i16::MAX.into()))),
        Uint16 => (Size::Bits16, Some(Bounds(0, u16::MAX.into()))),
        Int32 | Uint32 => (Size::Bits32, Some(Bounds::INT)),
        Float32 => (Size::Bits32, None),
        Float64 => (Size::Bits64, None),
        Float16 | BigInt64 | BigUint64 => return None,
    };
    let is_signed = bounds.is_some_and(|bounds| bounds.0 < 0);
    Some((Access { is_signed, ..Access::new(size, 0, Regions::BYTES) }, bounds))
}

impl Builder<'_, '_> {
    fn expect_typed_array(&mut self, node: NodeId) -> Built<NodeId> {
        self.expect(node, Types::OBJECT)?;
        self.expect_boxed(node, Types::TYPED_ARRAY)
    }

    /// How many elements are known to be there, read as unsigned.
    fn known_length(&mut self, array: NodeId) -> NodeId {
        self.compute(Kind::Load(fields::TYPED_LENGTH), &[array], Form::Int, Types::INT)
    }

    pub(super) fn typed_length(&mut self, array: NodeId) -> Built<NodeId> {
        let (array, no) = (self.expect_typed_array(array)?, self.int_constant(0));
        self.guard(self.holds(fields::TYPED_UNSETTLED, array, Condition::Equal, no))?;
        let length = self.known_length(array);
        self.unsigned(length, false)
    }

    pub(super) fn typed_element(&mut self) -> Built<NodeId> {
        let (array, key) = (self.first(), self.second());
        let is_read = self.operation().opcode.get() == Opcode::GetTypedElement;
        let known = self.object_of(array).and_then(ObjectRef::payload::<TypedArrayData<'_>>);
        let met = ElementKind::ALL.get(usize::from(self.operation().detail.get())).copied();
        let kind = known.map(|typed| typed.kind).or(met).filter(|_| self.trusts());
        let in_general = if is_read { Self::get_any_element } else { Self::set_any_element };
        let Some((kind, (access, _))) = kind.zip(kind.and_then(layout_of)) else {
            return in_general(self);
        };

        let array = self.expect_typed_array(array)?;
        if known.is_none() {
            let kind = self.int_constant(kind as i32);
            self.guard(self.holds(fields::TYPED_KIND, array, Condition::Equal, kind))?;
        }
        let index = self.index(key, self.has_met(Feedback::DOUBLE))?;
        let value = if is_read { None } else { Some(self.element_to_store(kind)?) };
        let length = self.known_length(array);
        // A negative index would be in bounds, as unsigned, of an array of over 2 GiB.
        if known.is_none_or(|typed| !typed.has_fixed_length() || typed.len() > i32::MAX as usize) {
            self.expect_that(length, Condition::GreaterOrEqual, 0)?;
        }
        let is_within = self.compare(index, Condition::Below, length);
        let within = |this: &mut Self| match value {
            Some(value) => {
                let place =
                    [this.load_address(fields::TYPED_ELEMENTS, array, Form::Interior), index];
                this.store(access, &place, value);
                Ok(this.undefined())
            }
            None => this.load_typed(array, index, kind),
        };
        if self.has_met(Feedback::MISSING) {
            return self.usually(is_within, within, in_general);
        }
        self.guard(is_within)?;
        within(self)
    }

    fn load_typed(&mut self, array: NodeId, index: NodeId, kind: ElementKind) -> Built<NodeId> {
        let (access, bounds) = layout_of(kind).expect("the kind has been checked");
        let place = [self.load_address(fields::TYPED_ELEMENTS, array, Form::Interior), index];
        let Some(bounds) = bounds else {
            let raw = self.compute(Kind::Load(access), &place, Form::Float, Types::DOUBLE);
            return Ok(self.compute(Kind::Purify, &[raw], Form::Float, Types::DOUBLE));
        };
        let element = self.compute_int(Kind::Load(access), &place, bounds);
        if kind == ElementKind::Uint32 { self.unsigned(element, true) } else { Ok(element) }
    }

    /// An object's element if it is a typed array of this kind and has one there, and otherwise a hole.
    pub(super) fn typed_element_or_hole(
        &mut self,
        object: NodeId,
        index: NodeId,
        kind: ElementKind,
    ) -> Built<NodeId> {
        let mut others = Vec::new();
        let mut read = |this: &mut Self| {
            let wanted = this.int_constant(kind as i32);
            this.require(&mut others, |_| Check::Known(layout_of(kind).is_some()))?;
            this.require(&mut others, |this| this.is(object, Types::TYPED_ARRAY))?;
            this.require(&mut others, |this| {
                this.holds(fields::TYPED_KIND, object, Condition::Equal, wanted)
            })?;
            this.require(&mut others, |this| {
                this.compare_with(index, Condition::GreaterOrEqual, 0)
            })?;
            this.require(&mut others, |this| {
                this.holds(fields::TYPED_LENGTH, object, Condition::Above, index)
            })?;
            this.load_typed(object, index, kind)
        };
        let found = read(self).map(|element| self.depart(Some(element)));
        self.alternatives(|this, ends| {
            ends.extend(found);
            this.merge(others)?;
            Ok(this.constant(Value::HOLE))
        })
    }

    fn element_to_store(&mut self, kind: ElementKind) -> Built<NodeId> {
        let value = self.third();
        if kind.is_float() {
            return self.float(value);
        } else if kind != ElementKind::Uint8Clamped {
            return self.truncated(value, self.has_met(Feedback::OVERFLOW));
        } else if self.has_met(Feedback::OVERFLOW) {
            let number = self.float(value)?;
            let clamped = self.helper(&helpers::CLAMP, &[number]);
            return self.truncated(clamped, true);
        }
        let (value, least, greatest) =
            (self.int(value)?, self.int_constant(0), self.int_constant(255));
        let is_negative = self.compare(value, Condition::Less, least);
        let natural = self.choose(is_negative, least, value);
        let is_large = self.compare(natural, Condition::Greater, greatest);
        Ok(self.choose(is_large, greatest, natural))
    }
}
