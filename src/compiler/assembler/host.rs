//! How the host's own JavaScript reaches builtins that a script may have replaced.

use super::*;
use crate::bytecode::{HOST_GLOBALS, HOST_METHOD_HOLDER};
use swc_ecma_ast::MemberExpr;

impl Assembler<'_> {
    /// [] -> [value]
    pub(super) fn load_original_global(&mut self, name: &Atom) {
        let (globals, name) = (self.string(HOST_GLOBALS), self.name(name));
        self.emit_all([LoadGlobal { name: globals }, GetProperty { name }]);
    }

    /// The host's methods never have a builtin for `this`.
    pub(super) fn wants_original_method(&self, member: &MemberExpr) -> bool {
        let is_builtin_method = self.source.is_builtin_method;
        member.prop.as_ident().is_some_and(|name| is_builtin_method(&name.sym))
            && !member.obj.is_this()
    }

    /// [object] -> [function object]
    pub(super) fn original_method(&mut self, name: ConstantIndex) {
        let find = self.string(HOST_METHOD_HOLDER);
        self.emit_all([LoadGlobal { name: find }, PushUndefined]); // [object find undefined]
        self.emit_all([Pick { depth: count(2) }, Push { constant: name }]); // [… object name]
        self.emit(Call { arguments: count(2) }); // [object holder]
        self.emit_all([GetProperty { name }, Swap]); // [function object]
    }
}
