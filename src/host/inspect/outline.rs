//! What goes around an object's entries, for each kind of object.

use super::naming::{Naming, text_of};
use super::options::Compact;
use super::{InspectOptions, Inspector, Style, is_error};
use crate::base::date;
use crate::builtins::binary::data_view::DataView;
use crate::builtins::collections::iterator::CollectionIterator;
use crate::builtins::date::DateData;
use crate::builtins::regexp;
use crate::bytecode::{FunctionFlags, FunctionKind};
use crate::heap::{BufferData, Class, Collection, ObjectRef, TypedArrayData, Unpacked, WeakTable};
use crate::runtime::*;

/// What an object holds besides its properties.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    Nothing,
    Array,
    TypedArray,
    Collection,
    Iterator,
    Buffer,
    DataView,
    Promise,
    Weak,
}

pub(super) struct Outline {
    /// What stands for the object when it has no entries, such as `[Function: f]` or a date.
    pub base: String,
    style: Style,
    pub open: String,
    /// In square brackets, with short entries set in columns.
    pub is_list: bool,
    pub contents: Contents,
}

impl Outline {
    fn braces(prefix: &str, contents: Contents) -> Self {
        let open = [prefix, "{"].concat();
        Self { base: String::new(), style: Style::Plain, open, is_list: false, contents }
    }

    pub fn list(prefix: &str, contents: Contents) -> Self {
        Self { open: [prefix, "["].concat(), is_list: true, ..Self::braces("", contents) }
    }

    fn based(base: String, style: Style) -> Self {
        Self { base, style, ..Self::braces("", Contents::Nothing) }
    }

    pub fn close(&self) -> &'static str {
        if self.is_list { "]" } else { "}" }
    }

    /// The object, when it has no entries.
    pub fn alone(self, inspector: &Inspector) -> String {
        match self.base.is_empty() {
            true => [&self.open, self.close()].concat(),
            false => inspector.paint(self.style, self.base),
        }
    }

    /// The object, when it lies too deep for its entries to show.
    pub fn abbreviated(self, inspector: &Inspector, naming: &Naming) -> String {
        if self.style == Style::RegExp {
            return self.alone(inspector);
        }
        let name = naming.prefix(naming.kind, None).trim_end().to_owned();
        inspector
            .paint(Style::Special, if naming.class.is_some() { format!("[{name}]") } else { name })
    }

    /// Puts the label that a cycle refers to in front.
    pub fn mark(&mut self, label: String, inspector: &Inspector) {
        let is_compact = inspector.options.compact == Compact::Always;
        let text = if is_compact { &mut self.open } else { &mut self.base };
        *text = if text.is_empty() { label } else { format!("{label} {text}") };
    }
}

/// The name of a Map's or Set's iterator, and what it gives.
fn iterator_kind(object: ObjectRef<'_>) -> Option<(&'static str, IterationKind)> {
    let map = object.state::<CollectionIterator<false>>().map(|state| ("Map", state.kind));
    map.or_else(|| object.state::<CollectionIterator<true>>().map(|state| ("Set", state.kind)))
}

impl Inspector {
    /// An error changes `keys`, since it shows some properties that are hidden and not others.
    pub(super) fn outline(
        &mut self,
        cx: &mut Context,
        object: Object,
        naming: &Naming,
        keys: &mut Vec<Key>,
    ) -> Result<Outline> {
        let inside = object.inside(cx);
        let is_iterable = || inside.try_has(cx.heap(), WellKnown::Iterator.inside(cx)) == Ok(true);
        if let Some(outline) = self.container(inside, naming)
            && (naming.class.is_none() || is_iterable())
        {
            return Ok(outline);
        }
        let prefixed = |kind: &str, text: String| match naming.prefix(kind, None) {
            prefix if prefix.trim_end() == kind => text,
            prefix => prefix + &text,
        };
        Ok(if inside.is_callable() {
            Outline::based(function(cx, object, naming)?, Style::Special)
        } else if naming.is("Object") {
            let prefix = match inside.class() {
                Class::Arguments => "[Arguments] ".into(),
                _ => prefixed("Object", String::new()),
            };
            Outline::braces(&prefix, Contents::Nothing)
        } else if inside.state::<RegExp>().is_some() {
            let literal = regexp::to_literal(cx, object)?.to_utf8(cx);
            Outline::based(prefixed("RegExp", literal), Style::RegExp)
        } else if let Some(date) = inside.state::<DateData>() {
            let text = date::to_iso_string(date.time.get()).unwrap_or("Invalid Date".into());
            Outline::based(prefixed("Date", text), Style::Date)
        } else if let Some(text) = temporal_text(cx, object) {
            Outline::based(format!("{} {text}", naming.tag), Style::Date)
        } else if is_error(cx, object) {
            Outline::based(self.error(cx, object, naming, keys)?, Style::Plain)
        } else if matches!(inside.class(), Class::Wrapper | Class::String) {
            self.wrapper(cx, object, naming)?
        } else {
            let (kind, contents) =
                other_kind(cx, object).unwrap_or((naming.kind, Contents::Nothing));
            Outline::braces(&naming.prefix(kind, None), contents)
        })
    }

    fn container(&self, object: ObjectRef<'_>, naming: &Naming) -> Option<Outline> {
        let unless_empty = |size, contents| if size == 0 { Contents::Nothing } else { contents };
        Some(if let Some(length) = object.array_length().map(|length| length as usize) {
            let is_plain = naming.is("Array") && naming.tag.is_empty();
            let prefix =
                if is_plain { String::new() } else { naming.prefix("Array", Some(length)) };
            Outline::list(&prefix, unless_empty(length, Contents::Array))
        } else if let Some(typed) = object.payload::<TypedArrayData<'_>>() {
            let shown = typed.len() + usize::from(self.options.show_hidden);
            let prefix = naming.prefix(naming.kind, Some(typed.len()));
            Outline::list(&prefix, unless_empty(shown, Contents::TypedArray))
        } else if let Some(table) = object.payload::<Collection<'_>>() {
            let prefix = naming.prefix(if table.is_set { "Set" } else { "Map" }, Some(table.len()));
            Outline::braces(&prefix, unless_empty(table.len(), Contents::Collection))
        } else {
            let (class, kind) = iterator_kind(object)?;
            let noun = if kind == IterationKind::Entries { "Entries" } else { "Iterator" };
            Outline::braces(&format!("[{class} {noun}] "), Contents::Iterator)
        })
    }

    fn wrapper(&self, cx: &mut Context, object: Object, naming: &Naming) -> Result<Outline> {
        let value = object.local().unwrapped(cx);
        let (kind, style) = match value.inside(cx).unpack() {
            Unpacked::String(_) => ("String", Style::String),
            Unpacked::Symbol(_) => ("Symbol", Style::String),
            Unpacked::Boolean(_) => ("Boolean", Style::Number),
            Unpacked::BigInt(_) => ("BigInt", Style::Number),
            _ => ("Number", Style::Number),
        };
        let class = match naming.class.as_deref().unwrap_or("null prototype") {
            class if class == kind => String::new(),
            class => format!(" ({class})"),
        };
        let plain = Self::new(InspectOptions { colours: false, ..self.options });
        let shown = plain.primitive(cx, value)?;
        Ok(Outline::based(format!("[{kind}{class}: {shown}]{}", naming.tag_suffix()), style))
    }
}

#[cfg(feature = "temporal")]
fn temporal_text(cx: &Context, object: Object) -> Option<String> {
    crate::builtins::temporal::Temporal::of(cx, object.into())?.to_iso_string().ok()
}

#[cfg(not(feature = "temporal"))]
fn temporal_text(_: &Context, _: Object) -> Option<String> {
    None
}

fn other_kind(cx: &Context, object: Object) -> Option<(&'static str, Contents)> {
    let inside = object.inside(cx);
    if let Some(buffer) = inside.payload::<BufferData<'_>>() {
        Some((
            if buffer.is_shared() { "SharedArrayBuffer" } else { "ArrayBuffer" },
            Contents::Buffer,
        ))
    } else if let Some(table) = inside.payload::<WeakTable<'_>>() {
        Some((if table.is_set { "WeakSet" } else { "WeakMap" }, Contents::Weak))
    } else if inside.state::<DataView>().is_some() {
        Some(("DataView", Contents::DataView))
    } else {
        object.local().as_promise(cx).map(|_| ("Promise", Contents::Promise))
    }
}

fn function(cx: &mut Context, object: Object, naming: &Naming) -> Result<String> {
    let code = object.inside(cx).closure().map(|closure| &closure.code.function);
    let (kind, flags) = code.map(|code| (code.kind, code.flags)).unzip();
    if let Some(FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor) = kind {
        return class(cx, object, naming);
    }
    let word = |flag, word| if flags.is_some_and(|flags| flags.contains(flag)) { word } else { "" };
    let kind = [word(FunctionFlags::ASYNC, "Async"), word(FunctionFlags::GENERATOR, "Generator")];
    let kind = kind.concat() + "Function";
    let name = match text_of(cx, object, name!("name"))? {
        name if name.is_empty() => " (anonymous)".into(),
        name => format!(": {name}"),
    };
    let text = match &naming.class {
        None => format!("[{kind} (null prototype){name}]"),
        Some(class) if *class == kind => format!("[{kind}{name}]"),
        Some(class) => format!("[{kind}{name}] {class}"),
    };
    Ok(text + &naming.tag_suffix())
}

fn class(cx: &mut Context, object: Object, naming: &Naming) -> Result<String> {
    let name = match object.has_own_property(cx, name!("name"))? {
        true => text_of(cx, object, name!("name"))?,
        false => String::new(),
    };
    let mut text = format!("[class {}", if name.is_empty() { "(anonymous)" } else { &name });
    if let Some(class) = naming.class.as_ref().filter(|&class| class != "Function") {
        text += &format!(" [{class}]");
    }
    text += &naming.tag_suffix();
    let parent = match cx.root(object.inside(cx).prototype()) {
        Some(parent) => text_of(cx, parent, name!("name"))?,
        None => "[null prototype]".into(),
    };
    Ok(if parent.is_empty() { text + "]" } else { format!("{text} extends {parent}]") })
}
