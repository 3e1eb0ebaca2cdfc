//! Which TypeScript syntax is simply erased, and the errors for syntax that would need new code.

use super::{Check, fail};
use swc_common::Span;
use swc_ecma_ast::*;

pub fn unsupported(span: Span, what: &str) -> Check {
    fail(span, format!("TypeScript {what} is not supported in strip-only mode"))
}

pub fn angle_brackets(span: Span) -> Check {
    let message = "The angle-bracket syntax for type assertions, `<T>expr`, is not supported in \
                   type strip mode. Instead, use the 'as' syntax: `expr as T`.";
    fail(span, message)
}

/// Whether a declaration is only for the type checker. Namespaces need a look inside.
pub fn is_erased(declaration: &Decl) -> bool {
    match declaration {
        Decl::Var(variables) => variables.declare,
        Decl::Fn(function) => function.declare || function.function.body.is_none(),
        Decl::Class(class) => class.declare,
        Decl::Using(_) => false,
        Decl::TsEnum(enumeration) => enumeration.declare,
        Decl::TsModule(namespace) => namespace.declare,
        Decl::TsInterface(_) | Decl::TsTypeAlias(_) => true,
    }
}

/// Accepts a namespace that holds only types.
pub fn namespace(outermost: &TsModuleDecl) -> Check {
    if !outermost.namespace && !outermost.global {
        return fail(outermost.span, "`module` keyword is not supported. Use `namespace` instead.");
    }
    let mut pending: Vec<&TsNamespaceBody> = outermost.body.iter().collect();
    while let Some(body) = pending.pop() {
        let items = match body {
            TsNamespaceBody::TsModuleBlock(block) => &block.body,
            TsNamespaceBody::TsNamespaceDecl(inner) => {
                pending.push(&inner.body);
                continue;
            }
        };
        for item in items {
            match item {
                ModuleItem::Stmt(Stmt::Decl(decl))
                | ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(ExportDecl { decl, .. }))
                    if is_erased(decl) || decl.is_ts_module() =>
                {
                    let inner = decl.as_ts_module().filter(|inner| !inner.declare);
                    pending.extend(inner.and_then(|inner| inner.body.as_ref()));
                }
                ModuleItem::Stmt(Stmt::Empty(_)) => {}
                _ => return unsupported(outermost.span, "namespace declaration"),
            }
        }
    }
    Ok(())
}

/// An expression without the parentheses and type assertions around it.
pub fn without_wrappers(mut expression: &Expr) -> &Expr {
    while let Expr::Paren(ParenExpr { expr, .. })
    | Expr::TsAs(TsAsExpr { expr, .. })
    | Expr::TsSatisfies(TsSatisfiesExpr { expr, .. })
    | Expr::TsNonNull(TsNonNullExpr { expr, .. }) = expression
    {
        expression = expr;
    }
    expression
}
