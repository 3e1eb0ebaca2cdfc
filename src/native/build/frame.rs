//! What a function reads of its own call: `this`, `new.target` and the arguments as passed.

use super::escape::MAX_VIRTUAL_FIELDS;
use super::prelude::*;
use crate::vm::frame::{FIRST_LOCAL_SLOT, THIS_SLOT};

impl Builder<'_, '_> {
    pub(super) fn bind_this(&mut self) -> Built<NodeId> {
        let this = self.get(THIS_SLOT);
        if !self.has_met(Feedback::OTHER)
            && self.trusts()
            && self.types(this).intersects(Types::OBJECT)
        {
            return self.expect(this, Types::OBJECT).map(|()| this);
        }
        let is_object = self.is(this, Types::OBJECT);
        let global = self.frame().code.realm.global(self.heap);
        self.alternatives(|builder, ends| {
            builder.case(ends, is_object, |_| Ok(this))?;
            let is_nullish = builder.is(this, Types::NULLISH);
            builder.unless(is_nullish, |builder| Ok(builder.constant(global.into())))
        })
    }

    /// The record of the outermost frame.
    fn record(&mut self) -> NodeId {
        let current = self.machine_address(&self.machine.records.current);
        self.load_address(fields::CURRENT_RECORD, current, Form::Address)
    }

    pub(super) fn use_new_target(&mut self) -> Built<NodeId> {
        let (call, undefined) = (self.frame().call, self.undefined());
        let is_construction = match call {
            Some(call) => Check::Known(call.finish.contains(Finish::CONSTRUCT)),
            None => {
                let mask = Finish::CONSTRUCT.bits() as u8;
                let test = Test::HasBits { offset: fields::FINISH, mask, region: Regions::empty() };
                Check::new(test, &[self.record()])
            }
        };
        if self.operation().opcode.get() == Opcode::RequireNew {
            return self.guard(is_construction).map(|()| undefined);
        }
        self.alternatives(|this, ends| {
            this.case(ends, !is_construction, |_| Ok(undefined))?;
            if call.is_some() {
                return Ok(this.get(this.frame().lowered.hidden_slot()));
            }
            let record = this.record();
            Ok(this.load_value(fields::NEW_TARGET, &[record], Types::OBJECT))
        })
    }

    /// The arguments of a variadic function that is inlined.
    pub(super) fn known_arguments(&mut self) -> Option<Inputs> {
        let Call { window, count, .. } = self.frame().call?;
        Some((0..count).map(|index| self.read_slot(window + FIRST_LOCAL_SLOT + index)).collect())
    }

    /// Guards that the `arguments` object has not been made, and so cannot have been changed.
    pub(super) fn expect_no_arguments_object(&mut self, cache: u32) -> Built<()> {
        let cache = self.get(cache);
        let is_made = self.is(cache, Types::OBJECT);
        self.guard(!is_made)
    }

    pub(super) fn use_arguments(&mut self) -> Built<NodeId> {
        let (operation, known) = (self.operation(), self.known_arguments());
        if operation.opcode.get() == Opcode::MakeRest {
            let rest = known
                .as_ref()
                .map(|all| all.get(operation.second.get() as usize..).unwrap_or_default());
            let Some(rest) = rest.filter(|rest| rest.len() <= MAX_VIRTUAL_FIELDS) else {
                return self.routine();
            };
            let shape = self.frame().code.realm.array_shape(self.heap);
            return Ok(self.new_virtual(Layout::Array { shape, capacity: 0 }, rest));
        } else if !self.trusts() {
            return self.routine();
        }
        self.expect_no_arguments_object(operation.first)?;
        let count = match &known {
            Some(arguments) => self.int_constant(arguments.len() as i32),
            None => {
                let record = self.record();
                self.load_count(fields::ARGUMENT_COUNT, record)
            }
        };
        if operation.opcode.get() == Opcode::CountArguments {
            return Ok(count);
        }
        let index = self.get(operation.second.get());
        let index = self.index(index, false)?;
        let is_passed = self.compare(index, Condition::Below, count);
        if !self.has_met(Feedback::MISSING) {
            self.guard(is_passed.clone())?;
        }
        self.usually(
            is_passed,
            |this| this.argument(known, index, count),
            |this| {
                this.expect_that(index, Condition::GreaterOrEqual, 0)?;
                match this.plain_array_shape()? {
                    // What arrays inherit from includes all that `arguments` does, unless that was changed.
                    Some(_) if this.arrays_inherit_from_objects() => Ok(this.undefined()),
                    _ => this.routine(),
                }
            },
        )
    }

    fn arrays_inherit_from_objects(&self) -> bool {
        let realm = self.frame().code.realm;
        let arrays = realm.array_shape(self.heap).prototype;
        arrays.and_then(|arrays| arrays.prototype()) == realm.object_shape(self.heap).prototype
    }

    /// An argument that was passed.
    fn argument(&mut self, known: Option<Inputs>, index: NodeId, count: NodeId) -> Built<NodeId> {
        let Some(arguments) = known else {
            // They lie just below the frame.
            let offset = self.integer(Operator::Subtract, index, count);
            let place =
                [self.compute(Kind::Frame, &[], Form::Address, Types::empty()), self.wide(offset)?];
            return Ok(self.load_value(fields::ARGUMENT, &place, Types::VALUE));
        };
        if let Some(&argument) =
            self.graph.constant_bits(index).and_then(|at| arguments.get(at as usize))
        {
            return Ok(argument);
        }
        let mut chosen = self.undefined();
        for (position, argument) in (0..).zip(arguments) {
            let (is_it, argument) =
                (self.compare_with(index, Condition::Equal, position), self.boxed(argument));
            chosen = self.choose(is_it, argument, chosen);
        }
        Ok(chosen)
    }
}
