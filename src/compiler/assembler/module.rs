//! Modules: their two functions, and the tables of what they import and export.

use super::literal::{Key, Naming};
use super::*;
use crate::bytecode::Import;
use crate::compiler::scope::shape::{Body, Target, imported_names};
use crate::compiler::scope::{BindingKind, Storage, hidden};
use indexmap::IndexMap;
use swc_common::Spanned;
use swc_ecma_ast::{Decl, DefaultDecl, ExportSpecifier, Ident, ImportSpecifier, ModuleDecl};
use swc_ecma_ast::{
    ModuleExportName, ModuleItem, NamedExport, ObjectLit, ObjectPatProp, Pat, Stmt, Str,
};

/// A specifier with its attributes.
type RequestKey = (Name, Vec<(Name, Name)>);

#[derive(Default)]
struct Links {
    requests: IndexMap<RequestKey, Location>,
    imports: HashMap<Atom, Import>,
    /// Each exported name with the variable that it stands for.
    local_exports: Vec<(Name, Atom)>,
    exports: Vec<Export>,
    star_exports: Vec<usize>,
}

impl Assembler<'_> {
    pub fn assemble_module(mut self, root: &Shape) -> Result<Module, SyntaxError> {
        let items = if let Body::Module(items) = root.body { items } else { &[] };
        let prologue = self.module_prologue(root, items);
        let body_builder = Builder::new(root, self.scopes.root, self.scopes);
        std::mem::replace(&mut self.current, body_builder).code.recycle();
        let body = self.function(root, &Wtf8Atom::default());
        let mut links = Links::default();
        for declaration in items.iter().filter_map(ModuleItem::as_module_decl) {
            self.link_declaration(declaration, &mut links);
        }
        self.resolve_exports(&mut links);
        let scopes = self.scopes;
        let names = scopes.declared(self.current.scope).map(|binding| &scopes[binding].name);
        let variables = names
            .map(|name| ModuleVariable {
                name: self.intern_atom(name),
                import: links.imports.remove(name),
            })
            .collect();
        let requests = links.requests.into_iter().map(|((specifier, attributes), location)| {
            ModuleRequest { specifier, attributes: attributes.into(), location }
        });
        self.unless_failed(Module {
            prologue,
            body,
            requests: requests.collect(),
            variables,
            exports: links.exports.into(),
            star_exports: links.star_exports.into(),
        })
    }

    fn module_prologue(&mut self, root: &Shape, items: &[ModuleItem]) -> Arc<Function> {
        self.current.flags.remove(FunctionFlags::ASYNC);
        self.at(root.span);
        for binding in self.scopes.declared(self.current.scope) {
            if matches!(self.scopes[binding].kind, BindingKind::Var | BindingKind::This) {
                self.emit(PushUndefined);
                self.initialize(binding);
            }
        }
        for item in items {
            match item {
                ModuleItem::Stmt(Stmt::Decl(Decl::Fn(function))) => self.hoist_function(function),
                ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(export)) => {
                    export.decl.as_fn_decl().inspect(|function| self.hoist_function(function));
                }
                ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(export)) => {
                    if let DefaultDecl::Fn(it) = &export.decl
                        && it.function.body.is_some()
                    {
                        let (name, variable) = default_names(it.ident.as_ref());
                        let shape = Shape::function(&it.function, FunctionKind::Ordinary);
                        self.closure(&shape, &name.into());
                        self.initialize_name(variable);
                    }
                }
                _ => {}
            }
        }
        self.emit_all([PushUndefined, Return]);
        self.finish(root, &Wtf8Atom::default())
    }

    pub(super) fn module_body(&mut self, items: &[ModuleItem]) {
        self.with_resources(items.iter().filter_map(ModuleItem::as_stmt), |this| {
            for item in items {
                match item {
                    ModuleItem::Stmt(statement) => this.statement(statement),
                    ModuleItem::ModuleDecl(declaration) => this.module_declaration(declaration),
                }
            }
        });
    }

    fn module_declaration(&mut self, declaration: &ModuleDecl) {
        self.at(declaration.span());
        if declaration.is_export_default_expr()
            || declaration.as_export_decl().is_some_and(|export| !export.decl.is_fn_decl())
        {
            self.stop_here();
        }
        match declaration {
            ModuleDecl::ExportDecl(export) => self.declaration(&export.decl),
            ModuleDecl::ExportDefaultExpr(export) => {
                self.named(&export.expr, Naming::Fixed("default".into()));
                self.initialize_name(hidden::DEFAULT);
            }
            ModuleDecl::ExportDefaultDecl(export) => {
                if let DefaultDecl::Class(it) = &export.decl {
                    let (name, variable) = default_names(it.ident.as_ref());
                    self.class(&it.class, Naming::after(&name));
                    self.initialize_name(variable);
                }
            }
            _ => {}
        }
    }

    fn request(&mut self, specifier: &Str, with: Option<&ObjectLit>, links: &mut Links) -> usize {
        let properties = with.iter().flat_map(|object| &object.props);
        let attributes = properties.filter_map(|property| {
            let property = property.as_prop()?.as_key_value()?;
            let key = match Key::of(&property.key) {
                Key::Name(name) => name,
                Key::Index(index) => index.to_string().into(),
                Key::Computed(_) => return None,
            };
            Some((self.intern(&key), self.intern(&property.value.as_lit()?.as_str()?.value)))
        });
        let mut attributes: Vec<_> = attributes.collect();
        attributes.sort_by(|(left, _), (right, _)| left.as_text().cmp(&right.as_text()));
        let entry = links.requests.entry((self.intern(&specifier.value), attributes));
        let index = entry.index();
        entry.or_insert(location(specifier.span));
        index
    }

    fn export_name(&mut self, name: &ModuleExportName) -> Name {
        match name {
            ModuleExportName::Ident(name) => self.intern_atom(&name.sym),
            ModuleExportName::Str(name) => self.intern(&name.value),
        }
    }

    fn link_declaration(&mut self, declaration: &ModuleDecl, links: &mut Links) {
        let default = self.intern(&"default".into());
        match declaration {
            ModuleDecl::Import(import) => {
                let request = self.request(&import.src, import.with.as_deref(), links);
                for (local, specifier) in imported_names(import) {
                    let name = match specifier {
                        ImportSpecifier::Namespace(_) => None,
                        ImportSpecifier::Default(_) => Some(default.clone()),
                        ImportSpecifier::Named(named) => Some(match &named.imported {
                            Some(name) => self.export_name(name),
                            None => self.intern_atom(&local.sym),
                        }),
                    };
                    let location = location(specifier.span());
                    links.imports.insert(local.sym.clone(), Import { request, name, location });
                }
            }
            ModuleDecl::ExportAll(export) => {
                let request = self.request(&export.src, export.with.as_deref(), links);
                links.star_exports.push(request);
            }
            ModuleDecl::ExportNamed(export) => self.link_names(export, links),
            ModuleDecl::ExportDecl(export) => {
                for name in declared_names(&export.decl) {
                    links.local_exports.push((self.intern_atom(name), name.clone()));
                }
            }
            ModuleDecl::ExportDefaultExpr(_) => {
                links.local_exports.push((default, hidden::DEFAULT.into()))
            }
            ModuleDecl::ExportDefaultDecl(export) => {
                let name = match &export.decl {
                    DefaultDecl::Class(it) => &it.ident,
                    DefaultDecl::Fn(it) if it.function.body.is_some() => &it.ident,
                    _ => return,
                };
                links.local_exports.push((default, default_names(name.as_ref()).1));
            }
            _ => {}
        }
    }

    fn link_names(&mut self, export: &NamedExport, links: &mut Links) {
        let request = export.src.as_ref().map(|it| self.request(it, export.with.as_deref(), links));
        for specifier in &export.specifiers {
            let (original, exported) = match specifier {
                ExportSpecifier::Namespace(it) => (None, &it.name),
                ExportSpecifier::Named(it) => {
                    (Some(&it.orig), it.exported.as_ref().unwrap_or(&it.orig))
                }
                ExportSpecifier::Default(_) => continue,
            };
            let exported = self.export_name(exported);
            if let Some(request) = request {
                let name = original.map(|name| self.export_name(name));
                let import = Import { request, name, location: location(specifier.span()) };
                links
                    .exports
                    .push(Export { name: exported, target: ExportTarget::Reexport(import) });
            } else if let Some(ModuleExportName::Ident(variable)) = original {
                links.local_exports.push((exported, variable.sym.clone()));
            }
        }
    }

    fn resolve_exports(&self, links: &mut Links) {
        for (name, variable) in links.local_exports.drain(..) {
            let binding = self.scopes[self.current.scope].get(&variable);
            let target =
                match (links.imports.get(&variable), binding.map(|it| self.scopes[it].storage)) {
                    (Some(import), _) => ExportTarget::Reexport(import.clone()),
                    (_, Some(Storage::Outer(CaptureSource::Module(index)))) => {
                        ExportTarget::Variable(index as usize)
                    }
                    _ => continue,
                };
            links.exports.push(Export { name, target });
        }
    }
}

/// What a default export's function or class is called, and which variable holds it.
fn default_names(own: Option<&Ident>) -> (Atom, Atom) {
    match own {
        Some(name) => (name.sym.clone(), name.sym.clone()),
        None => ("default".into(), hidden::DEFAULT.into()),
    }
}

fn declared_names(declaration: &Decl) -> Vec<&Atom> {
    let mut patterns: Vec<&Pat> = match declaration {
        Decl::Class(it) => return vec![&it.ident.sym],
        Decl::Fn(it) if it.function.body.is_some() => return vec![&it.ident.sym],
        Decl::Var(it) => it.decls.iter().rev().map(|it| &it.name).collect(),
        _ => Vec::new(),
    };
    let mut names = Vec::new();
    while let Some(pattern) = patterns.pop() {
        match Target::of_pattern(pattern) {
            Target::Variable(name) => names.push(&name.sym),
            Target::Array(array) => patterns.extend(array.elems.iter().flatten()),
            Target::Object(object) => object.props.iter().for_each(|property| match property {
                ObjectPatProp::KeyValue(property) => patterns.push(&property.value),
                ObjectPatProp::Assign(property) => names.push(&property.key.sym),
                ObjectPatProp::Rest(rest) => patterns.push(&rest.arg),
            }),
            _ => {}
        }
    }
    names
}
