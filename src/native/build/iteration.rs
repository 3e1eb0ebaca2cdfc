//! `for…of`, destructuring and `for…in`.

use super::prelude::*;
use crate::heap::{Core, Found, Leaf, Lookup, WellKnown};
use crate::name;

impl<'gc> Builder<'gc, '_> {
    /// What this realm's prototype has or inherits under a name, if that can be depended on.
    fn intrinsic_member(
        &mut self,
        prototype: Core,
        key: PropertyKey<'gc>,
    ) -> Built<Option<Value<'gc>>> {
        let prototype = self.frame().code.realm.core(self.heap, prototype);
        let lookup = prototype.search_chain(self.heap, key);
        self.depend_on(prototype.heirs_validity(self.heap))?;
        Ok(match lookup {
            Lookup::Found(found @ Found { .. }) => {
                self.constant_field(found)?.and_then(|it| self.value_of(it))
            }
            Lookup::Absent => Some(Value::UNDEFINED),
            Lookup::Exotic(_) => None,
        })
    }

    /// Whether iterating over an array of this realm's shape is just reading its elements.
    pub(super) fn arrays_iterate_plainly(&mut self) -> Built<bool> {
        let (heap, realm) = (self.heap, self.frame().code.realm);
        let values =
            self.intrinsic_member(Core::ArrayPrototype, heap.symbol_key(WellKnown::Iterator))?;
        let next =
            self.intrinsic_member(Core::ArrayIteratorPrototype, heap.static_key(name!("next")))?;
        Ok(values == Some(realm.core(heap, Core::ArrayValues).into())
            && next
                .and_then(Value::as_object)
                .is_some_and(|next| next.leaf() == Leaf::ArrayIteratorNext))
    }

    pub(super) fn open_iterator(&mut self) -> Built<NodeId> {
        if !self.has_met(Feedback::VISITED) {
            return self.leave(Reason::Unreached);
        } else if self.trusts() && !self.has_met(Feedback::ARRAY | Feedback::CALLED) {
            return self.open_builtin();
        } else if !self.trusts()
            || self.has_met(Feedback::BUILTIN)
            || !self.has_met(Feedback::ARRAY)
            || !self.arrays_iterate_plainly()?
        {
            return self.routine();
        }
        let (iterable, state) = (self.first(), self.operation().second.get());
        let is_object = self.is(iterable, Types::OBJECT);
        self.unless(is_object, |this| {
            let is_plain = this.has_shape(iterable, this.frame().code.realm.array_shape(this.heap));
            this.unless(is_plain, |this| {
                let start = this.marker_constant(0);
                this.narrow_types(iterable, Types::ARRAY);
                this.set(state, iterable);
                this.set(state + 1, start);
                Ok(this.undefined())
            })
        })
    }

    fn open_builtin(&mut self) -> Built<NodeId> {
        let (iterable, state) = (self.first(), self.operation().second.get());
        let strings = self.frame().code.realm.core(self.heap, Core::StringPrototype);
        let strings = self.constant(strings.into());
        let iterator = self.helper(&helpers::OPEN_ITERATOR, &[iterable, strings]);
        self.expect(iterator, Types::OBJECT)?;
        let next = self.look_up(iterator, self.heap.static_key(name!("next")));
        self.expect_present(next)?;
        self.narrow_types(next, Types::VALUE);
        self.set(state, iterator);
        self.set(state + 1, next);
        Ok(self.undefined())
    }

    fn step_builtin(&mut self) -> Built<()> {
        let (state, target) = (self.operation().first, self.operation().target.get());
        let (iterator, next) = (self.first(), self.get(state + 1));
        let value = self.helper(&helpers::STEP_ITERATOR, &[iterator, next]);
        self.graph[value].types |= Types::MARKER;
        self.expect_present(value)?;
        let is_done = self.is(value, Types::MARKER);
        let [done, going] = self.split(is_done);
        if let Some(edge) = done {
            self.reopen(edge);
            let undefined = self.finish_iterator();
            self.set(target, undefined);
            self.jump(self.destination());
        }
        self.merge(going.into_iter().collect())?;
        self.set(target, value);
        Ok(())
    }

    fn finish_iterator(&mut self) -> NodeId {
        let (state, undefined) = (self.operation().first, self.undefined());
        self.set(state, undefined);
        self.set(state + 1, undefined);
        undefined
    }

    pub(super) fn step(&mut self) -> Built<()> {
        if self.operation().opcode.get() == Opcode::StepKeys && self.trusts() {
            return self.step_keys();
        } else if !self.trusts() {
            return self.step_by_routine();
        } else if !self.has_met(Feedback::CALLED | Feedback::BUILTIN) {
            return self.step_array();
        }
        let position = self.get(self.operation().first + 1);
        let is_array = self.is(position, Types::MARKER);
        let [array, other] = self.split(is_array);
        let step_other: fn(&mut Self) -> _ =
            if self.has_met(Feedback::CALLED) { Self::step_by_routine } else { Self::step_builtin };
        let mut stepped = Vec::new();
        for (edge, step) in [(array, Self::step_array as fn(&mut Self) -> _), (other, step_other)] {
            if self.merge(edge.into_iter().collect()).and_then(|_| step(self)).is_ok()
                && self.is_reachable
            {
                stepped.push(self.depart(None));
            }
        }
        self.merge(stepped).map(drop)
    }

    fn step_by_routine(&mut self) -> Built<()> {
        let is_iterator = self.operation().opcode.get() == Opcode::StepIterator;
        let routine =
            if is_iterator { helpers::routines::STEP_ITERATOR } else { self.general_routine() };
        let is_done = self.call_routine(routine, Some(self.destination()));
        let is_done = self.is_truthy(is_done);
        self.branch(is_done);
        Ok(())
    }

    fn step_keys(&mut self) -> Built<()> {
        let (state, target) = (self.operation().first, self.operation().target.get());
        let (iterator, position) = (self.first(), self.get(state + 1));
        let (position, one) = (self.int(position)?, self.int_constant(1));
        let key = self.helper(&helpers::KEY_AT, &[iterator, position]);
        self.expect_present(key)?;
        let following = self.checked(Operator::Add, position, one)?;
        self.narrow_types(key, Types::STRING | Types::UNDEFINED);
        self.set(state + 1, following);
        self.set(target, key);
        let is_done = self.is(key, Types::UNDEFINED);
        self.branch(is_done);
        Ok(())
    }

    fn step_array(&mut self) -> Built<()> {
        let (operation, done) = (self.operation(), self.destination());
        let (state, target) = (operation.first, operation.target.get());
        let (array, position) = (self.first(), self.get(state + 1));
        if self.types(array) == Types::UNDEFINED {
            self.set(target, array);
            self.jump(done);
            return Ok(());
        }
        // Only an array's state has a marker.
        let index = self.marker(position)?;
        self.narrow_types(array, Types::ARRAY);
        let index = match self.graph.constant_bits(index) {
            Some(index) => self.int_constant(index as i32),
            None => self.compute(Kind::Narrow, &[index], Form::Int, Types::INT),
        };
        let is_dense = self.is_dense_index(array, index);
        let [within, beyond] = self.split(is_dense);
        if let Some(edge) = beyond {
            self.reopen(edge);
            if self.expect_past_end(array, index).is_ok() {
                let undefined = self.finish_iterator();
                self.set(target, undefined);
                self.jump(done);
            }
        }
        self.merge(within.into_iter().collect())?;
        let element = self.dense_element(array, index);
        self.expect_present(element)?;
        let following = match self.graph.constant_bits(index) {
            Some(index) => self.marker_constant(index as u32 + 1),
            None => {
                let one = self.int_constant(1);
                self.compute(
                    Kind::Integer(Operator::Add, Size::Bits32),
                    &[index, one],
                    Form::Marker,
                    Types::MARKER,
                )
            }
        };
        self.set(state + 1, following);
        self.set(target, element);
        Ok(())
    }

    fn expect_past_end(&mut self, array: NodeId, index: NodeId) -> Built<()> {
        let length = self.array_length(array)?;
        let is_past_end = self.compare(index, Condition::AboveOrEqual, length);
        self.guard(is_past_end)
    }

    pub(super) fn close_iterator(&mut self) -> Built<NodeId> {
        let (iterator, next) = (self.first(), self.get(self.operation().first + 1));
        let is_finished = self.is(iterator, Types::UNDEFINED);
        self.alternatives(|this, ends| {
            this.case(ends, is_finished, |this| Ok(this.undefined()))?;
            let method = this.intrinsic_member(
                Core::ArrayIteratorPrototype,
                this.heap.static_key(name!("return")),
            )?;
            let needs_nothing = match method {
                Some(Value::UNDEFINED) => this.is(next, Types::MARKER),
                _ => Check::Known(false),
            };
            this.unless(needs_nothing, |this| Ok(this.finish_iterator()))
        })
    }
}
