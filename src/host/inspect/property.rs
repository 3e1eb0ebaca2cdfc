//! Which properties of an object show, and each as `name: value`.

use super::naming::own_constructor;
use super::options::Compact;
use super::primitive::{escape, quote};
use super::{Inspector, Style, width};
use crate::heap::{Class, PropertyKey};
use crate::runtime::*;

/// How many prototypes `showHidden` looks into.
const SHOWN_PROTOTYPES: usize = 3;

impl Inspector {
    /// The keys that show, apart from the indexes of elements.
    pub(super) fn own_keys(&self, cx: &mut Context, object: Object) -> Result<Vec<Key>> {
        let (heap, inside) = (cx.heap(), object.inside(cx));
        let mut keys = match inside.class() {
            Class::Array | Class::TypedArray | Class::String => {
                inside.materialize(heap);
                let stored = inside.shape().properties().map(|(_, key, _)| key);
                let length = (inside.class() == Class::Array).then(|| heap.length_key());
                let is_named =
                    |key: &PropertyKey<'_>| key.as_index().is_none() && !key.is_private();
                let mut keys: Vec<_> = length.into_iter().chain(stored.filter(is_named)).collect();
                keys.sort_by_key(|key| key.as_symbol().is_some());
                keys.into_iter().map(|key| cx.root(key)).collect()
            }
            _ => object.own_keys(cx)?,
        };
        keys.retain(|&key| self.options.show_hidden || is_enumerable(cx, object, key));
        Ok(keys)
    }

    /// For `showHidden`: what a script's own prototypes hold besides methods.
    pub(super) fn inherited_keys(
        &self,
        cx: &mut Context,
        object: Object,
    ) -> Result<Vec<(Object, Key)>> {
        let (mut found, mut nearer) = (Vec::new(), vec![object]);
        while self.options.show_hidden
            && nearer.len() <= SHOWN_PROTOTYPES
            && let Some(holder) = cx.root(nearer.last().and_then(|it| it.inside(cx).prototype()))
            && !holder.inside(cx).is_proxy()
            && own_constructor(cx, holder).is_none_or(|class| class.inside(cx).native().is_none())
        {
            for key in holder.own_keys(cx)? {
                let own = |object: Object| object.inside(cx).get_own(cx.heap(), key.inside(cx));
                let value = own(holder).and_then(|property| property.value.as_object());
                if !value.is_some_and(|value| value.is_callable())
                    && nearer.iter().all(|&object| own(object).is_none())
                {
                    found.push((holder, key));
                }
            }
            nearer.push(holder);
        }
        Ok(found)
    }

    pub(super) fn property(
        &mut self,
        cx: &mut Context,
        holder: Object,
        key: Key,
        receiver: Object,
        is_in_list: bool,
    ) -> Result<String> {
        let can_hang = self.options.compact == Compact::Always && !is_in_list;
        let spaces = if can_hang { 3 } else { 2 };
        let name = self.key(cx, holder, key);
        let value = self.property_value(cx, holder, key, receiver, spaces)?;
        Ok(match can_hang && width(&value) as f64 > self.options.break_length {
            true => format!("{name}:\n{}{value}", " ".repeat(self.indentation + spaces)),
            false => [&name, ": ", &value].concat(),
        })
    }

    fn key(&self, cx: &Context, holder: Object, key: Key) -> String {
        let name = match key.to_value(cx).as_string().map(|name| name.text(cx)) {
            Some(name) if name == "__proto__" => "['__proto__']".into(),
            Some(name) => match name.as_ascii().filter(|name| is_plain_name(name)) {
                Some(plain) => plain.into(),
                None => self.paint(Style::String, quote(name)),
            },
            None => {
                let description = key.as_symbol().and_then(|symbol| symbol.inside(cx).description);
                let description = description.map(|text| escape(text.text(cx.heap()), '\''));
                self.paint(Style::String, format!("Symbol({})", description.unwrap_or_default()))
            }
        };
        if is_enumerable(cx, holder, key) { name } else { format!("[{name}]") }
    }

    pub(super) fn property_value(
        &mut self,
        cx: &mut Context,
        holder: Object,
        key: impl ToKey,
        receiver: Object,
        spaces: usize,
    ) -> Result<String> {
        let Some(property) = holder.inside(cx).get_own(cx.heap(), key.inside(cx)) else {
            // It is an error's inherited `cause`, or a custom inspector has just deleted it.
            let value = holder.get(cx, key)?;
            return self.nested(cx, value, spaces);
        };
        if property.value.is_hole() {
            return Ok(self.paint(Style::Special, "<uninitialized>"));
        }
        let Some(accessor) = property.value.as_accessor() else {
            return self.nested(cx, cx.root(property.value), spaces);
        };
        let label = match (accessor.getter.is_object(), accessor.setter.is_object()) {
            (true, true) => "Getter/Setter",
            (true, false) => "Getter",
            (false, true) => "Setter",
            (false, false) => return self.value(cx, Local::UNDEFINED),
        };
        match cx.root(accessor.getter.as_object()).filter(|_| self.options.getters) {
            Some(getter) => self.getter(cx, label, getter, receiver),
            None => Ok(self.paint(Style::Special, format!("[{label}]"))),
        }
    }

    fn getter(
        &mut self,
        cx: &mut Context,
        label: &str,
        getter: Object,
        receiver: Object,
    ) -> Result<String> {
        let result = cx.call(getter, receiver, &[]);
        let shown = match cx.outcome(result)? {
            Ok(value) if value.is_object() => {
                let label = self.paint(Style::Special, format!("[{label}]"));
                return Ok(format!("{label} {}", self.nested(cx, value, 2)?));
            }
            Ok(value) => self.nested(cx, value, 2)?,
            Err(exception) => format!("<Inspection threw ({})>", self.nested(cx, exception, 2)?),
        };
        let (open, close) = (format!("[{label}:"), self.paint(Style::Special, "]"));
        Ok(format!("{} {shown}{close}", self.paint(Style::Special, open)))
    }
}

/// A property that the object does not have counts as enumerable.
fn is_enumerable(cx: &Context, object: Object, key: Key) -> bool {
    let property = object.inside(cx).get_own(cx.heap(), key.inside(cx));
    property.is_none_or(|property| property.attributes.contains(Attributes::ENUMERABLE))
}

fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
