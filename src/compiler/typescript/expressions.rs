//! Expressions, patterns and functions.

use super::Translator;
use super::names::Reach;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;

/// What a pattern does with its names.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    Declared(Reach),
    Assigned,
    /// Makes them members of the namespace.
    Exported,
}

impl Translator<'_> {
    pub(super) fn optional(&mut self, expression: &Option<Box<Expr>>) {
        expression.iter().for_each(|expression| self.expression(expression));
    }

    pub(super) fn expression(&mut self, expression: &Expr) {
        // A chain such as `a + b + c` or `a.b().c()` may be far longer than the stack is deep.
        let mut next = Some(expression).filter(|_| self.has_room(|| expression.span()));
        while let Some(expression) = next {
            next = self.all_but_one_operand(expression);
        }
    }

    /// Translates an expression apart from one operand, which it gives.
    fn all_but_one_operand<'e>(&mut self, expression: &'e Expr) -> Option<&'e Expr> {
        match expression {
            Expr::TsAs(TsAsExpr { expr, span, .. })
            | Expr::TsSatisfies(TsSatisfiesExpr { expr, span, .. })
            | Expr::TsConstAssertion(TsConstAssertion { expr, span })
            | Expr::TsNonNull(TsNonNullExpr { expr, span })
            | Expr::TsInstantiation(TsInstantiation { expr, span, .. }) => {
                return Some(self.erase_suffix(expr, *span));
            }
            Expr::Unary(UnaryExpr { arg: operand, .. })
            | Expr::Update(UpdateExpr { arg: operand, .. })
            | Expr::Await(AwaitExpr { arg: operand, .. })
            | Expr::Yield(YieldExpr { arg: Some(operand), .. })
            | Expr::Paren(ParenExpr { expr: operand, .. }) => return Some(operand),
            Expr::Bin(binary) => {
                self.expression(&binary.right);
                return Some(&binary.left);
            }
            Expr::Member(member) => return Some(self.member(member)),
            Expr::OptChain(chain) => return Some(self.optional_chain(chain)),
            Expr::Call(call) => {
                self.arguments(&call.type_args, &call.args);
                return call.callee.as_expr().map(|callee| &**callee);
            }
            Expr::New(new) => {
                self.arguments(&new.type_args, new.args.as_deref().unwrap_or_default());
                return Some(&new.callee);
            }
            Expr::TaggedTpl(tagged) => {
                self.edits.erase_any(&tagged.type_params);
                tagged.tpl.exprs.iter().for_each(|part| self.expression(part));
                return Some(&tagged.tag);
            }
            Expr::Assign(assignment) => {
                self.target(&assignment.left);
                return Some(&assignment.right);
            }
            Expr::Cond(conditional) => {
                self.expression(&conditional.test);
                self.expression(&conditional.cons);
                return Some(&conditional.alt);
            }
            Expr::TsTypeAssertion(assertion) => self.angle_brackets(assertion),
            Expr::Ident(name) => self.names.note_use(name, false),
            Expr::Array(array) => {
                array.elems.iter().flatten().for_each(|element| self.expression(&element.expr));
            }
            Expr::Object(object) => object.props.iter().for_each(|member| self.property(member)),
            Expr::Seq(SeqExpr { exprs, .. }) | Expr::Tpl(Tpl { exprs, .. }) => {
                exprs.iter().for_each(|part| self.expression(part));
            }
            Expr::SuperProp(property) => self.super_property(property),
            Expr::Arrow(arrow) => self.arrow(arrow),
            Expr::Fn(it) => self.with_own_name(&it.ident, |this| this.function(&it.function)),
            Expr::Class(it) => {
                self.with_own_name(&it.ident, |this| this.class(&it.class, it.class.span.lo));
            }
            _ => {}
        }
        None
    }

    fn erase_suffix<'e>(&mut self, operand: &'e Expr, whole: Span) -> &'e Expr {
        self.edits.erase(whole.with_lo(operand.span().hi));
        operand
    }

    /// `<T>value` becomes `(  value)`, since `return` or `=>` may come before it.
    fn angle_brackets(&mut self, assertion: &TsTypeAssertion) {
        self.edits.replace(assertion.span.with_hi(assertion.expr.span().lo), "(");
        self.expression(&assertion.expr);
        self.edits.insert(assertion.span.hi, ")");
    }

    fn member<'e>(&mut self, member: &'e MemberExpr) -> &'e Expr {
        if let MemberProp::Computed(key) = &member.prop {
            self.expression(&key.expr);
        }
        &member.obj
    }

    fn super_property(&mut self, property: &SuperPropExpr) {
        if let SuperProp::Computed(key) = &property.prop {
            self.expression(&key.expr);
        }
    }

    fn optional_chain<'e>(&mut self, chain: &'e OptChainExpr) -> &'e Expr {
        match &*chain.base {
            OptChainBase::Member(member) => self.member(member),
            OptChainBase::Call(call) => {
                self.arguments(&call.type_args, &call.args);
                &call.callee
            }
        }
    }

    fn arguments(&mut self, types: &Option<impl Spanned>, values: &[ExprOrSpread]) {
        self.edits.erase_any(types);
        values.iter().for_each(|value| self.expression(&value.expr));
    }

    pub(super) fn key(&mut self, key: &PropName) {
        if let PropName::Computed(key) = key {
            self.expression(&key.expr);
        }
    }

    fn property(&mut self, member: &PropOrSpread) {
        let property = match member {
            PropOrSpread::Spread(spread) => return self.expression(&spread.expr),
            PropOrSpread::Prop(property) => property,
        };
        match &**property {
            Prop::Shorthand(name) => self.names.note_use(name, true),
            Prop::KeyValue(pair) => {
                self.key(&pair.key);
                self.expression(&pair.value);
            }
            Prop::Assign(default) => self.expression(&default.value),
            Prop::Getter(GetterProp { key, function, .. })
            | Prop::Setter(SetterProp { key, function, .. })
            | Prop::Method(MethodProp { key, function }) => {
                self.key(key);
                self.function(function);
            }
        }
    }

    fn target(&mut self, target: &AssignTarget) {
        use SimpleAssignTarget as Simple;
        let simple = match target {
            AssignTarget::Simple(simple) => simple,
            AssignTarget::Pat(AssignTargetPat::Array(array)) => {
                return self.array_pattern(array, Binding::Assigned);
            }
            AssignTarget::Pat(AssignTargetPat::Object(object)) => {
                return self.object_pattern(object, Binding::Assigned);
            }
            AssignTarget::Pat(AssignTargetPat::Invalid(_)) => return,
        };
        let operand = match simple {
            Simple::TsAs(TsAsExpr { expr, span, .. })
            | Simple::TsSatisfies(TsSatisfiesExpr { expr, span, .. })
            | Simple::TsNonNull(TsNonNullExpr { expr, span })
            | Simple::TsInstantiation(TsInstantiation { expr, span, .. }) => {
                self.erase_suffix(expr, *span)
            }
            Simple::Member(member) => self.member(member),
            Simple::OptChain(chain) => self.optional_chain(chain),
            Simple::Paren(parenthesised) => &parenthesised.expr,
            Simple::Ident(name) => return self.names.note_use(name, false),
            Simple::SuperProp(property) => return self.super_property(property),
            Simple::TsTypeAssertion(assertion) => return self.angle_brackets(assertion),
            Simple::Invalid(_) => return,
        };
        self.expression(operand);
    }

    pub(super) fn pattern(&mut self, pattern: &Pat, binding: Binding) {
        if !self.has_room(|| pattern.span()) {
            return;
        }
        match pattern {
            Pat::Ident(name) => self.typed_name(name, binding),
            Pat::Array(array) => self.array_pattern(array, binding),
            Pat::Object(object) => self.object_pattern(object, binding),
            Pat::Rest(rest) => {
                self.pattern(&rest.arg, binding);
                self.edits.erase_any(&rest.type_ann);
            }
            Pat::Assign(default) => {
                self.pattern(&default.left, binding);
                self.expression(&default.right);
            }
            Pat::Expr(target) => self.expression(target),
            Pat::Invalid(_) => {}
        }
    }

    pub(super) fn typed_name(&mut self, name: &BindingIdent, binding: Binding) {
        self.bind(name, binding, false);
        if name.optional {
            self.edits.erase_sign(self.edits.next_word(name.id.span.lo).hi, &['?']);
        }
        self.edits.erase_any(&name.type_ann);
    }

    fn bind(&mut self, name: &Ident, binding: Binding, is_shorthand: bool) {
        match binding {
            Binding::Declared(reach) => drop(self.names.declare(&name.sym, reach)),
            Binding::Assigned => self.names.note_use(name, is_shorthand),
            Binding::Exported => {
                self.names.add_member(&name.sym);
                self.names.note_use(name, is_shorthand);
            }
        }
    }

    fn array_pattern(&mut self, array: &ArrayPat, binding: Binding) {
        array.elems.iter().flatten().for_each(|element| self.pattern(element, binding));
        self.edits.erase_any(&array.type_ann);
    }

    fn object_pattern(&mut self, object: &ObjectPat, binding: Binding) {
        for member in &object.props {
            match member {
                ObjectPatProp::KeyValue(pair) => {
                    self.key(&pair.key);
                    self.pattern(&pair.value, binding);
                }
                ObjectPatProp::Assign(shorthand) => {
                    self.bind(&shorthand.key, binding, true);
                    self.optional(&shorthand.value);
                }
                ObjectPatProp::Rest(rest) => self.pattern(&rest.arg, binding),
            }
        }
        self.edits.erase_any(&object.type_ann);
    }

    fn with_own_name(&mut self, name: &Option<Ident>, translate: impl FnOnce(&mut Self)) {
        self.names.enter(Reach::Block);
        if let Some(name) = name {
            self.names.declare(&name.sym, Reach::Block);
        }
        translate(self);
        self.names.leave();
    }

    pub(super) fn parameter(&mut self, parameter: &Pat) {
        self.pattern(parameter, Binding::Declared(Reach::Function));
    }

    pub(super) fn function(&mut self, function: &Function) {
        self.names.enter(Reach::Function);
        self.edits.erase_any(&function.type_params);
        function.this_param.iter().for_each(|this| self.edits.erase_element(this.span));
        function.params.iter().for_each(|parameter| self.parameter(&parameter.pat));
        self.edits.erase_any(&function.return_type);
        function.body.iter().for_each(|body| self.statements(&body.stmts));
        self.names.leave();
    }

    /// No line may break after `async` or `return`, or before `=>`, so where a type spans lines the
    /// bracket beside it moves to its far end.
    fn arrow(&mut self, arrow: &ArrowExpr) {
        self.names.enter(Reach::Function);
        if let Some(types) = &arrow.type_params {
            let through_bracket = types.span.with_hi(self.edits.next_token(types.span.hi).0);
            match self.edits.spans_lines(through_bracket) {
                true => {
                    self.edits.replace(types.span.with_hi(through_bracket.hi + BytePos(1)), "(")
                }
                false => self.edits.erase(types.span),
            }
        }
        arrow.params.iter().for_each(|parameter| self.parameter(parameter));
        if let Some(result) = &arrow.return_type {
            let from_bracket = result.span.with_lo(self.edits.find_before(result.span.lo, ")"));
            if self.edits.spans_lines(from_bracket) {
                self.edits.erase(from_bracket);
                self.edits.insert(result.span.hi, ")");
            } else {
                self.edits.erase(result.span);
            }
        }
        match &*arrow.body {
            ArrowFunctionBody::FunctionBody(body) => self.statements(&body.stmts),
            ArrowFunctionBody::Expr(value) => self.expression(value),
        }
        self.names.leave();
    }
}
