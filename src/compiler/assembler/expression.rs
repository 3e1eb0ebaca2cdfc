//! Expressions: for their value, for their effects alone, or as a condition.

use super::call::Use;
use super::literal::Naming;
use super::*;
use crate::compiler::scope::shape::{Target, bare};
use crate::compiler::scope::{Resolution, Storage, hidden};
use smallvec::SmallVec;
use swc_common::Spanned;
use swc_ecma_ast::{BinExpr, BinaryOp, CondExpr, Expr, Lit, MetaPropKind, UnaryExpr, UnaryOp};

/// Whether an assignment's value is left on the stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Kept,
    Dropped,
}

impl Assembler<'_> {
    /// [] -> [value]
    pub(super) fn expression(&mut self, expression: &Expr) {
        if self.must_stop() {
            return;
        }
        let expression = bare(expression);
        if let Some(number) = fold::number(expression) {
            return self.showing(|| expression.span(), |this| this.push_number(number));
        }
        match expression {
            Expr::Ident(name) => {
                self.at(name.span);
                self.load_variable(&name.sym, false);
            }
            Expr::This(this) => {
                self.at(this.span);
                self.load_hidden(hidden::THIS);
            }
            Expr::Lit(literal) => self.showing(|| literal.span(), |this| this.literal(literal)),
            Expr::Member(member) => self.member(member),
            Expr::SuperProp(property) => self.super_property(property),
            Expr::Call(call) => self.call(call),
            Expr::New(new) => self.construct(new),
            Expr::OptChain(chain) => self.optional_chain(chain, Use::Value),
            Expr::TaggedTpl(tagged) => self.tagged_template(tagged),
            Expr::Bin(binary) => self.binary(binary),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Update(update) => self.update(update, Value::Kept),
            Expr::Assign(assignment) => self.assignment(assignment, Value::Kept),
            Expr::Cond(conditional) => self.conditional(conditional, Self::expression),
            Expr::Seq(sequence) => self.sequence(&sequence.exprs, Self::expression),
            Expr::Tpl(template) => self.showing(|| template.span, |this| this.template(template)),
            Expr::Array(array) => self
                .showing(|| array.span, |this| this.array(array.elems.iter().map(Option::as_ref))),
            Expr::Object(object) => self.showing(|| object.span, |this| this.object(object)),
            Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_) => self.named(expression, Naming::None),
            Expr::Yield(expression) => self.yield_expression(expression),
            Expr::Await(expression) => {
                self.expression(&expression.arg);
                self.at(expression.span);
                self.emit(Await);
            }
            Expr::MetaProp(it) if it.kind == MetaPropKind::ImportMeta => self.emit(ImportMeta),
            Expr::MetaProp(_) => self.load_hidden(hidden::NEW_TARGET),
            _ => self.throw_error(ErrorKind::SyntaxError, "Invalid or unexpected token"),
        }
    }

    /// [] -> [value]
    pub(super) fn optional(&mut self, expression: Option<&Expr>) {
        match expression {
            Some(expression) => self.expression(expression),
            None => self.emit(PushUndefined),
        }
    }

    /// [] -> []
    pub(super) fn effect(&mut self, expression: &Expr) {
        if self.must_stop() {
            return;
        }
        match bare(expression) {
            Expr::Lit(_) => {}
            Expr::Update(update) => self.update(update, Value::Dropped),
            Expr::Assign(assignment) => self.assignment(assignment, Value::Dropped),
            Expr::Cond(conditional) => self.conditional(conditional, Self::effect),
            Expr::Seq(sequence) => self.sequence(&sequence.exprs, Self::effect),
            Expr::Unary(UnaryExpr { op: UnaryOp::Void | UnaryOp::Bang, arg, .. }) => {
                self.effect(arg)
            }
            Expr::Bin(it) if matches!(it.op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) => {
                let done = self.new_label();
                self.branch(&it.left, it.op == BinaryOp::LogicalOr, done);
                self.effect(&it.right);
                self.bind(done);
            }
            other => {
                self.expression(other);
                self.emit(Pop);
            }
        }
    }

    /// Jumps if the condition's truth is `when`: [] -> []
    pub(super) fn branch(&mut self, condition: &Expr, when: bool, to: Label) {
        if self.must_stop() {
            return;
        }
        if let Some(truth) = fold::truth(condition) {
            if truth == when {
                self.jump(to);
            }
            return;
        }
        match bare(condition) {
            Expr::Unary(unary) if unary.op == UnaryOp::Bang => self.branch(&unary.arg, !when, to),
            Expr::Seq(it) => self.sequence(&it.exprs, |this, last| this.branch(last, when, to)),
            Expr::Bin(it) if matches!(it.op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) => {
                self.branch_on_logical(it, when, to);
            }
            Expr::Bin(BinExpr {
                op: op @ (BinaryOp::EqEq | BinaryOp::NotEq), left, right, ..
            }) if matches!(**right, Expr::Lit(Lit::Null(_))) => {
                self.expression(left);
                let when_nullish = when == (*op == BinaryOp::EqEq);
                self.emit(if when_nullish {
                    JumpIfNullish { to }
                } else {
                    JumpUnlessNullish { to }
                });
            }
            other => {
                self.expression(other);
                self.emit(if when { JumpIf { to } } else { JumpUnless { to } });
            }
        }
    }

    fn branch_on_logical(&mut self, last: &BinExpr, when: bool, to: Label) {
        // The truth with which one operand decides the whole chain.
        let decisive = last.op == BinaryOp::LogicalOr;
        let past = self.new_label();
        let decided = if decisive == when { to } else { past };
        let (first, links) = left_spine(last, |link| link.op == last.op);
        self.branch(first, decisive, decided);
        for link in links[1..].iter().rev() {
            self.branch(&link.right, decisive, decided);
        }
        self.branch(&last.right, when, to);
        self.bind(past);
    }

    fn sequence(&mut self, expressions: &[Box<Expr>], finish: impl FnOnce(&mut Self, &Expr)) {
        if let Some((last, rest)) = expressions.split_last() {
            rest.iter().for_each(|expression| self.effect(expression));
            finish(self, last);
        }
    }

    fn conditional(&mut self, conditional: &CondExpr, arm: fn(&mut Self, &Expr)) {
        let (otherwise, done) = (self.new_label(), self.new_label());
        self.branch(&conditional.test, false, otherwise);
        arm(self, &conditional.cons);
        self.jump(done);
        self.bind(otherwise);
        arm(self, &conditional.alt);
        self.bind(done);
    }

    fn binary(&mut self, last: &BinExpr) {
        let (first, mut links) = left_spine(last, |_| true);
        if let Expr::PrivateName(name) = first
            && let Some(link) = links.pop()
        {
            self.expression(&link.right);
            self.at(link.span);
            self.has_private(name);
        } else {
            self.first_operand(first, &mut links);
        }
        for link in links.into_iter().rev() {
            match operation(link.op) {
                Operation::Eager(instruction) => {
                    self.expression(&link.right);
                    self.at_operator(link.span, link.left.span());
                    self.emit(instruction);
                }
                Operation::ShortCircuit(skip) => {
                    let done = self.new_label();
                    self.emit_all([Dup, skip(done), Pop]);
                    self.expression(&link.right);
                    self.bind(done);
                }
            }
        }
    }

    /// Pushes a chain's first operand, folded with as many links as are constant.
    fn first_operand<'e>(&mut self, mut first: &'e Expr, links: &mut SmallVec<[&'e BinExpr; 8]>) {
        while let [.., outer, _] = links[..]
            && fold::number(&outer.left).is_some()
        {
            first = &outer.left;
            links.pop();
        }
        self.expression(first);
    }

    fn unary(&mut self, unary: &UnaryExpr) {
        let instruction = match unary.op {
            UnaryOp::Minus => Negate,
            UnaryOp::Plus => ToNumber,
            UnaryOp::Tilde => BitNot,
            UnaryOp::TypeOf => TypeOf,
            UnaryOp::Bang => match fold::truth(&unary.arg) {
                Some(truth) => return self.emit(if truth { PushFalse } else { PushTrue }),
                None => Not,
            },
            UnaryOp::Void => {
                self.effect(&unary.arg);
                return self.emit(PushUndefined);
            }
            UnaryOp::Delete => return self.delete(unary),
        };
        match bare(&unary.arg) {
            Expr::Ident(name) if unary.op == UnaryOp::TypeOf => {
                self.at(name.span);
                self.load_variable(&name.sym, true);
            }
            operand => self.expression(operand),
        }
        self.at(unary.span);
        self.emit(instruction);
    }

    fn delete(&mut self, unary: &UnaryExpr) {
        match Target::of_expression(&unary.arg) {
            Target::Variable(name) => self.delete_variable(&name.sym),
            Target::Member(member) => {
                self.expression(&member.obj);
                self.finish_member(member, Use::Delete);
            }
            Target::Super(property) => {
                self.super_operands(property);
                self.throw_error(ErrorKind::ReferenceError, "Unsupported reference to 'super'");
            }
            Target::Other(Expr::OptChain(chain)) => self.optional_chain(chain, Use::Delete),
            _ => {
                self.effect(&unary.arg);
                self.emit(PushTrue);
            }
        }
    }

    fn delete_variable(&mut self, name: &Atom) {
        let Resolution { objects, binding } = self.resolve(name);
        let found = |this: &mut Self, constant, _| {
            this.emit_all([Push { constant }, DeleteProperty { strictness: Strictness::Sloppy }]);
        };
        self.search(name, &objects, found, |this| {
            let is_global = binding.is_none_or(|it| this.scopes[it].storage == Storage::Global);
            let delete = if is_global { DeleteGlobal { name: this.name(name) } } else { PushFalse };
            this.emit(delete);
        });
    }
}

/// Takes a left-deep chain apart without recursion: its first operand, and its links, last first.
fn left_spine(
    last: &BinExpr,
    belongs: impl Fn(&BinExpr) -> bool,
) -> (&Expr, SmallVec<[&BinExpr; 8]>) {
    let (mut first, mut links) = (bare(&last.left), smallvec::smallvec![last]);
    while let Expr::Bin(link) = first
        && belongs(link)
    {
        SmallVec::push(&mut links, link);
        first = bare(&link.left);
    }
    (first, links)
}

pub enum Operation {
    Eager(Instruction),
    /// Makes the jump that skips the right operand.
    ShortCircuit(fn(Label) -> Instruction),
}

pub fn operation(operator: BinaryOp) -> Operation {
    Operation::Eager(match operator {
        BinaryOp::LogicalAnd => return Operation::ShortCircuit(|to| JumpUnless { to }),
        BinaryOp::LogicalOr => return Operation::ShortCircuit(|to| JumpIf { to }),
        BinaryOp::NullishCoalescing => {
            return Operation::ShortCircuit(|to| JumpUnlessNullish { to });
        }
        BinaryOp::EqEq => Equal,
        BinaryOp::NotEq => NotEqual,
        BinaryOp::EqEqEq => StrictEqual,
        BinaryOp::NotEqEq => StrictNotEqual,
        BinaryOp::Lt => Less,
        BinaryOp::LtEq => LessOrEqual,
        BinaryOp::Gt => Greater,
        BinaryOp::GtEq => GreaterOrEqual,
        BinaryOp::LShift => ShiftLeft,
        BinaryOp::RShift => ShiftRight,
        BinaryOp::ZeroFillRShift => ShiftRightUnsigned,
        BinaryOp::Add => Add,
        BinaryOp::Sub => Subtract,
        BinaryOp::Mul => Multiply,
        BinaryOp::Div => Divide,
        BinaryOp::Mod => Remainder,
        BinaryOp::Exp => Exponentiate,
        BinaryOp::BitOr => BitOr,
        BinaryOp::BitXor => BitXor,
        BinaryOp::BitAnd => BitAnd,
        BinaryOp::In => In,
        BinaryOp::InstanceOf => InstanceOf,
    })
}
