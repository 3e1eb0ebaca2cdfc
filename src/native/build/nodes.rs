//! Adding nodes to the graph, unless one that is there already will do.

use super::prelude::*;
use super::state::Computation;
use crate::native::helpers::Helper;

impl<'gc> Builder<'gc, '_> {
    /// A node that is in no block.
    pub(super) fn new_node(
        &mut self,
        kind: Kind,
        inputs: &[NodeId],
        form: Form,
        types: Types,
    ) -> NodeId {
        let bounds = if form == Form::Wide { Bounds::EXACT } else { Bounds::INT };
        let inputs = inputs.into();
        self.graph.nodes.push(Node { kind, inputs, form, types, bounds, value: None, exit: None });
        NodeId(self.graph.nodes.len() as u32 - 1)
    }

    pub(super) fn append(
        &mut self,
        kind: Kind,
        inputs: &[NodeId],
        form: Form,
        types: Types,
    ) -> NodeId {
        let node = self.new_node(kind, inputs, form, types);
        self.graph[self.block].nodes.push(node);
        node
    }

    pub(super) fn effect(&mut self, kind: Kind, inputs: &[NodeId]) -> NodeId {
        self.append(kind, inputs, Form::Nothing, Types::empty())
    }

    pub(super) fn recall(&self, kind: Kind, inputs: &[NodeId], form: Form) -> Option<NodeId> {
        self.state.computed.get(&Computation::new(kind, form, inputs)?).copied()
    }

    pub(super) fn remember(&mut self, kind: Kind, inputs: &[NodeId], form: Form, node: NodeId) {
        if let Some(computation) = Computation::new(kind, form, inputs).filter(|_| self.folds) {
            self.state.remember(computation, node);
        }
    }

    /// A node that gives the same result whenever it has the same inputs, and what it reads is unchanged.
    pub(super) fn compute(
        &mut self,
        kind: Kind,
        inputs: &[NodeId],
        form: Form,
        types: Types,
    ) -> NodeId {
        self.recall(kind, inputs, form).unwrap_or_else(|| {
            let node = self.append(kind, inputs, form, types);
            self.remember(kind, inputs, form, node);
            node
        })
    }

    /// `compute`, for a node that may exit.
    pub(super) fn compute_checked(
        &mut self,
        kind: Kind,
        inputs: &[NodeId],
        form: Form,
        types: Types,
    ) -> NodeId {
        self.recall(kind, inputs, form).unwrap_or_else(|| {
            let exit = self.guard_exit();
            let node = self.compute(kind, inputs, form, types);
            self.graph[node].exit = Some(exit);
            node
        })
    }

    /// `compute`, for an integer within these bounds.
    pub(super) fn compute_int(&mut self, kind: Kind, inputs: &[NodeId], bounds: Bounds) -> NodeId {
        let node = self.compute(kind, inputs, Form::Int, Types::INT);
        self.graph[node].bounds = bounds;
        node
    }

    pub(super) fn compute_wide(&mut self, kind: Kind, inputs: &[NodeId], bounds: Bounds) -> NodeId {
        let types = if bounds.is_within(Bounds::INT) { Types::INT } else { Types::NUMBER };
        let node = self.compute(kind, inputs, Form::Wide, types);
        self.graph[node].bounds = bounds;
        node
    }

    /// Boxes the inputs, unless the helper takes floats.
    pub(super) fn helper(&mut self, helper: &'static Helper, inputs: &[NodeId]) -> NodeId {
        let inputs: Inputs = match helper.form {
            Form::Float => inputs.into(),
            _ => inputs.iter().map(|&input| self.boxed(input)).collect(),
        };
        if helper.writes.is_empty() {
            return self.compute(Kind::Helper(helper), &inputs, helper.form, helper.types);
        }
        self.state.overwrite(helper.writes);
        self.append(Kind::Helper(helper), &inputs, helper.form, helper.types)
    }

    fn constant_of(&mut self, bits: u64, form: Form, value: Option<Value<'gc>>) -> NodeId {
        if let Some(&node) = self.constants.get(&(bits, form)) {
            return node;
        }
        let node =
            self.new_node(Kind::Constant(bits), &[], form, value.map_or(Types::empty(), Types::of));
        self.graph[node].value = value;
        if let Some(number) = value.and_then(Value::as_number) {
            self.graph[node].bounds = Bounds(number as i64, number as i64);
        }
        self.constants.insert((bits, form), node);
        node
    }

    pub(super) fn constant(&mut self, value: Value<'gc>) -> NodeId {
        if !self.constants.contains_key(&(value.bits(), Form::Boxed)) {
            self.pins.value(value);
        }
        self.constant_of(value.bits(), Form::Boxed, Some(value))
    }

    pub(super) fn undefined(&mut self) -> NodeId {
        self.constant(Value::UNDEFINED)
    }

    pub(super) fn int_constant(&mut self, number: i32) -> NodeId {
        self.constant_of(number.cast_unsigned().into(), Form::Int, Some(Value::int(number)))
    }

    pub(super) fn wide_constant(&mut self, number: i64) -> NodeId {
        self.constant_of(number.cast_unsigned(), Form::Wide, Some(Value::number(number as f64)))
    }

    pub(super) fn float_constant(&mut self, number: f64) -> NodeId {
        let number = if number.is_nan() { f64::NAN } else { number };
        self.constant_of(number.to_bits(), Form::Float, Some(Value::number(number)))
    }

    pub(super) fn boolean_constant(&mut self, truth: bool) -> NodeId {
        self.constant_of(truth.into(), Form::Boolean, Some(Value::boolean(truth)))
    }

    pub(super) fn marker_constant(&mut self, number: u32) -> NodeId {
        self.constant_of(number.into(), Form::Marker, Some(Value::marker(number)))
    }

    /// The address of something that lasts as long as the code.
    pub(super) fn machine_address<T>(&mut self, field: &'gc T) -> NodeId {
        self.constant_of(std::ptr::from_ref(field).expose_provenance() as u64, Form::Address, None)
    }

    pub(super) fn validity_address(&mut self) -> NodeId {
        self.constant_of(self.pins.validity_address() as u64, Form::Address, None)
    }

    pub(super) fn shape_constant(&mut self, shape: Shape<'gc>) -> NodeId {
        let address = self.pins.shape(shape);
        self.constant_of(address as u64, Form::Address, None)
    }

    pub(super) fn code_constant(&mut self, code: Code<'gc>) -> NodeId {
        let address = self.pins.code(code);
        self.constant_of(address as u64, Form::Address, None)
    }

    pub(super) fn value_of(&self, node: NodeId) -> Option<Value<'gc>> {
        self.graph[node].value
    }

    pub(super) fn object_of(&self, node: NodeId) -> Option<ObjectRef<'gc>> {
        self.value_of(node)?.as_object()
    }

    pub(super) fn form(&self, node: NodeId) -> Form {
        self.graph[self.latest(node)].form
    }

    pub(super) fn bounds(&self, node: NodeId) -> Bounds {
        self.graph[node].bounds
    }

    /// `place` is a base, then an index if there is one.
    pub(super) fn load_value(&mut self, access: Access, place: &[NodeId], types: Types) -> NodeId {
        self.compute(Kind::Load(access), place, Form::Boxed, types)
    }

    pub(super) fn load_address(&mut self, access: Access, base: NodeId, form: Form) -> NodeId {
        self.compute(Kind::Load(access), &[base], form, Types::empty())
    }

    /// A count that is at most `i32::MAX`.
    pub(super) fn load_count(&mut self, access: Access, base: NodeId) -> NodeId {
        self.compute_int(Kind::Load(access), &[base], Bounds::INDEX)
    }

    /// Stores a node as it is.
    pub(super) fn store(&mut self, access: Access, place: &[NodeId], value: NodeId) {
        self.effect(Kind::Store(access), &[&[value], place].concat());
        self.state.overwrite(access.region);
    }

    /// Stores a value in the heap, where a later load will find it with no need to look.
    pub(super) fn store_value(
        &mut self,
        holder: (Holder, NodeId),
        access: Access,
        place: &[NodeId],
        value: NodeId,
    ) {
        let boxed = self.boxed(value);
        self.store(access, place, boxed);
        if self.types(value).intersects(Types::POINTER) {
            self.effect(Kind::Barrier(holder.0, access), &[&[holder.1, boxed], place].concat());
        }
        self.remember(Kind::Load(access), place, Form::Boxed, self.latest(value));
    }
}
