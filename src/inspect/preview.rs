//! Values in a few characters. The work is bounded, and no getter, trap or `toString` runs.

use crate::base::text::Text;
use crate::builtins::date::DateData;
use crate::bytecode::dump::{quote_units, shorten};
use crate::heap::{
    Attributes, Class, Collection, Heap, ObjectRef, PropertyKey, StringRef, SymbolKind, Unpacked,
    Value, WellKnown, WrapperData,
};
use crate::name;

/// The most characters of a string or a name that are shown.
const TEXT_WIDTH: usize = 32;
/// The most fields or elements that are shown.
const MOST_PARTS: usize = 4;
/// How many prototypes or slots a search looks at.
const SEARCH_LIMIT: usize = 64;
/// Reading a longer string that is still in pieces would mean joining them, at every step.
const LONGEST_JOINED: usize = 4096;
const LARGEST_BIGINT_BITS: u64 = 256;

/// A value, with the first few parts of an object.
pub fn preview<'gc>(heap: &Heap<'gc>, value: Value<'gc>) -> String {
    let value = through_cell(value);
    let Some(object) = value.as_object().filter(|_| !value.is_marker()) else {
        return label(heap, value);
    };
    let list = |mut parts: Vec<String>, has_more: bool| {
        parts.extend(has_more.then(|| "…".into()));
        parts.join(", ")
    };
    if let Some(length) = object.array_length() {
        let elements = object.dense_values().take(MOST_PARTS);
        let parts: Vec<_> = elements
            .map(|element| element.present().map_or("<empty>".into(), |it| label(heap, it)))
            .collect();
        let has_more = parts.len() < length as usize;
        return format!("[{}]", list(parts, has_more));
    }
    if object.class() != Class::Ordinary || own_name(heap, object).is_some() {
        return label(heap, value);
    }
    let elements = object.dense_values().take(SEARCH_LIMIT).enumerate();
    let elements = elements.filter_map(|(index, it)| Some((index.to_string(), it.present()?)));
    let fields = object.shape().properties().take(SEARCH_LIMIT);
    let fields = fields
        .filter(|(_, key, attributes)| {
            attributes.contains(Attributes::ENUMERABLE) || key.is_private()
        })
        .map(|(slot, key, _)| (key_name(heap, key), object.slot_value(slot)));
    let mut all = elements.chain(fields);
    let parts = all.by_ref().take(MOST_PARTS);
    let parts = parts.map(|(name, value)| format!("{name}: {}", label(heap, value))).collect();
    let fields = list(parts, all.next().is_some());
    match class_name(heap, object).as_str() {
        "Object" => format!("{{{fields}}}"),
        class => format!("{class} {{{fields}}}"),
    }
}

/// A value, without any of an object's parts.
pub fn label<'gc>(heap: &Heap<'gc>, value: Value<'gc>) -> String {
    let value = through_cell(value);
    if value.is_hole() {
        return "<uninitialized>".into();
    } else if value.is_marker() {
        return "<internal>".into();
    } else if let Some(accessor) = value.as_accessor() {
        return match (accessor.getter.is_object(), accessor.setter.is_object()) {
            (true, true) => "<getter, setter>".into(),
            (true, false) => "<getter>".into(),
            (false, _) => "<setter>".into(),
        };
    }
    match value.unpack() {
        Unpacked::Object(object) => object_label(heap, object),
        Unpacked::String(string) => quoted(heap, string),
        Unpacked::Symbol(symbol) => {
            let description = symbol.description.map(|it| bare(heap, it)).unwrap_or_default();
            match symbol.kind {
                SymbolKind::Private => description,
                _ => format!("Symbol({description})"),
            }
        }
        Unpacked::BigInt(big) => match big.number().bits() {
            0..=LARGEST_BIGINT_BITS => format!("{}n", big.number()),
            bits => format!("<BigInt of {bits} bits>"),
        },
        Unpacked::Number(zero) if zero == 0.0 && zero.is_sign_negative() => "-0".into(),
        _ => heap.primitive_to_string(value).map(|it| bare(heap, it)).unwrap_or_default(),
    }
}

pub fn through_cell(value: Value<'_>) -> Value<'_> {
    value.as_cell().map_or(value, |cell| cell.get())
}

fn object_label<'gc>(heap: &Heap<'gc>, object: ObjectRef<'gc>) -> String {
    if object.is_proxy() {
        return "Proxy".into();
    } else if object.is_callable() {
        let is_class = object.closure().is_some_and(|closure| closure.code.function.is_class());
        let keyword = if is_class { "class" } else { "ƒ" };
        return format!("{keyword} {}", function_name(heap, object)).trim_end().into();
    } else if let Some(name) = own_name(heap, object) {
        return name;
    }
    let class = class_name(heap, object);
    if let Some(date) = object.state::<DateData>() {
        return format!("{class}({})", date_text(date));
    } else if let Some(WrapperData(primitive)) = object.payload() {
        return format!("{class}({})", label(heap, *primitive));
    } else if let Some(collection) = object.payload::<Collection<'gc>>() {
        return format!("{class}({})", collection.len());
    }
    match (object.class(), object.array_length()) {
        (_, Some(length)) => format!("{class}({length})"),
        (Class::TypedArray, _) => format!("{class}({})", object.virtual_element_count()),
        (Class::Arguments, _) => "Arguments".into(),
        (Class::Ordinary, _) if class == "Object" => "{…}".into(),
        _ => match data(heap, object, heap.static_key(name!("message"))).and_then(Value::as_string)
        {
            Some(message) => format!("{class}({})", quoted(heap, message)),
            None => class,
        },
    }
}

pub fn date_text(date: &DateData) -> String {
    crate::base::date::to_iso_string(date.time.get()).unwrap_or_else(|| "Invalid Date".into())
}

/// The name of an object that is one of a kind, such as `Math` or `Point.prototype`.
pub fn own_name<'gc>(heap: &Heap<'gc>, object: ObjectRef<'gc>) -> Option<String> {
    if object.class() == Class::Global {
        return Some("globalThis".into());
    }
    let prototype = heap.static_key(name!("prototype"));
    let constructor = constructor_of(heap, object)
        .filter(|&constructor| data(heap, constructor, prototype) == Some(object.into()));
    match constructor.map(|constructor| function_name(heap, constructor)) {
        Some(name) if name.is_empty() => Some("<anonymous>.prototype".into()),
        Some(name) => Some(name + ".prototype"),
        None => tag_of(heap, object),
    }
}

/// The name of the nearest constructor or tag among an object's prototypes.
pub fn class_name<'gc>(heap: &Heap<'gc>, object: ObjectRef<'gc>) -> String {
    let name = prototypes(object).take(SEARCH_LIMIT).find_map(|prototype| {
        let name = constructor_of(heap, prototype).map(|it| function_name(heap, it));
        name.filter(|name| !name.is_empty()).or_else(|| tag_of(heap, prototype))
    });
    name.unwrap_or_else(|| "Object".into())
}

/// An object's prototypes, nearest first, up to any proxy.
pub fn prototypes(object: ObjectRef<'_>) -> impl Iterator<Item = ObjectRef<'_>> {
    std::iter::successors(Some(object), |it| it.prototype().filter(|_| !it.is_proxy())).skip(1)
}

fn constructor_of<'gc>(heap: &Heap<'gc>, prototype: ObjectRef<'gc>) -> Option<ObjectRef<'gc>> {
    let constructor = data(heap, prototype, heap.static_key(name!("constructor")))?;
    constructor.as_object().filter(|constructor| constructor.is_callable())
}

fn tag_of<'gc>(heap: &Heap<'gc>, object: ObjectRef<'gc>) -> Option<String> {
    let tag = data(heap, object, heap.symbol_key(WellKnown::ToStringTag))?;
    Some(bare(heap, tag.as_string()?))
}

/// What an own property's slot holds, which for an accessor is no value of the language.
fn data<'gc>(
    heap: &Heap<'gc>,
    object: ObjectRef<'gc>,
    key: PropertyKey<'gc>,
) -> Option<Value<'gc>> {
    if object.is_proxy() { None } else { Some(object.get_own(heap, key)?.value) }
}

/// Empty for an anonymous function. This leaves a function's properties unmade.
pub fn function_name<'gc>(heap: &Heap<'gc>, function: ObjectRef<'gc>) -> String {
    let name = match (function.is_untouched(), function.closure(), function.native()) {
        (true, Some(closure), _) => return escaped(closure.code.function.name.as_text()),
        (true, _, Some(native)) => Some(native.name),
        _ => data(heap, function, heap.static_key(name!("name"))),
    };
    name.and_then(Value::as_string).map(|name| bare(heap, name)).unwrap_or_default()
}

pub fn key_name<'gc>(heap: &Heap<'gc>, key: PropertyKey<'gc>) -> String {
    match (key.as_string(), key.as_symbol()) {
        (Some(name), _) if !name.is_empty() => bare(heap, name),
        (_, Some(symbol)) if !key.is_private() => {
            format!("[{}]", symbol.description.map(|it| bare(heap, it)).unwrap_or_default())
        }
        _ => label(heap, key.to_value(heap)),
    }
}

fn quoted<'gc>(heap: &Heap<'gc>, string: StringRef<'gc>) -> String {
    match readable(heap, string) {
        Some(text) => format!("\"{}\"", escaped(text)),
        None => format!("<string of {} characters>", string.len()),
    }
}

fn bare<'gc>(heap: &Heap<'gc>, string: StringRef<'gc>) -> String {
    readable(heap, string).map_or("…".into(), escaped)
}

fn readable<'gc>(heap: &Heap<'gc>, string: StringRef<'gc>) -> Option<Text<'gc>> {
    string.flat_text().or_else(|| (string.len() <= LONGEST_JOINED).then(|| string.text(heap)))
}

fn escaped(text: Text<'_>) -> String {
    let quoted = quote_units(text.units().take(2 * TEXT_WIDTH + 2));
    shorten(quoted[1..quoted.len() - 1].into(), TEXT_WIDTH)
}
