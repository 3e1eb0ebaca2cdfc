//! Statements, declarations, imports and exports.

use super::Translator;
use super::expressions::Binding;
use super::generated::{Heading, holds_values};
use super::names::Reach;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

/// Whether a declaration is only for the type checker.
fn is_type(declaration: &Decl) -> bool {
    match declaration {
        Decl::Var(variables) => variables.declare,
        Decl::Fn(function) => function.declare || function.function.body.is_none(),
        Decl::Class(class) => class.declare,
        Decl::Using(_) => false,
        Decl::TsEnum(enumeration) => enumeration.declare,
        Decl::TsModule(namespace) => {
            namespace.declare || !namespace.body.as_ref().is_some_and(holds_values)
        }
        Decl::TsInterface(_) | Decl::TsTypeAlias(_) => true,
    }
}

pub(super) fn is_type_item(item: &ModuleItem) -> bool {
    let declaration = match item {
        ModuleItem::Stmt(statement) => return statement.as_decl().is_some_and(is_type),
        ModuleItem::ModuleDecl(declaration) => declaration,
    };
    match declaration {
        ModuleDecl::Import(import) => import.type_only,
        ModuleDecl::ExportDecl(export) => is_type(&export.decl),
        ModuleDecl::ExportNamed(export) => export.type_only,
        ModuleDecl::ExportAll(export) => export.type_only,
        ModuleDecl::ExportDefaultDecl(export) => match &export.decl {
            DefaultDecl::Class(_) => false,
            DefaultDecl::Fn(function) => function.function.body.is_none(),
            DefaultDecl::TsInterfaceDecl(_) => true,
        },
        ModuleDecl::TsImportEquals(import) => import.is_type_only,
        ModuleDecl::TsNamespaceExport(_) => true,
        ModuleDecl::ExportDefaultExpr(_) | ModuleDecl::TsExportAssignment(_) => false,
    }
}

impl Translator<'_> {
    pub(super) fn items(&mut self, items: &[ModuleItem]) {
        let types = self.erase_leading(items, is_type_item);
        for item in &items[types..] {
            match item {
                _ if is_type_item(item) => self.edits.replace(item.span(), ";"),
                ModuleItem::Stmt(statement) => self.statement(statement),
                ModuleItem::ModuleDecl(declaration) => self.module_declaration(declaration),
            }
        }
    }

    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        let types = self.erase_leading(statements, |it| it.as_decl().is_some_and(is_type));
        statements[types..].iter().for_each(|statement| self.statement(statement));
    }

    /// Erases and counts the types that a list starts with. Later ones leave a semicolon, to keep their
    /// neighbours apart, but here that would stop `"use strict"` from being a directive.
    fn erase_leading<T: Spanned>(&mut self, list: &[T], is_type: impl Fn(&T) -> bool) -> usize {
        let count = list.iter().take_while(|node| is_type(node)).count();
        list[..count].iter().for_each(|node| self.edits.erase(node.span()));
        count
    }

    pub(super) fn block(&mut self, statements: &[Stmt], reach: Reach) {
        self.names.enter(reach);
        self.statements(statements);
        self.names.leave();
    }

    fn module_declaration(&mut self, declaration: &ModuleDecl) {
        match declaration {
            ModuleDecl::Import(import) => {
                let types = import.specifiers.iter().filter(|it| it.is_type_only());
                types.for_each(|specifier| self.edits.erase_element(specifier.span()));
            }
            ModuleDecl::ExportNamed(export) => {
                let named = export.specifiers.iter().filter_map(ExportSpecifier::as_named);
                named.filter(|it| it.is_type_only).for_each(|it| self.edits.erase_element(it.span));
            }
            ModuleDecl::ExportDecl(export) => {
                let heading = Heading { start: export.span.lo, is_exported: true };
                self.declaration(&export.decl, heading);
            }
            ModuleDecl::ExportDefaultDecl(export) => match &export.decl {
                DefaultDecl::Class(class) => self.class(&class.class, export.span.lo),
                DefaultDecl::Fn(function) => self.function(&function.function),
                DefaultDecl::TsInterfaceDecl(_) => {}
            },
            ModuleDecl::ExportDefaultExpr(export) => {
                self.last_expression(&export.expr, export.span)
            }
            ModuleDecl::TsImportEquals(import) => self.import_equals(import),
            ModuleDecl::TsExportAssignment(export) => {
                self.edits.replace(self.edits.next_word(export.span.lo), "module.exports");
                self.last_expression(&export.expr, export.span);
            }
            ModuleDecl::ExportAll(_) | ModuleDecl::TsNamespaceExport(_) => {}
        }
    }

    /// The expression that a statement ends with.
    fn last_expression(&mut self, expression: &Expr, statement: Span) {
        self.expression(expression);
        self.edits.terminate(statement.hi);
    }

    fn statement(&mut self, statement: &Stmt) {
        if !self.has_room(|| statement.span()) {
            return;
        }
        match statement {
            Stmt::Decl(declaration) if is_type(declaration) => {
                self.edits.replace(declaration.span(), ";");
            }
            Stmt::Decl(declaration) => {
                let heading = Heading { start: declaration.span().lo, is_exported: false };
                self.declaration(declaration, heading);
            }
            Stmt::Block(block) => self.block(&block.stmts, Reach::Block),
            Stmt::Expr(ExprStmt { expr: value, span })
            | Stmt::Throw(ThrowStmt { arg: value, span })
            | Stmt::Return(ReturnStmt { arg: Some(value), span }) => {
                self.last_expression(value, *span);
            }
            Stmt::With(WithStmt { obj: head, body, .. })
            | Stmt::While(WhileStmt { test: head, body, .. }) => {
                self.expression(head);
                self.statement(body);
            }
            Stmt::DoWhile(DoWhileStmt { test, body, .. }) => {
                self.statement(body);
                self.expression(test);
            }
            Stmt::Labeled(labelled) => self.statement(&labelled.body),
            Stmt::If(branch) => {
                self.expression(&branch.test);
                self.statement(&branch.cons);
                branch.alt.iter().for_each(|otherwise| self.statement(otherwise));
            }
            Stmt::Switch(switch) => self.switch(switch),
            Stmt::Try(attempt) => self.attempt(attempt),
            Stmt::For(counted) => self.counted_loop(counted),
            Stmt::ForIn(ForInStmt { left, right, body, .. })
            | Stmt::ForOf(ForOfStmt { left, right, body, .. }) => self.loop_over(left, right, body),
            Stmt::Return(_)
            | Stmt::Empty(_)
            | Stmt::Debugger(_)
            | Stmt::Break(_)
            | Stmt::Continue(_) => {}
        }
    }

    fn switch(&mut self, switch: &SwitchStmt) {
        self.expression(&switch.discriminant);
        self.names.enter(Reach::Block);
        for case in &switch.cases {
            self.optional(&case.test);
            self.statements(&case.cons);
        }
        self.names.leave();
    }

    fn attempt(&mut self, attempt: &TryStmt) {
        self.block(&attempt.block.stmts, Reach::Block);
        if let Some(handler) = &attempt.handler {
            self.names.enter(Reach::Block);
            handler.param.iter().for_each(|it| self.pattern(it, Binding::Declared(Reach::Block)));
            self.statements(&handler.body.stmts);
            self.names.leave();
        }
        attempt.finalizer.iter().for_each(|block| self.block(&block.stmts, Reach::Block));
    }

    fn counted_loop(&mut self, counted: &ForStmt) {
        self.names.enter(Reach::Block);
        match &counted.init {
            Some(VarDeclOrExpr::VarDecl(variables)) => self.variables(variables),
            Some(VarDeclOrExpr::Expr(start)) => self.expression(start),
            None => {}
        }
        self.optional(&counted.test);
        self.optional(&counted.update);
        self.statement(&counted.body);
        self.names.leave();
    }

    fn loop_over(&mut self, head: &ForHead, subject: &Expr, body: &Stmt) {
        self.names.enter(Reach::Block);
        match head {
            ForHead::VarDecl(variables) => self.variables(variables),
            ForHead::UsingDecl(using) => {
                self.declarators(&using.decls, Binding::Declared(Reach::Block));
            }
            ForHead::Pat(target) => self.pattern(target, Binding::Assigned),
        }
        self.expression(subject);
        self.statement(body);
        self.names.leave();
    }

    fn declaration(&mut self, declaration: &Decl, heading: Heading) {
        let is_member = heading.is_exported && self.names.container().is_some();
        let end = declaration.span().hi;
        let name = match declaration {
            Decl::Var(variables) if is_member => return self.member_variables(variables, heading),
            Decl::Var(variables) => {
                self.variables(variables);
                return self.edits.terminate(end);
            }
            Decl::Using(using) => {
                self.declarators(&using.decls, Binding::Declared(Reach::Block));
                return self.edits.terminate(end);
            }
            Decl::TsEnum(enumeration) => return self.enumeration(enumeration, heading),
            Decl::TsModule(namespace) => return self.namespace(namespace, heading),
            Decl::TsInterface(_) | Decl::TsTypeAlias(_) => return,
            Decl::Fn(function) => {
                self.function(&function.function);
                &function.ident
            }
            Decl::Class(class) => {
                self.class(&class.class, heading.start);
                &class.ident
            }
        };
        self.names.declare(&name.sym, Reach::Block);
        if is_member {
            self.publish(name, Span::new(heading.start, end));
        }
    }

    fn variables(&mut self, variables: &VarDecl) {
        let is_hoisted = variables.kind == VarDeclKind::Var;
        let reach = if is_hoisted { Reach::Function } else { Reach::Block };
        self.declarators(&variables.decls, Binding::Declared(reach));
    }

    pub(super) fn declarators(&mut self, declarators: &[VarDeclarator], binding: Binding) {
        for declarator in declarators {
            if declarator.definite {
                self.edits.erase_sign(self.edits.next_word(declarator.span.lo).hi, &['!']);
            }
            self.pattern(&declarator.name, binding);
            self.optional(&declarator.init);
        }
    }
}
