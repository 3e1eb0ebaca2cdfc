//! Literals of all kinds, property keys, and the names that anonymous functions get.

use super::*;
use crate::base::number;
use crate::compiler::scope::shape::{Target, bare, literal_method};
use crate::compiler::scope::{ScopeKind, hidden};
use swc_common::Spanned;
use swc_ecma_ast::{
    self as ast, Expr, ExprOrSpread, Lit, MethodKind, Prop, PropName, PropOrSpread,
};

/// What to call a function or class that has no name of its own.
pub enum Naming {
    None,
    Fixed(Wtf8Atom),
    /// After the key that is on top of the stack.
    Key,
}

impl Naming {
    pub fn after(name: &Atom) -> Self {
        Self::Fixed(name.clone().into())
    }

    pub fn of_target(target: Target) -> Self {
        match target {
            Target::Variable(name) => Self::after(&name.sym),
            _ => Self::None,
        }
    }

    /// The name, as far as it is known when assembling.
    pub fn fixed(&self) -> Wtf8Atom {
        match self {
            Self::Fixed(name) => name.clone(),
            _ => Wtf8Atom::default(),
        }
    }
}

pub enum Key<'e> {
    /// Never an array index.
    Name(Wtf8Atom),
    Index(u32),
    Computed(&'e Expr),
}

impl<'e> Key<'e> {
    pub fn of(key: &'e PropName) -> Self {
        let name: Wtf8Atom = match key {
            PropName::Ident(name) => return Self::Name(name.sym.clone().into()),
            PropName::Computed(key) => return Self::Computed(&key.expr),
            PropName::Str(string) => string.value.clone(),
            PropName::Num(it) => number::format(it.value, &mut number::Buffer::new()).into(),
            PropName::BigInt(it) => it.value.to_string().into(),
        };
        array_index(&name).map_or(Self::Name(name), Self::Index)
    }

    pub fn naming(&self) -> Naming {
        match self {
            Self::Name(name) => Naming::Fixed(name.clone()),
            Self::Index(_) | Self::Computed(_) => Naming::Key,
        }
    }
}

fn array_index(name: &Wtf8Atom) -> Option<u32> {
    Text::Latin1(name.as_bytes()).to_array_index()
}

/// The name in `object["name"]`.
pub fn plain_name(key: &Expr) -> Option<&Wtf8Atom> {
    Some(&bare(key).as_lit()?.as_str()?.value).filter(|name| array_index(name).is_none())
}

pub fn role(kind: MethodKind) -> Role {
    match kind {
        MethodKind::Method => Role::Method,
        MethodKind::Getter => Role::Getter,
        MethodKind::Setter => Role::Setter,
    }
}

/// An accessor's name starts with `get` or `set`.
pub fn method_name(name: &Wtf8Atom, role: Role) -> Wtf8Atom {
    let mut full = swc_atoms::wtf8::Wtf8Buf::from_str(match role {
        Role::Method => return name.clone(),
        Role::Getter => "get ",
        Role::Setter => "set ",
    });
    full.push_wtf8(name);
    full.into()
}

impl Assembler<'_> {
    pub(super) fn literal(&mut self, literal: &Lit) {
        match literal {
            Lit::Num(number) => self.push_number(number.value),
            Lit::Str(string) => self.push_string(string.value.clone()),
            Lit::Bool(boolean) => self.emit(if boolean.value { PushTrue } else { PushFalse }),
            Lit::BigInt(integer) => {
                let constant = self.add_constant(Constant::BigInt(integer.value.clone()));
                self.emit(Push { constant });
            }
            Lit::Regex(regexp) => {
                let start = parse::location(regexp.span).start as usize + '/'.len_utf8();
                let pattern = Arc::new(self.source.as_written(start..start + regexp.exp.len()));
                let flags = self.intern_atom(&regexp.flags);
                let literal = self.add_constant(Constant::Regexp { pattern, flags });
                self.at(regexp.span);
                self.emit(MakeRegexp { literal });
            }
            Lit::Null(_) | Lit::JSXText(_) => self.emit(PushNull),
        }
    }

    /// Like `expression`, but names an anonymous function or class.
    pub(super) fn named(&mut self, expression: &Expr, naming: Naming) {
        let (shape, naming) = match bare(expression) {
            Expr::Class(it) => {
                let own = it.ident.as_ref().map(|name| Naming::after(&name.sym));
                return self.class(&it.class, own.unwrap_or(naming));
            }
            Expr::Fn(it) => {
                let own = it.ident.as_ref().map(|name| Naming::after(&name.sym));
                (Shape::expression(it), own.unwrap_or(naming))
            }
            Expr::Arrow(arrow) => (Shape::arrow(arrow), naming),
            other => return self.expression(other),
        };
        self.showing(|| shape.span, |this| this.closure(&shape, &naming.fixed()));
        if let Naming::Key = naming {
            self.emit(NameFunction { role: Role::Method });
        }
    }

    pub(super) fn template(&mut self, template: &ast::Tpl) {
        let mut has_prefix = false;
        let mut join = |this: &mut Self| {
            if std::mem::replace(&mut has_prefix, true) {
                this.emit(Add);
            }
        };
        for (index, piece) in template.quasis.iter().enumerate() {
            let text = piece.cooked.clone().unwrap_or_default();
            if !text.is_empty() || template.exprs.is_empty() {
                self.push_string(text);
                join(self);
            }
            if let Some(value) = template.exprs.get(index) {
                self.expression(value);
                self.at(value.span());
                self.emit(Instruction::ToString);
                join(self);
            }
        }
    }

    /// [] -> [strings]
    pub(super) fn template_strings(&mut self, template: &ast::Tpl) {
        let strings = template.quasis.iter().map(|piece| TemplateString {
            cooked: piece.cooked.as_ref().map(|cooked| self.intern(cooked)),
            raw: self.intern(&piece.raw.replace("\r\n", "\n").replace('\r', "\n").into()),
        });
        let strings = Constant::Template(strings.collect());
        let template = self.add_constant(strings);
        self.emit(PushTemplate { template });
    }

    /// An absent element is a hole: [] -> [array]
    pub(super) fn array<'e>(
        &mut self,
        elements: impl ExactSizeIterator<Item = Option<&'e ExprOrSpread>>,
    ) {
        self.emit(MakeArray { capacity: count(elements.len()) });
        for element in elements {
            let Some(ExprOrSpread { spread, expr }) = element else {
                self.emit(AddHole);
                continue;
            };
            self.expression(expr);
            if spread.is_some() {
                self.at(expr.span());
            }
            let addition = if spread.is_some() { CopyArray } else { AddElement };
            self.showing(|| expr.span(), |this| this.emit(addition));
        }
    }

    pub(super) fn object(&mut self, object: &ast::ObjectLit) {
        self.emit(MakeObject { capacity: count(object.props.len()) });
        let assemble = |this: &mut Self| {
            for property in &object.props {
                match property {
                    PropOrSpread::Prop(property) => {
                        this.showing(|| property.span(), |this| this.property(property))
                    }
                    PropOrSpread::Spread(spread) => {
                        this.expression(&spread.expr);
                        this.at(spread.expr.span());
                        this.emit(CopyObject);
                    }
                }
            }
        };
        match self.scopes.scope_of(object, ScopeKind::Members) {
            Some(scope) => self.within(scope, |this| {
                this.remember(hidden::OBJECT);
                assemble(this);
            }),
            None => assemble(self),
        }
    }

    /// [object] -> [object]
    fn property(&mut self, property: &Prop) {
        if let Some((key, kind, function)) = literal_method(property) {
            let shape = Shape { span: property.span().to(key.span()), ..method_shape(function) };
            return self.define_method(Key::of(key), role(kind), Visibility::Enumerable, &shape);
        }
        match property {
            Prop::Shorthand(name) => {
                self.at(name.span);
                self.load_variable(&name.sym, false);
                let name = self.name(&name.sym);
                self.emit(DefineProperty { name });
            }
            Prop::KeyValue(property) => match Key::of(&property.key) {
                Key::Name(name) if name == "__proto__" => {
                    self.expression(&property.value);
                    self.emit(SetPrototype);
                }
                key => self.define(key, |this, naming| {
                    this.showing(
                        || property.value.span(),
                        |this| this.named(&property.value, naming),
                    );
                }),
            },
            _ => {}
        }
    }

    /// Defines a data property: [object] -> [object]
    pub(super) fn define(&mut self, key: Key, value: impl FnOnce(&mut Self, Naming)) {
        let definition = match &key {
            Key::Name(name) => DefineProperty { name: self.string(name.clone()) },
            _ => {
                self.push_key(&key);
                DefineElement
            }
        };
        value(self, key.naming());
        self.emit(definition);
    }

    /// [object] -> [object]
    pub(super) fn define_method(
        &mut self,
        key: Key,
        role: Role,
        visibility: Visibility,
        shape: &Shape,
    ) {
        let make = |this: &mut Self, naming| match naming {
            Naming::Fixed(name) => this.closure(shape, &method_name(&name, role)),
            _ => {
                this.closure(shape, &Wtf8Atom::default());
                this.emit(NameFunction { role });
            }
        };
        self.at(shape.span);
        if role == Role::Method && visibility == Visibility::Enumerable {
            return self.define(key, make);
        }
        self.push_key(&key);
        make(self, key.naming());
        self.emit(DefineMethod { role, visibility });
    }

    /// [] -> [key]
    pub(super) fn push_key(&mut self, key: &Key) {
        match key {
            Key::Name(name) => self.push_string(name.clone()),
            Key::Index(index) => self.push_number(f64::from(*index)),
            Key::Computed(key) => {
                self.expression(key);
                self.at(key.span());
                self.emit(ToPropertyKey);
            }
        }
    }
}

pub fn method_shape(function: &ast::Function) -> Shape<'_> {
    Shape::function(function, FunctionKind::Method)
}
