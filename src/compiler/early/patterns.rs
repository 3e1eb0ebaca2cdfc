//! Names, and the patterns that declare or assign them.

use super::{Check, Checker, Rules, fail, forbid};
use crate::compiler::parse::assigned_call;
use crate::compiler::parse::messages;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

/// What a pattern does with the names in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Assignment,
    Variable,
    /// `let`, `const`, `using`, a class or an import.
    Lexical,
    CatchPattern,
    /// A function in a block.
    BlockFunction {
        is_repeatable: bool,
    },
    Parameter {
        is_repeatable: bool,
    },
}

/// Whether `f() = value` is tolerated until it runs, as sloppy code on the web expects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Calls {
    Tolerated,
    Refused,
}

impl<'a> Checker<'a> {
    /// Checks that a word is not reserved here.
    #[inline]
    pub(super) fn identifier(&self, name: &Ident) -> Check {
        match name.sym.as_str() {
            // These reach the tree when they are written with escapes, or as shorthand properties.
            "break" | "case" | "catch" | "class" | "const" | "continue" | "debugger"
            | "default" | "delete" | "do" | "else" | "export" | "extends" | "false" | "finally"
            | "for" | "function" | "if" | "import" | "in" | "instanceof" | "new" | "null"
            | "return" | "super" | "switch" | "this" | "throw" | "true" | "try" | "typeof"
            | "var" | "void" | "while" | "with" => {
                let is_escaped = (name.span.hi - name.span.lo).0 as usize != name.sym.len();
                forbid(is_escaped, name.span, messages::ESCAPED_KEYWORD)?;
                self.unexpected(name.span.lo)
            }
            "enum" => fail(name.span, messages::RESERVED_WORD),
            "await" => {
                let is_reserved =
                    self.is_module || self.rules.intersects(Rules::ASYNC | Rules::STATIC_BLOCK);
                forbid(is_reserved, name.span, messages::RESERVED_WORD)
            }
            "yield" if self.rules.contains(Rules::GENERATOR) && !self.is_strict() => {
                fail(name.span, "Unexpected identifier 'yield'")
            }
            "implements" | "interface" | "let" | "package" | "private" | "protected" | "public"
            | "static" | "yield" => {
                forbid(self.is_strict(), name.span, "Unexpected strict mode reserved word")
            }
            _ => Ok(()),
        }
    }

    /// Checks a name that is read.
    pub(super) fn reference(&mut self, name: &Ident) -> Check {
        self.scopes.note_use(&name.sym, false);
        forbid(
            self.rules.contains(Rules::NO_ARGUMENTS) && name.sym == "arguments",
            name.span,
            "'arguments' is not allowed in class field initializer or static initialization block",
        )?;
        self.identifier(name)
    }

    /// Checks a name that is declared or assigned.
    pub(super) fn writable_name(&self, name: &Ident) -> Check {
        let is_protected = self.is_strict() && matches!(name.sym.as_str(), "eval" | "arguments");
        forbid(is_protected, name.span, "Unexpected eval or arguments in strict mode")?;
        self.identifier(name)
    }

    fn assigned_name(&mut self, name: &Ident) -> Check {
        self.scopes.note_use(&name.sym, true);
        self.writable_name(name)
    }

    pub(super) fn bind(&mut self, name: &'a Ident, binding: Binding) -> Check {
        self.writable_name(name)?;
        let word = &name.sym;
        let is_free = match binding {
            Binding::Assignment => {
                self.scopes.note_use(word, true);
                true
            }
            Binding::Variable => self.scopes.declare_variable(word),
            Binding::Lexical if word == "let" => {
                return fail(name.span, "let is disallowed as a lexically bound name");
            }
            Binding::Lexical | Binding::CatchPattern => self.scopes.declare_lexical(word, false),
            Binding::BlockFunction { is_repeatable } => {
                self.scopes.declare_lexical(word, is_repeatable)
            }
            Binding::Parameter { is_repeatable } => {
                let is_wrong = !self.scopes.declare_parameter(word) && !is_repeatable;
                let message = "Duplicate parameter name not allowed in this context";
                return forbid(is_wrong, name.span, message);
            }
        };
        if is_free { Ok(()) } else { redeclared(name.span, word) }
    }

    pub(super) fn pattern(&mut self, pattern: &'a Pat, binding: Binding) -> Check {
        self.guard_stack(|| pattern.span())?;
        match pattern {
            Pat::Ident(name) => self.bind(name, binding),
            Pat::Array(array) => self.array_pattern(array, binding),
            Pat::Object(object) => self.object_pattern(object, binding),
            Pat::Rest(rest) => self.pattern(&rest.arg, binding),
            Pat::Assign(default) => {
                self.pattern(&default.left, binding)?;
                self.expression(&default.right)
            }
            Pat::Expr(target) if binding == Binding::Assignment => {
                self.target(target, Calls::Refused, messages::PATTERN_TARGET)
            }
            Pat::Expr(_) | Pat::Invalid(_) => fail(pattern.span(), messages::PATTERN_TARGET),
        }
    }

    fn array_pattern(&mut self, array: &'a ArrayPat, binding: Binding) -> Check {
        array.elems.iter().flatten().try_for_each(|element| self.pattern(element, binding))
    }

    fn object_pattern(&mut self, object: &'a ObjectPat, binding: Binding) -> Check {
        for property in &object.props {
            match property {
                ObjectPatProp::KeyValue(property) => {
                    self.property_name(&property.key)?;
                    self.pattern(&property.value, binding)?;
                }
                ObjectPatProp::Assign(shorthand) => {
                    self.bind(&shorthand.key, binding)?;
                    self.optional_expression(shorthand.value.as_deref())?;
                }
                ObjectPatProp::Rest(rest) => {
                    forbid(
                        !matches!(*rest.arg, Pat::Ident(_) | Pat::Expr(_)),
                        rest.span,
                        "`...` must be followed by an identifier or an assignable reference",
                    )?;
                    self.pattern(&rest.arg, binding)?;
                }
            }
        }
        Ok(())
    }

    /// Checks an expression that is assigned to, and fails with `message` if it cannot be.
    pub(super) fn target(&mut self, target: &'a Expr, calls: Calls, message: &str) -> Check {
        match target.unwrap_parens() {
            Expr::Ident(name) => self.assigned_name(name),
            Expr::Member(_) | Expr::SuperProp(_) => self.expression(target),
            Expr::Call(CallExpr { callee: Callee::Expr(_), .. })
                if calls == Calls::Tolerated && !self.is_strict() =>
            {
                self.expression(target)
            }
            _ => fail(target.span(), message),
        }
    }

    pub(super) fn assignment(&mut self, assignment: &'a AssignExpr) -> Check {
        let invalid = || fail(assignment.left.span(), messages::ASSIGNMENT_TARGET);
        let simple = match &assignment.left {
            AssignTarget::Simple(simple) => simple,
            AssignTarget::Pat(_) if assignment.op != AssignOp::Assign => return invalid(),
            AssignTarget::Pat(AssignTargetPat::Invalid(_)) => return invalid(),
            AssignTarget::Pat(AssignTargetPat::Array(array)) => {
                return self.array_pattern(array, Binding::Assignment);
            }
            AssignTarget::Pat(AssignTargetPat::Object(object)) => {
                return self.object_pattern(object, Binding::Assignment);
            }
        };
        let calls =
            if assignment.op.may_short_circuit() { Calls::Refused } else { Calls::Tolerated };
        match simple {
            SimpleAssignTarget::Ident(name) => self.assigned_name(name),
            SimpleAssignTarget::Member(member) => match assigned_call(member) {
                Some(call) => self.target(call, calls, messages::ASSIGNMENT_TARGET),
                None => {
                    let object = self.member(member)?;
                    self.operand(object)
                }
            },
            SimpleAssignTarget::SuperProp(property) => self.super_property(property),
            SimpleAssignTarget::Paren(ParenExpr { expr, .. }) => {
                self.target(expr, calls, messages::ASSIGNMENT_TARGET)
            }
            _ => invalid(),
        }
    }
}

#[cold]
pub fn redeclared(span: Span, name: &str) -> Check {
    fail(span, format!("Identifier '{name}' has already been declared"))
}

/// Adds the names that a valid pattern declares to `names`.
pub fn collect_names<'a>(pattern: &'a Pat, names: &mut Vec<&'a Ident>) {
    let mut pending = vec![pattern];
    while let Some(pattern) = pending.pop() {
        match pattern {
            Pat::Ident(name) => names.push(name),
            Pat::Array(array) => pending.extend(array.elems.iter().flatten()),
            Pat::Rest(RestPat { arg: inner, .. }) | Pat::Assign(AssignPat { left: inner, .. }) => {
                pending.push(inner);
            }
            Pat::Object(object) => {
                for property in &object.props {
                    match property {
                        ObjectPatProp::KeyValue(property) => pending.push(&property.value),
                        ObjectPatProp::Assign(shorthand) => names.push(&shorthand.key),
                        ObjectPatProp::Rest(rest) => pending.push(&rest.arg),
                    }
                }
            }
            Pat::Expr(_) | Pat::Invalid(_) => {}
        }
    }
}
