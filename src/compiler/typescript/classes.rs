//! Classes, and the fields that a constructor's parameters declare.

use super::Translator;
use super::expressions::Binding;
use super::names::Reach;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;

fn is_type(member: &ClassMember) -> bool {
    match member {
        ClassMember::Constructor(constructor) => constructor.body.is_none(),
        ClassMember::Method(ClassMethod { function, .. })
        | ClassMember::PrivateMethod(PrivateMethod { function, .. }) => function.body.is_none(),
        ClassMember::ClassProp(field) => field.declare || field.is_abstract,
        ClassMember::AutoAccessor(accessor) => accessor.is_abstract,
        ClassMember::TsIndexSignature(_) => true,
        ClassMember::PrivateProp(_) | ClassMember::Empty(_) | ClassMember::StaticBlock(_) => false,
    }
}

/// The names in `constructor(private a, readonly b = 1)`.
fn parameter_properties(constructor: &Constructor) -> impl Iterator<Item = &str> {
    let properties = constructor.params.iter().filter_map(|it| it.as_ts_param_prop());
    properties.filter_map(|property| match &property.param {
        TsParamPropParam::Ident(name) => Some(&*name.sym),
        TsParamPropParam::Assign(default) => default.left.as_ident().map(|name| &*name.sym),
    })
}

fn is_super_call(statement: &Stmt) -> bool {
    let call = statement.as_expr().and_then(|it| it.expr.unwrap_parens().as_call());
    call.is_some_and(|call| call.callee.is_super_())
}

impl Translator<'_> {
    /// `start` is where its statement starts, before any `export` or `abstract`.
    pub(super) fn class(&mut self, class: &Class, start: BytePos) {
        if class.is_abstract {
            self.edits.erase_modifiers(class.span.with_lo(start), "");
        }
        self.edits.erase_any(&class.type_params);
        self.optional(&class.super_class);
        self.edits.erase_any(&class.super_type_params);
        if let Some((first, last)) = class.implements.first().zip(class.implements.last()) {
            let keyword = self.edits.find_before(first.span.lo, "implements");
            self.edits.erase(last.span.with_lo(keyword));
        }
        // As in TypeScript's own output, these come before the class's other fields.
        let constructors = class.body.iter().filter_map(ClassMember::as_constructor);
        let fields: String =
            constructors.flat_map(parameter_properties).map(|name| format!("{name}; ")).collect();
        if let Some(first) = class.body.first().filter(|_| !fields.is_empty()) {
            self.edits.insert(first.span().lo, fields);
        }
        class.body.iter().for_each(|member| self.class_member(member));
    }

    fn class_member(&mut self, member: &ClassMember) {
        let span = member.span();
        match member {
            _ if is_type(member) => self.edits.replace(span, ";"),
            ClassMember::Constructor(constructor) => {
                self.member_heading(span, constructor.key.span());
                self.constructor(constructor);
            }
            ClassMember::Method(method) => {
                self.key(&method.key);
                self.member_heading(span, method.key.span());
                self.function(&method.function);
            }
            ClassMember::PrivateMethod(method) => {
                self.member_heading(span, method.key.span);
                self.function(&method.function);
            }
            ClassMember::ClassProp(field) => {
                self.key(&field.key);
                self.member_heading(span, field.key.span());
                self.field(span, &field.type_ann, &field.value);
            }
            ClassMember::PrivateProp(field) => {
                self.member_heading(span, field.key.span);
                self.field(span, &field.type_ann, &field.value);
            }
            ClassMember::StaticBlock(block) => self.block(&block.body.stmts, Reach::Function),
            ClassMember::TsIndexSignature(_)
            | ClassMember::Empty(_)
            | ClassMember::AutoAccessor(_) => {}
        }
    }

    /// The modifiers before a member's key, and the `?` or `!` after it.
    fn member_heading(&mut self, member: Span, key: Span) {
        // Without its modifier, `[key]` or `*name` would continue the field on the line above.
        self.edits.erase_modifiers(member.with_hi(key.lo), ";");
        self.edits.erase_sign(key.hi, &['?', '!']);
    }

    fn field(&mut self, whole: Span, kind: &Option<Box<TsTypeAnn>>, value: &Option<Box<Expr>>) {
        self.edits.erase_any(kind);
        self.optional(value);
        self.edits.terminate(whole.hi);
    }

    fn constructor(&mut self, constructor: &Constructor) {
        self.names.enter(Reach::Function);
        for parameter in &constructor.params {
            match parameter {
                ParamOrTsParamProp::Param(plain) => self.parameter(&plain.pat),
                ParamOrTsParamProp::TsParamProp(property) => self.parameter_property(property),
            }
        }
        if let Some(body) = &constructor.body {
            self.statements(&body.stmts);
            let assignments: String = parameter_properties(constructor)
                .map(|name| format!(" this.{name} = {name};"))
                .collect();
            match body.stmts.iter().find(|statement| is_super_call(statement)) {
                _ if assignments.is_empty() => {}
                Some(call) => self.edits.insert(call.span().hi, format!(";{assignments}")),
                None => self.edits.insert(body.span.lo + BytePos(1), assignments),
            }
        }
        self.names.leave();
    }

    fn parameter_property(&mut self, property: &TsParamProp) {
        let name_start = match &property.param {
            TsParamPropParam::Ident(name) => {
                self.typed_name(name, Binding::Declared(Reach::Function));
                name.id.span.lo
            }
            TsParamPropParam::Assign(default) => {
                self.parameter(&default.left);
                self.expression(&default.right);
                default.left.span().lo
            }
        };
        self.edits.erase_modifiers(property.span.with_hi(name_start), "");
    }
}
