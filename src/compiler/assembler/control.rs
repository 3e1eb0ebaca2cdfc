//! `break`, `continue` and `return`, and the `finally` blocks and iterators that they pass.

use super::*;

/// A way out of some code, other than by throwing or reaching its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// To the target at this index of the controls.
    Jump(usize),
    /// With the result on the stack.
    Return,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TargetKind {
    /// The end of a loop or `switch`.
    Break,
    /// The end of a labelled statement.
    LabeledBreak,
    Continue,
}

pub enum Control {
    Target {
        kind: TargetKind,
        names: Vec<Atom>,
        to: Label,
    },
    /// Code that must run on the way out. Each exit waits at a label for it to be written.
    Cleanup {
        depth: u32,
        exits: Vec<(Exit, Label)>,
    },
}

/// Why a `finally` block is running, and with which exception or result.
#[derive(Clone, Copy)]
pub struct Completion {
    pub kind: LocalIndex,
    pub value: LocalIndex,
}

impl Completion {
    const NORMAL: i32 = 0;
    pub const THROW: i32 = 1;
    const FIRST_EXIT: i32 = 2;
}

impl Assembler<'_> {
    /// Lets `assemble` break or continue to the end of what it writes.
    pub(super) fn with_target(
        &mut self,
        kind: TargetKind,
        names: Vec<Atom>,
        to: Label,
        assemble: impl FnOnce(&mut Self),
    ) {
        self.current.controls.push(Control::Target { kind, names, to });
        assemble(self);
        self.current.controls.pop();
    }

    /// Lets `assemble` break to the end of what it writes.
    pub(super) fn breakable(&mut self, assemble: impl FnOnce(&mut Self, Label)) {
        let end = self.new_label();
        self.with_target(TargetKind::Break, Vec::new(), end, |this| assemble(this, end));
        self.bind(end);
    }

    pub(super) fn jump_out(&mut self, wanted: TargetKind, name: Option<&Atom>) {
        let index = self.current.controls.iter().rposition(|control| {
            matches!(control, Control::Target { kind, names, .. }
                if *kind == wanted && name.is_none_or(|name| names.contains(name)))
        });
        if let Some(index) = index {
            self.exit(Exit::Jump(index));
        }
    }

    pub(super) fn exit(&mut self, exit: Exit) {
        if !self.current.code.is_reachable() {
            return;
        }
        let Builder { controls, code, .. } = &mut self.current;
        let outermost = if let Exit::Jump(index) = exit { index } else { 0 };
        let mut passed = controls[outermost..].iter_mut().rev();
        let cleanup = passed.find_map(|control| {
            let Control::Cleanup { depth, exits } = control else { return None };
            let known = exits.iter().find(|&&(known, _)| known == exit).map(|&(_, label)| label);
            let label = known.unwrap_or_else(|| code.new_label());
            exits.extend(known.is_none().then_some((exit, label)));
            Some((*depth, label))
        });
        if exit == Exit::Return {
            // A generator can be told to return in the middle of an expression.
            for _ in cleanup.map_or(0, |(depth, _)| depth) + 1..code.depth() {
                self.emit_all([Swap, Pop]);
            }
        }
        match (cleanup, exit) {
            (Some((_, label)), _) => self.jump(label),
            (None, Exit::Return) => self.leave(),
            (None, Exit::Jump(index)) => {
                if let Control::Target { to, .. } = self.current.controls[index] {
                    self.jump(to);
                }
            }
        }
    }

    /// Assembles code whose ways out are intercepted. Gives the handler's label, and the exits.
    fn guarded(&mut self, assemble: impl FnOnce(&mut Self)) -> (Label, Vec<(Exit, Label)>) {
        let (start, depth) = (self.current.code.mark(), self.current.code.depth());
        self.current.controls.push(Control::Cleanup { depth, exits: Vec::new() });
        assemble(self);
        let exits = match self.current.controls.pop() {
            Some(Control::Cleanup { exits, .. }) => exits,
            _ => Vec::new(),
        };
        (self.current.code.protect(start, HandlerKind::Cleanup), exits)
    }

    /// Closes the iterator however `assemble`'s code is left.
    pub(super) fn closing(&mut self, state: LocalPair, assemble: impl FnOnce(&mut Self)) {
        let (location, done) = (self.current.code.location, self.new_label());
        let (handler, exits) = self.guarded(assemble);
        self.current.code.location = location;
        self.emit_all([CloseIterator { state }, Jump { to: done }]);
        for (exit, label) in exits {
            self.bind(label);
            self.emit(CloseIterator { state });
            self.exit(exit);
        }
        self.bind(handler);
        self.emit_all([AbandonIterator { state }, Throw]);
        self.bind(done);
    }

    /// Runs `cleanup` however `body` is left, and then carries on that way.
    pub(super) fn with_finally(
        &mut self,
        body: impl FnOnce(&mut Self),
        cleanup: impl FnOnce(&mut Self, Completion),
    ) {
        self.with_locals(|this| {
            let completion = Completion { kind: this.new_local(), value: this.new_local() };
            let (start, done) = (this.new_label(), this.new_label());
            let (handler, exits) = this.guarded(body);
            let can_finish = this.current.code.is_reachable();
            this.set_to(completion.kind, PushInteger { value: Completion::NORMAL });
            this.jump(start);
            for (kind, &(exit, label)) in (Completion::FIRST_EXIT..).zip(&exits) {
                this.bind(label);
                this.complete(completion, kind, exit == Exit::Return);
                this.jump(start);
            }
            this.bind(handler);
            this.complete(completion, Completion::THROW, true);
            this.bind(start);
            cleanup(this, completion);
            if can_finish {
                this.jump_if_equal(completion.kind, Completion::NORMAL, true, done);
            }
            this.resume_exit(completion, &exits);
            this.bind(done);
        });
    }

    pub(super) fn complete(&mut self, completion: Completion, kind: i32, has_value: bool) {
        if has_value {
            self.emit(StoreLocal { local: completion.value });
        }
        self.set_to(completion.kind, PushInteger { value: kind });
    }

    fn resume_exit(&mut self, completion: Completion, exits: &[(Exit, Label)]) {
        for (kind, &(exit, _)) in (Completion::FIRST_EXIT..).zip(exits) {
            let next = self.new_label();
            self.jump_if_equal(completion.kind, kind, false, next);
            if exit == Exit::Return {
                self.get(completion.value);
            }
            self.exit(exit);
            self.bind(next);
        }
        self.get(completion.value);
        self.emit(Throw);
    }

    /// Jumps if whether the local holds `value` is as `when` says.
    pub(super) fn jump_if_equal(&mut self, local: LocalIndex, value: i32, when: bool, to: Label) {
        self.emit_all([LoadLocal { local }, PushInteger { value }, StrictEqual]);
        self.emit(if when { JumpIf { to } } else { JumpUnless { to } });
    }

    /// `recover` starts with what `body` threw on the stack.
    pub(super) fn catching(
        &mut self,
        kind: HandlerKind,
        body: impl FnOnce(&mut Self),
        recover: impl FnOnce(&mut Self),
    ) {
        let (start, done) = (self.current.code.mark(), self.new_label());
        body(self);
        let handler = self.current.code.protect(start, kind);
        if self.current.code.is_used(handler) {
            self.jump(done);
            self.bind(handler);
            recover(self);
            self.bind(done);
        }
    }
}
