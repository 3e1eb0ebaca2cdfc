//! Changing the form in which a value is held.

use super::prelude::*;
use crate::base::number;

impl Builder<'_, '_> {
    /// A virtual object is made at this point.
    pub(super) fn boxed(&mut self, node: NodeId) -> NodeId {
        let node = self.latest(node);
        match (self.form(node), self.value_of(node)) {
            (Form::Boxed, _) => node,
            (Form::Virtual, _) => self.make(node),
            (_, Some(value)) => self.constant(value),
            _ if self.graph[node].kind == Kind::Unbox => self.graph[node].inputs[0],
            _ => self.compute(Kind::Box, &[node], Form::Boxed, self.graph[node].types),
        }
    }

    /// The node that a box was made of, or else the node itself.
    pub(super) fn unwrapped(&self, node: NodeId) -> NodeId {
        let node = self.latest(node);
        if self.graph[node].kind == Kind::Box { self.graph[node].inputs[0] } else { node }
    }

    fn number_of(&self, node: NodeId) -> Option<f64> {
        self.value_of(node)?.as_number()
    }

    /// Whether a node is sure to be a whole number other than minus zero.
    pub(super) fn is_integer(&self, node: NodeId) -> bool {
        let is_whole = |number: f64| {
            (number as i64 as f64).to_bits() == number.to_bits()
                && number.abs() <= Bounds::EXACT.1 as f64
        };
        self.form(self.unwrapped(node)) == Form::Wide
            || self.types(node) == Types::INT
            || self.number_of(node).is_some_and(is_whole)
    }

    /// Guards that a value is an int32.
    pub(super) fn int(&mut self, node: NodeId) -> Built<NodeId> {
        self.exact_int(node, false)
    }

    /// Guards that a value is an int32 or minus zero. It may be stored as a double if `may_be_double`.
    pub(super) fn index(&mut self, node: NodeId, may_be_double: bool) -> Built<NodeId> {
        let is_unsure =
            self.form(self.unwrapped(node)) == Form::Boxed && self.types(node) != Types::INT;
        let node = if may_be_double && is_unsure { self.float(node)? } else { node };
        self.exact_int(node, true)
    }

    fn exact_int(&mut self, node: NodeId, allows_minus_zero: bool) -> Built<NodeId> {
        let node = self.unwrapped(node);
        if let Some(integer) = self.number_of(node).and_then(|it| Value::number(it).as_int()) {
            return Ok(self.int_constant(integer));
        }
        Ok(match self.form(node) {
            Form::Int => node,
            Form::Wide => {
                self.expect_that(node, Condition::LessOrEqual, i32::MAX)?;
                self.expect_that(node, Condition::GreaterOrEqual, i32::MIN)?;
                let low = self.narrow(node);
                // The low half may be in use where the guards have not run, so this is a node apart.
                let exact = self.append(Kind::Narrow, &[low], Form::Int, Types::INT);
                self.graph[exact].bounds = self.bounds(node).intersection(Bounds::INT);
                exact
            }
            Form::Float => self.compute_checked(
                Kind::ExactInt(allows_minus_zero),
                &[node],
                Form::Int,
                Types::INT,
            ),
            _ => {
                let boxed = self.expect_boxed(node, Types::INT)?;
                self.compute(Kind::Unbox, &[boxed], Form::Int, Types::INT)
            }
        })
    }

    /// Guards that a value is an integer, as `is_integer` tells or else an int32.
    pub(super) fn wide(&mut self, node: NodeId) -> Built<NodeId> {
        let node = self.unwrapped(node);
        if let Some(number) = self.number_of(node).filter(|_| self.is_integer(node)) {
            return Ok(self.wide_constant(number as i64));
        } else if self.form(node) == Form::Wide {
            return Ok(node);
        }
        let int = self.int(node)?;
        Ok(self.compute_wide(Kind::Widen, &[int], self.bounds(int)))
    }

    /// The low 32 bits of a wide integer.
    pub(super) fn narrow(&mut self, wide: NodeId) -> NodeId {
        let Node { kind, bounds, ref inputs, .. } = self.graph[wide];
        match kind {
            Kind::Constant(bits) => self.int_constant(bits as i32),
            Kind::Widen | Kind::Narrow if self.form(inputs[0]) == Form::Int => inputs[0],
            _ if bounds.is_within(Bounds::INT) => self.compute_int(Kind::Narrow, &[wide], bounds),
            _ => self.compute_int(Kind::Narrow, &[wide], Bounds::INT),
        }
    }

    /// Guards that a value is a number.
    pub(super) fn float(&mut self, node: NodeId) -> Built<NodeId> {
        let node = self.unwrapped(node);
        if let Some(number) = self.number_of(node) {
            return Ok(self.float_constant(number));
        }
        Ok(match self.form(node) {
            Form::Float => node,
            Form::Int | Form::Wide => {
                self.compute(Kind::ToFloat, &[node], Form::Float, Types::NUMBER)
            }
            _ if self.types(node) == Types::INT => {
                return self.int(node).and_then(|it| self.float(it));
            }
            _ => {
                let boxed = self.expect_boxed(node, Types::NUMBER)?;
                self.compute(Kind::Unbox, &[boxed], Form::Float, Types::NUMBER)
            }
        })
    }

    /// <https://tc39.es/ecma262/#sec-toint32>, for a number or what is known to be a boolean. A boxed
    /// number must be an int32 unless `may_be_double`.
    pub(super) fn truncated(&mut self, node: NodeId, may_be_double: bool) -> Built<NodeId> {
        let node = self.unwrapped(node);
        if let Some(number) = self.number_of(node) {
            return Ok(self.int_constant(number::to_int32(number)));
        }
        Ok(match self.form(node) {
            Form::Wide => self.narrow(node),
            Form::Float => self.compute(Kind::Truncate, &[node], Form::Int, Types::INT),
            Form::Boolean => self.compute_int(Kind::Narrow, &[node], Bounds(0, 1)),
            Form::Boxed if may_be_double && self.types(node) != Types::INT => {
                let truncated =
                    self.compute_checked(Kind::Truncate, &[node], Form::Int, Types::INT);
                self.narrow_types(node, Types::NUMBER);
                truncated
            }
            _ => self.int(node)?,
        })
    }

    /// Guards that a value is a marker, and gives its number.
    pub(super) fn marker(&mut self, node: NodeId) -> Built<NodeId> {
        let node = self.unwrapped(node);
        if let Some(number) = self.value_of(node).and_then(Value::as_marker) {
            return Ok(self.marker_constant(number));
        } else if self.form(node) == Form::Marker {
            return Ok(node);
        }
        let boxed = self.expect_boxed(node, Types::MARKER)?;
        Ok(self.compute(Kind::Unbox, &[boxed], Form::Marker, Types::MARKER))
    }

    /// The form that a node was computed in, or could be had in for nothing.
    pub(super) fn natural_form(&self, node: NodeId) -> Form {
        let node = self.unwrapped(node);
        match (self.form(node), self.types(node)) {
            (_, Types::INT) => Form::Int,
            (Form::Virtual, _) => Form::Boxed,
            (form, _) => form,
        }
    }

    /// Converts a node whose types are known to suit the form, so that nothing is guarded.
    pub(super) fn converted(&mut self, node: NodeId, form: Form) -> NodeId {
        let converted = match form {
            Form::Int => self.int(node),
            Form::Wide => self.wide(node),
            Form::Float => self.float(node),
            Form::Marker => self.marker(node),
            Form::Boolean if self.form(node) == Form::Boolean => Ok(node),
            Form::Boolean => Ok(match self.is_truthy(node) {
                Check::Known(truth) => self.boolean_constant(truth),
                Check::Open(test, inputs, wanted) => {
                    self.compute(Kind::Test(test, wanted), &inputs, Form::Boolean, Types::BOOLEAN)
                }
            }),
            _ => Ok(self.boxed(node)),
        };
        converted.expect("the types suit the form")
    }
}
