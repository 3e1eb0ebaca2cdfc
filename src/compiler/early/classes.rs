//! Classes and their private names.

use super::functions::Form;
use super::literals::is_named;
use super::patterns::redeclared;
use super::statements::Place;
use super::{Check, Checker, Rules, fail, forbid};
use crate::compiler::parse::{messages, scan};
use crate::compiler::scope::hidden;
use foldhash::HashMap;
use swc_common::Spanned;
use swc_ecma_ast::*;

pub type PrivateNames<'a> = HashMap<&'a str, PrivateUse>;

/// How much of a private name a class has used.
#[derive(Clone, Copy)]
pub enum PrivateUse {
    Whole,
    /// A getter or a setter, which leaves room for the other.
    Half {
        kind: MethodKind,
        is_static: bool,
    },
}

/// What holds inside every method, field initialiser and static block.
const MEMBER: Rules = Rules::STRICT.union(Rules::NEW_TARGET).union(Rules::SUPER_PROPERTY);

impl<'a> Checker<'a> {
    pub(super) fn class(&mut self, name: Option<&'a Ident>, class: &'a Class) -> Check {
        self.decorators(&class.decorators)?;
        self.with_rules(self.rules | Rules::STRICT, |this| {
            name.map_or(Ok(()), |name| this.writable_name(name))?;
            // The parent cannot see this class's private names.
            class.super_class.as_ref().map_or(Ok(()), |parent| this.operand(parent))?;
            this.classes.push(private_names(class)?);
            class.body.iter().try_for_each(|member| this.class_member(class, member))?;
            this.classes.pop();
            Ok(())
        })?;
        let constructors = class.body.iter().filter_map(ClassMember::as_constructor);
        match constructors.filter(|constructor| constructor.body.is_some()).nth(1) {
            Some(second) => fail(second.key.span(), "A class may only have one constructor"),
            None => Ok(()),
        }
    }

    fn class_member(&mut self, class: &Class, member: &'a ClassMember) -> Check {
        self.refuse_semicolon_before_body(member)?;
        match member {
            ClassMember::Constructor(constructor) => self.constructor(class, constructor),
            ClassMember::Method(method) => {
                self.member_name(&method.key, method.is_static)?;
                self.function(&method.function, Form::Method)
            }
            ClassMember::PrivateMethod(method) => self.function(&method.function, Form::Method),
            ClassMember::ClassProp(field) => {
                self.decorators(&field.decorators)?;
                let message = "Classes may not have a field named 'constructor'";
                forbid(is_named(&field.key, "constructor"), field.key.span(), message)?;
                self.member_name(&field.key, field.is_static)?;
                self.initializer(field.value.as_deref())
            }
            ClassMember::PrivateProp(field) => {
                self.decorators(&field.decorators)?;
                self.initializer(field.value.as_deref())
            }
            ClassMember::StaticBlock(block) => {
                let rules = MEMBER | Rules::NO_ARGUMENTS | Rules::STATIC_BLOCK;
                self.inside_function(rules, |this| this.statements(&block.body.stmts, Place::Block))
            }
            ClassMember::AutoAccessor(accessor) => self.unexpected(accessor.key.span().lo),
            ClassMember::TsIndexSignature(_) | ClassMember::Empty(_) => Ok(()),
        }
    }

    /// swc reads `name(); {}` as a method.
    fn refuse_semicolon_before_body(&self, member: &ClassMember) -> Check {
        let (key, last_parameter) = match member {
            ClassMember::Constructor(item) if item.body.is_some() => {
                (item.key.span(), item.params.last().map(Spanned::span))
            }
            ClassMember::Method(item) if item.function.body.is_some() => {
                (item.key.span(), item.function.params.last().map(Spanned::span))
            }
            ClassMember::PrivateMethod(item) if item.function.body.is_some() => {
                (item.key.span, item.function.params.last().map(Spanned::span))
            }
            _ => return Ok(()),
        };
        let mut rest = scan::skip_trivia(scan::from(self.text, last_parameter.unwrap_or(key).hi));
        while let Some(after) = rest.strip_prefix(['(', ',', ')']) {
            rest = scan::skip_trivia(after);
        }
        forbid(rest.starts_with(';'), key, "Unexpected token ';'")
    }

    fn member_name(&mut self, key: &'a PropName, is_static: bool) -> Check {
        let message = "Classes may not have a static property named 'prototype'";
        forbid(is_static && is_named(key, "prototype"), key.span(), message)?;
        self.property_name(key)
    }

    fn initializer(&mut self, value: Option<&'a Expr>) -> Check {
        self.with_rules(MEMBER | Rules::NO_ARGUMENTS, |this| this.optional_expression(value))
    }

    fn constructor(&mut self, class: &Class, constructor: &'a Constructor) -> Check {
        for parameter in &constructor.params {
            match parameter {
                ParamOrTsParamProp::Param(parameter) => self.decorators(&parameter.decorators)?,
                ParamOrTsParamProp::TsParamProp(property) => {
                    return self.unexpected(property.span.lo);
                }
            }
        }
        self.property_name(&constructor.key)?;
        let Some(body) = &constructor.body else { return Ok(()) };
        let mut rules = MEMBER;
        rules.set(Rules::SUPER_CALL, class.super_class.is_some());
        let parameters = constructor.params.iter().filter_map(|item| Some(&item.as_param()?.pat));
        self.callable(rules, parameters, &body.stmts, None, Form::Method)
    }

    pub(super) fn private_reference(&mut self, name: &PrivateName) -> Check {
        let word = name.name.as_str();
        if self.scopes.outliner.is_on() {
            self.scopes.note_use(&hidden::private(word), false);
        }
        if self.classes.iter().rev().any(|names| names.contains_key(word)) {
            return Ok(());
        }
        fail(name.span, format!("Private field '#{word}' must be declared in an enclosing class"))
    }

    /// Decorators are not yet standard.
    pub(super) fn decorators(&self, decorators: &[Decorator]) -> Check {
        decorators.first().map_or(Ok(()), |first| fail(first.span, messages::INVALID_TOKEN))
    }
}

fn private_names(class: &Class) -> Check<PrivateNames<'_>> {
    let mut names = PrivateNames::default();
    for member in &class.body {
        let (key, used) = match member {
            ClassMember::PrivateProp(field) => (&field.key, PrivateUse::Whole),
            ClassMember::PrivateMethod(method) if method.function.body.is_some() => {
                let used = match method.kind {
                    MethodKind::Method => PrivateUse::Whole,
                    kind => PrivateUse::Half { kind, is_static: method.is_static },
                };
                (&method.key, used)
            }
            _ => continue,
        };
        match (names.insert(&key.name, used), used) {
            (None, _) => {}
            (
                Some(PrivateUse::Half { kind: first, is_static: first_is_static }),
                PrivateUse::Half { kind, is_static },
            ) if first != kind && first_is_static == is_static => {
                names.insert(&key.name, PrivateUse::Whole);
            }
            _ => redeclared(key.span, &format!("#{}", key.name))?,
        }
    }
    Ok(names)
}
