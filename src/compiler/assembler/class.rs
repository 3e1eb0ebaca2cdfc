//! Classes, their fields, and the uses of their private names.

use super::literal::{Key, Naming, method_name, method_shape, role};
use super::*;
use crate::compiler::scope::shape::{Member, MemberKey, MemberValue, members};
use crate::compiler::scope::shape::{has_fields, has_inline_fields, has_private_methods};
use crate::compiler::scope::{BindingKind, ScopeKind, hidden};
use swc_common::Spanned;
use swc_ecma_ast::{Class, Expr, PrivateName, PropName};

impl Assembler<'_> {
    /// [] -> [class]
    pub(super) fn class(&mut self, class: &Class, naming: Naming) {
        if self.must_stop() {
            return;
        }
        let was_strict = std::mem::replace(&mut self.current.is_strict, true);
        self.scoped(class, ScopeKind::Name, |this| {
            let own_name = this.scopes.declared(this.current.scope).next();
            class.super_class.as_deref().inspect(|parent| this.expression(parent));
            this.scoped(class, ScopeKind::Members, |this| {
                this.at(class.span);
                this.make_private_names(class);
                this.constructor(class, naming);
                let constructor = this.stash();
                this.showing(|| class.span, |this| this.class_members(class, constructor));
                if let Some(binding) = own_name {
                    this.get(constructor);
                    this.initialize(binding);
                }
                if has_fields(class, true) {
                    this.at(class.span);
                    this.closure(&Shape::fields(class, true), &"<static_initializer>".into());
                    this.get(constructor);
                    this.emit_all([Call { arguments: Count(0) }, Pop]);
                }
                this.get(constructor);
            });
        });
        self.current.is_strict = was_strict;
    }

    fn make_private_names(&mut self, class: &Class) {
        for member in members(class) {
            if let MemberValue::Field(MemberKey::Private(key), _) = member.value {
                let private = hidden::private(&key.name);
                let name = self.name(&private);
                self.emit(MakePrivateName { name });
                self.initialize_name(private);
            }
        }
        for is_static in [false, true] {
            // A brand is described as the first of the methods that it stands for.
            let first = members(class).find_map(|member| match member.value {
                MemberValue::Method(MemberKey::Private(key), ..)
                    if member.is_static == is_static =>
                {
                    Some(key)
                }
                _ => None,
            });
            if let Some(key) = first {
                let name = self.name(&hidden::private(&key.name));
                self.emit(MakePrivateName { name });
                self.initialize_name(hidden::brand(is_static));
            }
        }
    }

    /// [parent] -> [class], or [] -> [class] if it extends nothing
    fn constructor(&mut self, class: &Class, naming: Naming) {
        let shape = Shape::constructor(class);
        if let Naming::Key = naming {
            // The name must be there before any static member can see or replace it.
            self.emit(Pick { depth: Count(class.super_class.is_some().into()) });
            self.closure(&shape, &naming.fixed());
            self.emit_all([NameFunction { role: Role::Method }, Swap, Pop]);
        } else {
            self.closure(&shape, &naming.fixed());
        }
        if let Some(parent) = &class.super_class {
            self.at(parent.span());
            self.emit(SetSuperClass);
            self.at(class.span);
        }
        self.remember(hidden::CLASS);
    }

    fn class_members(&mut self, class: &Class, constructor: LocalIndex) {
        self.get(constructor);
        self.get_property("prototype");
        self.remember(hidden::OBJECT);
        let prototype = self.stash();
        for member in members(class) {
            if let MemberValue::Method(MemberKey::Private(key), kind, function) = member.value {
                let (name, role) = (hidden::private(&key.name), role(kind));
                let shape = Shape { span: self.method_span(member), ..method_shape(function) };
                self.closure(&shape, &method_name(&name.clone().into(), role));
                self.initialize_name(if role == Role::Setter {
                    hidden::setter(&name)
                } else {
                    name
                });
            }
        }
        for member in members(class) {
            match member.value {
                MemberValue::Method(MemberKey::Public(key), kind, function) => {
                    let shape = Shape { span: self.method_span(member), ..method_shape(function) };
                    let holder = if member.is_static { constructor } else { prototype };
                    self.showing(|| shape.span, |this| this.get(holder));
                    self.define_method(Key::of(key), role(kind), Visibility::Hidden, &shape);
                    self.emit(Pop);
                }
                MemberValue::Field(MemberKey::Public(key @ PropName::Computed(_)), _) => {
                    self.push_key(&Key::of(key));
                    self.initialize_name(hidden::key(member.index));
                }
                _ => {}
            }
        }
        if has_fields(class, false) && !has_inline_fields(class) {
            self.closure(&Shape::fields(class, false), &"<instance_members_initializer>".into());
            self.initialize_name(hidden::INITIALIZER);
        }
    }

    /// A method's own text leaves out `static`, and the spaces and comments after it.
    fn method_span(&self, member: Member) -> Span {
        let text = self.source.excerpt(location(member.span));
        let rest =
            text.strip_prefix("static").filter(|_| member.is_static).map_or(text, skip_trivia);
        member.span.with_lo(member.span.lo + BytePos((text.len() - rest.len()) as u32))
    }

    /// Starts a base constructor by giving `this` its fields.
    pub(super) fn initialize_instance(&mut self, class: &Class) {
        if has_inline_fields(class) {
            self.fields(class, false);
        } else {
            self.load_hidden(hidden::FIELDS);
            self.emit_all([LookupThis, Call { arguments: Count(0) }, Pop]);
        }
    }

    pub(super) fn fields(&mut self, class: &Class, is_static: bool) {
        if has_private_methods(class, is_static) {
            self.emit(LookupThis);
            self.load_class_binding(hidden::brand(is_static).into());
            self.emit_all([PushTrue, DefinePrivate, Pop]);
        }
        for member in members(class).filter(|member| member.is_static == is_static) {
            self.at(member.span);
            match member.value {
                MemberValue::Field(key, value) => {
                    self.stop_here();
                    self.field(member, key, value);
                }
                MemberValue::Block(block) => self.scoped(block, ScopeKind::Body, |this| {
                    this.hoist_functions(&block.body.stmts);
                    this.statements(&block.body.stmts);
                }),
                MemberValue::Method(..) => {}
            }
        }
    }

    /// Reads a hidden binding of the class whose constructor or initialiser is being assembled.
    fn load_class_binding(&mut self, name: Atom) {
        let mut chain = self.scopes.chain(self.current.scope);
        let binding = chain.find_map(|scope| self.scopes[scope].get(&name));
        self.load_declared(&name, binding);
    }

    fn field(&mut self, member: Member, key: MemberKey, value: Option<&Expr>) {
        let value = |this: &mut Self, naming| {
            match value {
                Some(value) => this.named(value, naming),
                None => this.emit(PushUndefined),
            }
            this.at(member.span);
        };
        self.emit(LookupThis);
        match key {
            MemberKey::Private(key) => {
                let name = hidden::private(&key.name);
                self.load_class_binding(name.clone());
                value(self, Naming::after(&name));
                self.emit(DefinePrivate);
            }
            MemberKey::Public(PropName::Computed(_)) => {
                self.load_class_binding(hidden::key(member.index));
                value(self, Naming::Key);
                self.emit(DefineElement);
            }
            MemberKey::Public(key) => self.define(Key::of(key), value),
        }
        self.emit(Pop);
    }

    fn private_binding(&mut self, key: &PrivateName) -> Option<BindingId> {
        let name = hidden::private(&key.name);
        let binding = self.resolve(&name).binding;
        if binding.is_none() {
            let message = format!("Private field '{name}' must be declared in an enclosing class");
            self.throw_error(ErrorKind::SyntaxError, &message);
        }
        binding
    }

    /// What an object must have for this member: a field's own name, or else a brand: [] -> [key]
    fn load_private_key(&mut self, member: BindingId) {
        let brand = match self.scopes[member].kind {
            BindingKind::PrivateMethod { is_static }
            | BindingKind::PrivateAccessor { is_static, .. } => {
                self.scopes.needed(self.scopes[member].scope, hidden::brand(is_static))
            }
            _ => None,
        };
        self.load(brand.unwrap_or(member));
    }

    /// [object] -> [object]
    fn check_brand(&mut self, member: BindingId) {
        self.load_private_key(member);
        let name = self.name(&self.scopes[member].name);
        self.emit(CheckBrand { name });
    }

    /// [object] -> [found]
    pub(super) fn has_private(&mut self, key: &PrivateName) {
        if let Some(member) = self.private_binding(key) {
            self.load_private_key(member);
            self.emit(HasPrivate);
        }
    }

    /// [object] -> [value]
    pub(super) fn get_private(&mut self, key: &PrivateName) {
        let Some(member) = self.private_binding(key) else { return };
        let kind = self.scopes[member].kind;
        if kind == BindingKind::PrivateField {
            self.load(member);
            return self.emit(GetPrivate);
        }
        self.check_brand(member);
        match kind {
            BindingKind::PrivateAccessor { has_getter: true, .. } => {
                self.load(member);
                self.emit_all([Swap, Call { arguments: Count(0) }]);
            }
            BindingKind::PrivateAccessor { .. } => {
                let message = format!("'#{}' was defined without a getter", key.name);
                self.throw_error(ErrorKind::TypeError, &message);
            }
            _ => {
                self.emit(Pop);
                self.load(member);
            }
        }
    }

    /// [object value] -> [value]
    pub(super) fn set_private(&mut self, key: &PrivateName) {
        let Some(member) = self.private_binding(key) else { return };
        let binding = &self.scopes[member];
        self.with_locals(|this| {
            let value = LoadLocal { local: this.stash() };
            if binding.kind == BindingKind::PrivateField {
                this.load(member);
                return this.emit_all([value, SetPrivate]);
            }
            this.check_brand(member);
            if let Some(setter) = this.scopes.needed(binding.scope, hidden::setter(&binding.name)) {
                this.load(setter);
                return this.emit_all([Swap, value, Call { arguments: Count(1) }, Pop, value]);
            }
            let message = match binding.kind {
                BindingKind::PrivateMethod { .. } => {
                    format!("Private method '{}' is not writable", binding.name)
                }
                _ => format!("'{}' was defined without a setter", binding.name),
            };
            this.throw_error(ErrorKind::TypeError, &message);
        });
    }
}

fn skip_trivia(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let after_comment = match text.get(..2) {
            Some("/*") => text[2..].split_once("*/"),
            Some("//") => text.split_once(['\n', '\r', '\u{2028}', '\u{2029}']),
            _ => None,
        };
        let Some((_, rest)) = after_comment else { return text };
        text = rest;
    }
}
