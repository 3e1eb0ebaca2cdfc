//! Guards and branches, and what passing them proves.

use super::prelude::*;
use super::state::Computation;
use crate::heap::Validity;
use std::rc::Rc;

/// A question, unless the answer is known already.
#[derive(Clone)]
pub enum Check {
    Known(bool),
    /// Whether a test comes out as the flag says.
    Open(Test, Inputs, bool),
}

impl Check {
    pub fn new(test: Test, inputs: &[NodeId]) -> Self {
        Self::Open(test, inputs.into(), true)
    }

    pub fn being(self, holds: bool) -> Self {
        match self {
            Self::Known(answer) => Self::Known(answer == holds),
            Self::Open(test, inputs, wanted) => Self::Open(test, inputs, wanted == holds),
        }
    }
}

impl std::ops::Not for Check {
    type Output = Self;

    fn not(self) -> Self {
        self.being(false)
    }
}

impl<'gc> Builder<'gc, '_> {
    pub(super) fn is(&mut self, node: NodeId, wanted: Types) -> Check {
        let known = self.types(node);
        if known.is_within(wanted) || !known.intersects(wanted) {
            return Check::Known(known.intersects(wanted));
        }
        let is_class = known.is_within(Types::OBJECT) && wanted.only_class().is_some();
        Check::new(
            if is_class { Test::IsClass(wanted) } else { Test::Is(wanted) },
            &[self.boxed(node)],
        )
    }

    /// Compares two nodes of one integer form.
    pub(super) fn compare(&mut self, left: NodeId, condition: Condition, right: NodeId) -> Check {
        use Condition::*;
        let size = if self.form(left) == Form::Wide { Size::Bits64 } else { Size::Bits32 };
        let (first, second) = (self.bounds(left), self.bounds(right));
        let is_signed = matches!(condition, Less | LessOrEqual | Greater | GreaterOrEqual);
        let is_ordering = !matches!(condition, Equal | NotEqual);
        let is_exact = first.0 == first.1 && second.0 == second.1;
        let answers = [(first.0, second.1), (first.1, second.0)]
            .map(|(left, right)| condition.holds_of(left, right));
        let extremes_tell = is_signed || (is_ordering && first.0 >= 0 && second.0 >= 0);
        if self.folds && (is_exact || (extremes_tell && answers[0] == answers[1])) {
            return Check::Known(answers[0]);
        } else if self.graph.constant_bits(left).is_some() {
            return Check::new(Test::Compare(size, condition.mirrored()), &[right, left]);
        }
        Check::new(Test::Compare(size, condition), &[left, right])
    }

    pub(super) fn compare_with(&mut self, left: NodeId, condition: Condition, right: i32) -> Check {
        let right = match self.form(left) {
            Form::Wide => self.wide_constant(right.into()),
            _ => self.int_constant(right),
        };
        self.compare(left, condition, right)
    }

    /// Whether two values have the same bits.
    pub(super) fn is_same(&mut self, left: NodeId, right: NodeId) -> Check {
        let (left, right) = (self.latest(left), self.latest(right));
        let is_virtual = self.form(left) == Form::Virtual || self.form(right) == Form::Virtual;
        let are_constants = self.value_of(left).zip(self.value_of(right));
        if let Some((left, right)) = are_constants {
            return Check::Known(left == right);
        } else if left == right || is_virtual || !self.types(left).intersects(self.types(right)) {
            return Check::Known(left == right);
        }
        Check::new(
            Test::Compare(Size::Bits64, Condition::Equal),
            &[self.boxed(left), self.boxed(right)],
        )
    }

    /// Whether memory at an offset from `base` stands so to `value`.
    pub(super) fn holds(
        &self,
        access: Access,
        base: NodeId,
        condition: Condition,
        value: NodeId,
    ) -> Check {
        let Access { size, offset, region, .. } = access;
        Check::new(Test::Holds { size, offset, condition, region }, &[base, value])
    }

    pub(super) fn has_flags(&self, object: NodeId, flags: ObjectFlags) -> Check {
        let Access { offset, region, .. } = fields::FLAGS;
        Check::new(Test::HasBits { offset, mask: flags.bits(), region }, &[object])
    }

    /// Of what is known to be an object.
    pub(super) fn has_shape(&mut self, object: NodeId, shape: Shape<'gc>) -> Check {
        if let Some(known) = self.known_shape(object) {
            return Check::Known(known == shape);
        }
        let (object, shape) = (self.boxed(object), self.shape_constant(shape));
        self.holds(fields::SHAPE, object, Condition::Equal, shape)
    }

    /// Settles a check that has been made before.
    pub(super) fn decide(&self, check: Check) -> Check {
        let Check::Open(test, inputs, wanted) = &check else { return check };
        let has_been = |outcome| self.recall(Kind::Guard(*test, outcome), inputs, Form::Nothing);
        let outcome = [true, false].into_iter().find(|&outcome| has_been(outcome).is_some());
        let outcome = outcome.or_else(|| match test {
            Test::IsAmong(addresses) => self.is_surely_among(inputs[0], addresses.as_slice()),
            _ => None,
        });
        outcome.map(|outcome| Check::Known(outcome == *wanted)).unwrap_or(check)
    }

    /// Whether an address is one of these, if it is known to be one of some that settle that.
    fn is_surely_among(&self, address: NodeId, wanted: &[usize]) -> Option<bool> {
        self.state.computed.keys().find_map(|Computation(kind, _, [input, _])| {
            let Kind::Guard(Test::IsAmong(known), true) = kind else { return None };
            let mut answers = known.as_slice().iter().map(|it| wanted.contains(it));
            answers.next().filter(|&first| *input == Some(address) && answers.all(|it| it == first))
        })
    }

    /// Notes how a test has come out.
    pub(super) fn assume(&mut self, test: Test, inputs: &[NodeId], outcome: bool) {
        match test {
            Test::Is(types) | Test::IsClass(types) => {
                return self.narrow_types(inputs[0], if outcome { types } else { !types });
            }
            Test::IsTruthy(_) if outcome => self.narrow_types(inputs[0], !Types::NULLISH),
            Test::IsCallable if outcome => self.narrow_types(inputs[0], Types::OBJECT),
            _ => {}
        }
        let newest = NodeId(self.graph.nodes.len() as u32 - 1);
        self.remember(Kind::Guard(test, outcome), inputs, Form::Nothing, newest);
    }

    /// Leaves for the interpreter unless the check holds.
    pub(super) fn guard(&mut self, check: Check) -> Built<()> {
        self.guard_for(Reason::Guard, check)
    }

    pub(super) fn guard_for(&mut self, reason: Reason, check: Check) -> Built<()> {
        let (test, inputs, wanted) = match self.decide(check) {
            Check::Known(true) => return Ok(()),
            Check::Known(false) => return self.leave(reason),
            Check::Open(_, inputs, _)
                if !self.has_acted(inputs[0]) && self.tier.sabotages_guard() =>
            {
                return self.leave(Reason::Guard);
            }
            Check::Open(test, inputs, wanted) => (test, inputs, wanted),
        };
        let exit = match reason {
            Reason::Guard => self.guard_exit(),
            _ => self.exit_to(self.frame().index, reason),
        };
        let guard = self.effect(Kind::Guard(test, wanted), &inputs);
        self.graph[guard].exit = Some(exit);
        self.assume(test, &inputs, wanted);
        Ok(())
    }

    /// Whether a node has changed something unless it is a hole, and so must not be done again.
    fn has_acted(&self, node: NodeId) -> bool {
        matches!(self.graph[node].kind, Kind::Helper(helper) if !helper.writes.is_empty())
    }

    /// Has the interpreter take over, from the start of this operation.
    pub(super) fn leave<T>(&mut self, reason: Reason) -> Built<T> {
        let exit = self.exit_to(self.frame().index, reason);
        self.graph[self.block].is_cold |= self.graph[self.block].nodes.is_empty();
        self.end_block(End::Exit(exit));
        Err(Unreachable)
    }

    pub(super) fn expect(&mut self, node: NodeId, types: Types) -> Built<()> {
        let check = self.is(node, types);
        self.guard(check)
    }

    /// Guards that a value is of these types, and gives it boxed.
    pub(super) fn expect_boxed(&mut self, node: NodeId, types: Types) -> Built<NodeId> {
        self.expect(node, types)?;
        Ok(self.boxed(node))
    }

    pub(super) fn expect_present(&mut self, node: NodeId) -> Built<NodeId> {
        let is_hole = self.is(node, Types::HOLE);
        self.guard(!is_hole).map(|()| node)
    }

    pub(super) fn expect_value(&mut self, node: NodeId, value: Value<'gc>) -> Built<NodeId> {
        let constant = self.constant(value);
        let is_same = self.is_same(node, constant);
        self.guard(is_same).map(|()| constant)
    }

    pub(super) fn expect_shape(&mut self, node: NodeId, shape: Shape<'gc>) -> Built<()> {
        self.expect(node, Types::OBJECT)?;
        let has_shape = self.has_shape(node, shape);
        self.guard(has_shape)?;
        self.learn_shape(node, shape);
        Ok(())
    }

    pub(super) fn expect_that(
        &mut self,
        left: NodeId,
        condition: Condition,
        right: i32,
    ) -> Built<()> {
        let check = self.compare_with(left, condition, right);
        self.guard(check)
    }

    /// Takes for granted whatever a validity cell stands for. The code has one cell of its own, which
    /// falls with any of those, so one guard after each call covers them all.
    pub(super) fn depend_on(&mut self, validity: Rc<Validity>) -> Built<()> {
        self.pins.depend_on(validity);
        let test = Test::HasBits { offset: 0, mask: 1, region: Regions::ASSUMPTIONS };
        let is_valid = Check::new(test, &[self.validity_address()]);
        self.guard_for(Reason::Assumption, is_valid)
    }

    /// The answer as a value.
    pub(super) fn boolean(&mut self, check: Check) -> NodeId {
        match self.decide(check) {
            Check::Known(answer) => self.constant(Value::boolean(answer)),
            Check::Open(test, inputs, wanted) => {
                self.compute(Kind::Test(test, wanted), &inputs, Form::Boolean, Types::BOOLEAN)
            }
        }
    }

    /// One of two nodes of the same form, with no branch in the graph.
    pub(super) fn choose(&mut self, check: Check, if_so: NodeId, if_not: NodeId) -> NodeId {
        let (test, inputs, wanted) = match self.decide(check) {
            Check::Known(answer) => return if answer { if_so } else { if_not },
            Check::Open(test, inputs, wanted) => (test, inputs, wanted),
        };
        let choices = if wanted { [if_so, if_not] } else { [if_not, if_so] };
        let types = self.types(if_so) | self.types(if_not);
        let inputs = [choices.as_slice(), &inputs].concat();
        let node = self.append(Kind::Choose(test), &inputs, self.form(if_so), types);
        self.graph[node].bounds = self.bounds(if_so).union(self.bounds(if_not));
        node
    }

    /// <https://tc39.es/ecma262/#sec-toboolean>
    pub(super) fn is_truthy(&mut self, node: NodeId) -> Check {
        let (node, types) = (self.latest(node), self.types(node));
        if let Some(value) = self.value_of(node) {
            return Check::Known(value.to_boolean());
        } else if types.is_within(Types::OBJECT | Types::SYMBOL) || types.is_within(Types::NULLISH)
        {
            return Check::Known(!types.intersects(Types::NULLISH));
        }
        match (self.graph[node].kind, self.form(node)) {
            // Asking again costs no more than testing the answer, and may leave that unused.
            (Kind::Test(test, wanted), _) if test.region().is_empty() => {
                Check::Open(test, self.graph[node].inputs.clone(), wanted)
            }
            (_, Form::Int | Form::Boolean | Form::Wide) => {
                self.compare_with(node, Condition::NotEqual, 0)
            }
            (_, Form::Float) => {
                let size = self.float_function(FloatFunction::Absolute, node);
                Check::new(
                    Test::CompareFloats(Condition::Greater),
                    &[size, self.float_constant(0.0)],
                )
            }
            _ => Check::new(Test::IsTruthy(types), &[node]),
        }
    }
}
