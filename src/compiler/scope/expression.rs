//! Walks expressions and patterns in their order of evaluation, noting the names that they use.

use super::shape::{Shape, Target, bare, is_named, literal_method, peeks_at_arguments};
use super::walk::{Access, Walker};
use super::{BindingKind, ScopeKind, hidden};
use crate::bytecode::FunctionKind;
use smallvec::SmallVec;
use swc_ecma_ast::*;

impl Walker<'_> {
    pub fn optional(&mut self, expression: Option<&Expr>) {
        if let Some(expression) = expression {
            self.expression(expression);
        }
    }

    pub fn expression(&mut self, expression: &Expr) {
        if self.is_too_deep() {
            return;
        }
        match bare(expression) {
            Expr::Ident(name) => self.note(name.sym.clone(), Access::Read),
            Expr::This(_) => self.note(hidden::THIS, Access::Read),
            Expr::PrivateName(name) => self.note(hidden::private(&name.name), Access::Read),
            Expr::MetaProp(it) if it.kind == MetaPropKind::NewTarget => {
                self.note(hidden::NEW_TARGET, Access::Read);
            }
            Expr::Member(member) if peeks_at_arguments(member) => {
                self.note("arguments", Access::Peek);
                self.member_key(&member.prop);
            }
            Expr::Member(member) => self.member(member),
            Expr::SuperProp(property) => self.super_property(property),
            Expr::Call(call) => self.call(call),
            Expr::New(new) => {
                self.expression(&new.callee);
                self.arguments(new.args.iter().flatten());
            }
            Expr::OptChain(chain) => match &*chain.base {
                OptChainBase::Member(member) => self.member(member),
                OptChainBase::Call(call) => {
                    self.operand(&call.callee);
                    self.arguments(&call.args);
                }
            },
            Expr::Bin(binary) => self.binary(binary),
            Expr::Unary(unary) if unary.op == UnaryOp::Delete => self.operand(&unary.arg),
            Expr::Unary(unary) => self.expression(&unary.arg),
            Expr::Update(update) => self.target(Target::of_expression(&update.arg), None),
            Expr::Assign(assignment) => {
                self.target(Target::of_assignment(&assignment.left), None);
                self.expression(&assignment.right);
            }
            Expr::Cond(it) => {
                [&it.test, &it.cons, &it.alt].iter().for_each(|it| self.expression(it))
            }
            Expr::Seq(SeqExpr { exprs, .. }) | Expr::Tpl(Tpl { exprs, .. }) => {
                exprs.iter().for_each(|it| self.expression(it));
            }
            Expr::TaggedTpl(tagged) => {
                self.operand(&tagged.tag);
                tagged.tpl.exprs.iter().for_each(|it| self.expression(it));
            }
            Expr::Array(array) => self.arguments(array.elems.iter().flatten()),
            Expr::Object(object) => self.object(object),
            Expr::Fn(function) => _ = self.function(&Shape::expression(function)),
            Expr::Arrow(arrow) => _ = self.function(&Shape::arrow(arrow)),
            Expr::Class(it) => self.class(&it.class, it.ident.as_ref()),
            Expr::Yield(it) => self.optional(it.arg.as_deref()),
            Expr::Await(it) => {
                self.note_await();
                self.expression(&it.arg);
            }
            _ => {}
        }
    }

    /// A callee or the operand of `delete`, where a member's object is used for more than a read.
    fn operand(&mut self, expression: &Expr) {
        match bare(expression) {
            Expr::Member(member) => self.member(member),
            other => self.expression(other),
        }
    }

    fn binary(&mut self, mut binary: &BinExpr) {
        let mut rights = SmallVec::<[&Expr; 8]>::new();
        while let Expr::Bin(left) = bare(&binary.left) {
            rights.push(&binary.right);
            binary = left;
        }
        self.expression(&binary.left);
        self.expression(&binary.right);
        rights.iter().rev().for_each(|right| self.expression(right));
    }

    fn member(&mut self, member: &MemberExpr) {
        self.expression(&member.obj);
        self.member_key(&member.prop);
    }

    fn member_key(&mut self, key: &MemberProp) {
        match key {
            MemberProp::Ident(_) => {}
            MemberProp::PrivateName(name) => self.note(hidden::private(&name.name), Access::Read),
            MemberProp::Computed(key) => self.expression(&key.expr),
        }
    }

    pub fn key(&mut self, key: &PropName) {
        self.optional(key.as_computed().map(|key| &*key.expr));
    }

    fn super_property(&mut self, property: &SuperPropExpr) {
        self.note(hidden::THIS, Access::Read);
        self.note(hidden::HOME, Access::Read);
        self.optional(property.prop.as_computed().map(|key| &*key.expr));
    }

    fn arguments<'a>(&mut self, arguments: impl IntoIterator<Item = &'a ExprOrSpread>) {
        arguments.into_iter().for_each(|argument| self.expression(&argument.expr));
    }

    fn call(&mut self, call: &CallExpr) {
        match &call.callee {
            Callee::Expr(callee) => {
                if is_named(callee, "eval") {
                    self.direct_eval();
                }
                self.operand(callee);
            }
            Callee::Super(_) => self.super_call(),
            Callee::Import(_) => {}
        }
        self.arguments(&call.args);
    }

    pub fn super_call(&mut self) {
        for name in [hidden::CALLEE, hidden::NEW_TARGET, hidden::THIS, hidden::FIELDS] {
            self.note(name, Access::Read);
        }
    }

    /// Code that is compiled later may use any of what a function provides.
    pub fn provide_for_eval(&mut self) {
        self.super_call();
        self.note(hidden::HOME, Access::Read);
        self.note("arguments", Access::Read);
    }

    fn direct_eval(&mut self) {
        self.evals.push(self.scope);
        self.provide_for_eval();
        if !self.is_strict
            && let Some(scope) = self.scopes.variable_scope(self.scope)
            && self.scopes[scope].object.is_none()
        {
            let name = hidden::VARIABLES.into();
            let object = self.scopes.declare_ready(scope, &name, BindingKind::Variables);
            self.scopes[scope].object = Some(object);
        }
    }

    fn object(&mut self, object: &ObjectLit) {
        let mut properties = object.props.iter().filter_map(|it| it.as_prop());
        if properties.any(|property| literal_method(property).is_some()) {
            self.scoped(object, ScopeKind::Members, |this| {
                this.define(hidden::OBJECT, BindingKind::Hidden);
                this.properties(object);
            });
        } else {
            self.properties(object);
        }
    }

    fn properties(&mut self, object: &ObjectLit) {
        for property in &object.props {
            let property = match property {
                PropOrSpread::Prop(property) => &**property,
                PropOrSpread::Spread(spread) => {
                    self.expression(&spread.expr);
                    continue;
                }
            };
            if let Some((key, _, function)) = literal_method(property) {
                self.key(key);
                self.method(&Shape::function(function, FunctionKind::Method), false);
            } else if let Prop::KeyValue(KeyValueProp { key, value }) = property {
                self.key(key);
                self.expression(value);
            } else if let Prop::Shorthand(name) = property {
                self.note(name.sym.clone(), Access::Read);
            }
        }
    }

    /// Declares a pattern's names as `kind`, or assigns to them if there is none.
    pub fn pattern(&mut self, pattern: &Pat, kind: Option<BindingKind>) {
        self.optional(pattern.as_assign().map(|default| &*default.right));
        self.target(Target::of_pattern(pattern), kind);
    }

    pub fn target(&mut self, target: Target, kind: Option<BindingKind>) {
        if self.is_too_deep() {
            return;
        }
        match target {
            Target::Variable(name) => match kind {
                Some(BindingKind::Var) => {
                    self.declare_variable(name);
                    self.note(name.sym.clone(), Access::Write);
                }
                Some(kind) => _ = self.define(name.sym.clone(), kind),
                None => self.note(name.sym.clone(), Access::Write),
            },
            Target::Member(member) => self.member(member),
            Target::Super(property) => self.super_property(property),
            Target::Array(array) => {
                array.elems.iter().flatten().for_each(|it| self.pattern(it, kind))
            }
            Target::Object(object) => {
                object.props.iter().for_each(|property| self.pattern_property(property, kind));
            }
            Target::Other(expression) => self.expression(expression),
            Target::Invalid => {}
        }
    }

    fn pattern_property(&mut self, property: &ObjectPatProp, kind: Option<BindingKind>) {
        match property {
            ObjectPatProp::KeyValue(property) => {
                self.key(&property.key);
                self.pattern(&property.value, kind);
            }
            ObjectPatProp::Assign(property) => {
                self.optional(property.value.as_deref());
                self.target(Target::Variable(&property.key), kind);
            }
            ObjectPatProp::Rest(rest) => self.pattern(&rest.arg, kind),
        }
    }
}
