//! `new` and `super()`.

use super::call::Invocation;
use super::escape::MAX_VIRTUAL_FIELDS;
use super::prelude::*;
use crate::heap::{Attributes, Class, ClosureData, Construction, Leaf};

impl<'gc> Builder<'gc, '_> {
    pub(super) fn construct(&mut self) -> Built<NodeId> {
        let (operation, callee) = (self.operation(), self.first());
        let has_target = operation.form.is_flagged();
        let new_target = if has_target { self.get(operation.first + 1) } else { callee };
        let arguments = match operation.opcode.get() {
            _ if !self.has_met(Feedback::VISITED) => return self.leave(Reason::Unreached),
            Opcode::NewSpread => {
                let list = self.get(operation.first + 1 + u32::from(has_target));
                self.known_list(list)
            }
            _ => Some(self.window_arguments()),
        };
        let is_array =
            self.object_of(callee).is_some_and(|callee| callee.leaf() == Leaf::ArrayConstructor);
        if let Some(arguments) =
            arguments.as_ref().filter(|it| is_array && !has_target && it.len() <= 1)
        {
            return self.construct_array(callee, arguments.first().copied());
        }
        let cached = operation
            .site()
            .and_then(|site| site.callee())
            .filter(|_| !self.has_met(Feedback::SEVERAL));
        let (known, is_closure) =
            (self.known_code(callee), !self.has_met(Feedback::OTHER) && self.trusts());
        let Some(arguments) = arguments.filter(|_| known.is_some() || is_closure) else {
            return self.routine();
        };

        let code = known.or(cached);
        if let (None, Some(code)) = (known, code) {
            self.expect_code(callee, code)?;
        }
        let this = match code.map(|code| code.construction) {
            Some(Construction::Refused) => return self.routine(),
            Some(Construction::Derived) => self.undefined(),
            Some(Construction::Base) if let Some(root) = self.likely_root(new_target) => {
                self.expect_prototype(new_target, root)?;
                let capacity = root.expected_slots().min(MAX_VIRTUAL_FIELDS) as u32;
                self.new_virtual(Layout::Object { shape: root, capacity }, &[])
            }
            _ if !self.trusts() => return self.routine(),
            _ => {
                let this = self.helper(&helpers::NEW_THIS, &[callee, new_target]);
                self.expect_present(this)?
            }
        };
        let call = self.invocation(operation.first, this, arguments);
        let call = Invocation { finish: Finish::CONSTRUCT, new_target: Some(new_target), ..call };
        match code {
            Some(code) => self.enter(call, code),
            None => self.call_closure(call, None),
        }
    }

    fn construct_array(&mut self, constructor: NodeId, length: Option<NodeId>) -> Built<NodeId> {
        let realm = self
            .object_of(constructor)
            .and_then(ObjectRef::function_realm)
            .expect("it is a builtin");
        let length = length.unwrap_or_else(|| self.int_constant(0));
        let known =
            self.value_of(length).and_then(Value::as_int).and_then(|it| usize::try_from(it).ok());
        if let Some(count) = known.filter(|&count| count <= MAX_VIRTUAL_FIELDS / 2) {
            let layout = Layout::Array {
                shape: realm.array_shape(self.heap),
                capacity: if count == 0 { 4 } else { 0 },
            };
            let holes = vec![self.constant(Value::HOLE); count];
            return Ok(self.new_virtual(layout, &holes));
        }
        let array = self.helper(&helpers::NEW_ARRAY, &[constructor, length]);
        self.or_routine(array)
    }

    /// The shape that the new object will probably start with.
    fn likely_root(&self, new_target: NodeId) -> Option<Shape<'gc>> {
        let Some(known) = self.object_of(new_target) else {
            let met = self.operation().shapes().next();
            return met.filter(|_| self.trusts() && !self.has_met(Feedback::SEVERAL_ROOTS));
        };
        let is_ready = known.class() == Class::Closure && !known.is_untouched();
        let prototype = is_ready.then(|| known.slot(ClosureData::PROTOTYPE_SLOT))?.as_object()?;
        (self.trusts() || has_fixed_prototype(known))
            .then(|| self.heap.root_shape(Some(prototype), Class::Ordinary))
    }

    /// Guards that a constructor's `prototype` is the root's.
    fn expect_prototype(&mut self, constructor: NodeId, root: Shape<'gc>) -> Built<()> {
        match self.object_of(constructor) {
            Some(known) if has_fixed_prototype(known) => return Ok(()),
            Some(_) => {}
            None => {
                self.expect(constructor, Types::OBJECT)?;
                let constructor = self.expect_boxed(constructor, Types::CLOSURE)?;
                // A closure has no slots until its properties are made.
                let slot = self.int_constant(ClosureData::PROTOTYPE_SLOT as i32);
                self.guard(self.holds(fields::SLOT_CAPACITY, constructor, Condition::Above, slot))?;
            }
        }
        let prototype = self.read_field(constructor, ClosureData::PROTOTYPE_SLOT);
        self.expect_value(prototype, root.prototype.into()).map(drop)
    }
}

fn has_fixed_prototype(constructor: ObjectRef<'_>) -> bool {
    let mut properties = constructor.shape().properties();
    properties.any(|(slot, _, how)| {
        slot == ClosureData::PROTOTYPE_SLOT && !how.contains(Attributes::WRITABLE)
    })
}
