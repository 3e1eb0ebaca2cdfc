//! `yield` and `yield*`.

use super::control::Exit;
use super::*;
use swc_common::Spanned;
use swc_ecma_ast::YieldExpr;

/// The locals of a `yield*`.
#[derive(Clone, Copy)]
struct Delegation {
    iterator: LocalIndex,
    next: LocalIndex,
    mode: LocalIndex,
    received: LocalIndex,
}

impl Assembler<'_> {
    /// [] -> [received]
    pub(super) fn yield_expression(&mut self, expression: &YieldExpr) {
        self.optional(expression.arg.as_deref());
        if let Some(iterable) = expression.arg.as_ref().filter(|_| expression.delegate) {
            self.at(iterable.span());
            return self.with_locals(Self::delegate);
        }
        let (on_return, done) = (self.new_label(), self.new_label());
        self.at(expression.span);
        self.await_if_async();
        self.emit_all([Yield, Resume { on_return }, Jump { to: done }]);
        self.bind(on_return);
        self.await_if_async();
        self.exit(Exit::Return);
        self.bind(done);
    }

    fn await_if_async(&mut self) {
        if self.is_async() {
            self.emit(Await);
        }
    }

    /// [iterable] -> [result]
    fn delegate(&mut self) {
        let protocol = if self.is_async() { Protocol::Async } else { Protocol::Sync };
        self.emit_all([GetIterator { protocol }, PushUndefined, PushInteger { value: 0 }]);
        let (mode, received) = (self.stash(), self.stash());
        let state = Delegation { mode, received, next: self.stash(), iterator: self.stash() };
        let (top, finished, done) = (self.new_label(), self.new_label(), self.new_label());
        self.bind(top);
        self.choose_inner_method(state); // [method]
        self.get(state.iterator);
        self.get(received);
        self.emit(Call { arguments: Count(1) });
        self.await_if_async();
        self.emit_all([CheckIteratorResult, Dup]); // [result result]
        self.get_property("done");
        self.emit(JumpIf { to: finished }); // [result]
        self.pass_on(state); // []
        self.jump(top);
        self.bind(finished);
        self.get_property("value");
        self.jump_if_equal(mode, ResumeMode::Return as i32, false, done);
        self.exit(Exit::Return);
        self.bind(done);
    }

    /// The inner iterator's `next`, `throw` or `return`: [] -> [method]
    fn choose_inner_method(&mut self, state: Delegation) {
        let (chosen, abrupt, returning) = (self.new_label(), self.new_label(), self.new_label());
        self.jump_if_equal(state.mode, ResumeMode::Next as i32, false, abrupt);
        self.get(state.next);
        self.jump(chosen);

        self.bind(abrupt);
        self.jump_if_equal(state.mode, ResumeMode::Throw as i32, false, returning);
        self.jump_with_method(state.iterator, "throw", chosen);
        self.close_iterator_object(state.iterator);
        self.throw_error(ErrorKind::TypeError, "The iterator does not provide a 'throw' method");

        self.bind(returning);
        self.jump_with_method(state.iterator, "return", chosen);
        self.get(state.received);
        self.await_if_async();
        self.exit(Exit::Return);
        self.bind(chosen);
    }

    /// Jumps with the object's method pushed, if it has one.
    fn jump_with_method(&mut self, object: LocalIndex, name: &str, to: Label) {
        self.get(object);
        self.get_property(name);
        self.emit_all([Dup, JumpUnlessNullish { to }, Pop]);
    }

    /// Yields the inner iterator's result, and notes how the generator is woken: [result] -> []
    fn pass_on(&mut self, Delegation { mode, received, .. }: Delegation) {
        let note = [StoreLocal { local: mode }, StoreLocal { local: received }];
        if !self.is_async() {
            self.emit(YieldResult);
            return self.emit_all(note);
        }
        let done = self.new_label();
        self.get_property("value");
        self.emit(Yield);
        self.emit_all(note);
        self.jump_if_equal(mode, ResumeMode::Return as i32, false, done);
        self.catching(
            HandlerKind::Cleanup,
            |this| this.emit_all([LoadLocal { local: received }, Await]),
            |this| this.set_to(mode, PushInteger { value: ResumeMode::Throw as i32 }),
        );
        self.emit(StoreLocal { local: received });
        self.bind(done);
    }

    /// Calls the iterator's `return`, if it has one, and awaits that in an async function.
    pub(super) fn close_iterator_object(&mut self, iterator: LocalIndex) {
        let absent = self.new_label();
        self.get(iterator);
        self.get_property("return");
        self.emit_all([Dup, JumpIfNullish { to: absent }]);
        self.get(iterator);
        self.emit(Call { arguments: Count(0) });
        self.await_if_async();
        self.emit(CheckIteratorResult);
        self.bind(absent);
        self.emit(Pop);
    }
}
