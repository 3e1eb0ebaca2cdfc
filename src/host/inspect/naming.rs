//! What an object is called: its class and its `Symbol.toStringTag`.

use super::{InspectOptions, Inspector, inspect};
use crate::heap::{Class, ObjectRef, TypedArrayData};
use crate::runtime::*;

pub(super) struct Naming {
    /// None if the object has no prototype.
    pub class: Option<String>,
    /// Empty if there is none.
    pub tag: String,
    /// The kind of object that it is, whatever it inherits from.
    pub kind: &'static str,
}

impl Naming {
    pub fn of(cx: &mut Context, inspector: &Inspector, object: Object) -> Result<Self> {
        let class = class_name(cx, object, inspector.is_too_deep())?;
        let tag = object.get(cx, WellKnown::ToStringTag)?.as_string();
        let own = object.inside(cx).get_own(cx.heap(), WellKnown::ToStringTag.inside(cx));
        let is_listed = own.is_some_and(|property| {
            inspector.options.show_hidden || property.attributes.contains(Attributes::ENUMERABLE)
        });
        let tag = tag.filter(|_| !is_listed).map(|tag| tag.to_utf8(cx)).unwrap_or_default();
        Ok(Self { class, tag, kind: kind(object.inside(cx)) })
    }

    pub fn is(&self, class: &str) -> bool {
        self.class.as_deref() == Some(class)
    }

    /// `Class(size) [Tag] `, where `kind` stands in for a class that is missing.
    pub fn prefix(&self, kind: &str, size: Option<usize>) -> String {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        let (name, is_tag_implied) = match &self.class {
            Some(class) => (format!("{class}{size}"), self.tag == *class),
            None => (format!("[{kind}{size}: null prototype]"), self.tag == kind),
        };
        match is_tag_implied || self.tag.is_empty() {
            true => name + " ",
            false => format!("{name} [{}] ", self.tag),
        }
    }

    /// ` [Tag]`, unless that only repeats the class.
    pub fn tag_suffix(&self) -> String {
        let is_shown = !self.tag.is_empty() && !self.is(&self.tag);
        if is_shown { format!(" [{}]", self.tag) } else { String::new() }
    }
}

fn kind(object: ObjectRef<'_>) -> &'static str {
    match object.class() {
        _ if object.is_callable() => "Function",
        Class::Array => "Array",
        Class::Namespace => "Module",
        _ => match object.payload::<TypedArrayData<'_>>() {
            Some(typed) => typed.kind.array_name(),
            None => object.state_name().unwrap_or("Object"),
        },
    }
}

/// The function in an object's own `constructor` property.
pub(super) fn own_constructor(cx: &Context, object: Object) -> Option<Object> {
    let property = object.inside(cx).get_own(cx.heap(), name!("constructor").inside(cx))?;
    cx.root(property.value.as_object().filter(|function| function.is_callable()))
}

/// A property's value as text; empty if it is `undefined` or `null`.
pub(super) fn text_of(cx: &mut Context, object: Object, key: impl ToKey) -> Result<String> {
    let value = object.get(cx, key)?;
    match value.is_nullish() || value.as_symbol().is_some() {
        true => Ok(String::new()),
        false => Ok(value.to_string(cx)?.to_utf8(cx)),
    }
}

/// The nearest class along the chain that has a name and counts the object as an instance.
fn nearest_class(cx: &mut Context, object: Object) -> Result<Option<String>> {
    let next = cx.new_variable(object);
    cx.repeat(|cx| {
        let Some(holder) = next.get(cx).as_object() else { return Ok(Some(None)) };
        next.set(cx, cx.root(holder.inside(cx).prototype()));
        let Some(class) = own_constructor(cx, holder) else { return Ok(None) };
        let name = text_of(cx, class, name!("name"))?;
        let is_instance = object.local().instance_of(cx, class.into()).map(Local::from);
        let is_instance = cx.outcome(is_instance)?.is_ok_and(|answer| answer.to_boolean(cx));
        Ok((is_instance && !name.is_empty()).then_some(Some(name)))
    })
}

fn class_name(cx: &mut Context, object: Object, is_too_deep: bool) -> Result<Option<String>> {
    if let Some(name) = nearest_class(cx, object)? {
        return Ok(Some(name));
    }
    let Some(prototype) = cx.root(object.inside(cx).prototype()) else { return Ok(None) };
    let inherited = if is_too_deep {
        "Complex prototype".into()
    } else {
        cx.check_stack()?;
        let options = InspectOptions { custom_inspect: false, ..InspectOptions::to_depth(-1.0) };
        class_name(cx, prototype, false)?
            .map_or_else(|| inspect(cx, prototype.into(), &options), Ok)?
    };
    Ok(Some(format!("{} <{inherited}>", kind(object.inside(cx)))))
}
