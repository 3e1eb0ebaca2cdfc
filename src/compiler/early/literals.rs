//! Literals: numbers, strings, templates, regular expressions and objects.

use super::functions::Form;
use super::{Check, Checker, fail, forbid};
use crate::base::text::TextBuffer;
use crate::compiler::parse::messages;
use crate::compiler::parse::scan::{self, DoubtfulEscape, doubtful_escapes};
use crate::regexp;
use swc_common::Spanned;
use swc_ecma_ast::*;

impl<'a> Checker<'a> {
    pub(super) fn literal(&self, literal: &Lit) -> Check {
        match literal {
            Lit::Str(string) => self.string(string),
            Lit::Num(number) => self.number(number),
            Lit::BigInt(number) => big_integer(number),
            Lit::Regex(regexp) => self.regexp(regexp),
            Lit::Bool(_) | Lit::Null(_) | Lit::JSXText(_) => Ok(()),
        }
    }

    pub(super) fn string(&self, string: &Str) -> Check {
        for escape in doubtful_escapes(string.raw.as_deref().unwrap_or_default()) {
            let message = match escape {
                DoubtfulEscape::Separator => messages::UNICODE_ESCAPE,
                _ if !self.is_strict() => continue,
                DoubtfulEscape::Octal => "Octal escape sequences are not allowed in strict mode.",
                DoubtfulEscape::Decimal => "\\8 and \\9 are not allowed in strict mode.",
            };
            return fail(string.span, message);
        }
        Ok(())
    }

    fn number(&self, number: &Number) -> Check {
        let raw = number.raw.as_deref().unwrap_or_default();
        if !has_leading_zero(raw) {
            return Ok(());
        }
        let whole_part = raw.split(['.', 'e', 'E']).next().unwrap_or_default();
        let message = if whole_part.contains('_') {
            "Numeric separator can not be used after leading 0"
        } else if !self.is_strict() {
            return Ok(());
        } else if whole_part.contains(['8', '9']) {
            "Decimals with leading zeros are not allowed in strict mode."
        } else {
            "Octal literals are not allowed in strict mode."
        };
        fail(number.span, message)
    }

    fn regexp(&self, literal: &Regex) -> Check {
        let Some(flags) = regexp::Flags::parse(TextBuffer::from(&*literal.flags).as_text()) else {
            return fail(literal.span, messages::REGEXP_FLAGS);
        };
        let message = "Invalid regular expression: missing /";
        forbid(literal.exp.contains(['\u{2028}', '\u{2029}']), literal.span, message)?;
        let pattern = TextBuffer::from(&*literal.exp);
        regexp::validate(pattern.as_text(), flags, self.stack).or_else(|reason| {
            let Regex { span, exp, flags } = literal;
            fail(*span, format!("Invalid regular expression: /{exp}/{flags}: {reason}"))
        })
    }

    /// Checks a template that has no tag, and so needs a value for every escape.
    pub(super) fn template(&mut self, template: &'a Tpl) -> Check {
        if let Some(part) = template.quasis.iter().find(|part| part.cooked.is_none()) {
            return fail(part.span, "Invalid escape sequence in a string or template");
        }
        self.expressions(&template.exprs)
    }

    pub(super) fn object(&mut self, object: &'a ObjectLit) -> Check {
        let mut has_prototype = false;
        for member in &object.props {
            let property = match member {
                PropOrSpread::Prop(property) => &**property,
                PropOrSpread::Spread(spread) => {
                    self.expression(&spread.expr)?;
                    continue;
                }
            };
            match property {
                Prop::Shorthand(name) => self.reference(name)?,
                Prop::Assign(property) => fail(property.span, messages::SHORTHAND_INITIALIZER)?,
                Prop::KeyValue(KeyValueProp { key, value }) => {
                    if is_named(key, "__proto__") && std::mem::replace(&mut has_prototype, true) {
                        let message =
                            "Duplicate __proto__ fields are not allowed in object literals";
                        return fail(key.span(), message);
                    }
                    self.property_name(key)?;
                    self.expression(value)?;
                }
                Prop::Getter(GetterProp { key, function, .. })
                | Prop::Setter(SetterProp { key, function, .. })
                | Prop::Method(MethodProp { key, function }) => {
                    self.method_prefix(property, key)?;
                    self.property_name(key)?;
                    self.function(function, Form::Method)?;
                }
            }
        }
        Ok(())
    }

    /// swc allows escapes in `get` and `set`, and a line break after `async`.
    fn method_prefix(&self, property: &Prop, key: &PropName) -> Check {
        let (span, keyword) = match property {
            Prop::Getter(getter) => (getter.span, "get"),
            Prop::Setter(setter) => (setter.span, "set"),
            Prop::Method(method) if method.function.is_async => (method.function.span, "async"),
            _ => return Ok(()),
        };
        match scan::from(self.text, span.lo).strip_prefix(keyword) {
            None => fail(span, messages::ESCAPED_KEYWORD),
            Some(rest) if keyword == "async" && scan::allows_inserted_semicolon(rest) => {
                self.unexpected(key.span().lo)
            }
            Some(_) => Ok(()),
        }
    }

    pub(super) fn property_name(&mut self, key: &'a PropName) -> Check {
        match key {
            PropName::Ident(_) => Ok(()),
            PropName::Str(string) => self.string(string),
            PropName::Num(number) => self.number(number),
            PropName::BigInt(number) => big_integer(number),
            PropName::Computed(key) => match &*key.expr {
                Expr::Seq(sequence) => fail(sequence.span, "Unexpected token ','"),
                key => self.expression(key),
            },
        }
    }
}

fn big_integer(number: &BigInt) -> Check {
    let is_wrong = number.raw.as_deref().is_some_and(has_leading_zero);
    forbid(is_wrong, number.span, messages::INVALID_TOKEN)?;
    forbid(number.value.bits() > crate::base::bigint::MAX_BITS, number.span, messages::BIGINT_SIZE)
}

fn has_leading_zero(raw: &str) -> bool {
    matches!(raw.as_bytes(), [b'0', b'0'..=b'9' | b'_', ..])
}

/// Whether a key is `name` without being computed.
pub fn is_named(key: &PropName, name: &str) -> bool {
    match key {
        PropName::Ident(key) => key.sym == name,
        PropName::Str(key) => key.value == name,
        PropName::Num(_) | PropName::BigInt(_) | PropName::Computed(_) => false,
    }
}
