//! Objects that are not made until they escape.
//!
//! A new object, array, closure or cell starts as a list of the nodes that its fields would hold. It
//! is allocated, complete, only on a path where something needs its address.

use super::prelude::*;
use super::state::State;

/// An object with more fields than this is made, and then added to.
pub const MAX_VIRTUAL_FIELDS: usize = 34;
/// Beyond this many the oldest is made, which bounds the cost of an exit.
const MAX_VIRTUALS: usize = 24;

impl<'gc> Builder<'gc, '_> {
    pub(super) fn new_virtual(&mut self, layout: Layout<'gc>, fields: &[NodeId]) -> NodeId {
        let types = match layout {
            Layout::Object { .. } => Types::OTHER_OBJECT,
            Layout::Array { .. } => Types::ARRAY,
            Layout::Closure(_) => Types::CLOSURE,
            Layout::Cell => Types::CELL,
        };
        if self.state.virtuals.len() >= MAX_VIRTUALS {
            self.make(self.state.virtuals[0].node);
        }
        let node = self.new_node(Kind::Virtual, &[], Form::Virtual, types);
        let fields = fields.iter().map(|&field| self.latest(field)).collect();
        self.state.virtuals.push(Virtual { node, layout, fields });
        node
    }

    /// The node itself, unless it was a virtual object that has since been made.
    pub(super) fn latest(&self, node: NodeId) -> NodeId {
        self.state.made.iter().find(|(was, _)| *was == node).map_or(node, |&(_, made)| made)
    }

    /// The virtual objects that some nodes are or hold.
    pub(super) fn virtuals_reached(
        &self,
        state: &State<'gc>,
        roots: impl Iterator<Item = NodeId>,
    ) -> Vec<Virtual<'gc>> {
        let mut reached: Vec<Virtual<'gc>> = Vec::new();
        if state.virtuals.is_empty() {
            return reached;
        }
        let mut pending: Vec<_> =
            roots.filter(|&node| self.graph[node].form == Form::Virtual).collect();
        while let Some(node) = pending.pop() {
            let is_new = reached.iter().all(|object| object.node != node);
            if let Some(object) = state.virtual_of(node).filter(|_| is_new) {
                pending.extend(&object.fields);
                reached.push(object.clone());
            }
        }
        reached
    }

    pub(super) fn virtual_field(&self, node: NodeId, position: u32) -> Option<NodeId> {
        self.state.virtual_of(node)?.fields.get(position as usize).copied()
    }

    /// Replaces a field, or adds the next, if the object is virtual and can stay so.
    pub(super) fn set_virtual_field(
        &mut self,
        node: NodeId,
        position: u32,
        value: NodeId,
    ) -> Option<&mut Virtual<'gc>> {
        let (position, value) = (position as usize, self.latest(value));
        // An object is made after its fields, so none may lead back to it.
        let held = self.virtuals_reached(&self.state, [value].into_iter());
        if position >= MAX_VIRTUAL_FIELDS || held.iter().any(|object| object.node == node) {
            return None;
        }
        let object = self.state.virtuals.iter_mut().find(|object| object.node == node)?;
        if position == object.fields.len() {
            object.fields.push(value);
        } else {
            *object.fields.get_mut(position)? = value;
        }
        self.exit = None;
        Some(object)
    }

    /// Allocates a virtual object, and puts it wherever that was.
    pub(super) fn make(&mut self, node: NodeId) -> NodeId {
        let position = self.state.virtuals.iter().position(|object| object.node == node);
        let Virtual { layout, fields, .. } =
            self.state.virtuals.remove(position.expect("a virtual object in use has contents"));
        let boxed: Inputs = fields.iter().map(|&field| self.boxed(field)).collect();
        self.graph.layouts.push(layout);
        let kind = Kind::Allocate(self.graph.layouts.len() as u32 - 1);
        let made = self.append(kind, &boxed, Form::Boxed, self.graph[node].types);

        let slots = self.state.slots.iter_mut().filter(|slot| slot.node() == Some(node));
        slots.for_each(|slot| *slot = Slot::Dirty(made));
        let holders = self.state.virtuals.iter_mut().flat_map(|object| &mut object.fields);
        holders.filter(|field| **field == node).for_each(|field| *field = made);
        self.state.made.push((node, made));
        self.exit = None;
        if let Layout::Object { shape, .. } | Layout::Array { shape, .. } = layout {
            self.learn_shape(made, shape);
        }
        made
    }

    /// Makes every virtual object that a slot holds.
    pub(super) fn make_all(&mut self) {
        for slot in 0..self.state.slots.len() as u32 {
            if let Some(node) =
                self.state.slot(slot).node().filter(|&it| self.form(it) == Form::Virtual)
            {
                self.make(node);
            }
        }
        self.state.virtuals.clear();
    }
}
