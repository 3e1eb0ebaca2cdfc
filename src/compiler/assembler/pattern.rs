//! Binding and assignment patterns.

use super::expression::Value;
use super::literal::{Key, Naming};
use super::*;
use crate::compiler::scope::shape::Target;
use swc_ecma_ast::{ArrayPat, Expr, ObjectPat, ObjectPatProp, Pat, VarDeclKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Assign,
    /// The names belong to the current scope, and get their first values.
    Initialize,
}

impl Mode {
    pub fn of(kind: VarDeclKind) -> Self {
        if kind == VarDeclKind::Var { Self::Assign } else { Self::Initialize }
    }
}

impl Assembler<'_> {
    /// Evaluates the target, then the value, and assigns: [] -> []
    pub(super) fn assign(&mut self, target: Target, mode: Mode, value: impl FnOnce(&mut Self)) {
        let location = self.current.code.location;
        if self.has_operands(target, mode) {
            let reference = self.reference(target);
            let written = std::mem::replace(&mut self.current.code.location, location);
            value(self);
            self.current.code.location = written;
            self.write(reference, Value::Dropped);
        } else {
            value(self);
            self.assign_top(target, mode);
        }
    }

    /// Whether anything of the target is evaluated before the value is.
    fn has_operands(&self, target: Target, mode: Mode) -> bool {
        match target {
            Target::Array(_) | Target::Object(_) => false,
            Target::Variable(name) => {
                mode == Mode::Assign && !self.resolve(&name.sym).objects.is_empty()
            }
            _ => true,
        }
    }

    /// [value] -> []
    pub(super) fn assign_top(&mut self, target: Target, mode: Mode) {
        if self.must_stop() {
            return;
        }
        self.with_locals(|this| match target {
            Target::Array(array) => this.array_pattern(array, mode),
            Target::Object(object) => this.object_pattern(object, mode),
            Target::Variable(name) if mode == Mode::Initialize => {
                this.initialize_name(name.sym.clone());
            }
            _ if this.has_operands(target, mode) => {
                let value = this.stash();
                this.assign(target, mode, |this| this.get(value));
            }
            _ => {
                let reference = this.reference(target);
                this.write(reference, Value::Dropped);
            }
        });
    }

    /// One target with its default, if it has one: [] -> []
    pub(super) fn element(&mut self, pattern: &Pat, mode: Mode, value: impl FnOnce(&mut Self)) {
        let target = Target::of_pattern(pattern);
        self.assign(target, mode, |this| {
            value(this);
            if let Pat::Assign(default) = pattern {
                let is_parenthesized = default.left.as_expr().is_some_and(|it| it.is_paren());
                let naming =
                    if is_parenthesized { Naming::None } else { Naming::of_target(target) };
                this.default_value(&default.right, naming);
            }
        });
    }

    /// Replaces `undefined`: [value] -> [value]
    fn default_value(&mut self, default: &Expr, naming: Naming) {
        let (present, location) = (self.new_label(), self.current.code.location);
        self.emit_all([Dup, PushUndefined, StrictEqual, JumpUnless { to: present }, Pop]);
        self.named(default, naming);
        self.bind(present);
        self.current.code.location = location;
    }

    fn array_pattern(&mut self, array: &ArrayPat, mode: Mode) {
        let state = self.new_pair();
        self.emit(OpenIterator { state });
        self.closing(state, |this| {
            for element in &array.elems {
                this.at(array.span);
                match element {
                    None => this.emit(SkipIterator { state }),
                    Some(rest @ Pat::Rest(_)) => this.element(rest, mode, |it| it.remaining(state)),
                    Some(element) => this.element(element, mode, |this| {
                        let done = this.new_label();
                        this.emit(StepIterator { state, done });
                        this.bind(done);
                    }),
                }
            }
        });
    }

    /// [] -> [array]
    fn remaining(&mut self, state: LocalPair) {
        let (top, done) = (self.new_label(), self.new_label());
        self.emit(MakeArray { capacity: Count(0) });
        self.bind(top);
        self.emit_all([StepIterator { state, done }, AddElement, Jump { to: top }]);
        self.bind(done);
        self.emit(Pop);
    }

    fn object_pattern(&mut self, object: &ObjectPat, mode: Mode) {
        self.emit(CheckCoercible);
        let source = self.stash();
        // The keys that `...rest` leaves out.
        let taken = object.props.last().is_some_and(ObjectPatProp::is_rest).then(|| {
            self.emit(MakeArray { capacity: count(object.props.len() - 1) });
            self.stash()
        });
        for property in &object.props {
            self.at(swc_common::Spanned::span(property));
            self.with_locals(|this| match property {
                ObjectPatProp::KeyValue(property) => {
                    let read = this.pattern_key(Key::of(&property.key), taken);
                    this.element(&property.value, mode, |this| this.read_key(source, read));
                }
                ObjectPatProp::Assign(property) => {
                    let name = &property.key.sym;
                    let read = this.pattern_key(Key::Name(name.clone().into()), taken);
                    this.assign(Target::Variable(&property.key), mode, |this| {
                        this.read_key(source, read);
                        if let Some(default) = &property.value {
                            this.default_value(default, Naming::after(name));
                        }
                    });
                }
                ObjectPatProp::Rest(rest) => this.element(&rest.arg, mode, |this| {
                    this.get(source);
                    taken.inspect(|&taken| this.get(taken));
                    this.emit(CopyObjectExcept);
                }),
            });
        }
    }

    /// Evaluates a key, which comes before its target, and adds it to `taken`.
    fn pattern_key(&mut self, key: Key, taken: Option<LocalIndex>) -> ReadyKey {
        let (ready, push) = match key {
            Key::Name(name) => {
                let constant = self.string(name);
                (ReadyKey::Name(constant), Push { constant })
            }
            _ => {
                self.push_key(&key);
                let local = self.stash();
                (ReadyKey::InLocal(local), LoadLocal { local })
            }
        };
        if let Some(local) = taken {
            self.emit_all([LoadLocal { local }, push, AddElement, Pop]);
        }
        ready
    }

    fn read_key(&mut self, source: LocalIndex, key: ReadyKey) {
        self.get(source);
        match key {
            ReadyKey::Name(name) => self.emit(GetProperty { name }),
            ReadyKey::InLocal(local) => self.emit_all([LoadLocal { local }, GetElement]),
        }
    }
}

#[derive(Clone, Copy)]
enum ReadyKey {
    Name(ConstantIndex),
    InLocal(LocalIndex),
}
