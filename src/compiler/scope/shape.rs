//! Views of swc's tree that the scope pass and the assembler share, so that they agree on it.

use super::address;
use crate::bytecode::{FunctionFlags, FunctionKind};
use crate::compiler::parse::assigned_call;
use smallvec::SmallVec;
use swc_common::{BytePos, Span};
use swc_ecma_ast::*;

/// Anything that is assembled as a function, however it was written.
pub struct Shape<'a> {
    /// Tells this function from all others of the tree.
    pub node: usize,
    pub kind: FunctionKind,
    /// Only `ASYNC` and `GENERATOR`.
    pub flags: FunctionFlags,
    /// The name by which a function expression knows itself.
    pub own_name: Option<&'a Ident>,
    pub parameters: SmallVec<[&'a Pat; 6]>,
    pub body: Body<'a>,
    /// For a constructor, its class.
    pub class: Option<&'a Class>,
    pub span: Span,
    /// Where its body ends, if it is of a kind that can be deferred.
    pub closing_brace: Option<BytePos>,
}

#[derive(Clone, Copy)]
pub enum Body<'a> {
    Statements(&'a [Stmt]),
    Module(&'a [ModuleItem]),
    Expression(&'a Expr),
    /// The fields of a class's instances, or its static fields and blocks.
    Fields {
        class: &'a Class,
        is_static: bool,
    },
    DefaultConstructor,
}

impl<'a> Shape<'a> {
    fn new(node: usize, kind: FunctionKind, body: Body<'a>, span: Span) -> Self {
        let (flags, parameters) = (FunctionFlags::empty(), SmallVec::new());
        Self {
            node,
            kind,
            flags,
            own_name: None,
            parameters,
            body,
            class: None,
            span,
            closing_brace: None,
        }
    }

    pub fn program(program: &'a Program, kind: FunctionKind, span: Span) -> Self {
        let body = match program {
            Program::Script(script) => Body::Statements(&script.body),
            Program::Module(module) => Body::Module(&module.body),
        };
        Self::new(address(program), kind, body, span)
    }

    pub fn function(function: &'a Function, kind: FunctionKind) -> Self {
        let body = Body::Statements(function.body.as_ref().map_or(&[], |body| &body.stmts));
        let mut shape = Self::new(address(function), kind, body, function.span);
        shape.parameters.extend(function.params.iter().map(|parameter| &parameter.pat));
        shape.closing_brace = function.body.as_ref().map(|body| body.span.hi);
        shape.flags.set(FunctionFlags::ASYNC, function.is_async);
        shape.flags.set(FunctionFlags::GENERATOR, function.is_generator);
        shape
    }

    pub fn expression(expression: &'a FnExpr) -> Self {
        let own_name = expression.ident.as_ref();
        Self { own_name, ..Self::function(&expression.function, FunctionKind::Ordinary) }
    }

    pub fn arrow(arrow: &'a ArrowExpr) -> Self {
        let body = match &*arrow.body {
            ArrowFunctionBody::FunctionBody(body) => Body::Statements(&body.stmts),
            ArrowFunctionBody::Expr(expression) => Body::Expression(expression),
        };
        let mut shape = Self::new(address(arrow), FunctionKind::Arrow, body, arrow.span);
        shape.parameters.extend(&arrow.params);
        if let ArrowFunctionBody::FunctionBody(body) = &*arrow.body {
            shape.closing_brace = Some(body.span.hi);
        }
        shape.flags.set(FunctionFlags::ASYNC, arrow.is_async);
        shape
    }

    pub fn constructor(class: &'a Class) -> Self {
        let kind = match class.super_class {
            Some(_) => FunctionKind::DerivedConstructor,
            None => FunctionKind::BaseConstructor,
        };
        let mut shape = Self::new(address(class), kind, Body::DefaultConstructor, class.span);
        shape.class = Some(class);
        for member in &class.body {
            if let ClassMember::Constructor(Constructor { params, body: Some(body), .. }) = member {
                shape.body = Body::Statements(&body.stmts);
                shape.parameters.extend(params.iter().filter_map(|it| Some(&it.as_param()?.pat)));
            }
        }
        shape
    }

    pub fn fields(class: &'a Class, is_static: bool) -> Self {
        // No node starts at these addresses, which lie inside the class's first word.
        let node = address(class) + 1 + usize::from(is_static);
        Self::new(node, FunctionKind::Method, Body::Fields { class, is_static }, class.span)
    }

    pub fn has_use_strict(&self) -> bool {
        let Body::Statements(statements) = self.body else { return false };
        let mut directives =
            statements.iter().map_while(|statement| statement.as_expr()?.expr.as_lit()?.as_str());
        // With an escape in it, the literal is longer and is no directive.
        let length = "'use strict'".len() as u32;
        directives.any(|it| it.value == "use strict" && it.span.hi.0 - it.span.lo.0 == length)
    }
}

#[derive(Clone, Copy)]
pub enum MemberKey<'a> {
    Public(&'a PropName),
    Private(&'a PrivateName),
}

#[derive(Clone, Copy)]
pub enum MemberValue<'a> {
    Method(MemberKey<'a>, MethodKind, &'a Function),
    Field(MemberKey<'a>, Option<&'a Expr>),
    Block(&'a StaticBlock),
}

/// A member of a class that exists at run time, other than the constructor.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub index: usize,
    pub is_static: bool,
    pub value: MemberValue<'a>,
    pub span: Span,
}

pub fn members(class: &Class) -> impl Iterator<Item = Member<'_>> {
    use {MemberKey::*, MemberValue::*};
    class.body.iter().enumerate().filter_map(|(index, member)| {
        let (is_static, value, span) = match member {
            ClassMember::Method(it) if it.function.body.is_some() => {
                (it.is_static, Method(Public(&it.key), it.kind, &it.function), it.span)
            }
            ClassMember::PrivateMethod(it) if it.function.body.is_some() => {
                (it.is_static, Method(Private(&it.key), it.kind, &it.function), it.span)
            }
            ClassMember::ClassProp(it) => {
                (it.is_static, Field(Public(&it.key), it.value.as_deref()), it.span)
            }
            ClassMember::PrivateProp(it) => {
                (it.is_static, Field(Private(&it.key), it.value.as_deref()), it.span)
            }
            ClassMember::StaticBlock(it) => (true, Block(it), it.span),
            _ => return None,
        };
        Some(Member { index, is_static, value, span })
    })
}

pub fn has_private_methods(class: &Class, is_static: bool) -> bool {
    members(class).any(|member| {
        member.is_static == is_static
            && matches!(member.value, MemberValue::Method(MemberKey::Private(_), ..))
    })
}

/// Whether instances, or the class itself, have fields, blocks or a brand to set up.
pub fn has_fields(class: &Class, is_static: bool) -> bool {
    members(class).any(|member| {
        member.is_static == is_static
            && !matches!(member.value, MemberValue::Method(MemberKey::Public(_), ..))
    })
}

/// Whether the constructor can define the fields itself, since they cannot see its variables.
pub fn has_inline_fields(class: &Class) -> bool {
    let is_closed = |value: &Expr| match value {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => unary.arg.is_lit(),
        Expr::Array(array) => array.elems.is_empty(),
        Expr::Object(object) => object.props.is_empty(),
        _ => false,
    };
    class.super_class.is_none()
        && members(class).all(|member| match member.value {
            MemberValue::Field(_, Some(value)) if !member.is_static => is_closed(value),
            _ => true,
        })
}

/// The expression without its parentheses.
#[inline]
pub fn bare(mut expression: &Expr) -> &Expr {
    while let Expr::Paren(inner) = expression {
        expression = &inner.expr;
    }
    expression
}

/// Something that can be assigned to, which swc spells in three ways.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Variable(&'a Ident),
    Member(&'a MemberExpr),
    Super(&'a SuperPropExpr),
    Array(&'a ArrayPat),
    Object(&'a ObjectPat),
    /// A call, which sloppy code may write as a target, and which throws once it has run.
    Other(&'a Expr),
    Invalid,
}

impl<'a> Target<'a> {
    pub fn of_expression(expression: &'a Expr) -> Self {
        match bare(expression) {
            Expr::Ident(name) => Self::Variable(name),
            Expr::Member(member) => Self::Member(member),
            Expr::SuperProp(property) => Self::Super(property),
            other => Self::Other(other),
        }
    }

    pub fn of_assignment(target: &'a AssignTarget) -> Self {
        use SimpleAssignTarget::*;
        match target {
            AssignTarget::Simple(Ident(name)) => Self::Variable(name),
            AssignTarget::Simple(Member(member)) => {
                assigned_call(member).map_or(Self::Member(member), Self::of_expression)
            }
            AssignTarget::Simple(SuperProp(property)) => Self::Super(property),
            AssignTarget::Simple(Paren(inner)) => Self::of_expression(&inner.expr),
            AssignTarget::Pat(AssignTargetPat::Array(array)) => Self::Array(array),
            AssignTarget::Pat(AssignTargetPat::Object(object)) => Self::Object(object),
            _ => Self::Invalid,
        }
    }

    /// Looks through a default and through `...`.
    pub fn of_pattern(pattern: &'a Pat) -> Self {
        match pattern {
            Pat::Ident(name) => Self::Variable(name),
            Pat::Array(array) => Self::Array(array),
            Pat::Object(object) => Self::Object(object),
            Pat::Expr(expression) => Self::of_expression(expression),
            Pat::Assign(AssignPat { left: inner, .. }) | Pat::Rest(RestPat { arg: inner, .. }) => {
                Self::of_pattern(inner)
            }
            Pat::Invalid(_) => Self::Invalid,
        }
    }
}

/// The declaration that a statement is, under any labels.
pub fn declaration_of(mut statement: &Stmt) -> Option<&Decl> {
    while let Stmt::Labeled(labeled) = statement {
        statement = &labeled.body;
    }
    statement.as_decl()
}

/// The method, getter or setter that a member of an object literal is.
pub fn literal_method(property: &Prop) -> Option<(&PropName, MethodKind, &Function)> {
    match property {
        Prop::Method(it) => Some((&it.key, MethodKind::Method, &it.function)),
        Prop::Getter(it) => Some((&it.key, MethodKind::Getter, &it.function)),
        Prop::Setter(it) => Some((&it.key, MethodKind::Setter, &it.function)),
        _ => None,
    }
}

pub fn is_named(expression: &Expr, name: &str) -> bool {
    matches!(bare(expression), Expr::Ident(identifier) if identifier.sym == name)
}

/// Whether this is `arguments.length` or `arguments[key]`.
pub fn peeks_at_arguments(member: &MemberExpr) -> bool {
    is_named(&member.obj, "arguments")
        && (member.prop.is_computed() || member.prop.is_ident_with("length"))
}

/// The local name of each binding that an import makes, with its specifier.
pub fn imported_names(import: &ImportDecl) -> impl Iterator<Item = (&Ident, &ImportSpecifier)> {
    import.specifiers.iter().map(|specifier| (specifier.local(), specifier))
}
