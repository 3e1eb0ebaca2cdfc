//! Comparisons, `typeof`, `instanceof` and `in`.

use super::prelude::*;
use crate::bytecode::Instruction;
use crate::heap::{Class, Leaf};
use crate::native::helpers::routines;
use crate::vm::handlers::comparison::Comparison;
use crate::vm::handlers::membership;

/// The types behind each of the machine's `type_names`. Objects and functions need more than that.
const NAMED_TYPES: [Types; 8] = [
    Types::OBJECT.union(Types::NULL),
    Types::OBJECT,
    Types::STRING,
    Types::UNDEFINED,
    Types::SYMBOL,
    Types::BIGINT,
    Types::NUMBER,
    Types::BOOLEAN,
];

impl<'gc> Builder<'gc, '_> {
    pub(super) fn comparison(&mut self, comparison: Comparison) -> Built<()> {
        let check = self.check_of(comparison.test)?.being(!comparison.is_negated);
        if comparison.jumps {
            self.branch(check);
        } else {
            let answer = self.boolean(check);
            self.set(self.operation().target.get(), answer);
        }
        Ok(())
    }

    fn check_of(&mut self, test: Instruction) -> Built<Check> {
        let (left, right) = (self.first(), self.second());
        let condition = match test {
            Instruction::Less => Condition::Less,
            Instruction::LessOrEqual => Condition::LessOrEqual,
            Instruction::Greater => Condition::Greater,
            Instruction::GreaterOrEqual => Condition::GreaterOrEqual,
            _ => Condition::Equal,
        };
        let is_strict = test == Instruction::StrictEqual;
        if condition == Condition::Equal
            && let Some(check) = self.known_equality(left, right, is_strict)?
        {
            return Ok(check);
        }
        let are_numbers = (self.types(left) | self.types(right)).is_within(Types::NUMBER);
        if are_numbers || (self.trusts() && !self.has_met(Feedback::OTHER | Feedback::STRING)) {
            let may_be_double = self.has_met(Feedback::DOUBLE | Feedback::OTHER) || !self.trusts();
            return self.compare_numbers(left, condition, right, may_be_double);
        } else if is_strict {
            return Ok(Check::new(Test::StrictEqual, &[self.boxed(left), self.boxed(right)]));
        } else if self.trusts() && !self.has_met(Feedback::OTHER) && condition != Condition::Equal {
            self.expect(left, Types::STRING)?;
            self.expect(right, Types::STRING)?;
            let order = self.helper(&helpers::COMPARE_STRINGS, &[left, right]);
            self.narrow_types(order, Types::INT);
            let order = self.int(order)?;
            return Ok(self.compare_with(order, condition, 0));
        }
        let answer = match condition {
            Condition::Equal => self.loosely_equal(left, right)?,
            _ => {
                let of_numbers = |this: &mut Self| {
                    this.compare_numbers(left, condition, right, true)
                        .map(|check| this.boolean(check))
                };
                self.if_both((left, right), Types::NUMBER, of_numbers, Self::compare_in_general)?
            }
        };
        Ok(self.is_truthy(answer))
    }

    fn compare_in_general(&mut self) -> Built<NodeId> {
        let answer = self.routine_into_scratch(routines::COMPARE);
        self.narrow_types(answer, Types::BOOLEAN);
        Ok(answer)
    }

    pub(super) fn compare_numbers(
        &mut self,
        left: NodeId,
        condition: Condition,
        right: NodeId,
        may_be_double: bool,
    ) -> Built<Check> {
        let are_integers = self.is_integer(left) && self.is_integer(right);
        let is_either = |form| self.natural_form(left) == form || self.natural_form(right) == form;
        if is_either(Form::Float) || (may_be_double && !are_integers) {
            return Ok(Check::new(
                Test::CompareFloats(condition),
                &[self.float(left)?, self.float(right)?],
            ));
        }
        let is_wide = |node| self.is_integer(node) && self.types(node) != Types::INT;
        let (left, right) = match is_wide(left) || is_wide(right) {
            true => (self.wide(left)?, self.wide(right)?),
            false => (self.int(left)?, self.int(right)?),
        };
        Ok(self.compare(left, condition, right))
    }

    /// An equality that the operands' types make simple.
    fn known_equality(
        &mut self,
        left: NodeId,
        right: NodeId,
        is_strict: bool,
    ) -> Built<Option<Check>> {
        for (subject, other) in [(left, right), (right, left)] {
            let types = self.types(other);
            if types.is_within(Types::NULLISH) && (!is_strict || types != Types::NULLISH) {
                return Ok(Some(self.is(subject, if is_strict { types } else { Types::NULLISH })));
            } else if let Some(name) = self.value_of(other).filter(|_| types == Types::STRING)
                && self.graph[subject].kind == Kind::Helper(&helpers::TYPE_OF)
                && let Some(position) = self.machine.type_names.iter().position(|&it| it == name)
            {
                return self.has_type_name(self.graph[subject].inputs[0], position).map(Some);
            }
        }
        let (first, second) = (self.types(left), self.types(right));
        let is_of = |types| first.is_within(types) && second.is_within(types);
        let converts_nothing =
            is_strict || [Types::OBJECT, Types::STRING, Types::BOOLEAN].into_iter().any(is_of);
        let may_be_numbers = first.intersects(Types::NUMBER) && second.intersects(Types::NUMBER);
        let is_atom = |node: NodeId| {
            self.value_of(node).and_then(Value::as_string).is_some_and(|it| it.is_atom())
        };
        Ok(if !converts_nothing || may_be_numbers {
            None
        } else if (first & second).is_within(Types::UNIQUE) || (is_atom(left) && is_atom(right)) {
            Some(self.is_same(left, right))
        } else {
            let by_unit = self.same_unit(left, right).or_else(|| self.same_unit(right, left));
            Some(by_unit.unwrap_or_else(|| {
                Check::new(Test::StrictEqual, &[self.boxed(left), self.boxed(right)])
            }))
        })
    }

    /// Compares a string that was made of one code unit with a constant, by that unit.
    fn same_unit(&mut self, made: NodeId, constant: NodeId) -> Option<Check> {
        let string = self
            .value_of(constant)?
            .as_string()
            .filter(|_| self.graph[made].kind == Kind::UnitString)?;
        Some(match string.unit_at(self.heap, 0).filter(|_| string.len() == 1) {
            Some(unit) => {
                self.compare_with(self.graph[made].inputs[0], Condition::Equal, unit.into())
            }
            None => Check::Known(false),
        })
    }

    fn loosely_equal(&mut self, left: NodeId, right: NodeId) -> Built<NodeId> {
        let by_helper = |this: &mut Self| {
            let (left, right) = (this.first(), this.second());
            let answer = this.helper(&helpers::LOOSELY_EQUAL, &[left, right]);
            if this.trusts() && !this.has_met(Feedback::CALLED) {
                return this.expect_present(answer);
            }
            let is_hole = this.is(answer, Types::HOLE);
            this.usually(!is_hole, |_| Ok(answer), Self::compare_in_general)
        };
        let (first, second) = (self.types(left), self.types(right));
        let likely = match first & second {
            Types::STRING => Types::STRING,
            Types::INT => Types::INT,
            _ if self.has_met(Feedback::STRING) => Types::STRING,
            _ => Types::OBJECT,
        };
        let when_alike = |this: &mut Self| {
            let check = match this.known_equality(left, right, true)? {
                Some(check) => check,
                None => this.compare_numbers(left, Condition::Equal, right, false)?,
            };
            Ok(this.boolean(check))
        };
        self.if_both((left, right), likely, when_alike, by_helper)
    }

    /// Whether `typeof` gives the name at this position of the machine's list.
    fn has_type_name(&mut self, value: NodeId, position: usize) -> Built<Check> {
        let types = NAMED_TYPES[position];
        if !types.intersects(Types::OBJECT) {
            return Ok(self.is(value, types));
        }
        let is_callable = match self.types(value) {
            known if known.is_within(Types::CLOSURE | Types::NATIVE) => Check::Known(true),
            known if !known.intersects(Types::OBJECT - Types::ARRAY - Types::TYPED_ARRAY) => {
                Check::Known(false)
            }
            _ => Check::new(Test::IsCallable, &[value]),
        };
        if types == Types::OBJECT {
            return Ok(is_callable);
        }
        let is_object = self.is(value, Types::OBJECT);
        let answer = self.alternatives(|this, ends| {
            this.case(ends, is_object, |this| Ok(this.boolean(!is_callable)))?;
            let is_null = this.is(value, Types::NULL);
            Ok(this.boolean(is_null))
        })?;
        Ok(self.is_truthy(answer))
    }

    pub(super) fn type_of(&mut self) -> NodeId {
        let value = self.first();
        let types = match self.types(value) {
            Types::CLOSURE => return self.constant(self.machine.type_names[1]),
            _ if self.form(value) == Form::Virtual => {
                return self.constant(self.machine.type_names[0]);
            }
            types => types,
        };
        let is_named = |named: &Types| types.is_within(*named - Types::OBJECT);
        match NAMED_TYPES.iter().position(is_named) {
            Some(position) => self.constant(self.machine.type_names[position]),
            None => {
                let name = self.helper(&helpers::TYPE_OF, &[value]);
                self.graph[name].types = Types::STRING;
                name
            }
        }
    }

    pub(super) fn instance_of(&mut self) -> Built<NodeId> {
        let (value, constructor) = (self.first(), self.second());
        if !self.has_met(Feedback::VISITED) {
            return self.leave(Reason::Unreached);
        }
        let known = self.object_of(constructor);
        let site = self.operation().site();
        let cached =
            site.and_then(|site| site.entry(0).shape).filter(|_| !self.has_met(Feedback::SEVERAL));
        let shape = known.map(|it| it.shape()).or(cached).filter(|_| self.trusts());
        let slot = shape.and_then(|shape| membership::prototype_slot(self.heap, shape));
        let Some((shape, slot)) = shape.zip(slot) else {
            let answer = self.helper(&helpers::INSTANCE_OF, &[value, constructor]);
            return self.or_routine(answer);
        };
        self.expect_cached_shape(constructor, shape)?;
        self.depend_on(shape.chain_validity(self.heap))?;
        let mut prototype = self.read_field(constructor, slot);
        if let Some(constructor) = known {
            prototype = self.expect_value(prototype, constructor.slot(slot))?;
        }
        self.expect(prototype, Types::OBJECT)?;

        let is_object = self.is(value, Types::OBJECT);
        self.alternatives(|this, ends| {
            this.case(ends, is_object, |this| this.inherits(value, prototype))?;
            Ok(this.constant(Value::FALSE))
        })
    }

    fn inherits(&mut self, object: NodeId, prototype: NodeId) -> Built<NodeId> {
        let Some(wanted) = self.object_of(prototype) else {
            return Ok(self.walk_chain(object, prototype));
        };
        if let Some(shape) = self.known_shape(object) {
            return self.shape_inherits(shape, object, wanted);
        }
        // The site has the shapes whose chains are long.
        let site = self.operation().site();
        let deep: Vec<_> = site
            .into_iter()
            .flat_map(|site| site.shapes())
            .filter(|it| !matches!(it.class, Class::Closure | Class::Native))
            .collect();
        self.alternatives(|this, ends| {
            for shape in deep {
                let has_shape = this.has_shape(object, shape);
                this.case(ends, has_shape, |this| this.shape_inherits(shape, object, wanted))?;
            }
            Ok(this.walk_chain(object, prototype))
        })
    }

    fn shape_inherits(
        &mut self,
        shape: Shape<'gc>,
        object: NodeId,
        wanted: ObjectRef<'gc>,
    ) -> Built<NodeId> {
        let Some((answer, _)) = membership::inherits(self.heap, shape, wanted) else {
            let prototype = self.constant(wanted.into());
            return Ok(self.walk_chain(object, prototype));
        };
        self.depend_on(shape.chain_validity(self.heap))?;
        Ok(self.constant(Value::boolean(answer)))
    }

    fn walk_chain(&mut self, object: NodeId, prototype: NodeId) -> NodeId {
        let inputs = [self.boxed(object), self.boxed(prototype)];
        self.compute_checked(Kind::Inherits, &inputs, Form::Boolean, Types::BOOLEAN)
    }

    pub(super) fn has_property(&mut self) -> Built<NodeId> {
        let (key, object) = (self.first(), self.second());
        if !self.is_in_callback_loop() {
            return self.look_for(key, object);
        }
        self.expect(object, Types::OBJECT)?;
        let (index, yes) = (self.int(key)?, self.constant(Value::TRUE));
        if self.trusts() {
            return self.present_element(object, index).map(|_| yes);
        }
        let object = self.boxed(object);
        let element = self.element_or_hole(object, index)?;
        let is_hole = self.is(element, Types::HOLE);
        self.usually(!is_hole, |_| Ok(yes), |this| this.look_for(key, object))
    }

    fn look_for(&mut self, key: NodeId, object: NodeId) -> Built<NodeId> {
        let answer = self.helper(&helpers::HAS_PROPERTY, &[key, object]);
        let answer = self.or_routine(answer)?;
        self.narrow_types(answer, Types::BOOLEAN);
        Ok(answer)
    }

    /// Guards that a value is the builtin with this leaf, in any realm.
    pub(super) fn expect_leaf(&mut self, function: NodeId, leaf: Leaf) -> Built<()> {
        if let Some(known) = self.object_of(function) {
            return self.guard(Check::Known(known.leaf() == leaf));
        }
        self.expect(function, Types::OBJECT)?;
        let (function, leaf) =
            (self.expect_boxed(function, Types::NATIVE)?, self.int_constant(leaf as i32));
        self.guard(self.holds(fields::LEAF, function, Condition::Equal, leaf))
    }
}
