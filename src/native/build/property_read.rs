//! Reading properties by name.

use super::call::{Expected, Invocation};
use super::prelude::*;
use crate::heap::{Attributes, Class, Core, Found, Leaf, Lookup, ShapeLookup};
use crate::vm::operation::Operation;

/// How to read a name from objects of some shape.
#[derive(Clone, Copy, PartialEq)]
enum Plan<'gc> {
    Own(u32),
    /// The slot holds a cell.
    OwnCell(u32),
    /// The slot holds a getter and a setter.
    OwnAccessor(u32),
    ArrayLength,
    /// The search starts at this prototype, and ends at a plain value, a getter or nothing.
    Inherited(Option<ObjectRef<'gc>>),
    /// Shapes that inherit one method share a plan.
    Method(Value<'gc>),
}

impl<'gc> Builder<'gc, '_> {
    pub(super) fn property_name(&self) -> PropertyKey<'gc> {
        let frame = self.frame();
        frame.lowered.property_name(self.heap, frame.code, self.operation())
    }

    pub(super) fn get_property(&mut self) -> Built<NodeId> {
        let (operation, receiver, key) = (self.operation(), self.first(), self.property_name());
        if !self.has_met(Feedback::VISITED) {
            return self.leave(Reason::Unreached);
        } else if operation.form.is_flagged() {
            self.set(operation.target.get() + 1, receiver);
        }
        match operation.opcode.get() {
            Opcode::GetLength if self.known_shape(receiver).is_none() => {
                self.get_length(receiver, key)
            }
            Opcode::GetFromString if self.trusts() => {
                self.expect(receiver, Types::STRING)?;
                self.read_from_string(receiver, key)
            }
            _ => self.read_named(receiver, key),
        }
    }

    pub(super) fn read_named(&mut self, receiver: NodeId, key: PropertyKey<'gc>) -> Built<NodeId> {
        if let Some(holder) = self.object_of(receiver).filter(|object| object.is_ordinary())
            && let Some((slot, attributes)) = holder.shape().find(key)
            && let Some(constant) = self.constant_field(Found { holder, slot, attributes })?
        {
            return Ok(constant);
        }
        let shapes = self.likely_shapes(receiver).unwrap_or_default();
        let plans: Option<Vec<_>> =
            shapes.iter().map(|&shape| Some((shape, self.plan_read(shape, key)?))).collect();
        let Some(plans) = plans.filter(|plans| !plans.is_empty()) else {
            return self.read_any(receiver, key);
        };
        for &(shape, plan) in &plans {
            let inherits = matches!(plan, Plan::Inherited(_) | Plan::Method(_));
            shape.note_cached(inherits);
            if inherits {
                self.depend_on(shape.chain_validity(self.heap))?;
            }
            if let Plan::Method(_) = plan {
                self.read_inherited(receiver, shape.prototype, key)?;
            }
        }
        // A site that has met several shapes will probably meet more.
        let is_data = |(_, plan): &(_, Plan<'gc>)| matches!(plan, Plan::Own(_) | Plan::Method(_));
        let look_up = |this: &mut Self, object| {
            let value = this.look_up(object, key);
            this.expect_present(value)
        };
        let are_methods =
            plans.len() > 1 && plans.iter().all(|(_, plan)| matches!(plan, Plan::Method(_)));
        let call = self.call_that_follows().filter(|_| are_methods && self.takes_pains());
        // Where all the shapes agree, a guard pays better: later reads need not check again.
        let may_grow = call.is_none()
            && plans.iter().any(|(_, plan)| *plan != plans[0].1)
            && plans.iter().all(is_data)
            && (plans.len() > 2 || matches!(plans[0].1, Plan::Own(_)));
        self.by_shape(receiver, &plans, may_grow.then_some(&look_up), |this, object, plan| {
            match plan {
                Plan::Own(slot) => {
                    let value = this.read_field(object, slot);
                    this.narrow_types(value, Types::VALUE);
                    Ok(value)
                }
                Plan::OwnCell(slot) => {
                    let mut cell = this.read_field(object, slot);
                    if let Some(holder) = this
                        .object_of(object)
                        .filter(|it| Some(it.shape()) == this.known_shape(object))
                    {
                        cell = this.expect_value(cell, holder.slot(slot))?;
                    }
                    this.read_cell(cell).and_then(|value| this.expect_present(value))
                }
                Plan::OwnAccessor(slot) => this.call_own_getter(object, slot),
                Plan::ArrayLength => this.array_length(object),
                Plan::Inherited(start) => this.read_inherited(object, start, key),
                Plan::Method(method) if let Some(call) = call => this.go_on_to_call(method, call),
                Plan::Method(method) => Ok(this.constant(method)),
            }
        })
    }

    /// The call of the method that this operation reads, if only a few loads come before it.
    fn call_that_follows(&self) -> Option<usize> {
        use Opcode::*;
        const MAX_BETWEEN: usize = 4;
        let (operation, frame) = (self.operation(), self.frame());
        let only_loads = |it: &Operation| {
            matches!(
                it.opcode.get(),
                Move | MoveTwo | Constant | LoadCapture | LoadCapturedCell | GetProperty
            )
        };
        let following = frame.lowered.operations.iter().enumerate().skip(frame.index + 1);
        let (index, call) = following.take(MAX_BETWEEN + 1).find(|(_, it)| !only_loads(it))?;
        (operation.form.is_flagged()
            && call.opcode.get() == Call
            && call.first == operation.target.get())
        .then_some(index)
    }

    /// Builds the call too, for one of several methods, while that and the receiver's shape are known.
    fn go_on_to_call(&mut self, method: Value<'gc>, call: usize) -> Built<NodeId> {
        let (method, index) = (self.constant(method), self.frame().index);
        self.set(self.operation().target.get(), method);
        for next in index + 1..=call {
            if self.is_reachable {
                self.start_operation(next);
                let _ = self.build_operation();
            }
        }
        self.fall_to(call + 1);
        self.start_operation(index);
        Err(Unreachable)
    }

    fn plan_read(&self, shape: Shape<'gc>, key: PropertyKey<'gc>) -> Option<Plan<'gc>> {
        Some(match shape.lookup(self.heap, key) {
            ShapeLookup::Own(slot, attributes) if attributes.contains(Attributes::ACCESSOR) => {
                Plan::OwnAccessor(slot)
            }
            ShapeLookup::Own(slot, attributes) if attributes.contains(Attributes::CELL) => {
                Plan::OwnCell(slot)
            }
            ShapeLookup::Own(slot, _) => Plan::Own(slot),
            ShapeLookup::Unknown if shape.class == Class::Array => Plan::ArrayLength,
            ShapeLookup::Unknown | ShapeLookup::Inherited(Lookup::Exotic(_)) => return None,
            ShapeLookup::Inherited(Lookup::Found(found))
                if !found.attributes.intersects(Attributes::ACCESSOR | Attributes::CELL)
                    && found.holder.watch_slot(self.heap, found.slot).is_some() =>
            {
                Plan::Method(found.holder.slot(found.slot))
            }
            ShapeLookup::Inherited(_) => Plan::Inherited(shape.prototype),
        })
    }

    /// Reads along a chain that is depended on, from `start` up.
    fn read_inherited(
        &mut self,
        receiver: NodeId,
        start: Option<ObjectRef<'gc>>,
        key: PropertyKey<'gc>,
    ) -> Built<NodeId> {
        let found = match start.map_or(Lookup::Absent, |start| start.search_chain(self.heap, key)) {
            Lookup::Found(found) if !found.attributes.contains(Attributes::CELL) => found,
            Lookup::Absent => return Ok(self.undefined()),
            _ => return self.routine(),
        };
        if let Some(pair) = found.holder.slot(found.slot).as_accessor() {
            return self.call_getter(receiver, pair.getter);
        } else if let Some(constant) = self.constant_field(found)? {
            return Ok(constant);
        }
        let holder = self.constant(found.holder.into());
        Ok(self.read_field(holder, found.slot))
    }

    fn call_getter(&mut self, receiver: NodeId, getter: Value<'gc>) -> Built<NodeId> {
        match getter.as_object().map(ObjectRef::leaf) {
            None => Ok(self.undefined()),
            Some(Leaf::TypedArrayLength) if self.trusts() => self.typed_length(receiver),
            Some(_) => {
                let getter = self.constant(getter);
                self.invoke(self.accessor_call(getter, receiver, None), Expected::Anything)
            }
        }
    }

    /// Bundlers export by such getters, from an object that is usually a constant.
    fn call_own_getter(&mut self, object: NodeId, slot: u32) -> Built<NodeId> {
        let pair = self.read_field(object, slot);
        let getter = self.load_value(fields::GETTER, &[pair], Types::VALUE);
        let is_as_known = |it: &ObjectRef<'gc>| Some(it.shape()) == self.known_shape(object);
        let known = self.object_of(object).filter(|it| self.trusts() && is_as_known(it));
        if let Some(pair) = known.and_then(|holder| holder.slot(slot).as_accessor()) {
            self.expect_value(getter, pair.getter)?;
            return self.call_getter(object, pair.getter);
        }
        self.invoke(self.accessor_call(getter, object, None), Expected::Anything)
    }

    /// A call of a getter, or of a setter if there is a value, in a frame above this one.
    pub(super) fn accessor_call(
        &self,
        callee: NodeId,
        this: NodeId,
        value: Option<NodeId>,
    ) -> Invocation {
        let window = self.frame().base + self.frame().lowered.slot_count;
        let finish = if value.is_some() { Finish::DISCARD } else { Finish::empty() };
        Invocation {
            window,
            callee,
            this,
            arguments: value.into_iter().collect(),
            finish,
            new_target: None,
        }
    }

    /// Reads from a known prototype and those above it, for any receiver.
    pub(super) fn read_from(
        &mut self,
        start: ObjectRef<'gc>,
        receiver: NodeId,
        key: PropertyKey<'gc>,
    ) -> Built<NodeId> {
        start.materialize(self.heap);
        self.depend_on(start.heirs_validity(self.heap))?;
        self.read_inherited(receiver, Some(start), key)
    }

    fn read_from_string(&mut self, string: NodeId, key: PropertyKey<'gc>) -> Built<NodeId> {
        if key == self.heap.length_key() {
            return Ok(self.string_length(string));
        }
        self.read_from(self.frame().code.realm.core(self.heap, Core::StringPrototype), string, key)
    }

    /// What the shared table has for a boxed object: data, or else a hole.
    pub(super) fn look_up(&mut self, object: NodeId, key: PropertyKey<'gc>) -> NodeId {
        let name = self.constant(key.to_value(self.heap));
        self.compute(Kind::Lookup, &[object, name], Form::Boxed, Types::VALUE | Types::HOLE)
    }

    /// Reads from any value, through the heap's shared table.
    fn read_any(&mut self, receiver: NodeId, key: PropertyKey<'gc>) -> Built<NodeId> {
        if !self.has_met(Feedback::PROXY) {
            return self.read_unless_proxy(receiver, key);
        }
        let (receiver, proxy) = (self.boxed(receiver), self.int_constant(Class::Proxy as i32));
        self.alternatives(|this, ends| {
            let mut others = Vec::new();
            let is_proxy =
                this.require(&mut others, |this| this.is(receiver, Types::OBJECT)).and_then(|()| {
                    this.require(&mut others, |this| {
                        this.holds(fields::CLASS, receiver, Condition::Equal, proxy)
                    })
                });
            if let Ok(value) = is_proxy.and_then(|()| this.routine()) {
                ends.push(this.depart(Some(value)));
            }
            this.merge(others)?;
            this.read_unless_proxy(receiver, key)
        })
    }

    /// A proxy is read too, but only after everything else has been tried.
    fn read_unless_proxy(&mut self, receiver: NodeId, key: PropertyKey<'gc>) -> Built<NodeId> {
        let (receiver, name) = (self.boxed(receiver), self.constant(key.to_value(self.heap)));
        if self.trusts() && !self.has_met(Feedback::STRING | Feedback::OTHER) {
            self.expect(receiver, Types::OBJECT)?;
        }
        let is_object = self.is(receiver, Types::OBJECT);
        let value = self.alternatives(|this, ends| {
            this.case(ends, is_object, |this| Ok(this.look_up(receiver, key)))?;
            let callee = this.get(crate::vm::frame::CALLEE_SLOT);
            Ok(this.helper(&helpers::READ_PRIMITIVE, &[receiver, name, callee]))
        })?;
        if !self.has_met(Feedback::CALLED) {
            return self.or_routine(value);
        }
        let is_hole = self.is(value, Types::HOLE);
        self.alternatives(|this, ends| {
            this.case(ends, !is_hole, |_| Ok(value))?;
            let getter = this.helper(&helpers::GETTER, &[receiver, name]);
            let is_hole = this.is(getter, Types::HOLE);
            this.case(ends, !is_hole, |this| {
                this.narrow_types(getter, Types::CLOSURE);
                this.call_closure(this.accessor_call(getter, receiver, None), None)
            })?;
            this.routine()
        })
    }

    fn get_length(&mut self, receiver: NodeId, key: PropertyKey<'gc>) -> Built<NodeId> {
        let may_be_other = self.has_met(Feedback::OTHER) || !self.trusts();
        self.alternatives(|this, ends| {
            if this.has_met(Feedback::STRING) || this.types(receiver) == Types::STRING {
                if !may_be_other && !this.has_met(Feedback::ARRAY) {
                    this.expect(receiver, Types::STRING)?;
                }
                let is_string = this.is(receiver, Types::STRING);
                this.case(ends, is_string, |this| Ok(this.string_length(receiver)))?;
            }
            if !may_be_other {
                this.expect(receiver, Types::OBJECT)?;
                this.expect(receiver, Types::ARRAY)?;
            }
            let is_array = this.is(receiver, Types::ARRAY);
            this.case(ends, is_array, |this| this.array_length(receiver))?;
            this.read_any(receiver, key)
        })
    }

    pub(super) fn string_length(&mut self, string: NodeId) -> NodeId {
        match self.value_of(string).and_then(Value::as_string) {
            Some(known) => self.int_constant(known.len() as i32),
            None => self.load_count(fields::STRING_LENGTH, string),
        }
    }

    pub(super) fn super_base(&mut self) -> Built<NodeId> {
        let home = self.first();
        let Some(known) = self.object_of(home).filter(|_| self.trusts()) else {
            return Ok(self.helper(&helpers::PROTOTYPE_OF, &[home]));
        };
        if known.is_prototype() {
            self.depend_on(known.heirs_validity(self.heap))?;
        } else {
            self.expect_cached_shape(home, known.shape())?;
        }
        Ok(self.constant(known.prototype().into()))
    }

    pub(super) fn get_super(&mut self) -> Built<NodeId> {
        let first = self.operation().first;
        let [this, base, key] = [0, 1, 2].map(|offset| self.get(first + offset));
        let name = self
            .value_of(key)
            .and_then(PropertyKey::exactly)
            .filter(|key| key.as_index().is_none());
        match self.object_of(base).filter(|base| base.is_prototype()).zip(name) {
            Some((base, name)) => self.read_from(base, this, name),
            None => self.routine(),
        }
    }
}
