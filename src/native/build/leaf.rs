//! The builtins that are worth more than a call.

use super::call::Invocation;
use super::prelude::*;
use crate::heap::{Class, Leaf};
use crate::vm::handlers::leaf::{self, Effect};

impl Builder<'_, '_> {
    pub(super) fn call_leaf(&mut self, leaf: Leaf, call: Invocation) -> Built<NodeId> {
        let (effect, arguments) = (leaf::effect(leaf), call.arguments.as_slice());
        let is_extreme = matches!(leaf, Leaf::MathMax | Leaf::MathMin);
        let Some(effect) = effect.filter(|_| arguments.len() <= 2 || is_extreme) else {
            return self.routine();
        };
        self.expect_leaf(call.callee, leaf)?;
        if self.trusts()
            && !self.has_met(Feedback::CALLED)
            && let Some(result) = self.in_line(leaf, call.this, arguments)
        {
            return result;
        } else if arguments.len() > 2 {
            return self.routine();
        }
        if let (Some(helper), &[key]) = (helpers::lookup_by_key(leaf), arguments) {
            let result = self.helper(helper, &[call.this, key]);
            if leaf != Leaf::MapGet {
                self.narrow_types(result, Types::BOOLEAN | Types::HOLE);
            }
            return self.or_routine(result);
        }
        // The VM's own short cut serves any other case that it has one for.
        let (which, undefined) =
            (self.int_constant(leaf as i32 | (arguments.len() as i32) << 8), self.undefined());
        let argument = |position: usize| arguments.get(position).copied().unwrap_or(undefined);
        let helper = match effect {
            Effect::Reads => &helpers::READING_LEAF,
            Effect::ChangesElements => &helpers::ELEMENT_LEAF,
            Effect::ChangesCollection => &helpers::COLLECTION_LEAF,
        };
        let result = self.helper(helper, &[call.this, argument(0), argument(1), which]);
        self.or_routine(result)
    }

    fn in_line(&mut self, leaf: Leaf, this: NodeId, arguments: &[NodeId]) -> Option<Built<NodeId>> {
        Some(match (leaf, arguments) {
            (Leaf::ArrayPush, &[value]) => {
                self.expect_vector(this).and_then(|()| self.append_element(this, value, false))
            }
            (Leaf::ArrayPop, _) if !self.has_met(Feedback::MISSING) => self.pop(this),
            (Leaf::ArrayIsArray, &[value]) => self.is_array(value),
            (Leaf::StringCharCodeAt | Leaf::StringCharAt | Leaf::StringCodePointAt, &[index]) => {
                self.read_string(leaf, this, index)
            }
            (Leaf::StringFromCharCode, &[code]) => {
                self.truncated(code, self.has_met(Feedback::DOUBLE)).map(|code| {
                    let mask = self.int_constant(u16::MAX.into());
                    let unit = self.integer(Operator::And, code, mask);
                    self.unit_string(unit)
                })
            }
            (Leaf::MathAbs, &[value]) => self.absolute(value),
            (Leaf::MathFloor | Leaf::MathCeil | Leaf::MathTrunc | Leaf::MathRound, &[value]) => {
                self.round(leaf, value)
            }
            (Leaf::MathSqrt, &[value]) => {
                self.float(value).map(|it| self.float_function(FloatFunction::SquareRoot, it))
            }
            (Leaf::MathFround, &[value]) => {
                self.float(value).map(|it| self.float_function(FloatFunction::RoundToSingle, it))
            }
            (Leaf::MathClz32, &[value]) => self
                .truncated(value, true)
                .map(|it| self.compute_int(Kind::LeadingZeros, &[it], Bounds(0, 32))),
            (Leaf::MathImul, &[left, right]) => self.multiply_wrapping(left, right),
            (Leaf::MathPow, &[base, exponent]) => self.power(base, exponent),
            (Leaf::MathMax | Leaf::MathMin, &[first, ref rest @ ..]) if !rest.is_empty() => {
                let order =
                    if leaf == Leaf::MathMax { Condition::Greater } else { Condition::Less };
                rest.iter().try_fold(first, |best, &next| self.extreme(order, best, next))
            }
            (_, &[value]) => {
                let helper = helpers::function_of_number(leaf)?;
                self.float(value).map(|number| self.helper(helper, &[number]))
            }
            _ => return None,
        })
    }

    fn is_array(&mut self, value: NodeId) -> Built<NodeId> {
        if self.types(value).is_within(!Types::OTHER_OBJECT) || self.form(value) == Form::Virtual {
            let is_array = self.is(value, Types::ARRAY);
            return Ok(self.boolean(is_array));
        }
        self.alternatives(|this, ends| {
            let is_object = this.is(value, Types::OBJECT);
            this.case(ends, !is_object, |this| Ok(this.constant(Value::FALSE)))?;
            let (object, is_array) = (this.boxed(value), this.is(value, Types::ARRAY));
            this.case(ends, is_array, |this| Ok(this.constant(Value::TRUE)))?;
            // A proxy answers for its target.
            for proxy in [Class::Proxy, Class::CallableProxy] {
                let proxy = this.int_constant(proxy as i32);
                this.guard(this.holds(fields::CLASS, object, Condition::NotEqual, proxy))?;
            }
            Ok(this.constant(Value::FALSE))
        })
    }

    /// Guards that an array can be treated as a vector.
    pub(super) fn expect_vector(&mut self, array: NodeId) -> Built<()> {
        let Some(shape) = self.plain_array_shape()? else { return self.leave(Reason::Guard) };
        self.expect_shape(array, shape)?;
        if self.form(array) == Form::Virtual {
            return Ok(());
        }
        let array = self.boxed(array);
        self.guard(!self.has_flags(array, ObjectFlags::GUARDED))?;
        let dense = self.dense_length(array);
        let is_all_dense = self.holds(fields::ARRAY_LENGTH, array, Condition::Equal, dense);
        self.guard(is_all_dense)
    }

    fn pop(&mut self, array: NodeId) -> Built<NodeId> {
        let array = self.boxed(array);
        self.expect_vector(array)?;
        let (length, one) = (self.dense_length(array), self.int_constant(1));
        self.expect_that(length, Condition::Greater, 0)?;
        let last = self.integer(Operator::Subtract, length, one);
        let value = self.dense_element(array, last);
        self.expect_present(value)?;
        self.set_lengths(array, last, last);
        // Now and then the storage gets a chance to shrink.
        let (mask, none) = (self.int_constant(0x3FFF), self.undefined());
        let low_bits = self.integer(Operator::And, last, mask);
        let is_usual = self.compare_with(low_bits, Condition::NotEqual, 0x2000);
        let value = self.boxed(value);
        self.usually(
            is_usual,
            |_| Ok(none),
            |this| {
                this.helper(&helpers::SHRINK_ELEMENTS, &[array]);
                Ok(none)
            },
        )?;
        Ok(value)
    }

    fn read_string(&mut self, leaf: Leaf, string: NodeId, index: NodeId) -> Built<NodeId> {
        self.expect(string, Types::STRING)?;
        let index = self.index(index, self.has_met(Feedback::DOUBLE))?;
        let as_number = |_: &mut Self, unit| unit;
        match leaf {
            Leaf::StringCharAt => self.with_unit(string, index, Self::unit_string, |this| {
                Ok(this.constant(this.heap.empty_string().into()))
            }),
            Leaf::StringCharCodeAt => self.with_unit(string, index, as_number, |this| {
                Ok(this.constant(Value::double(f64::NAN)))
            }),
            _ => {
                const FIRST_SURROGATE: i32 = 0xD800;
                let unit = self.with_unit(string, index, as_number, |this| {
                    Ok(this.int_constant(FIRST_SURROGATE))
                })?;
                let is_whole = self.compare_with(unit, Condition::Less, FIRST_SURROGATE);
                self.usually(
                    is_whole,
                    |_| Ok(unit),
                    |this| {
                        let which = this.int_constant(leaf as i32 | 1 << 8);
                        let point =
                            this.helper(&helpers::READING_LEAF, &[string, index, index, which]);
                        this.expect_present(point)
                    },
                )
            }
        }
    }

    /// Whether to take a builtin's arguments for int32s.
    fn takes_ints(&self, arguments: &[NodeId]) -> bool {
        let is_int = |&argument: &NodeId| self.types(argument) == Types::INT;
        let may_be_int = |&argument: &NodeId| self.types(argument).contains(Types::INT);
        arguments.iter().all(is_int)
            || (!self.has_met(Feedback::DOUBLE) && arguments.iter().all(may_be_int))
    }

    fn absolute(&mut self, value: NodeId) -> Built<NodeId> {
        if !self.takes_ints(&[value]) || self.has_met(Feedback::OVERFLOW) {
            return self.float(value).map(|it| self.float_function(FloatFunction::Absolute, it));
        }
        let (value, zero) = (self.int(value)?, self.int_constant(0));
        let opposite = self.checked(Operator::Subtract, zero, value)?;
        let is_negative = self.compare(value, Condition::Less, zero);
        Ok(self.choose(is_negative, opposite, value))
    }

    fn round(&mut self, leaf: Leaf, value: NodeId) -> Built<NodeId> {
        if self.is_integer(value) {
            return Ok(value);
        }
        let value = self.float(value)?;
        let rounded = match leaf {
            Leaf::MathFloor => self.float_function(FloatFunction::Floor, value),
            Leaf::MathCeil => self.float_function(FloatFunction::Ceiling, value),
            Leaf::MathTrunc => self.float_function(FloatFunction::Truncate, value),
            _ => {
                // Adding a half and taking the floor would round twice, and lose the sign of a zero.
                let (above, half, one) = (
                    self.float_function(FloatFunction::Ceiling, value),
                    self.float_constant(0.5),
                    self.float_constant(1.0),
                );
                let midpoint = self.float_arithmetic(FloatOperator::Subtract, above, half)?;
                let below = self.float_arithmetic(FloatOperator::Subtract, above, one)?;
                self.choose(
                    Check::new(Test::CompareFloats(Condition::Greater), &[midpoint, value]),
                    below,
                    above,
                )
            }
        };
        if self.has_met(Feedback::OVERFLOW) { Ok(rounded) } else { self.int(rounded) }
    }

    fn multiply_wrapping(&mut self, left: NodeId, right: NodeId) -> Built<NodeId> {
        let may_be_double = self.has_met(Feedback::DOUBLE);
        let (left, right) =
            (self.truncated(left, may_be_double)?, self.truncated(right, may_be_double)?);
        Ok(self.integer(Operator::Multiply, left, right))
    }

    /// Whichever of two numbers stands so to the other.
    fn extreme(&mut self, condition: Condition, left: NodeId, right: NodeId) -> Built<NodeId> {
        if self.takes_ints(&[left, right]) {
            let (left, right) = (self.int(left)?, self.int(right)?);
            let is_left = self.compare(left, condition, right);
            return Ok(self.choose(is_left, left, right));
        }
        let (left, right) = (self.float(left)?, self.float(right)?);
        let is_ordered =
            |first, second| Check::new(Test::CompareFloats(condition), &[first, second]);
        self.alternatives(|this, ends| {
            this.case(ends, is_ordered(left, right), |_| Ok(left))?;
            this.case(ends, is_ordered(right, left), |_| Ok(right))?;
            // They are equal, perhaps as zeros of different signs, or one is a NaN.
            let helper =
                if condition == Condition::Greater { &helpers::MAXIMUM } else { &helpers::MINIMUM };
            Ok(this.helper(helper, &[left, right]))
        })
    }
}
