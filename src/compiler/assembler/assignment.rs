//! References, which are evaluated first and read or written later, and the operators that use them.

use super::expression::{Operation, Value, operation};
use super::literal::{Naming, plain_name};
use super::pattern::Mode;
use super::*;
use crate::compiler::scope::Resolution;
use crate::compiler::scope::shape::{Target, bare};
use swc_common::Spanned;
use swc_ecma_ast::{AssignExpr, AssignTarget, Expr, MemberProp, PrivateName, UpdateExpr, UpdateOp};

/// A place to assign to. Each comment gives the operands that it keeps on the stack.
#[derive(Clone, Copy)]
pub enum Reference<'t> {
    /// []
    Variable(&'t Atom, Option<BindingId>),
    /// [object], which is `undefined` if no `with` or `eval` provides the name.
    Searched(&'t Atom, Option<BindingId>),
    /// [object]
    Property(ConstantIndex),
    /// [object key]
    Element { is_literal: bool },
    /// [object]
    Private(&'t PrivateName),
    /// [this base key]
    Super,
    /// Has thrown already.
    Invalid,
}

impl Reference<'_> {
    fn operand_count(self) -> u32 {
        match self {
            Self::Variable(..) | Self::Invalid => 0,
            Self::Searched(..) | Self::Property(_) | Self::Private(_) => 1,
            Self::Element { .. } => 2,
            Self::Super => 3,
        }
    }
}

impl Assembler<'_> {
    /// [] -> [operands]
    pub(super) fn reference<'t>(&mut self, target: Target<'t>) -> Reference<'t> {
        match target {
            Target::Variable(name) => {
                let Resolution { objects, binding } = self.resolve(&name.sym);
                self.at(name.span);
                if objects.is_empty() {
                    return Reference::Variable(&name.sym, binding);
                }
                self.search(&name.sym, &objects, |_, _, _| {}, |this| this.emit(PushUndefined));
                Reference::Searched(&name.sym, binding)
            }
            Target::Member(member) => {
                self.expression(&member.obj);
                let reference = self.member_key(&member.prop);
                self.at_member(member);
                reference
            }
            Target::Super(property) => {
                self.super_operands(property);
                Reference::Super
            }
            _ => {
                if let Target::Other(call) = target {
                    self.effect(call);
                }
                self.throw_error(ErrorKind::ReferenceError, "Invalid left-hand side in assignment");
                Reference::Invalid
            }
        }
    }

    /// [object] -> [operands]
    pub(super) fn member_key<'t>(&mut self, key: &'t MemberProp) -> Reference<'t> {
        match key {
            MemberProp::Ident(name) => Reference::Property(self.name(&name.sym)),
            MemberProp::PrivateName(name) => Reference::Private(name),
            MemberProp::Computed(key) => match plain_name(&key.expr) {
                Some(name) => Reference::Property(self.string(name.clone())),
                None => {
                    self.expression(&key.expr);
                    Reference::Element { is_literal: matches!(bare(&key.expr), Expr::Lit(_)) }
                }
            },
        }
    }

    /// [operands] -> [value]
    pub(super) fn read(&mut self, reference: Reference) {
        match reference {
            Reference::Variable(name, binding) => self.load_declared(name, binding),
            Reference::Searched(variable, binding) => {
                let (declared, done) = (self.new_label(), self.new_label());
                let get = GetBinding { name: self.name(variable), strictness: self.strictness() };
                self.emit_all([Dup, JumpIfNullish { to: declared }, get, Jump { to: done }]);
                self.bind(declared);
                self.emit(Pop);
                self.load_declared(variable, binding);
                self.bind(done);
            }
            Reference::Property(name) => self.emit(GetProperty { name }),
            Reference::Element { .. } => self.emit(GetElement),
            Reference::Private(name) => self.get_private(name),
            Reference::Super => self.emit(SuperProperty),
            Reference::Invalid => {}
        }
    }

    /// [operands] -> [operands value]
    fn read_for_update(&mut self, reference: Reference) {
        match reference {
            Reference::Element { is_literal: false } => self.emit(PrepareElement),
            Reference::Super => self.emit(ToPropertyKey),
            _ => {}
        }
        match reference.operand_count() {
            1 => self.emit(Dup),
            operands => (0..operands).for_each(|_| self.emit(Pick { depth: Count(operands - 1) })),
        }
        self.read(reference);
    }

    /// [operands value] -> [value], or [] if it is dropped
    pub(super) fn write(&mut self, reference: Reference, value: Value) {
        let strictness = self.strictness();
        match reference {
            Reference::Variable(name, binding) => {
                if value == Value::Kept {
                    self.emit(Dup);
                }
                return self.store_declared(name, binding);
            }
            Reference::Searched(variable, binding) => {
                let (declared, done) = (self.new_label(), self.new_label());
                let set = SetBinding { name: self.name(variable), strictness };
                self.emit_all([Pick { depth: Count(1) }, JumpIfNullish { to: declared }]);
                self.emit_all([set, Jump { to: done }]);
                self.bind(declared);
                self.emit_all([Swap, Pop, Dup]);
                self.store_declared(variable, binding);
                self.bind(done);
            }
            Reference::Property(name) => self.emit(SetProperty { name, strictness }),
            Reference::Element { .. } => self.emit(SetElement { strictness }),
            Reference::Private(name) => self.set_private(name),
            Reference::Super => self.emit(SetSuperProperty { strictness }),
            Reference::Invalid => {}
        }
        if value == Value::Dropped {
            self.emit(Pop);
        }
    }

    pub(super) fn assignment(&mut self, assignment: &AssignExpr, value: Value) {
        let target = Target::of_assignment(&assignment.left);
        if let Target::Array(_) | Target::Object(_) = target {
            self.expression(&assignment.right);
            if value == Value::Kept {
                self.emit(Dup);
            }
            self.at(assignment.right.span());
            return self.assign_top(target, Mode::Assign);
        }
        // A name in parentheses does not name a function.
        let is_parenthesized =
            matches!(&assignment.left, AssignTarget::Simple(it) if it.is_paren());
        let naming = if is_parenthesized { Naming::None } else { Naming::of_target(target) };
        let reference = self.reference(target);
        let operation = assignment.op.to_update().map(operation);
        if operation.is_some() {
            self.read_for_update(reference);
        }
        let skipped = self.new_label();
        match operation {
            None => self.named(&assignment.right, naming),
            Some(Operation::Eager(_)) => self.expression(&assignment.right),
            Some(Operation::ShortCircuit(skip)) => {
                self.emit_all([Dup, skip(skipped), Pop]);
                self.named(&assignment.right, naming);
            }
        }
        self.at_operator(assignment.span, assignment.left.span());
        if let Some(Operation::Eager(instruction)) = operation {
            self.emit(instruction);
        }
        self.write(reference, value);
        if self.current.code.is_used(skipped) {
            self.skip_assignment(skipped, reference, value);
        }
    }

    /// Where a logical assignment goes when it assigns nothing, with [operands value].
    fn skip_assignment(&mut self, skipped: Label, reference: Reference, value: Value) {
        let done = self.new_label();
        self.jump(done);
        self.bind(skipped);
        for _ in 0..reference.operand_count() {
            if value == Value::Kept {
                self.emit(Swap);
            }
            self.emit(Pop);
        }
        if value == Value::Dropped {
            self.emit(Pop);
        }
        self.bind(done);
    }

    pub(super) fn update(&mut self, update: &UpdateExpr, value: Value) {
        let step = if update.op == UpdateOp::PlusPlus { Increment } else { Decrement };
        let reference = self.reference(Target::of_expression(&update.arg));
        self.read_for_update(reference);
        self.at(update.span);
        if update.prefix || value == Value::Dropped {
            self.emit(step);
            self.write(reference, value);
        } else if reference.operand_count() == 0 {
            self.emit_all([ToNumeric, Dup, step]);
            self.write(reference, Value::Dropped);
        } else {
            self.with_locals(|this| {
                this.emit(ToNumeric);
                let old = this.stash();
                this.emit_all([LoadLocal { local: old }, step]);
                this.write(reference, Value::Dropped);
                this.get(old);
            });
        }
    }
}
