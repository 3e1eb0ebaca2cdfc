//! The declarations that need code: enums, namespaces and `import name = …`.
//!
//! Each block of an enum or a namespace becomes a function that fills an object:
//! `var Shape; (($Shape$1) => { … })(Shape ||= {});`

use super::Translator;
use super::expressions::Binding;
use super::names::Reach;
use super::statements::is_type_item;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;

/// Adds a member to an enum. Only a number also leads back to its name.
const ADD_MEMBER: &str =
    "(all, key, value) => { all[key] = value; if (typeof value !== 'string') all[value] = key; }";

/// How the statement that holds a declaration begins.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    pub start: BytePos,
    pub is_exported: bool,
}

/// The text around one block of an enum or a namespace.
struct Wrapper {
    /// Declares the variable, if this is its first block, and ends in a semicolon.
    declaration: String,
    parameter: String,
    /// Gives the object, which it makes if need be.
    argument: String,
}

/// Whether a namespace has anything in it but types.
pub(super) fn holds_values(mut body: &TsNamespaceBody) -> bool {
    loop {
        match body {
            TsNamespaceBody::TsNamespaceDecl(inner) => body = &inner.body,
            TsNamespaceBody::TsModuleBlock(block) => {
                let is_empty = |item: &ModuleItem| item.as_stmt().is_some_and(Stmt::is_empty);
                return !block.body.iter().all(|item| is_empty(item) || is_type_item(item));
            }
        }
    }
}

impl Translator<'_> {
    /// Declares an enum or a namespace and enters its scope.
    fn open(&mut self, name: &Ident, is_exported: bool) -> Wrapper {
        let name = &name.sym;
        let owner = self.names.container().filter(|_| is_exported).map(|it| it.parameter.clone());
        let declaration = match (self.names.declare(name, Reach::Block), self.names.is_top_level())
        {
            (false, _) => ";".into(),
            (true, true) if is_exported => format!("export var {name};"),
            (true, true) => format!("var {name};"),
            (true, false) => format!("let {name};"),
        };
        let argument = match owner {
            Some(owner) => {
                self.names.add_member(name);
                format!("{name} = {owner}.{name} ||= {{}}")
            }
            None => format!("{name} ||= {{}}"),
        };
        Wrapper { declaration, parameter: self.names.enter_container(name, is_exported), argument }
    }

    pub(super) fn enumeration(&mut self, enumeration: &TsEnumDecl, heading: Heading) {
        let Wrapper { declaration, parameter, argument } =
            self.open(&enumeration.id, heading.is_exported);
        let mut pending = format!("{declaration} (({parameter}, {parameter}$add) => {{ ");
        let (mut position, mut next_value) = (heading.start, "0".to_owned());
        for member in &enumeration.members {
            let key = match &member.id {
                TsEnumMemberId::Ident(name) => {
                    self.names.add_member(&name.sym);
                    format!("'{}'", name.sym)
                }
                TsEnumMemberId::Str(text) => {
                    self.names.add_member(&text.value.to_atom_lossy());
                    self.edits.read(text.span).to_owned()
                }
            };
            self.edits.replace(Span::new(position, member.span.lo), pending);
            let call = format!("{parameter}$add({parameter}, {key}, ");
            match &member.init {
                Some(value) => {
                    self.edits.replace(member.span.with_hi(value.span().lo), call);
                    self.expression(value);
                }
                None => self.edits.replace(member.span, call + &next_value),
            }
            (pending, position) = (");".to_owned(), member.span.hi);
            next_value = format!("{parameter}[{key}] + 1");
        }
        let ending = format!("{pending} }})({argument}, {ADD_MEMBER});");
        self.edits.replace(enumeration.span.with_lo(position), ending);
        self.names.leave();
    }

    /// `namespace A.B { … }` is short for `namespace A { export namespace B { … } }`.
    pub(super) fn namespace(&mut self, namespace: &TsModuleDecl, heading: Heading) {
        let (TsModuleName::Ident(name), Some(body)) = (&namespace.id, &namespace.body) else {
            return;
        };
        let (mut wrappers, mut body) = (vec![self.open(name, heading.is_exported)], body);
        let block = loop {
            match body {
                TsNamespaceBody::TsModuleBlock(block) => break block,
                TsNamespaceBody::TsNamespaceDecl(inner) => {
                    wrappers.push(self.open(&inner.id, true));
                    body = &inner.body;
                }
            }
        };
        let open = |it: &Wrapper| format!("{} (({}) => {{ ", it.declaration, it.parameter);
        let close = |it: &Wrapper| format!("}})({});", it.argument);
        let inside = Span::new(block.span.lo + BytePos(1), block.span.hi - BytePos(1));
        let opening: String = wrappers.iter().map(open).collect();
        self.edits.replace(Span::new(heading.start, inside.lo), opening);
        if self.has_room(|| block.span) {
            self.items(&block.body);
        }
        let ending: String = wrappers.iter().rev().map(close).collect();
        self.edits.replace(block.span.with_lo(inside.hi), ending);
        wrappers.iter().for_each(|_| self.names.leave());
    }

    /// In a namespace, `export let a = 1` only assigns to its object, where others may change it.
    pub(super) fn member_variables(&mut self, variables: &VarDecl, heading: Heading) {
        let Some((first, last)) = variables.decls.first().zip(variables.decls.last()) else {
            return;
        };
        self.edits.replace(Span::new(heading.start, first.span.lo), ";(");
        self.declarators(&variables.decls, Binding::Exported);
        self.edits.insert(last.span.hi, ");");
    }

    /// Makes a member of what an `export` statement in a namespace declares.
    pub(super) fn publish(&mut self, name: &Ident, statement: Span) {
        let Some(container) = self.names.container() else { return };
        let assignment = format!("; {0}.{1} = {1};", container.parameter, name.sym);
        self.edits.replace(self.edits.next_word(statement.lo), ";");
        self.edits.insert(statement.hi, assignment);
        self.names.add_member(&name.sym);
    }

    /// `import name = require("…")`, or `import name = Some.member`.
    pub(super) fn import_equals(&mut self, import: &TsImportEqualsDecl) {
        let first_word = self.edits.next_word(import.span.lo);
        let keyword =
            if import.is_export { self.edits.next_word(first_word.hi) } else { first_word };
        self.edits.replace(keyword, "const");
        self.names.declare(&import.id.sym, Reach::Block);
        if let TsModuleRef::TsEntityName(path) = &import.module_ref {
            let prefixes =
                std::iter::successors(Some(path), |it| Some(&it.as_ts_qualified_name()?.left));
            if let Some(TsEntityName::Ident(root)) = prefixes.last() {
                self.names.note_use(root, false);
            }
            // The path may name only a type, of which nothing is left.
            self.edits.insert(path.span().lo, "(() => { try { return ");
            self.edits.insert(path.span().hi, "; } catch {} })();");
        }
        if import.is_export {
            self.publish(&import.id, import.span);
        }
    }
}
