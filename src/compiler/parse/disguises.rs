//! Recognising the syntax that swc has no node for, and that its tree therefore has in another form.

use super::scan;
use crate::bytecode::Protocol;
use swc_common::Spanned;
use swc_ecma_ast::{Expr, ForStmt, Ident, MemberExpr, VarDecl};

/// Whether the declaration in `for (declaration; …; …)` is `using` or `await using`. swc's tree has
/// no place for those there, so they appear in it as `const`.
pub fn loop_disposal(text: &str, declaration: &VarDecl) -> Option<Protocol> {
    match scan::from(text, declaration.span.lo).as_bytes().first() {
        Some(b'u') => Some(Protocol::Sync),
        Some(b'a') => Some(Protocol::Async),
        _ => None,
    }
}

/// The name in `for (var name = value in object)`. swc cannot read that, so it appears in the tree
/// as a plain `for` whose test is the object.
///
/// <https://tc39.es/ecma262/#sec-initializers-in-forin-statement-heads>
pub fn initialized_key<'t>(text: &str, head: &'t ForStmt) -> Option<&'t Ident> {
    let declarator = head.init.as_ref()?.as_var_decl()?.decls.first()?;
    let is_followed_by_in =
        scan::skip_trivia(scan::from(text, declarator.span.hi)).starts_with("in");
    declarator.name.as_ident().filter(|_| is_followed_by_in).map(|name| &name.id)
}

/// The call in `call() = value`. swc's tree has no place for one there, so it appears in it with a
/// property whose name is empty.
///
/// <https://tc39.es/ecma262/#sec-runtime-errors-for-function-call-assignment-targets>
pub fn assigned_call(target: &MemberExpr) -> Option<&Expr> {
    let name = target.prop.span();
    (name.lo == name.hi).then_some(&target.obj)
}
