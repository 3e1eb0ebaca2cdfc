//! Declares a class's hidden bindings, in the order that the assembler initialises them.

use super::shape::{Body, MemberKey, MemberValue, Shape};
use super::shape::{has_fields, has_inline_fields, has_private_methods, members};
use super::walk::{Access, Walker};
use super::{BindingKind, FunctionId, ScopeKind, hidden};
use crate::bytecode::FunctionKind;
use swc_ecma_ast::{Class, Function, Ident, MethodKind, PrivateName, PropName};

impl Walker<'_> {
    pub fn class(&mut self, class: &Class, name: Option<&Ident>) {
        let was_strict = std::mem::replace(&mut self.is_strict, true);
        self.scoped(class, ScopeKind::Name, |this| {
            let own_name = name.map(|name| this.declare(name.sym.clone(), BindingKind::Const));
            // The parent's expression sees the class's name but not its private names.
            this.optional(class.super_class.as_deref());
            this.scoped(class, ScopeKind::Members, |this| {
                this.class_members(class);
                if let Some(binding) = own_name {
                    this.initialize(binding);
                }
                if has_fields(class, true) {
                    this.method(&Shape::fields(class, true), true);
                }
            });
        });
        self.is_strict = was_strict;
    }

    fn class_members(&mut self, class: &Class) {
        for is_static in [false, true] {
            if has_private_methods(class, is_static) {
                self.define(hidden::brand(is_static), BindingKind::Hidden);
            }
        }
        for member in members(class) {
            if let MemberValue::Field(MemberKey::Private(key), _) = member.value {
                self.define(hidden::private(&key.name), BindingKind::PrivateField);
            }
        }
        let prototype = self.declare(hidden::OBJECT, BindingKind::Hidden);
        let constructor = self.method(&Shape::constructor(class), false);
        self.define(hidden::CLASS, BindingKind::Hidden);
        self.initialize(prototype);
        for member in members(class) {
            if let MemberValue::Method(MemberKey::Private(key), kind, function) = member.value {
                self.private_method(key, kind, function, member.is_static);
            }
        }
        for member in members(class) {
            match member.value {
                MemberValue::Method(MemberKey::Public(key), _, function) => {
                    self.key(key);
                    self.method(&Shape::function(function, FunctionKind::Method), member.is_static);
                }
                MemberValue::Field(MemberKey::Public(PropName::Computed(key)), _) => {
                    self.expression(&key.expr);
                    self.define(hidden::key(member.index), BindingKind::Hidden);
                }
                _ => {}
            }
        }
        if has_fields(class, false) && !has_inline_fields(class) {
            self.method(&Shape::fields(class, false), false);
            let initializer = self.define(hidden::INITIALIZER, BindingKind::Hidden);
            self.scopes[constructor].fields = Some(initializer);
        }
    }

    fn private_method(
        &mut self,
        key: &PrivateName,
        kind: MethodKind,
        function: &Function,
        is_static: bool,
    ) {
        self.method(&Shape::function(function, FunctionKind::Method), is_static);
        let name = hidden::private(&key.name);
        let accessor = |has_getter| BindingKind::PrivateAccessor { is_static, has_getter };
        match kind {
            MethodKind::Method => _ = self.define(name, BindingKind::PrivateMethod { is_static }),
            MethodKind::Getter => {
                let binding = self.define(name, accessor(true));
                self.scopes[binding].kind = accessor(true);
            }
            MethodKind::Setter => {
                self.define(hidden::setter(&name), BindingKind::Hidden);
                self.declare(name, accessor(false));
            }
        }
    }

    /// A function of the class or object literal whose scope is the current one.
    pub fn method(&mut self, shape: &Shape, is_static: bool) -> FunctionId {
        let function = self.function(shape);
        let home = if is_static { hidden::CLASS } else { hidden::OBJECT };
        self.scopes[function].home = self.scopes[self.scope].get(&home.into());
        function
    }

    pub fn constructor_prologue(&mut self, class: &Class, body: Body) {
        if class.super_class.is_some() {
            self.note(hidden::THIS, Access::Read);
            if let Body::DefaultConstructor = body {
                self.super_call();
            }
        } else if has_inline_fields(class) {
            self.fields(class, false);
        } else {
            self.note(hidden::FIELDS, Access::Read);
        }
    }

    pub fn fields(&mut self, class: &Class, is_static: bool) {
        if has_private_methods(class, is_static) {
            self.note(hidden::brand(is_static), Access::Read);
        }
        for member in members(class).filter(|member| member.is_static == is_static) {
            match member.value {
                MemberValue::Field(key, value) => {
                    match key {
                        MemberKey::Private(key) => {
                            self.note(hidden::private(&key.name), Access::Read)
                        }
                        MemberKey::Public(PropName::Computed(_)) => {
                            self.note(hidden::key(member.index), Access::Read);
                        }
                        MemberKey::Public(_) => {}
                    }
                    self.optional(value);
                }
                MemberValue::Block(block) => {
                    self.scoped(block, ScopeKind::Body, |this| this.body(&block.body.stmts));
                }
                MemberValue::Method(..) => {}
            }
        }
    }
}
