//! Imports and exports.

use super::functions::Form;
use super::patterns::{Binding, collect_names};
use super::scopes::ScopeKind;
use super::statements::Place;
use super::{Check, Checker, fail, forbid};
use crate::compiler::parse::scan;
use foldhash::HashSet;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

#[derive(Default)]
struct Exports<'a> {
    names: HashSet<&'a str>,
    /// The variables in `export { … }`, which may be declared further on.
    locals: Vec<&'a Ident>,
}

impl<'a> Exports<'a> {
    fn add(&mut self, name: &'a str, span: Span) -> Check {
        if self.names.insert(name) {
            Ok(())
        } else {
            fail(span, format!("Duplicate export of '{name}'"))
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn module(&mut self, module: &'a Module) -> Check {
        self.scoped(ScopeKind::Module, |this| {
            let mut exports = Exports::default();
            for item in &module.body {
                match item {
                    ModuleItem::Stmt(statement) => this.statement(statement, Place::Block)?,
                    ModuleItem::ModuleDecl(item) => this.module_declaration(item, &mut exports)?,
                }
            }
            match exports.locals.iter().find(|local| !this.scopes.is_declared(&local.sym)) {
                Some(name) => {
                    fail(name.span, format!("Export '{}' is not defined in module", name.sym))
                }
                None => Ok(()),
            }
        })
    }

    fn module_declaration(&mut self, item: &'a ModuleDecl, exports: &mut Exports<'a>) -> Check {
        match item {
            ModuleDecl::Import(import) => self.import(import),
            ModuleDecl::ExportNamed(export) => self.export_list(export, exports),
            ModuleDecl::ExportAll(export) => self.request(&export.src, export.with.as_deref()),
            ModuleDecl::ExportDecl(export) => self.export_declaration(&export.decl, exports),
            ModuleDecl::ExportDefaultDecl(export) => self.export_default(export, exports),
            ModuleDecl::ExportDefaultExpr(export) => {
                self.expression(&export.expr)?;
                exports.add("default", export.span)
            }
            _ => self.unexpected(item.span().lo),
        }
    }

    /// `import defer` and `import source` are not yet standard.
    pub(super) fn import_phase(&self, phase: ImportPhase, span: Span) -> Check {
        match phase {
            ImportPhase::Evaluation => Ok(()),
            ImportPhase::Source => fail(span, "Unexpected identifier 'source'"),
            ImportPhase::Defer => fail(span, "Unexpected identifier 'defer'"),
        }
    }

    fn import(&mut self, import: &'a ImportDecl) -> Check {
        self.import_phase(import.phase, import.span)?;
        for specifier in &import.specifiers {
            if let ImportSpecifier::Named(ImportNamedSpecifier { imported: Some(name), .. }) =
                specifier
            {
                self.export_name(name)?;
            }
            self.bind(specifier.local(), Binding::Lexical)?;
        }
        self.request(&import.src, import.with.as_deref())
    }

    fn request(&mut self, specifier: &Str, attributes: Option<&'a ObjectLit>) -> Check {
        self.string(specifier)?;
        let Some(attributes) = attributes else { return Ok(()) };
        // swc also takes the withdrawn `assert`, and any token for the opening brace.
        if !scan::skip_trivia(scan::from(self.text, specifier.span.hi)).starts_with("with") {
            return self.unexpected(specifier.span.hi);
        }
        if !scan::from(self.text, attributes.span.lo).starts_with('{') {
            return self.unexpected(attributes.span.lo);
        }
        let mut keys = HashSet::default();
        for attribute in &attributes.props {
            let pair = attribute.as_prop().and_then(|property| property.as_key_value());
            let Some(KeyValueProp { key, value }) = pair else {
                return self.unexpected(attribute.span().lo);
            };
            let name = match key {
                PropName::Ident(name) => name.sym.as_bytes(),
                PropName::Str(name) => name.value.as_bytes(),
                _ => return self.unexpected(key.span().lo),
            };
            if !keys.insert(name) {
                let name = String::from_utf8_lossy(name);
                return fail(
                    key.span(),
                    format!("Import attributes have a duplicate key '{name}'"),
                );
            }
            self.property_name(key)?;
            match &**value {
                Expr::Lit(Lit::Str(value)) => self.string(value)?,
                value => return self.unexpected(value.span().lo),
            }
        }
        Ok(())
    }

    fn export_list(&mut self, export: &'a NamedExport, exports: &mut Exports<'a>) -> Check {
        self.terminated(export.span)?;
        for specifier in &export.specifiers {
            let name = match specifier {
                ExportSpecifier::Named(named) => {
                    self.export_name(&named.orig)?;
                    if export.src.is_none() {
                        let message = "Invalid module export name without 'from' clause";
                        forbid(
                            matches!(named.orig, ModuleExportName::Str(_)),
                            named.span,
                            message,
                        )?;
                        if let ModuleExportName::Ident(local) = &named.orig {
                            exports.locals.push(local);
                        }
                    }
                    named.exported.as_ref().unwrap_or(&named.orig)
                }
                ExportSpecifier::Namespace(namespace) if export.specifiers.len() == 1 => {
                    &namespace.name
                }
                _ => return self.unexpected(specifier.span().lo),
            };
            exports.add(self.export_name(name)?, name.span())?;
        }
        export.src.as_ref().map_or(Ok(()), |source| self.request(source, export.with.as_deref()))
    }

    fn export_name(&self, name: &'a ModuleExportName) -> Check<&'a str> {
        match name {
            ModuleExportName::Ident(name) => Ok(&name.sym),
            ModuleExportName::Str(name) => {
                self.string(name)?;
                let message = "Invalid module export name: contains unpaired surrogate";
                name.value.as_str().map_or_else(|| fail(name.span, message), Ok)
            }
        }
    }

    fn export_declaration(&mut self, declaration: &'a Decl, exports: &mut Exports<'a>) -> Check {
        self.declaration(declaration, Place::Block)?;
        let mut names = Vec::new();
        match declaration {
            Decl::Class(ClassDecl { ident, .. }) | Decl::Fn(FnDecl { ident, .. }) => {
                names.push(ident)
            }
            Decl::Var(variables) => {
                for declarator in &variables.decls {
                    collect_names(&declarator.name, &mut names);
                }
            }
            Decl::Using(using) => return self.unexpected(using.span.lo),
            _ => {}
        }
        names.into_iter().try_for_each(|name| exports.add(&name.sym, name.span))
    }

    fn export_default(
        &mut self,
        export: &'a ExportDefaultDecl,
        exports: &mut Exports<'a>,
    ) -> Check {
        match &export.decl {
            DefaultDecl::Class(ClassExpr { ident, class }) => {
                self.class(ident.as_ref(), class)?;
                ident.as_ref().map_or(Ok(()), |name| self.bind(name, Binding::Lexical))?;
            }
            DefaultDecl::Fn(FnExpr { ident, function }) if function.body.is_some() => match ident {
                Some(name) => self.function_declaration(name, function)?,
                None => self.function(function, Form::Ordinary)?,
            },
            DefaultDecl::Fn(_) | DefaultDecl::TsInterfaceDecl(_) => return Ok(()),
        }
        exports.add("default", export.span)
    }
}
