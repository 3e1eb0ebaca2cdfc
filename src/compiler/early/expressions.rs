//! Expressions.

use super::patterns::Calls;
use super::{Check, Checker, Rules, fail, forbid};
use crate::base::prefetch::prefetch_beyond;
use crate::compiler::outline::Needs;
use crate::compiler::parse::{messages, offset};
use crate::compiler::scope::shape::{bare, is_named};
use swc_common::{BytePos, Spanned};
use swc_ecma_ast::*;

const SUPER: &str = "'super' keyword unexpected here";

/// The operand on an expression's left, which has yet to be checked.
type Leftmost<'a> = Option<&'a Expr>;

impl<'a> Checker<'a> {
    /// Chains such as `a + b + c` and `a.b().c` nest leftward without limit, so this loops over them.
    pub(super) fn expression(&mut self, mut expression: &'a Expr) -> Check {
        self.guard_stack(|| expression.span())?;
        while let Some(left) = self.all_but_leftmost(expression)? {
            refuse_bare_arrow(left)?;
            expression = left;
        }
        Ok(())
    }

    pub(super) fn optional_expression(&mut self, expression: Option<&'a Expr>) -> Check {
        expression.map_or(Ok(()), |expression| self.expression(expression))
    }

    /// Checks an expression in a place that binds more tightly than an arrow function.
    pub(super) fn operand(&mut self, operand: &'a Expr) -> Check {
        refuse_bare_arrow(operand)?;
        self.expression(operand)
    }

    fn all_but_leftmost(&mut self, expression: &'a Expr) -> Check<Leftmost<'a>> {
        // This is the first walk over a tree that may be far larger than the processor's cache.
        prefetch_beyond(expression);
        match expression {
            Expr::Bin(binary) => return self.binary(binary),
            Expr::Member(member) => return self.member(member).map(Some),
            Expr::Call(call) => return self.call(call),
            Expr::New(new) => return self.construction(new).map(Some),
            Expr::OptChain(chain) => return self.optional_link(chain).map(Some),
            Expr::Unary(unary) => return self.unary(unary).map(Some),
            Expr::Await(operation) => return self.await_operator(operation).map(Some),
            Expr::Cond(conditional) => {
                self.expression(&conditional.cons)?;
                self.expression(&conditional.alt)?;
                return Ok(Some(&conditional.test));
            }
            Expr::TaggedTpl(tagged) => {
                self.expressions(&tagged.tpl.exprs)?;
                return Ok(Some(&tagged.tag));
            }
            Expr::This(_) => {
                self.need(Needs::THIS);
                Ok(())
            }
            Expr::Ident(name) => self.reference(name),
            Expr::Lit(literal) => self.literal(literal),
            Expr::Tpl(template) => self.template(template),
            Expr::Array(array) => {
                array.elems.iter().flatten().try_for_each(|element| self.expression(&element.expr))
            }
            Expr::Object(object) => self.object(object),
            Expr::Fn(function) => self.function_expression(function),
            Expr::Arrow(arrow) => self.arrow(arrow),
            Expr::Class(ClassExpr { ident, class }) => {
                self.with_own_name(ident.as_ref(), |this| this.class(ident.as_ref(), class))
            }
            Expr::Paren(inner) => self.expression(&inner.expr),
            Expr::Seq(sequence) => self.expressions(&sequence.exprs),
            Expr::Update(update) => self.update(update),
            Expr::Assign(assignment) => {
                self.assignment(assignment)?;
                self.expression(&assignment.right)
            }
            Expr::SuperProp(property) => self.super_property(property),
            Expr::Yield(operation) => self.yield_operator(operation),
            Expr::MetaProp(property) => self.meta_property(property),
            Expr::PrivateName(name) => {
                fail(name.span, format!("Unexpected identifier '#{}'", name.name))
            }
            // Neither JSX nor TypeScript is switched on in the parser.
            _ => self.unexpected(expression.span().lo),
        }?;
        Ok(None)
    }

    pub(super) fn expressions(&mut self, expressions: &'a [Box<Expr>]) -> Check {
        expressions.iter().try_for_each(|expression| self.expression(expression))
    }

    fn arguments(&mut self, arguments: &'a [ExprOrSpread]) -> Check {
        arguments.iter().try_for_each(|argument| self.expression(&argument.expr))
    }

    fn binary(&mut self, binary: &'a BinExpr) -> Check<Leftmost<'a>> {
        self.operand(&binary.right)?;
        match &*binary.left {
            Expr::PrivateName(name) if binary.op == BinaryOp::In => {
                self.private_reference(name).map(|()| None)
            }
            left => Ok(Some(left)),
        }
    }

    /// Checks the property, and returns the object.
    pub(super) fn member(&mut self, member: &'a MemberExpr) -> Check<&'a Expr> {
        match &member.prop {
            MemberProp::Ident(_) => {}
            MemberProp::PrivateName(name) => self.private_reference(name)?,
            MemberProp::Computed(key) => self.expression(&key.expr)?,
        }
        Ok(&member.obj)
    }

    fn optional_link(&mut self, chain: &'a OptChainExpr) -> Check<&'a Expr> {
        match &*chain.base {
            OptChainBase::Member(member) => self.member(member),
            OptChainBase::Call(call) => self.arguments(&call.args).map(|()| &*call.callee),
        }
    }

    fn call(&mut self, call: &'a CallExpr) -> Check<Leftmost<'a>> {
        self.arguments(&call.args)?;
        match &call.callee {
            Callee::Expr(callee) => {
                if is_named(callee, "eval") {
                    self.need(Needs::EVAL);
                } else if let Some(end) = end_of_called_function(callee) {
                    self.scopes.outliner.called_at_once = end;
                }
                return Ok(Some(callee));
            }
            Callee::Super(keyword) => {
                self.need(Needs::SUPER_CALL);
                self.require(Rules::SUPER_CALL, keyword.span, SUPER)?;
            }
            Callee::Import(import) => {
                self.import_phase(import.phase, import.span)?;
                forbid(call.args.is_empty(), call.span, "import() requires a specifier")?;
                if let Some(spread) = call.args.iter().find_map(|argument| argument.spread) {
                    return self.unexpected(spread.lo);
                }
                if let Some(extra) = call.args.get(2) {
                    return self.unexpected(extra.span().lo);
                }
            }
        }
        Ok(None)
    }

    fn construction(&mut self, new: &'a NewExpr) -> Check<&'a Expr> {
        let mut head = &*new.callee;
        while let Expr::Member(MemberExpr { obj: inner, .. })
        | Expr::TaggedTpl(TaggedTpl { tag: inner, .. }) = head
        {
            head = inner;
        }
        forbid(head.is_opt_chain(), new.span, "Invalid optional chain from new expression")?;
        if let Expr::Call(call) = head {
            let is_super = call.callee.is_super_();
            return fail(call.span, if is_super { SUPER } else { "Cannot use new with import" });
        }
        self.arguments(new.args.as_deref().unwrap_or_default())?;
        Ok(&new.callee)
    }

    fn unary(&mut self, unary: &'a UnaryExpr) -> Check<&'a Expr> {
        if unary.op == UnaryOp::Delete {
            let member = match unary.arg.unwrap_parens() {
                Expr::Ident(name) if self.is_strict() => {
                    return fail(name.span, "Delete of an unqualified identifier in strict mode.");
                }
                Expr::Member(member) => Some(member),
                Expr::OptChain(chain) => chain.base.as_member(),
                _ => None,
            };
            let is_private = member.is_some_and(|member| member.prop.is_private_name());
            forbid(is_private, unary.span, "Private fields can not be deleted")?;
        }
        Ok(&unary.arg)
    }

    fn update(&mut self, update: &'a UpdateExpr) -> Check {
        let message = if update.prefix {
            "Invalid left-hand side expression in prefix operation"
        } else {
            "Invalid left-hand side expression in postfix operation"
        };
        self.target(&update.arg, Calls::Tolerated, message)
    }

    pub(super) fn super_property(&mut self, property: &'a SuperPropExpr) -> Check {
        self.need(Needs::SUPER_PROPERTY);
        self.require(Rules::SUPER_PROPERTY, property.obj.span, SUPER)?;
        self.optional_expression(property.prop.as_computed().map(|key| &*key.expr))
    }

    fn await_operator(&mut self, operation: &'a AwaitExpr) -> Check<&'a Expr> {
        self.require(Rules::ASYNC, operation.span, messages::AWAIT)?;
        let in_parameters = self.rules.contains(Rules::PARAMETERS);
        forbid(in_parameters, operation.span, messages::AWAIT_IN_PARAMETER)?;
        Ok(&operation.arg)
    }

    fn yield_operator(&mut self, operation: &'a YieldExpr) -> Check {
        self.require(Rules::GENERATOR, operation.span, "yield is only valid in generators")?;
        let in_parameters = self.rules.contains(Rules::PARAMETERS);
        forbid(in_parameters, operation.span, messages::YIELD_IN_PARAMETER)?;
        self.optional_expression(operation.arg.as_deref())
    }

    fn meta_property(&mut self, property: &MetaPropExpr) -> Check {
        let spelling =
            &self.text[offset(property.span.lo) as usize..offset(property.span.hi) as usize];
        let last_word = spelling.rsplit(['.', '/', ' ', '\n']).next().unwrap_or_default();
        forbid(last_word.contains('\\'), property.span, messages::ESCAPED_KEYWORD)?;
        match property.kind {
            MetaPropKind::NewTarget => {
                self.need(Needs::NEW_TARGET);
                let message = "new.target expression is not allowed here";
                self.require(Rules::NEW_TARGET, property.span, message)
            }
            MetaPropKind::ImportMeta => {
                forbid(!self.is_module, property.span, messages::IMPORT_META)
            }
        }
    }
}

/// Where the function in `(function () {})()` or `function () {}.call(this)` ends.
fn end_of_called_function(callee: &Expr) -> Option<BytePos> {
    let callee = bare(callee);
    match callee.as_member().map_or(callee, |member| bare(&member.obj)) {
        Expr::Fn(expression) => Some(expression.function.span.hi),
        Expr::Arrow(arrow) => Some(arrow.span.hi),
        _ => None,
    }
}

#[inline]
fn refuse_bare_arrow(operand: &Expr) -> Check {
    match operand {
        Expr::Arrow(arrow) => fail(arrow.span, messages::ARROW_PARAMETERS),
        _ => Ok(()),
    }
}

/// An `in` operator outside all brackets, which the first part of a `for` head may not have.
pub fn bare_in_operator(expression: &Expr) -> Option<&BinExpr> {
    let mut pending = smallvec::SmallVec::<[&Expr; 8]>::from_slice(&[expression]);
    while let Some(expression) = pending.pop() {
        match expression {
            Expr::Bin(binary) if binary.op == BinaryOp::In => return Some(binary),
            Expr::Bin(binary) => pending.extend([&*binary.left, &*binary.right]),
            Expr::Cond(conditional) => pending.extend([&*conditional.test, &*conditional.alt]),
            Expr::Assign(assignment) => pending.push(&assignment.right),
            Expr::Seq(sequence) => pending.extend(sequence.exprs.iter().map(|item| &**item)),
            Expr::Yield(operation) => pending.extend(operation.arg.as_deref()),
            Expr::Arrow(arrow) => pending.extend(arrow.body.as_expr().map(|body| &**body)),
            _ => {}
        }
    }
    None
}
