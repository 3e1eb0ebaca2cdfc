//! `forEach`, `map` and their like, built as a loop with the callback inside it.

use super::call::Invocation;
use super::prelude::*;
use crate::bytecode::CallbackLoop;
use crate::heap::Premise;
use crate::vm::frame::THIS_SLOT;
use crate::vm::lowered::Lowered;
use std::sync::Arc;

impl<'gc> Builder<'gc, '_> {
    /// Builds this operation's call of a builtin, if that has a loop and this call is a usual one.
    pub(super) fn callback_loop(&mut self, builtin: ObjectRef<'gc>) -> Option<Built<NodeId>> {
        let (kind, realm) = (builtin.leaf().callback_loop()?, self.frame().code.realm);
        // The loop counts its work otherwise than the builtin does.
        let is_suitable = !self.machine.is_metered.get()
            && !self.machine.is_tracing.get()
            && builtin.function_realm() == Some(realm)
            && self.operation().opcode.get() == Opcode::CallNative
            && !self.operation().form.is_flagged()
            && self.operation().second.get() > 0
            && self.trusts()
            && !self.has_met(Feedback::UNUSUAL_LOOP)
            && self.has_room_for_loop();
        is_suitable.then_some(())?;
        let species = match kind {
            CallbackLoop::Map | CallbackLoop::Filter => Some(realm.premise(Premise::ArraySpecies)?),
            _ => None,
        };
        let closure = realm.stand_in(self.heap, builtin, || self.link_loop(kind));
        let code = closure.closure()?.code;
        let lowered = Lowered::of(code).filter(|lowered| !lowered.is_traced)?;
        let depended = species.map_or(Ok(()), |validity| self.depend_on(validity));
        Some(
            depended
                .and_then(|()| self.enter_callback_loop(kind, closure))
                .and_then(|(call, callback)| self.inline(call, code, lowered, callback)),
        )
    }

    fn link_loop(&self, kind: CallbackLoop) -> Code<'gc> {
        let (realm, function) = (self.frame().code.realm, Arc::new(kind.function()));
        let code = Code::new(self.heap, realm, function, Value::UNDEFINED);
        Lowered::install(self.machine, code);
        // It stands for a loop that has run often, and has called many functions.
        let operations = &Lowered::of(code).expect("it has just been lowered").operations;
        for call in operations.iter().filter(|it| it.opcode.get() == Opcode::Call) {
            call.note(Feedback::VISITED | Feedback::SEVERAL);
            call.detail.set(u8::MAX);
        }
        code
    }

    /// Guards all that the builtin checks first. Gives the call of the loop, and the callback's
    /// function if that is known.
    fn enter_callback_loop(
        &mut self,
        kind: CallbackLoop,
        closure: ObjectRef<'gc>,
    ) -> Built<(Invocation, Option<Code<'gc>>)> {
        let (operation, arguments) = (self.operation(), self.window_arguments());
        let (array, callback) = (self.get(operation.first + THIS_SLOT), arguments[0]);
        self.expect_vector(array)?;
        let known = self.known_code(callback);
        let met = operation.code().filter(|_| !self.has_met(Feedback::SEVERAL));
        match (known, met) {
            (Some(_), _) => {}
            (None, Some(code)) => self.expect_code(callback, code)?,
            (None, None) => {
                self.expect(callback, Types::OBJECT)?;
                self.expect(callback, Types::CLOSURE)?;
            }
        }
        let (length, undefined) = (self.dense_length(array), self.undefined());
        let (mut start, second) = (self.int_constant(0), arguments.get(1).copied());
        let shape = self.frame().code.realm.array_shape(self.heap);
        let result = match kind {
            CallbackLoop::ForEach | CallbackLoop::Find => undefined,
            CallbackLoop::Some => self.constant(Value::FALSE),
            CallbackLoop::Every => self.constant(Value::TRUE),
            CallbackLoop::FindIndex => self.int_constant(-1),
            CallbackLoop::Filter => self.new_virtual(Layout::Array { shape, capacity: 4 }, &[]),
            CallbackLoop::Map => {
                let result = self.helper(&helpers::ARRAY_WITH_ROOM_FOR, &[array]);
                self.narrow_types(result, Types::ARRAY);
                result
            }
            CallbackLoop::Reduce if let Some(initial) = second => initial,
            CallbackLoop::Reduce => {
                self.expect_that(length, Condition::Greater, 0)?;
                let first = self.dense_element(array, start);
                start = self.int_constant(1);
                self.expect_present(first)?
            }
        };
        let this = second.filter(|_| kind != CallbackLoop::Reduce).unwrap_or(undefined);
        let arguments = [callback, this, start, length, result].into_iter().collect();
        let call = self.invocation(operation.first, array, arguments);
        Ok((Invocation { callee: self.constant(closure.into()), ..call }, known.or(met)))
    }

    /// Whether the frame being built is the loop of a builtin.
    pub(super) fn is_in_callback_loop(&self) -> bool {
        let code = self.frame().code;
        code.realm.stood_in_for(code).is_some()
    }
}
