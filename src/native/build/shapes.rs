//! Choosing by an object's shape, and reaching its slots once that is known.

use super::prelude::*;
use crate::heap::{Attributes, Found};
use crate::native::graph::Addresses;

/// Builds an operation for an object of any shape.
type Fallback<'a, Builder> = dyn Fn(&mut Builder, NodeId) -> Built<NodeId> + 'a;

impl<'gc> Builder<'gc, '_> {
    /// Guards a shape, which from then on is replaced if its object changes in any way.
    pub(super) fn expect_cached_shape(&mut self, object: NodeId, shape: Shape<'gc>) -> Built<()> {
        shape.note_cached(true);
        self.expect_shape(object, shape)
    }

    /// The shapes that this operation should be ready for. None if there are too many to tell.
    pub(super) fn likely_shapes(&self, object: NodeId) -> Option<Vec<Shape<'gc>>> {
        let operation = self.operation();
        if let Some(shape) = self.known_shape(object) {
            return Some(vec![shape]);
        } else if !self.trusts() {
            return None;
        }
        let met: Vec<_> = operation.shapes().collect();
        let is_megamorphic = operation.site().is_some_and(|site| site.has_overflowed())
            || matches!(operation.opcode.get(), Opcode::GetMegamorphic | Opcode::SetMegamorphic);
        let present = self.object_of(object).map(|object| object.shape());
        match present.filter(|shape| !shape.is_unique() || met.contains(shape)) {
            Some(shape) if is_megamorphic || met.contains(&shape) => Some(vec![shape]),
            _ => (!is_megamorphic && !met.is_empty()).then_some(met),
        }
    }

    /// Builds the plan for whichever of the shapes an object has. Shapes with equal plans share one.
    /// Any other shape exits, unless there is a way to go on `otherwise`.
    pub(super) fn by_shape<Plan: PartialEq + Copy>(
        &mut self,
        object: NodeId,
        plans: &[(Shape<'gc>, Plan)],
        otherwise: Option<&Fallback<'_, Self>>,
        mut build: impl FnMut(&mut Self, NodeId, Plan) -> Built<NodeId>,
    ) -> Built<NodeId> {
        if let &[(shape, plan)] = plans {
            self.expect_shape(object, shape)?;
            return build(self, object, plan);
        }
        let object = self.expect_boxed(object, Types::OBJECT)?;
        let actual = self.load_address(fields::SHAPE, object, Form::Address);
        let mut groups: Vec<(Plan, Vec<Shape<'gc>>)> = Vec::new();
        for &(shape, plan) in plans {
            match groups.iter_mut().find(|it| it.0 == plan && it.1.len() < Addresses::MAX) {
                Some((_, shapes)) => shapes.push(shape),
                None => groups.push((plan, vec![shape])),
            }
        }
        self.alternatives(|this, ends| {
            let mut cases = Vec::new();
            for (position, (plan, shapes)) in groups.iter().enumerate() {
                let addresses: Vec<_> = shapes.iter().map(|&it| this.pins.shape(it)).collect();
                let is_among = Check::new(Test::IsAmong(Addresses::new(&addresses)), &[actual]);
                let [if_so, if_not] = match position + 1 == groups.len() && otherwise.is_none() {
                    true => [this.guard(is_among).ok().map(|()| this.depart(None)), None],
                    false => this.split(is_among),
                };
                cases.extend(if_so.map(|edge| (edge, *plan, shapes)));
                if this.merge(if_not.into_iter().collect()).is_err() {
                    break;
                }
            }
            let rest = this.is_reachable.then(|| this.depart(None));
            // The last shape's block is the one that has just been left, so it carries straight on.
            for (edge, plan, shapes) in cases.into_iter().rev() {
                let result = this.merge(vec![edge]).and_then(|_| {
                    this.learn_shapes(object, shapes);
                    build(this, object, plan)
                });
                if let Ok(result) = result {
                    ends.push(this.depart(Some(result)));
                }
            }
            this.merge(rest.into_iter().collect())?;
            this.rarely();
            otherwise.map_or(Err(Unreachable), |otherwise| otherwise(this, object))
        })
    }

    /// Notes that an object has one of these shapes.
    fn learn_shapes(&mut self, object: NodeId, shapes: &[Shape<'gc>]) {
        if let &[shape] = shapes {
            return self.learn_shape(object, shape);
        }
        self.narrow_types(object, shapes.iter().map(|it| Types::of_class(it.class)).collect());
    }

    /// What a slot holds, of an object whose shape has it.
    pub(super) fn read_field(&mut self, object: NodeId, slot: u32) -> NodeId {
        if let Some(value) = self.virtual_field(self.latest(object), slot) {
            return value;
        }
        let object = self.boxed(object);
        let slots = self.load_address(fields::SLOTS, object, Form::Interior);
        self.load_value(fields::slot(slot), &[slots], Types::VALUE | Types::CELL)
    }

    pub(super) fn write_field(&mut self, object: NodeId, slot: u32, value: NodeId) {
        if self.set_virtual_field(self.latest(object), slot, value).is_none() {
            let object = self.boxed(object);
            let slots = self.load_address(fields::SLOTS, object, Form::Interior);
            self.store_value((Holder::Object, object), fields::slot(slot), &[slots], value);
        }
    }

    /// What a known object's property holds, if that is fixed or can be depended on.
    pub(super) fn constant_field(&mut self, found: Found<'gc>) -> Built<Option<NodeId>> {
        let value = found.holder.slot(found.slot);
        let is_fixed =
            !found.attributes.intersects(Attributes::WRITABLE | Attributes::CONFIGURABLE);
        if found.attributes.intersects(Attributes::CELL | Attributes::ACCESSOR) {
            return Ok(None);
        } else if !is_fixed {
            let Some(validity) = found.holder.watch_slot(self.heap, found.slot) else {
                return Ok(None);
            };
            self.depend_on(validity)?;
        }
        Ok(Some(self.constant(value)))
    }
}
