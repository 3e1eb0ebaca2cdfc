//! Assigning and defining properties by name, and `#private` members.

use super::call::Expected;
use super::prelude::*;
use crate::heap::{Attributes, WritePlan};

impl<'gc> Builder<'gc, '_> {
    pub(super) fn set_property(&mut self) -> Built<NodeId> {
        let (receiver, value, key) = (self.first(), self.second(), self.property_name());
        if !self.has_met(Feedback::VISITED) {
            return self.leave(Reason::Unreached);
        }
        let defines = self.operation().detail.get() != 0;
        let shapes = self.likely_shapes(receiver).unwrap_or_default();
        let plan = |&shape: &Shape<'gc>| Some((shape, shape.plan_write(self.heap, key, defines)?));
        let plans: Option<Vec<_>> = shapes.iter().map(plan).collect();
        let Some(plans) = plans.filter(|plans| !plans.is_empty()) else {
            if defines {
                return self.routine();
            }
            let name = self.constant(key.to_value(self.heap));
            let outcome = self.helper(&helpers::WRITE_NAMED, &[receiver, name, value]);
            return self.or_routine(outcome);
        };
        for &(shape, plan) in &plans {
            let looks_up_chain = !defines && !matches!(plan, WritePlan::Replace(_));
            shape.note_cached(looks_up_chain);
            if looks_up_chain {
                self.depend_on(shape.chain_validity(self.heap))?;
            }
        }
        // A virtual value must not be made on some paths only, since nothing could then tell which.
        let value = if plans.len() > 1 && self.form(value) == Form::Virtual {
            self.boxed(value)
        } else {
            value
        };
        self.by_shape(receiver, &plans, None, |this, object, plan| {
            this.write_by_plan(object, plan, value)
        })
    }

    fn write_by_plan(
        &mut self,
        object: NodeId,
        plan: WritePlan<'gc>,
        value: NodeId,
    ) -> Built<NodeId> {
        match plan {
            WritePlan::Replace(slot) => self.write_field(object, slot, value),
            WritePlan::Add(next) => self.add_field(object, next, value)?,
            WritePlan::Setter(setter) => {
                let setter = self.constant(setter);
                self.invoke(self.accessor_call(setter, object, Some(value)), Expected::Anything)?;
            }
        }
        Ok(self.undefined())
    }

    /// Follows a transition from the shape that the object is known to have.
    fn add_field(&mut self, object: NodeId, next: Shape<'gc>, value: NodeId) -> Built<()> {
        let (object, slot) = (self.latest(object), next.slot_count() - 1);
        if let Some(Layout::Object { capacity, .. }) =
            self.state.virtual_of(object).map(|it| it.layout)
            && let Some(contents) = self.set_virtual_field(object, slot, value)
        {
            contents.layout = Layout::Object { shape: next, capacity };
            return Ok(());
        }
        let (object, boxed) = (self.boxed(object), self.boxed(value));
        let (shape, slot_number) = (self.shape_constant(next), self.int_constant(slot as i32));
        let has_room = self.holds(fields::SLOT_CAPACITY, object, Condition::Above, slot_number);
        let value = if self.form(value) == Form::Boxed { boxed } else { value };
        if self.has_met(Feedback::OVERFLOW) || !self.trusts() {
            let none = self.undefined();
            self.usually(
                has_room,
                |_| Ok(none),
                |this| {
                    this.helper(&helpers::GROW_SLOTS, &[object]);
                    Ok(none)
                },
            )?;
        } else {
            self.guard(has_room)?;
        }
        self.write_field(object, slot, value);
        // Only objects that may be this one, and so had its shape, have changed.
        let mut facts = std::mem::take(&mut self.state.facts);
        facts
            .values_mut()
            .for_each(|fact| fact.shape = fact.shape.filter(|&it| Some(it) != next.parent()));
        self.store(fields::SHAPE, &[object], shape);
        self.state.facts = facts;
        self.learn_shape(object, next);
        Ok(())
    }

    pub(super) fn private_member(&mut self) -> Built<NodeId> {
        let (receiver, name, opcode) = (self.first(), self.second(), self.operation().opcode.get());
        if !self.has_met(Feedback::VISITED) {
            return self.leave(Reason::Unreached);
        }
        let cached =
            self.operation().site().filter(|_| !self.has_met(Feedback::SEVERAL) && self.trusts());
        let key = self
            .value_of(name)
            .and_then(PropertyKey::exactly)
            .or(cached.map(|site| site.key.get()));
        let plan = |key: PropertyKey<'gc>, shape: Shape<'gc>| match (shape.find(key), opcode) {
            (None, Opcode::DefinePrivate) => {
                Some(WritePlan::Add(shape.next_shared(self.heap, key, Attributes::WRITABLE)?))
            }
            (Some(_), Opcode::DefinePrivate) | (None, _) => None,
            (Some(_), Opcode::CheckBrand) => Some(WritePlan::Replace(0)),
            (Some((slot, _)), _) => Some(WritePlan::Replace(slot)),
        };
        let plans = key.zip(self.likely_shapes(receiver)).and_then(|(key, shapes)| {
            shapes
                .into_iter()
                .map(|shape| Some((shape, plan(key, shape)?)))
                .collect::<Option<Vec<_>>>()
        });
        let Some((key, plans)) = key.zip(plans) else {
            if opcode != Opcode::GetPrivate {
                return self.routine();
            }
            let value = self.helper(&helpers::READ_PRIVATE, &[receiver, name]);
            return self.or_routine(value);
        };
        self.expect_value(name, key.to_value(self.heap))?;
        plans.iter().for_each(|(shape, _)| shape.note_cached(false));
        self.by_shape(receiver, &plans, None, |this, object, plan| match (plan, opcode) {
            (_, Opcode::CheckBrand) => Ok(this.undefined()),
            (WritePlan::Replace(slot), Opcode::GetPrivate) => {
                let value = this.read_field(object, slot);
                this.narrow_types(value, Types::VALUE);
                Ok(value)
            }
            _ => {
                let value = this.third();
                this.write_by_plan(object, plan, value)
            }
        })
    }
}
